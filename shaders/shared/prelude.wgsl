// The start of every templated kernel. src/device/gpu/kernel.rs expands the lines that begin with `#`, and
// declares the UPPER_CASE constants. `loaderlab kernels NAME` prints the result.
//
// Activations are [sample][row][column][quad]. A quad is four channels, the last one padded with zeros.

#if COOPERATIVE
enable wgpu_cooperative_matrix;
#end
#if F16
enable f16;
alias Quad = vec4<f16>;
#else
alias Quad = vec4f;
#end

// What the host says about this step. A batch too large for one binding is cut into chunks.
struct Batch {
    // In this chunk. The last batch of an epoch may leave fewer than there is room for, or none.
    samples: u32,
    first_sample: u32,
    chunk: u32,
    total_samples: u32,
    step_number: u32,
    dropout_key: u32,
    lr: f32,
    momentum: f32,
    log_momentum: f32,
    lookahead: f32,
}

// State that stays on the device between steps, and is read back after each.
struct Status {
    loss: f32,
    step_number: u32,
    loss_scale: f32,
    steps_at_scale: u32,
    updates: u32,
    overflowed: u32,
    skipped: u32,
    // For the optimizer: 1 / the scale of this step's gradients, and Adam's two bias corrections.
    unscale: f32,
    first_correction: f32,
    second_correction: f32,
}

@group(0) @binding(0) var<uniform> batch: Batch;

// Workgroups are numbered across two dimensions, since one holds only 65,535.
struct Invocation {
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
}

fn group_index(group: vec3u, grid: vec3u) -> u32 {
    return group.y * grid.x + group.x;
}

fn global_index(id: Invocation) -> u32 {
    return group_index(id.group, id.grid) * THREADS + id.thread;
}
