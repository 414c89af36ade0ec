// Lookahead. On some steps the slow weights move towards the others, which then start again from there.
//
//   weights, slow_weights [quad], laid out alike

@group(0) @binding(4) var<storage, read_write> weights: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> slow_weights: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let index = global_index(id);
    if batch.lookahead > 0.0 && index < arrayLength(&weights) {
        let slow = slow_weights[index] + batch.lookahead * (weights[index] - slow_weights[index]);
        slow_weights[index] = slow;
        weights[index] = slow;
    }
}
