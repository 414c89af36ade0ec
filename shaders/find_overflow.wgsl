// status.overflowed = whether any gradient is infinite or NaN, which in mixed precision skips the step.
//
//   gradients [quad]

@group(0) @binding(4) var<storage, read> gradients: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> status: Status;

// Read as bits, since a shader compiler may assume that floats are finite.
const EXPONENT = vec4u(0x7f800000u);

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let index = global_index(id);
    if index < arrayLength(&gradients) && any((gradients[index] & EXPONENT) == EXPONENT) {
        status.overflowed = 1u;
    }
}
