// The gradient of a convolution's or a linear layer's weights and biases:
//
//   output = [patches(source), 1]ᵀ × gradient        the column of ones sums the biases' gradient
//
//   gradient [sample][SIDE][SIDE][GRADIENT_QUADS], of which COLUMNS from FIRST_COLUMN are used
//   output   laid out as the weights are

#include matmul/patches
#include matmul/gemm

@group(0) @binding(5) var<storage, read> gradient: array<Quad>;

const PATCH_QUADS = WINDOW * WINDOW * TAP_QUADS;

fn row_count() -> u32 {
    return 4u * PATCH_QUADS + 1u;
}

fn depth() -> u32 {
    return (window_count() + 3u) / 4u;
}

struct Rows {
    offset: Tap,
    is_bias: bool,
}

fn locate(block: u32) -> Rows {
    return Rows(tap(min(block, PATCH_QUADS - 1u)), block == PATCH_QUADS);
}

fn left(rows: Rows, k: u32) -> mat4x4f {
    let block = transpose(patches(windows(k), rows.offset));
    return mat4x4f(select(block[0], vec4f(1.0), rows.is_bias), block[1], block[2], block[3]);
}

fn gradient_at(row: u32, column: u32) -> vec4f {
    let index = min(row, window_count() - 1u) * GRADIENT_QUADS + FIRST_COLUMN + column;
    return select(vec4f(), vec4f(gradient[index]), row < window_count());
}

fn right(k: u32, column: u32) -> mat4x4f {
    let row = 4u * k;
    return mat4x4f(
        gradient_at(row, column),
        gradient_at(row + 1u, column),
        gradient_at(row + 2u, column),
        gradient_at(row + 3u, column),
    );
}

fn initial(column: u32) -> vec4f {
    return vec4f();
}

fn finish(row: u32, column: u32, sum: vec4f) {
    store(row * COLUMNS + column, sum);
}
