// Softmax, loss and gradient in one kernel, an invocation for each sample:
//
//   wanted = (1 - SMOOTHING) · [class = label] + SMOOTHING / classes
//   losses = log Σ exp(logits) - Σ wanted · logits
//   output = (softmax(logits) - wanted) · loss_scale / samples
//
//   logits, output [sample][PIXELS][QUADS], where class = channel · PIXELS + pixel, for CHANNELS channels
//   labels, losses [sample of the whole batch]

#include shared/store

@group(0) @binding(4) var<storage, read> logits: array<Quad>;
@group(0) @binding(5) var<storage, read> labels: array<u32>;
@group(0) @binding(6) var<storage, read> status: Status;
@group(0) @binding(7) var<storage, read_write> losses: array<f32>;

fn channels(quad: u32) -> vec4u {
    return quad % QUADS * 4u + vec4u(0u, 1u, 2u, 3u);
}

// `values`, with `padding` in the lanes that hold no class.
fn padded(values: vec4f, quad: u32, padding: f32) -> vec4f {
    return select(vec4f(padding), values, channels(quad) < vec4u(CHANNELS));
}

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let sample = global_index(id);
    if sample >= batch.samples {
        return;
    }
    let start = sample * PIXELS * QUADS;
    let label = labels[batch.first_sample + sample];

    var highest = f32(logits[start].x);
    for (var quad = 0u; quad < PIXELS * QUADS; quad++) {
        let scores = padded(vec4f(logits[start + quad]), quad, highest);
        highest = max(max(highest, max(scores.x, scores.y)), max(scores.z, scores.w));
    }
    // `exp` and `log` need not carry NaN through, but sums do, and a diverged run must show.
    var total = 0.0;
    var checksum = 0.0;
    for (var quad = 0u; quad < PIXELS * QUADS; quad++) {
        let shifted = vec4f(logits[start + quad]) - highest;
        total += dot(padded(exp(shifted), quad, 0.0), vec4f(1.0));
        checksum += dot(padded(shifted, quad, 0.0), vec4f(1.0));
    }

    let scale = status.loss_scale / f32(batch.total_samples);
    var chosen = 0.0;
    for (var quad = 0u; quad < PIXELS * QUADS; quad++) {
        let shifted = vec4f(logits[start + quad]) - highest;
        let is_label = channels(quad) * PIXELS + quad / QUADS == vec4u(label);
        let wanted = (1.0 - SMOOTHING) * vec4f(is_label) + SMOOTHING / f32(PIXELS * CHANNELS);
        chosen += dot(padded(select(vec4f(), shifted, wanted > vec4f()), quad, 0.0), wanted);
        store(start + quad, padded((exp(shifted) / total - wanted) * scale, quad, 0.0));
    }
    let is_nan = (bitcast<u32>(checksum) & 0x7fffffffu) > 0x7f800000u;
    losses[batch.first_sample + sample] = select(log(total) - chosen, checksum, is_nan);
}
