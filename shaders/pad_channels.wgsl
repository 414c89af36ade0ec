// Turns the loader's images into activations: output = (red, green, blue, 0).
//
//   images [sample][32][32][3]
//   output [sample][32][32]

#include shared/store

@group(0) @binding(4) var<storage, read> images: array<f32>;

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let pixel = global_index(id);
    if pixel < batch.samples * 1024u {
        store(pixel, vec4f(images[3u * pixel], images[3u * pixel + 1u], images[3u * pixel + 2u], 0.0));
    }
}
