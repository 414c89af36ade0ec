// output = γ / √(variance + EPSILON) · (gradient - (∂β + x̂ · ∂γ) / n), for n values in a channel.
//
//   gradient, output         [sample · PIXELS][QUADS]
//   weights, weight_gradient [γ, β][QUADS]

#include batchnorm/normalised
#include shared/store

@group(0) @binding(6) var<storage, read> gradient: array<Quad>;
@group(0) @binding(7) var<storage, read> weights: array<vec4f>;
@group(0) @binding(8) var<storage, read> weight_gradient: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let index = global_index(id);
    let quad = index % QUADS;
    if index >= batch.samples * PIXELS * QUADS {
        return;
    }
    let channel = channel_statistics(quad);
    let through_statistics = weight_gradient[QUADS + quad] + normalised(index, channel) * weight_gradient[quad];
    let centred = vec4f(gradient[index]) - through_statistics / (f32(batch.total_samples) * f32(PIXELS));
    store(index, weights[quad] * channel.inverse_deviation * centred);
}
