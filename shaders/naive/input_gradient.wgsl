// The gradient of a convolution's input, with one invocation for each input value:
//
//   grad_input[n, y, x, c] = Σ grad_output[n, out_y, out_x, o] · weights[ky, kx, c, o]        over ky, kx and o
//
// where out_y · stride + ky - padding = y, and likewise for x. This dispatch covers the columns start..end.
// grad_input and grad_output are laid out as input and output are in forward.wgsl, which also explains Conv.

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
@group(0) @binding(2) var<storage, read> grad_output: array<f32>;
@group(0) @binding(3) var<storage, read> weights: array<f32>;
@group(0) @binding(4) var<storage, read_write> grad_input: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    let index = id.y * grid.x * 64u + id.x;
    let c = index % conv.in_channels;
    let pixel = index / conv.in_channels;
    let x = pixel % conv.in_side;
    let y = pixel / conv.in_side % conv.in_side;
    let n = pixel / conv.in_side / conv.in_side;
    if n >= batch.samples {
        return;
    }

    // Under a stride, only every stride-th weight of a row or column ever meets this pixel.
    var sum = 0.0;
    for (var ky = (y + conv.padding) % conv.stride; ky < conv.kernel_size; ky += conv.stride) {
        for (var kx = (x + conv.padding) % conv.stride; kx < conv.kernel_size; kx += conv.stride) {
            // Below zero these wrap around, so one comparison finds both edges of the output.
            let out_y = (y + conv.padding - ky) / conv.stride;
            let out_x = (x + conv.padding - kx) / conv.stride;
            if max(out_y, out_x) >= conv.out_side {
                continue;
            }
            let out_pixel = (n * conv.out_side + out_y) * conv.out_side + out_x;
            let row = (ky * conv.kernel_size + kx) * conv.in_channels + c;
            for (var column = conv.start; column < conv.end; column++) {
                let o = conv.first_column + column;
                sum += grad_output[out_pixel * conv.out_channels + o] * weights[row * conv.columns + column];
            }
        }
    }
    grad_input[index] = sum + select(0.0, grad_input[index], conv.accumulate != 0u);
}
