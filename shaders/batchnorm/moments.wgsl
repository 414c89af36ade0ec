// First pass of batch norm's statistics: each channel's count, mean and Σ (x - mean)² over a run of rows.
//
//   source   [sample · PIXELS][QUADS]
//   partials [chunk][SPLITS][count, mean, squares][QUADS]

@group(0) @binding(4) var<storage, read> source: array<Quad>;
@group(0) @binding(5) var<storage, read_write> partials: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let quad = global_index(id) % QUADS;
    let split = global_index(id) / QUADS;
    if split >= SPLITS {
        return;
    }
    // Welford's update, as Σ x² - (Σ x)² / n would lose a small variance beside a large mean.
    var count = 0.0;
    var mean = vec4f();
    var squares = vec4f();
    let end = min((split + 1u) * SPLIT_ROWS, batch.samples * PIXELS);
    for (var row = split * SPLIT_ROWS; row < end; row++) {
        let value = vec4f(source[row * QUADS + quad]);
        let deviation = value - mean;
        count += 1.0;
        mean += deviation / count;
        squares += deviation * (value - mean);
    }
    let index = 3u * (batch.chunk * SPLITS + split) * QUADS + quad;
    partials[index] = vec4f(count);
    partials[index + QUADS] = mean;
    partials[index + 2u * QUADS] = squares;
}
