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

#include matmul/sum
#include shared/store

#if PARTIALS
@group(0) @binding(6) var<storage, read_write> partials: array<vec4f>;
#end

#if ADD_PARTIALS
#else
// The part of the work that one workgroup has. Workgroups are numbered [split][ROW_TILES][COLUMN_TILES].
struct Part {
    split: u32,
    top: u32,
    first_column: u32,
    start: u32,
    end: u32,
}

fn part_of(group: vec3u, grid: vec3u) -> Part {
    let tile = group_index(group, grid);
    let split = tile / (ROW_TILES * COLUMN_TILES);
    let top = tile / COLUMN_TILES % ROW_TILES * GROUP_ROWS;
    let start = split * SPLIT_DEPTH;
    return Part(split, top, tile % COLUMN_TILES * GROUP_COLUMNS, start, min(start + SPLIT_DEPTH, depth()));
}
#end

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
#if SUBGROUPS
#include matmul/subgroup
#end
#if COOPERATIVE
#include matmul/cooperative
#end
#if WORKGROUP
#include matmul/workgroup
#end
#if ADD_PARTIALS
#include matmul/add_partials
#end
