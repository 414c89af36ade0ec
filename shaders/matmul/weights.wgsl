// A layer's weights as a matrix.
//
//   weights [kernel row][kernel column][input channel][WEIGHT_QUADS of output channels], then a row of biases

@group(0) @binding(5) var<storage, read> weights: array<vec4f>;

// The master weights stay f32. In mixed precision they are rounded as they are read.
fn weight(row: u32, quad: u32) -> vec4f {
    return vec4f(Quad(weights[row * WEIGHT_QUADS + quad]));
}

// [input channel][output channel]
fn weight_block(block: u32, quad: u32) -> mat4x4f {
    let row = 4u * block;
    return mat4x4f(weight(row, quad), weight(row + 1u, quad), weight(row + 2u, quad), weight(row + 3u, quad));
}
