// Second pass of batch norm's weight gradient: weight_gradient = Σ partials, in a fixed order.
//
//   partials        [PARTS][∂γ, ∂β][QUADS]
//   weight_gradient [∂γ, ∂β][QUADS]

@group(0) @binding(4) var<storage, read> partials: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> weight_gradient: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let index = global_index(id);
    if index >= 2u * QUADS {
        return;
    }
    var sum = vec4f();
    for (var part = 0u; part < PARTS; part++) {
        sum += partials[2u * part * QUADS + index];
    }
    weight_gradient[index] = sum;
}
