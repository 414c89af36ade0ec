// A convolution or a linear layer:
//
//   output = patches(source) × weights + bias
//
//   output [sample][SIDE][SIDE][OUTPUT_QUADS], of which this dispatch fills COLUMNS from FIRST_COLUMN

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

fn right(k: u32, column: u32) -> mat4x4f {
    return weight_block(k, column);
}

fn initial(column: u32) -> vec4f {
    return weight(4u * depth(), column);
}

fn finish(row: u32, column: u32, sum: vec4f) {
    store(row * OUTPUT_QUADS + FIRST_COLUMN + column, sum);
}
