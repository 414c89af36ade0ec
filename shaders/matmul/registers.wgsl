// The GEMM for software adapters, where a load costs many multiplications and a barrier far more.
// Each thread holds a tile of TILE_ROWS × TILE_COLUMNS blocks in variables and shares nothing.
// With one row or one column of threads, they all read the same values of one operand, which is a single load.
//
//   threads [THREAD_ROWS][THREAD_COLUMNS]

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
    let block = part.top + thread / THREAD_COLUMNS % THREAD_ROWS * TILE_ROWS;
    let column = part.first_column + thread % THREAD_COLUMNS * TILE_COLUMNS;

#for i TILE_ROWS
    let rows_$i = locate(block + $iu);
#end
#for j TILE_COLUMNS
    let first_$j = start_sum(first_block(part.split, column + $ju));
#for i TILE_ROWS
    var sum_$i_$j = first_$j;
#end
#end

    for (var start = part.start; start < part.end; start += SLICE_DEPTH) {
#for u SLICE_DEPTH
        {
            let k = start + $uu;
#for j TILE_COLUMNS
            let right_$j = right(k, min(column + $ju, COLUMNS - 1u));
#end
#for i TILE_ROWS
            let left_$i = left(rows_$i, k);
#for j TILE_COLUMNS
            sum_$i_$j = add_product(sum_$i_$j, left_$i, right_$j, k);
#end
#end
        }
#end
    }

    // The blocks shift out one by one, last first. Unrolled, these writes would take longer to compile than
    // all the rest, and an indexed array would not stay in registers.
    for (var remaining = TILE_ROWS * TILE_COLUMNS; remaining > 0u; remaining--) {
        var last = start_sum(mat4x4f());
#for i TILE_ROWS
#for j TILE_COLUMNS
        let held_$i_$j = sum_$i_$j;
        sum_$i_$j = last;
        last = held_$i_$j;
#end
#end
        let n = remaining - 1u;
        write_block(part.split, block + n / TILE_COLUMNS, column + n % TILE_COLUMNS, total(last));
    }
}
