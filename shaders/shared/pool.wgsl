// The windows of a pooling layer: SIZE × SIZE pixels each, side by side, SIDE of them across.
//
//   the layer's input  [sample][INPUT_SIDE][INPUT_SIDE][QUADS]
//   the layer's output [sample][SIDE][SIDE][QUADS]

// Where in the input the window at (y, x) has its pixel number `tap`.
fn input_index(sample: u32, y: u32, x: u32, quad: u32, tap: u32) -> u32 {
    return ((sample * INPUT_SIDE + y * SIZE + tap / SIZE) * INPUT_SIDE + x * SIZE + tap % SIZE) * QUADS + quad;
}

#if MAXIMUM
// As in PyTorch, the first of equal values wins, and NaN beats everything.
fn beats(value: vec4f, best: vec4f) -> vec4<bool> {
    return (value > best) | ((bitcast<vec4u>(value) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u));
}
#end
