// The learning rate and weight decay of one quad of weights. A layer whose weight and bias are not both in the plain
// parameter group has a buffer to itself, in which the biases start at FIRST_BIAS.

fn group_lr(index: u32) -> f32 {
    return batch.lr * select(LR_SCALE, BIAS_LR_SCALE, index >= FIRST_BIAS);
}

fn group_weight_decay(index: u32) -> f32 {
    return select(WEIGHT_DECAY, BIAS_WEIGHT_DECAY, index >= FIRST_BIAS);
}
