// The gradient of a pooling layer's input. A window's gradient goes to its maximum, which is found again
// in `source`, or to all its pixels in equal parts. Pixels that no whole window covers get zero.
//
//   invocations [sample][COVER][COVER][QUADS], a window each, counting the cut-off ones at the edges

#include shared/pool
#include shared/store

@group(0) @binding(4) var<storage, read> gradient: array<Quad>;
#if MAXIMUM
@group(0) @binding(5) var<storage, read> source: array<Quad>;

fn winner(sample: u32, y: u32, x: u32, quad: u32) -> vec4u {
    var best = vec4f(source[input_index(sample, y, x, quad, 0u)]);
    var best_tap = vec4u();
    for (var tap = 1u; tap < SIZE * SIZE; tap++) {
        let value = vec4f(source[input_index(sample, y, x, quad, tap)]);
        best_tap = select(best_tap, vec4u(tap), beats(value, best));
        best = select(best, value, beats(value, best));
    }
    return best_tap;
}
#end

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let window = global_index(id);
    let quad = window % QUADS;
    let x = window / QUADS % COVER;
    let y = window / (QUADS * COVER) % COVER;
    let sample = window / (QUADS * COVER * COVER);
    if sample >= batch.samples {
        return;
    }
    var incoming = vec4f();
    var best_tap = vec4u();
    if max(y, x) < SIDE {
        incoming = vec4f(gradient[((sample * SIDE + y) * SIDE + x) * QUADS + quad]);
#if MAXIMUM
        best_tap = winner(sample, y, x, quad);
#end
    }
    for (var tap = 0u; tap < SIZE * SIZE; tap++) {
        if max(y * SIZE + tap / SIZE, x * SIZE + tap % SIZE) < INPUT_SIDE {
#if MAXIMUM
            let share = select(vec4f(), incoming, best_tap == vec4u(tap));
#else
            let share = incoming / f32(SIZE * SIZE);
#end
            store(input_index(sample, y, x, quad, tap), share);
        }
    }
}
