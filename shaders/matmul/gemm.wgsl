// One GEMM for every layer and direction, counted in blocks of 4×4 values:
//
//   finish(row, column, initial(column) + Σₖ left(row, k) × right(k, column))
//
// The including file supplies those functions and the sizes. A block is four quads, one for each of its
// rows, so every load is a whole vector whichever way the operand lies in memory.
//
// A long sum is cut into SPLITS parts of SPLIT_DEPTH blocks, and a second dispatch adds the parts in order.
//
//   partials [split][ROW_CAPACITY][COLUMNS]

#include shared/store

#if PARTIALS
@group(0) @binding(6) var<storage, read_write> partials: array<vec4f>;
#end

// Written out so that each product joins the running sum in one fused multiply-add.
fn add_row(sum: vec4f, a: vec4f, b: mat4x4f) -> vec4f {
    return sum + a.x * b[0] + a.y * b[1] + a.z * b[2] + a.w * b[3];
}

fn add_product(sum: mat4x4f, a: mat4x4f, b: mat4x4f) -> mat4x4f {
    return mat4x4f(
        add_row(sum[0], a[0], b),
        add_row(sum[1], a[1], b),
        add_row(sum[2], a[2], b),
        add_row(sum[3], a[3], b),
    );
}

fn first_block(split: u32, column: u32) -> mat4x4f {
    let row = select(vec4f(), initial(min(column, COLUMNS - 1u)), split == 0u);
    return mat4x4f(row, row, row, row);
}

fn write_row(split: u32, row: u32, column: u32, sum: vec4f) {
    if row < row_count() && column < COLUMNS {
#if PARTIALS
        partials[(split * ROW_CAPACITY + row) * COLUMNS + column] = sum;
#else
        finish(row, column, sum);
#end
    }
}

fn write_block(split: u32, block: u32, column: u32, sum: mat4x4f) {
#for r 4
    write_row(split, 4u * block + $ru, column, sum[$r]);
#end
}

#if REGISTERS
#include matmul/registers
#end
#if WORKGROUP
#include matmul/workgroup
#end
#if ADD_PARTIALS
#include matmul/add_partials
#end
