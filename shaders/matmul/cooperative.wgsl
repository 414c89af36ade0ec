// The GEMM on cooperative matrices, which a whole subgroup multiplies in one instruction: tensor cores, or Apple's
// simdgroup matrices. They load only from memory, so the workgroup, which is one subgroup, first lays a slice out there.
//
//   left_slice  [WIDTH][DEPTH] values
//   right_slice [DEPTH][WIDTH]
//   results     [WIDTH][WIDTH], which is MATRICES × MATRICES matrices

const WIDTH = 4u * GROUP_ROWS;
const DEPTH = 4u * SLICE_DEPTH;
const MATRIX_SIDE = WIDTH / MATRICES;

#if F16
alias Element = f16;
#else
alias Element = f32;
#end
#if MATRICES_OF_16
alias Left = coop_mat16x16<Element, A>;
alias Right = coop_mat16x16<Element, B>;
alias Result = coop_mat16x16<f32, C>;
#else
alias Left = coop_mat8x8<Element, A>;
alias Right = coop_mat8x8<Element, B>;
alias Result = coop_mat8x8<f32, C>;
#end

var<workgroup> left_slice: array<Element, WIDTH * DEPTH>;
var<workgroup> right_slice: array<Element, DEPTH * WIDTH>;
var<workgroup> results: array<f32, WIDTH * WIDTH>;

// One block of each operand. Past the end of the sum they are zeros.
fn lay_out(part: Part, start: u32, k: u32, across: u32) {
    var a = mat4x4f();
    var b = mat4x4f();
    if start + k < part.end {
        a = left(locate(part.top + across), start + k);
        b = right(start + k, min(part.first_column + across, COLUMNS - 1u));
    }
#for r 4
#for c 4
    left_slice[(4u * across + $ru) * DEPTH + 4u * k + $cu] = Element(a[$r][$c]);
    right_slice[(4u * k + $ru) * WIDTH + 4u * across + $cu] = Element(b[$r][$c]);
#end
#end
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let part = part_of(group, grid);
    // naga cannot tell that an early return would be uniform, so a spare workgroup has empty loops instead.
    let is_needed = part.split < SPLITS && 4u * part.top < row_count();
#for i MATRICES
#for j MATRICES
    var sum_$i_$j = Result();
#end
#end

    for (var start = part.start; is_needed && start < part.end; start += SLICE_DEPTH) {
        for (var slot = thread; slot < GROUP_ROWS * SLICE_DEPTH; slot += THREADS) {
            lay_out(part, start, slot % SLICE_DEPTH, slot / SLICE_DEPTH);
        }
        workgroupBarrier();
        for (var k = 0u; k < DEPTH; k += MATRIX_SIDE) {
#for j MATRICES
            let right_$j = coopLoadT<Right>(&right_slice[k * WIDTH + $ju * MATRIX_SIDE], WIDTH);
#end
#for i MATRICES
            let left_$i = coopLoadT<Left>(&left_slice[$iu * MATRIX_SIDE * DEPTH + k], DEPTH);
#for j MATRICES
            sum_$i_$j = coopMultiplyAdd(left_$i, right_$j, sum_$i_$j);
#end
#end
        }
        workgroupBarrier();
    }

#for i MATRICES
#for j MATRICES
    coopStoreT(sum_$i_$j, &results[($iu * WIDTH + $ju) * MATRIX_SIDE], WIDTH);
#end
#end
    workgroupBarrier();
    for (var quad = thread; is_needed && quad < WIDTH * GROUP_COLUMNS; quad += THREADS) {
        let column = part.first_column + quad % GROUP_COLUMNS;
        let sum = vec4f(results[4u * quad], results[4u * quad + 1u], results[4u * quad + 2u], results[4u * quad + 3u]);
        write_row(part.split, 4u * part.top + quad / GROUP_COLUMNS, column, first_block(part.split, column)[0] + sum);
    }
}
