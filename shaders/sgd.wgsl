// SGD with momentum as in PyTorch:
//
//   g = gradient / loss_scale + weight_decay · w
//   m = momentum · m + g
//   w = w - lr · m, or with Nesterov's momentum w - lr · (g + momentum · m)
//
//   weights, gradients, first_moments [quad], all laid out alike

#include shared/param_group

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
    let g = gradients[index] * status.unscale + group_weight_decay(index) * w;
    let m = batch.momentum * first_moments[index] + g;
    first_moments[index] = m;
#if NESTEROV
    weights[index] = w - group_lr(index) * (g + batch.momentum * m);
#else
    weights[index] = w - group_lr(index) * m;
#end
}
