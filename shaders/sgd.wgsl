// SGD with momentum as in PyTorch:
//
//   m = momentum · m + gradient / loss_scale + WEIGHT_DECAY · w
//   w = w - lr · m
//
//   weights, gradients, first_moments [quad], all laid out alike

@group(0) @binding(3) var<uniform> status: Status;
@group(0) @binding(4) var<storage, read> gradients: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> weights: array<vec4f>;
@group(0) @binding(6) var<storage, read_write> first_moments: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let index = global_index(id);
    if index >= arrayLength(&weights) || status.skipped != 0u {
        return;
    }
    let w = weights[index];
    let m = batch.momentum * first_moments[index] + (gradients[index] * status.unscale + WEIGHT_DECAY * w);
    first_moments[index] = m;
    weights[index] = w - batch.lr * m;
}
