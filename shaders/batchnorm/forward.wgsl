// output = γ · x̂ + β
//
//   weights [γ, β][QUADS]
//   output  [sample · PIXELS][QUADS]

#include batchnorm/normalised
#include shared/store

@group(0) @binding(6) var<storage, read> weights: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let place = global_index(id);
    let quad = place % QUADS;
    if place < batch.samples * PIXELS * QUADS {
        store(place, weights[quad] * normalised(place, channel_statistics(quad)) + weights[QUADS + quad]);
    }
}
