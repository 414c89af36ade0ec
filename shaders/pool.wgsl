// output = the maximum or the mean of each window of source.

#include shared/pool
#include shared/store

@group(0) @binding(4) var<storage, read> source: array<Quad>;

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let index = global_index(id);
    let quad = index % QUADS;
    let x = index / QUADS % SIDE;
    let y = index / (QUADS * SIDE) % SIDE;
    let sample = index / (QUADS * SIDE * SIDE);
    if sample >= batch.samples {
        return;
    }
    var pooled = vec4f(source[input_index(sample, y, x, quad, 0u)]);
    for (var tap = 1u; tap < SIZE * SIZE; tap++) {
        let value = vec4f(source[input_index(sample, y, x, quad, tap)]);
#if MAXIMUM
        pooled = select(pooled, value, beats(value, pooled));
#else
        pooled += value;
#end
    }
#if MAXIMUM
    store(index, pooled);
#else
    store(index, pooled / f32(SIZE * SIZE));
#end
}
