// output = source · [hash ≥ THRESHOLD] / (1 - p), forward and backward alike. The hash is that of
// src/device/dropout.rs, so both devices drop the same values.
//
//   source, output [sample][PIXELS][QUADS], holding CHANNELS channels

#include shared/store

@group(0) @binding(4) var<storage, read> source: array<Quad>;

fn scramble(input: vec4u) -> vec4u {
    var x = (input ^ (input >> vec4u(16u))) * 0x85ebca6bu;
    x = (x ^ (x >> vec4u(13u))) * 0xc2b2ae35u;
    return x ^ (x >> vec4u(16u));
}

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let index = global_index(id);
    let sample = index / (PIXELS * QUADS);
    if sample >= batch.samples {
        return;
    }
    let pixel = index / QUADS % PIXELS;
    let channel = index % QUADS * 4u + vec4u(0u, 1u, 2u, 3u);
#if FLAT
    let within_sample = channel * PIXELS + pixel;
#else
    let within_sample = pixel * CHANNELS + channel;
#end
    let batch_index = (batch.first_sample + sample) * PIXELS * CHANNELS + within_sample;
    let hash = scramble(scramble(batch_index) ^ scramble(vec4u(batch.dropout_key + LAYER)));
    store(index, select(vec4f(), vec4f(source[index]) * SCALE, hash >= vec4u(THRESHOLD)));
}
