// The gradient of a convolution's or a linear layer's input, which is itself a convolution:
//
//   output = patches(source) × flipped weightsᵀ        source is the gradient of the layer's output
//
//   output [sample][OUTPUT_SIDE][OUTPUT_SIDE][OUTPUT_QUADS]
//
// Under a stride, most taps never meet a given pixel. So a row stands for a cell of CELL × CELL pixels
// (CELL is the layer's stride), columns are [CELL][CELL][OUTPUT_QUADS], and the window shrinks to match.

#include matmul/patches
#include matmul/weights
#include matmul/gemm

fn row_count() -> u32 {
    return window_count();
}

fn depth() -> u32 {
    return WINDOW * WINDOW * TAP_QUADS;
}

alias Rows = Windows;

fn locate(block: u32) -> Rows {
    return windows(block);
}

fn left(rows: Rows, k: u32) -> mat4x4f {
    return patches(rows, tap(k));
}

fn initial(column: u32) -> vec4f {
    return vec4f();
}

#if STRIDED
fn right(k: u32, column: u32) -> mat4x4f {
    let pixel = column / OUTPUT_QUADS;
    let offset = tap(k);
    let y = pixel / CELL + LAST_TAP - CELL * offset.y;
    let x = pixel % CELL + LAST_TAP - CELL * offset.x;
    let inside = max(y, x) < KERNEL;
    let block = select(0u, (y * KERNEL + x) * OUTPUT_QUADS + column % OUTPUT_QUADS, inside);
    return transpose(weight_block(block, k % TAP_QUADS)) * f32(inside);
}

fn finish(row: u32, column: u32, sum: vec4f) {
    let pixel = column / OUTPUT_QUADS;
    let y = row / SIDE % SIDE * CELL + pixel / CELL;
    let x = row % SIDE * CELL + pixel % CELL;
    if max(y, x) < OUTPUT_SIDE {
        let sample = row / (SIDE * SIDE);
        store(((sample * OUTPUT_SIDE + y) * OUTPUT_SIDE + x) * OUTPUT_QUADS + column % OUTPUT_QUADS, sum);
    }
}
#else
fn right(k: u32, column: u32) -> mat4x4f {
    let pixel = k / TAP_QUADS;
    let flipped = KERNEL * KERNEL - 1u - pixel;
    return transpose(weight_block(flipped * OUTPUT_QUADS + column, k - pixel * TAP_QUADS));
}

fn finish(row: u32, column: u32, sum: vec4f) {
    store(row * OUTPUT_QUADS + column, sum);
}
#end
