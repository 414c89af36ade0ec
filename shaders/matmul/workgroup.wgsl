// The GEMM for real GPUs, where memory is far away. The threads of a workgroup fetch a slice of both
// operands together, neighbours reading neighbouring quads, and each then multiplies its own
// TILE_ROWS × TILE_COLUMNS blocks out of workgroup memory.
//
//   threads     [THREAD_ROWS][THREAD_COLUMNS]
//   left_slice  [k][row of the block][GROUP_ROWS]        the block comes last, so that threads
//   right_slice [k][row of the block][GROUP_COLUMNS]     next to each other use different banks

var<workgroup> left_slice: array<Quad, SLICE_DEPTH * 4u * GROUP_ROWS>;
var<workgroup> right_slice: array<Quad, SLICE_DEPTH * 4u * GROUP_COLUMNS>;

// The block of a slice that a thread fetches.
struct Fetch {
    k: u32,
    across: u32,
    wanted: bool,
}

// Consecutive slots follow the direction in which the operand is contiguous.
fn fetch(slot: u32, width: u32, along_depth: u32) -> Fetch {
    let wanted = slot < SLICE_DEPTH * width;
    if along_depth != 0u {
        return Fetch(slot % SLICE_DEPTH, slot / SLICE_DEPTH, wanted);
    }
    return Fetch(slot / width, slot % width, wanted);
}

fn share_left(at: Fetch, rows: Rows, start: u32, end: u32) {
    if at.wanted {
        var block = mat4x4f();
        if start + at.k < end {
            block = left(rows, start + at.k);
        }
#for r 4
        left_slice[(4u * at.k + $ru) * GROUP_ROWS + at.across] = Quad(block[$r]);
#end
    }
}

fn share_right(at: Fetch, first_column: u32, start: u32, end: u32) {
    if at.wanted {
        var block = mat4x4f();
        if start + at.k < end {
            block = right(start + at.k, min(first_column + at.across, COLUMNS - 1u));
        }
#for r 4
        right_slice[(4u * at.k + $ru) * GROUP_COLUMNS + at.across] = Quad(block[$r]);
#end
    }
}

fn shared_left(k: u32, block: u32) -> mat4x4f {
    return mat4x4f(
#for r 4
        vec4f(left_slice[(4u * k + $ru) * GROUP_ROWS + block]),
#end
    );
}

fn shared_right(k: u32, column: u32) -> mat4x4f {
    return mat4x4f(
#for r 4
        vec4f(right_slice[(4u * k + $ru) * GROUP_COLUMNS + column]),
#end
    );
}

// The built-ins come one by one: a struct that held the thread's index would not count as uniform.
@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let part = part_of(group, grid);
    if part.split >= SPLITS || 4u * part.top >= row_count() {
        return;
    }

#for n LEFT_FETCHES
    let left_fetch_$n = fetch(thread + $nu * THREADS, GROUP_ROWS, LEFT_ALONG_DEPTH);
    let rows_$n = locate(part.top + left_fetch_$n.across);
#end
#for n RIGHT_FETCHES
    let right_fetch_$n = fetch(thread + $nu * THREADS, GROUP_COLUMNS, RIGHT_ALONG_DEPTH);
#end
#for i TILE_ROWS
    let block_$i = thread / THREAD_COLUMNS + $iu * THREAD_ROWS;
#end
#for j TILE_COLUMNS
    let column_$j = thread % THREAD_COLUMNS + $ju * THREAD_COLUMNS;
    let first_$j = start_sum(first_block(part.split, part.first_column + column_$j));
#for i TILE_ROWS
    var sum_$i_$j = first_$j;
#end
#end

    for (var start = part.start; start < part.end; start += SLICE_DEPTH) {
#for n LEFT_FETCHES
        share_left(left_fetch_$n, rows_$n, start, part.end);
#end
#for n RIGHT_FETCHES
        share_right(right_fetch_$n, part.first_column, start, part.end);
#end
        workgroupBarrier();
        for (var k = 0u; k < SLICE_DEPTH; k++) {
#for j TILE_COLUMNS
            let right_$j = shared_right(k, column_$j);
#end
#for i TILE_ROWS
            let left_$i = shared_left(k, block_$i);
#for j TILE_COLUMNS
            sum_$i_$j = add_product(sum_$i_$j, left_$i, right_$j, k);
#end
#end
        }
        workgroupBarrier();
    }

#for i TILE_ROWS
#for j TILE_COLUMNS
    write_block(part.split, part.top + block_$i, part.first_column + column_$j, total(sum_$i_$j));
#end
#end
}
