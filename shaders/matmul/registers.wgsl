// The GEMM for software adapters, where a load costs many multiplications and a barrier far more.
// Each invocation holds a tile of TILE_ROWS × TILE_COLUMNS blocks in variables and shares nothing.
//
//   invocations [split][ROW_TILES][COLUMN_TILES]

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let tile = global_index(id);
    let split = tile / (ROW_TILES * COLUMN_TILES);
    let block = tile / COLUMN_TILES % ROW_TILES * TILE_ROWS;
    let column = tile % COLUMN_TILES * TILE_COLUMNS;
    if split >= SPLITS || 4u * block >= row_count() {
        return;
    }

#for i TILE_ROWS
    let rows_$i = locate(block + $iu);
#end
#for j TILE_COLUMNS
    let first_$j = first_block(split, column + $ju);
#for i TILE_ROWS
    var sum_$i_$j = first_$j;
#end
#end

    let end = min((split + 1u) * SPLIT_DEPTH, depth());
    for (var k = split * SPLIT_DEPTH; k < end; k++) {
#for j TILE_COLUMNS
        let right_$j = right(k, min(column + $ju, COLUMNS - 1u));
#end
#for i TILE_ROWS
        let left_$i = left(rows_$i, k);
#for j TILE_COLUMNS
        sum_$i_$j = add_product(sum_$i_$j, left_$i, right_$j);
#end
#end
    }

    // The blocks shift out one by one, last first. Unrolled, these writes would take longer to compile than
    // all the rest, and an indexed array would not stay in registers.
    for (var remaining = TILE_ROWS * TILE_COLUMNS; remaining > 0u; remaining--) {
        var last = mat4x4f();
#for i TILE_ROWS
#for j TILE_COLUMNS
        let held_$i_$j = sum_$i_$j;
        sum_$i_$j = last;
        last = held_$i_$j;
#end
#end
        let n = remaining - 1u;
        write_block(split, block + n / TILE_COLUMNS, column + n % TILE_COLUMNS, last);
    }
}
