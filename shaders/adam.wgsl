// Adam as in PyTorch, in one pass over memory, with β₁ = batch.momentum:
//
//   g = gradient / loss_scale + weight_decay · w
//   m = β₁ · m + (1 - β₁) · g
//   v = β₂ · v + (1 - β₂) · g²
//   w = w - lr · (m / (1 - β₁ᵗ)) / (√(v / (1 - β₂ᵗ)) + ε)
//
//   weights, gradients, first_moments, second_moments [quad], all laid out alike

#include shared/param_group

@group(0) @binding(3) var<uniform> status: Status;
@group(0) @binding(4) var<storage, read> gradients: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> weights: array<vec4f>;
@group(0) @binding(6) var<storage, read_write> first_moments: array<vec4f>;
@group(0) @binding(7) var<storage, read_write> second_moments: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let index = global_index(id);
    if index >= arrayLength(&weights) || status.skipped != 0u {
        return;
    }
    let w = weights[index];
    let g = gradients[index] * status.unscale + group_weight_decay(index) * w;
    let m = batch.momentum * first_moments[index] + (1.0 - batch.momentum) * g;
    let v = (1.0 - ONE_MINUS_BETA2) * second_moments[index] + ONE_MINUS_BETA2 * g * g;
    first_moments[index] = m;
    second_moments[index] = v;
    let spread = sqrt(v) * (1.0 / sqrt(status.second_correction)) + EPSILON;
    weights[index] = w - group_lr(index) / status.first_correction * m / spread;
}
