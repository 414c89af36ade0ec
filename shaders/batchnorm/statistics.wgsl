// Second pass of batch norm's statistics: merges the runs, and moves the running averages.
//
//   running += MOMENTUM · ((mean, unbiased variance) - running)
//
//   partials            [PARTS][count, mean, squares][QUADS]
//   statistics, running [mean, variance][QUADS]

@group(0) @binding(4) var<storage, read> partials: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> statistics: array<vec4f>;
@group(0) @binding(6) var<storage, read_write> running: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let quad = global_index(id);
    if quad >= QUADS {
        return;
    }
    var count = 0.0;
    var mean = vec4f();
    var squares = vec4f();
    for (var part = 0u; part < PARTS; part++) {
        let index = 3u * part * QUADS + quad;
        let added = partials[index].x;
        let share = added / max(count + added, 1.0);
        let shift = partials[index + QUADS] - mean;
        squares += partials[index + 2u * QUADS] + shift * shift * (count * share);
        mean += shift * share;
        count += added;
    }
    statistics[quad] = mean;
    statistics[QUADS + quad] = squares / count;
    running[quad] += MOMENTUM * (mean - running[quad]);
    running[QUADS + quad] += MOMENTUM * (squares / max(count - 1.0, 1.0) - running[QUADS + quad]);
}
