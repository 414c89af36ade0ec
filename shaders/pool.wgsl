// output = the maximum or the mean of each window of source.

#include shared/pool
#include shared/store

@group(0) @binding(4) var<storage, read> source: array<Quad>;

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let place = global_index(id);
    let quad = place % QUADS;
    let x = place / QUADS % SIDE;
    let y = place / (QUADS * SIDE) % SIDE;
    let sample = place / (QUADS * SIDE * SIDE);
    if sample >= batch.samples {
        return;
    }
    var pooled = vec4f(source[input_place(sample, y, x, quad, 0u)]);
    for (var tap = 1u; tap < SIZE * SIZE; tap++) {
        let value = vec4f(source[input_place(sample, y, x, quad, tap)]);
#if MAXIMUM
        pooled = select(pooled, value, beats(value, pooled));
#else
        pooled += value;
#end
    }
#if MAXIMUM
    store(place, pooled);
#else
    store(place, pooled / f32(SIZE * SIZE));
#end
}
