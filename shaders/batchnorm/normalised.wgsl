// x̂ = (source - mean) / √(variance + EPSILON)
//
//   source     [sample · PIXELS][QUADS]
//   statistics [mean, variance][QUADS]: the batch's in training, the running averages in evaluation

@group(0) @binding(4) var<storage, read> source: array<Quad>;
@group(0) @binding(5) var<storage, read> statistics: array<vec4f>;

struct Channel {
    mean: vec4f,
    inverse_deviation: vec4f,
}

fn channel_statistics(quad: u32) -> Channel {
    return Channel(statistics[quad], 1.0 / sqrt(statistics[QUADS + quad] + EPSILON));
}

fn normalised(index: u32, channel: Channel) -> vec4f {
    return (vec4f(source[index]) - channel.mean) * channel.inverse_deviation;
}
