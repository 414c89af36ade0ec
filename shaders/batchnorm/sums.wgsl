// First pass of batch norm's weight gradient: Σ gradient · x̂ and Σ gradient over a run of rows.
//
//   gradient [sample · PIXELS][QUADS]
//   partials [chunk][SPLITS][∂γ, ∂β][QUADS]

#include batchnorm/normalised

@group(0) @binding(6) var<storage, read> gradient: array<Quad>;
@group(0) @binding(7) var<storage, read_write> partials: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let quad = global_index(id) % QUADS;
    let split = global_index(id) / QUADS;
    if split >= SPLITS {
        return;
    }
    let channel = channel_statistics(quad);
    var weighted = vec4f();
    var plain = vec4f();
    let end = min((split + 1u) * SPLIT_ROWS, batch.samples * PIXELS);
    for (var row = split * SPLIT_ROWS; row < end; row++) {
        let incoming = vec4f(gradient[row * QUADS + quad]);
        weighted += incoming * normalised(row * QUADS + quad, channel);
        plain += incoming;
    }
    let index = 2u * (batch.chunk * SPLITS + split) * QUADS + quad;
    partials[index] = weighted;
    partials[index + QUADS] = plain;
}
