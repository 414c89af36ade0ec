// How every kernel writes a result, and so where operations fuse:
//
//   output = relu(value + output + addend) · [gate > 0]
//
// Each part is optional. `gate` is a ReLU's output, so the last factor is that ReLU's backward pass.

#if F16_OUTPUT
@group(0) @binding(1) var<storage, read_write> output: array<Quad>;
#else
@group(0) @binding(1) var<storage, read_write> output: array<vec4f>;
#end
#if ADDEND
@group(0) @binding(2) var<storage, read> addend: array<Quad>;
#end
#if GATE
@group(0) @binding(3) var<storage, read> gate: array<Quad>;
#end

fn store(index: u32, result: vec4f) {
    var value = result;
#if ACCUMULATE
    value += vec4f(output[index]);
#end
#if ADDEND
    value += vec4f(addend[index]);
#end
#if RELU
    // By the bits, from just below -0 down to -infinity. A compiler may assume that floats are never NaN, and so
    // make `max` of a comparison, which would turn NaN into 0 and hide a run that has diverged.
    value = select(value, vec4f(), bitcast<vec4u>(value) - vec4u(0x80000001u) < vec4u(0x7f800000u));
#end
#if GATE
    value = select(vec4f(), value, vec4f(gate[index]) > vec4f());
#end
#if F16_OUTPUT
    // Some GPUs clamp to the largest f16, but loss scaling must see an overflow: give it the exponent of infinity and NaN.
    let bits = bitcast<vec4u>(value);
    let overflows = (bits & vec4u(0x7fffffffu)) > vec4u(0x477fe000u);
    output[index] = Quad(bitcast<vec4f>(select(bits, bits | vec4u(0x7f800000u), overflows)));
#else
    output[index] = value;
#end
}
