// Second pass of batch norm's statistics: merges the runs, and moves the running averages. A workgroup has a quad.
//
//   running += MOMENTUM · ((mean, unbiased variance) - running)
//
//   partials            [PARTS][count, mean, squares][QUADS]
//   statistics, running [mean, variance][QUADS]

#include shared/reduce

@group(0) @binding(4) var<storage, read> partials: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> statistics: array<vec4f>;
@group(0) @binding(6) var<storage, read_write> running: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let quad = group_index(group, grid);
    if quad >= QUADS {
        return;
    }
    // Measured from the first run's mean, the others are small, and their sum loses few digits.
    let count = f32(batch.total_samples) * f32(PIXELS);
    let origin = partials[QUADS + quad];
    var share = vec4f();
    for (var part = thread; part < PARTS; part += THREADS) {
        let index = 3u * part * QUADS + quad;
        share += partials[index] * (partials[index + QUADS] - origin);
    }
    let mean = origin + workgroup_sum(share, thread) / count;

    share = vec4f();
    for (var part = thread; part < PARTS; part += THREADS) {
        let index = 3u * part * QUADS + quad;
        let shift = partials[index + QUADS] - mean;
        share += partials[index + 2u * QUADS] + partials[index] * shift * shift;
    }
    let squares = workgroup_sum(share, thread);
    if thread > 0u {
        return;
    }
    statistics[quad] = mean;
    statistics[QUADS + quad] = squares / count;
    running[quad] += MOMENTUM * (mean - running[quad]);
    running[QUADS + quad] += MOMENTUM * (squares / max(count - 1.0, 1.0) - running[QUADS + quad]);
}
