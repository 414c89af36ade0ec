//! Mean cross-entropy of the softmax, and its gradient.

/// Smaller probabilities count as zero. They would turn subnormal in the backward pass and slow it.
const NEGLIGIBLE_PROBABILITY: f32 = 1e-20;

pub fn cross_entropy(logits: &[f32], labels: &[u32], smoothing: f32, gradient: &mut [f32]) -> f32 {
    let (classes, samples) = (logits.len() / labels.len(), labels.len() as f32);
    let mut total = 0.0;
    for ((logits, gradient), &label) in logits.chunks(classes).zip(gradient.chunks_mut(classes)).zip(labels) {
        let largest = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        let log_sum = logits.iter().map(|logit| (logit - largest).exp()).sum::<f32>().ln();
        for (class, (gradient, logit)) in gradient.iter_mut().zip(logits).enumerate() {
            let probability = (logit - largest - log_sum).exp();
            let probability = if probability < NEGLIGIBLE_PROBABILITY { 0.0 } else { probability };
            let wanted = (1.0 - smoothing) * f32::from(class == label as usize) + smoothing / classes as f32;
            if wanted > 0.0 {
                total += f64::from(wanted * (log_sum - (logit - largest)));
            }
            *gradient = (probability - wanted) / samples;
        }
    }
    total as f32 / samples
}
