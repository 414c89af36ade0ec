// Second pass of batch norm's weight gradient: weight_gradient = Σ partials, with a workgroup for each quad.
//
//   partials        [PARTS][∂γ, ∂β][QUADS]
//   weight_gradient [∂γ, ∂β][QUADS]

#include shared/reduce

@group(0) @binding(4) var<storage, read> partials: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> weight_gradient: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let index = group_index(group, grid);
    if index >= 2u * QUADS {
        return;
    }
    var share = vec4f();
    for (var part = thread; part < PARTS; part += THREADS) {
        share += partials[2u * part * QUADS + index];
    }
    let sum = workgroup_sum(share, thread);
    if thread == 0u {
        weight_gradient[index] = sum;
    }
}
