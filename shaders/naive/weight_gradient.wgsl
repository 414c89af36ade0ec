// The gradient of a convolution's weights and biases, with one invocation for each:
//
//   grad_weights[ky, kx, c, o] = Σ input[n, y · stride + ky - padding, x · stride + kx - padding, c]
//                                  · grad_output[n, y, x, o]        over n, y and x
//
// A bias is the weight of an input that is always 1. This dispatch covers n · out_side + y in start..end.
// grad_weights and grad_output are laid out as weights and output are in forward.wgsl, which also explains Conv.

struct Conv {
    in_side: u32,
    in_channels: u32,
    out_side: u32,
    out_channels: u32,
    kernel_size: u32,
    stride: u32,
    padding: u32,
    first_column: u32,
    columns: u32,
    start: u32,
    end: u32,
    accumulate: u32,
}

struct Batch {
    samples: u32,
}

@group(0) @binding(0) var<uniform> batch: Batch;
@group(0) @binding(1) var<uniform> conv: Conv;
@group(0) @binding(2) var<storage, read> input: array<f32>;
@group(0) @binding(3) var<storage, read> grad_output: array<f32>;
@group(0) @binding(4) var<storage, read_write> grad_weights: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    let index = id.y * grid.x * 64u + id.x;
    let o = conv.first_column + index % conv.columns;
    let row = index / conv.columns;
    let c = row % conv.in_channels;
    let kx = row / conv.in_channels % conv.kernel_size;
    let ky = row / conv.in_channels / conv.kernel_size;
    let bias_row = conv.kernel_size * conv.kernel_size * conv.in_channels;
    if row > bias_row {
        return;
    }

    var sum = 0.0;
    for (var out_row = conv.start; out_row < min(conv.end, batch.samples * conv.out_side); out_row++) {
        let n = out_row / conv.out_side;
        let y = out_row % conv.out_side;
        for (var x = 0u; x < conv.out_side; x++) {
            // Below zero these wrap around, so one comparison finds the padding on both sides.
            let in_y = y * conv.stride + ky - conv.padding;
            let in_x = x * conv.stride + kx - conv.padding;
            let gradient = grad_output[(out_row * conv.out_side + x) * conv.out_channels + o];
            if row == bias_row {
                sum += gradient;
            } else if max(in_y, in_x) < conv.in_side {
                let in_pixel = (n * conv.in_side + in_y) * conv.in_side + in_x;
                sum += input[in_pixel * conv.in_channels + c] * gradient;
            }
        }
    }
    grad_weights[index] = sum + select(0.0, grad_weights[index], conv.accumulate != 0u);
}
