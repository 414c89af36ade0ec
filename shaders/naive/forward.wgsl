// A convolution, with one invocation for each output value and no tricks:
//
//   output[n, y, x, o] = bias[o] + Σ input[n, y · stride + ky - padding, x · stride + kx - padding, c]
//                                    · weights[ky, kx, c, o]        over ky, kx and c
//
//   input   [samples][in_side][in_side][in_channels]
//   weights [kernel_size][kernel_size][in_channels][columns], then one row of biases
//   output  [samples][out_side][out_side][out_channels]
//
// A linear layer is the case where both sides and kernel_size are 1, which leaves a plain matmul.

struct Conv {
    in_side: u32,
    in_channels: u32,
    out_side: u32,
    out_channels: u32,
    kernel_size: u32,
    stride: u32,
    padding: u32,
    // The output channels that `weights` holds: all of them, unless they are too many for one binding.
    first_column: u32,
    columns: u32,
    // A long sum takes several dispatches. This one covers c in start..end.
    start: u32,
    end: u32,
    // Not 0 if an earlier dispatch has written a part of the sum.
    accumulate: u32,
}

struct Batch {
    samples: u32,
}

@group(0) @binding(0) var<uniform> batch: Batch;
@group(0) @binding(1) var<uniform> conv: Conv;
@group(0) @binding(2) var<storage, read> input: array<f32>;
@group(0) @binding(3) var<storage, read> weights: array<f32>;
@group(0) @binding(4) var<storage, read_write> output: array<f32>;

// The grid has a second dimension only because one holds no more than 65,535 workgroups.
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    let index = id.y * grid.x * 64u + id.x;
    let column = index % conv.columns;
    let pixel = index / conv.columns;
    let x = pixel % conv.out_side;
    let y = pixel / conv.out_side % conv.out_side;
    let n = pixel / conv.out_side / conv.out_side;
    if n >= batch.samples {
        return;
    }

    var sum = 0.0;
    for (var ky = 0u; ky < conv.kernel_size; ky++) {
        for (var kx = 0u; kx < conv.kernel_size; kx++) {
            // Below zero these wrap around, so one comparison finds the padding on both sides.
            let in_y = y * conv.stride + ky - conv.padding;
            let in_x = x * conv.stride + kx - conv.padding;
            if max(in_y, in_x) >= conv.in_side {
                continue;
            }
            let in_pixel = (n * conv.in_side + in_y) * conv.in_side + in_x;
            let first_row = (ky * conv.kernel_size + kx) * conv.in_channels;
            for (var c = conv.start; c < conv.end; c++) {
                sum += input[in_pixel * conv.in_channels + c] * weights[(first_row + c) * conv.columns + column];
            }
        }
    }

    let bias = weights[conv.kernel_size * conv.kernel_size * conv.in_channels * conv.columns + column];
    let out_index = pixel * conv.out_channels + conv.first_column + column;
    output[out_index] = sum + select(bias, output[out_index], conv.accumulate != 0u);
}
