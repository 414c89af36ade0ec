// GELU, or its backward pass. Φ and φ are the normal distribution's cumulative and density functions.
//
//   output = source · Φ(source)
//   output = gradient · (Φ(source) + source · φ(source))
//
//   source, gradient, output [sample][QUADS]

#include shared/store

@group(0) @binding(4) var<storage, read> source: array<Quad>;
#if BACKWARD
@group(0) @binding(5) var<storage, read> gradient: array<Quad>;
#end

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let index = global_index(id);
    if index >= batch.samples * QUADS {
        return;
    }
    let x = vec4f(source[index]);
    let density = 0.39894228 * exp(max(-0.5 * x * x, vec4f(-60.0)));
    // WGSL has no erf. This is formula 26.2.17 of Abramowitz and Stegun, which is off by 7.5e-8 at most.
    let t = 1.0 / (1.0 + 0.2316419 * abs(x));
    let tail = density * t * (0.31938153 + t * (-0.35656378 + t * (1.7814779 + t * (-1.821256 + t * 1.3302744))));
    let cumulative = select(1.0 - tail, tail, x < vec4f());
#if BACKWARD
    store(index, vec4f(gradient[index]) * (cumulative + x * density));
#else
    store(index, x * cumulative);
#end
}
