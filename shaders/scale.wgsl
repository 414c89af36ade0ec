// output = source · SCALE, forward and backward alike.
//
//   source, output [sample][QUADS]

#include shared/store

@group(0) @binding(4) var<storage, read> source: array<Quad>;

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let index = global_index(id);
    if index < batch.samples * QUADS {
        store(index, vec4f(source[index]) * SCALE);
    }
}
