//! A safe face for the `gemm` crate, where nearly all of a step's arithmetic happens.

use std::ops::Range;

use gemm::Parallelism;
use wide::f32x4;

use super::threads;

/// A view whose every element lies inside `values`.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    row_stride: usize,
    column_stride: usize,
}

impl<'a> Matrix<'a> {
    /// Row after row, each `columns` long.
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self { values, rows: values.len() / columns, columns, row_stride: columns, column_stride: 1 }
    }

    pub fn rows(self) -> usize {
        self.rows
    }

    pub fn transposed(self) -> Self {
        let Self { values, rows, columns, row_stride, column_stride } = self;
        Self { values, rows: columns, columns: rows, row_stride: column_stride, column_stride: row_stride }
    }

    /// Those of the columns in `range` that there are.
    pub fn columns(self, range: Range<usize>) -> Self {
        let columns = (range.start..range.end.min(self.columns)).len();
        Self { values: &self.values[range.start * self.column_stride..], columns, ..self }
    }

    /// `out = self × right`, on this thread. SIMD runs along the rows of `out`, so long rows are fastest.
    pub fn times(self, right: Self, out: &mut [f32]) {
        self.product(right, out, false, Parallelism::None);
    }

    /// `out += self × right`, on this thread.
    pub fn times_onto(self, right: Self, out: &mut [f32]) {
        self.product(right, out, true, Parallelism::None);
    }

    /// `out = self × right`, on all threads. Not for use inside `threads::each`: gemm's scratch
    /// memory is per thread, and a thread that waits may take up another product.
    pub fn times_in_parallel(self, right: Self, out: &mut [f32]) {
        self.product(right, out, false, threads::gemm_parallelism());
    }

    fn product(self, right: Self, out: &mut [f32], add: bool, parallelism: Parallelism) {
        assert_eq!((self.columns, out.len()), (right.rows, self.rows * right.columns));
        // SAFETY: both views lie inside their slices, `out` has the product's size, and as it is
        // borrowed mutably it overlaps neither.
        unsafe {
            gemm::gemm(
                self.rows,
                right.columns,
                self.columns,
                out.as_mut_ptr(),
                1,
                right.columns as isize,
                add,
                self.values.as_ptr(),
                self.column_stride as isize,
                self.row_stride as isize,
                right.values.as_ptr(),
                right.column_stride as isize,
                right.row_stride as isize,
                1.0,
                1.0,
                false,
                false,
                false,
                parallelism,
            );
        }
    }
}

pub fn add(sums: &mut [f32], values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value;
    }
}

/// Adds the later runs of `len` values onto the first, in order, and returns it.
pub fn sum_parts(parts: &mut [f32], len: usize) -> &[f32] {
    const TASK_LEN: usize = 4096;
    let (total, rest) = parts.split_at_mut(len);
    threads::each(total.chunks_mut(TASK_LEN).enumerate(), |(task, total)| {
        for part in rest.chunks(len) {
            add(total, &part[task * TASK_LEN..]);
        }
    });
    total
}

/// Transposes each of the matrices that lie one after another in `from`.
pub fn transpose_each(from: &[f32], [rows, columns]: [usize; 2], to: &mut [f32]) {
    threads::each(from.chunks(rows * columns).zip(to.chunks_mut(rows * columns)), |(from, to)| {
        // In squares of four, which are a few shuffles each.
        let [whole_rows, whole_columns] = [rows / 4 * 4, columns / 4 * 4];
        for row in (0..whole_rows).step_by(4) {
            for column in (0..whole_columns).step_by(4) {
                let load = |down: usize| f32x4::from(&from[(row + down) * columns + column..][..4]);
                let square = f32x4::transpose([load(0), load(1), load(2), load(3)]);
                for (across, values) in square.iter().enumerate() {
                    to[(column + across) * rows + row..][..4].copy_from_slice(values.as_array());
                }
            }
        }
        for row in 0..rows {
            for column in if row < whole_rows { whole_columns } else { 0 }..columns {
                to[column * rows + row] = from[row * columns + column];
            }
        }
    });
}
