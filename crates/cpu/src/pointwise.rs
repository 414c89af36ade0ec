//! Layers in which each value depends on one value before it.

use wide::f32x4;

use super::buffer::{Buffer, VALUES_PER_TASK, VECTORS_PER_TASK};
use super::dropout::{survives, threshold};
use super::threads::each;

/// Unlike `max`, this lets a NaN through, so that a run that diverges is noticed.
pub fn relu(x: &Buffer, y: &mut Buffer) {
    combine(y, x, |_, x| x & !x.simd_lt(f32x4::ZERO));
}

pub fn relu_gradient(y: &Buffer, gradient: &mut Buffer) {
    combine(gradient, y, |gradient, y| gradient & !y.simd_le(f32x4::ZERO));
}

pub fn copy(from: &Buffer, to: &mut Buffer) {
    to.set_len(from.len());
    combine(to, from, |_, from| from);
}

pub fn add(sums: &mut Buffer, values: &Buffer) {
    combine(sums, values, |sum, value| sum + value);
}

fn combine(out: &mut Buffer, other: &Buffer, formula: impl Fn(f32x4, f32x4) -> f32x4 + Sync) {
    let tasks = out.tasks_mut().zip(other.vectors().chunks(VECTORS_PER_TASK));
    each(tasks, |(out, other)| {
        for (out, &other) in out.iter_mut().zip(other) {
            *out = formula(*out, other);
        }
    });
}

pub fn scale(values: &mut Buffer, factor: f32) {
    let factor = f32x4::splat(factor);
    each(values.tasks_mut(), |values| {
        for value in values {
            *value *= factor;
        }
    });
}

/// Masks and rescales in place, which is the same for values and for their gradients.
pub fn dropout(values: &mut [f32], probability: f32, step_key: u32, layer: u32) {
    let (threshold, scale) = (threshold(probability), 1.0 / (1.0 - probability));
    each(values.chunks_mut(VALUES_PER_TASK).enumerate(), |(task, values)| {
        for (index, value) in (task * VALUES_PER_TASK..).zip(values) {
            *value *= if survives(step_key, layer, index as u32, threshold) { scale } else { 0.0 };
        }
    });
}
