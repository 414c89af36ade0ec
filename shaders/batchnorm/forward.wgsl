// output = γ · x̂ + β
//
//   weights [γ, β][QUADS]
//   output  [sample · PIXELS][QUADS]

#include batchnorm/normalised
#include shared/store

@group(0) @binding(6) var<storage, read> weights: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let index = global_index(id);
    let quad = index % QUADS;
    if index < batch.samples * PIXELS * QUADS {
        store(index, weights[quad] * normalised(index, channel_statistics(quad)) + weights[QUADS + quad]);
    }
}
