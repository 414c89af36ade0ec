// The GEMM of `registers.wgsl` with half its loads, and still no barrier. Four neighbouring lanes of a subgroup have a
// square of tiles. Each loads half of its operands, and gets the other half from the lane beside it or below it.
//
//   threads [THREAD_ROWS][2]
//   sum_i_a_j_b is the block at row 2i + a and column 2j + b, where 0 stands for the lane's own half of a pair

fn from_beside(block: mat4x4f) -> mat4x4f {
    return mat4x4f(quadSwapX(block[0]), quadSwapX(block[1]), quadSwapX(block[2]), quadSwapX(block[3]));
}

fn from_below(block: mat4x4f) -> mat4x4f {
    return mat4x4f(quadSwapY(block[0]), quadSwapY(block[1]), quadSwapY(block[2]), quadSwapY(block[3]));
}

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
    let block = part.top + thread / 2u * TILE_ROWS;
    let column = part.first_column + thread % 2u * TILE_COLUMNS;
    let own_row = thread % 2u;
    let own_column = thread / 2u % 2u;

#for i ROW_PAIRS
    let rows_$i = locate(block + 2u * $iu + own_row);
#end
#for j COLUMN_PAIRS
#for b 2
    let first_$j_$b = start_sum(first_block(part.split, column + 2u * $ju + (own_column ^ $bu)));
#for i ROW_PAIRS
#for a 2
    var sum_$i_$a_$j_$b = first_$j_$b;
#end
#end
#end
#end

    for (var start = part.start; start < part.end; start += SLICE_DEPTH) {
#for u SLICE_DEPTH
        {
            let k = start + $uu;
#for j COLUMN_PAIRS
            let right_$j_0 = right(k, min(column + 2u * $ju + own_column, COLUMNS - 1u));
            let right_$j_1 = from_below(right_$j_0);
#end
#for i ROW_PAIRS
            let left_$i_0 = left(rows_$i, k);
            let left_$i_1 = from_beside(left_$i_0);
#for a 2
#for j COLUMN_PAIRS
#for b 2
            sum_$i_$a_$j_$b = add_product(sum_$i_$a_$j_$b, left_$i_$a, right_$j_$b, k);
#end
#end
#end
#end
        }
#end
    }

    // One block is written at each turn, for the reasons in `registers.wgsl`. All lanes take the same case.
    for (var n = 0u; n < TILE_ROWS * TILE_COLUMNS; n++) {
        var sum = start_sum(mat4x4f());
        switch n {
#for i ROW_PAIRS
#for a 2
#for j COLUMN_PAIRS
#for b 2
            case (2u * $iu + $au) * TILE_COLUMNS + 2u * $ju + $bu: { sum = sum_$i_$a_$j_$b; }
#end
#end
#end
#end
            default: {}
        }
        let at = vec2u(n / TILE_COLUMNS, n % TILE_COLUMNS) ^ vec2u(own_row, own_column);
        write_block(part.split, block + at.x, column + at.y, total(sum));
    }
}
