// The second pass of a split-K matmul. A fixed order of addition makes the result repeat bit for bit.
//
//   finish(row, column, Σ partials[split][row][column])

@compute @workgroup_size(THREADS)
fn main(id: Invocation) {
    let index = global_index(id);
    if index >= row_count() * COLUMNS {
        return;
    }
    var sum = vec4f();
    for (var split = 0u; split < SPLITS; split++) {
        sum += partials[split * ROW_CAPACITY * COLUMNS + index];
    }
    finish(index / COLUMNS, index % COLUMNS, sum);
}
