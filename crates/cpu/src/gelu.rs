//! GELU, `x Φ(x)`, where Φ is the normal distribution's cumulative function. It is plain arithmetic with no
//! branch or library call, so that the compiler can vectorise it.

use std::f32::consts::{LN_2, LOG2_E};

use super::buffer::VALUES_PER_TASK;
use super::threads::{each, widest_simd};

pub fn forward(x: &[f32], y: &mut [f32]) {
    map(x, y, |x, _, cumulative, _| x * cumulative);
}

/// Turns `gradient` from the output's into the input's.
pub fn backward(x: &[f32], gradient: &mut [f32]) {
    map(x, gradient, |x, gradient, cumulative, density| gradient * (cumulative + x * density));
}

/// `out = formula(x, out, Φ(x), φ(x))`
fn map(x: &[f32], out: &mut [f32], formula: impl Fn(f32, f32, f32, f32) -> f32 + Sync) {
    each(x.chunks(VALUES_PER_TASK).zip(out.chunks_mut(VALUES_PER_TASK)), |(x, out)| {
        widest_simd(
            #[inline(always)]
            || {
                for (&x, out) in x.iter().zip(out) {
                    let (cumulative, density) = normal(x);
                    *out = formula(x, *out, cumulative, density);
                }
            },
        );
    });
}

/// Φ and φ, by formula 26.2.17 of Abramowitz and Stegun, as in `shaders/gelu.wgsl`.
#[inline(always)]
fn normal(x: f32) -> (f32, f32) {
    // Beyond 8 deviations both are below 1e-14, and their products would turn subnormal and slow.
    let density = if x.abs() < 8.0 { 0.398_942_3 * exp(-0.5 * x * x) } else { 0.0 };
    let t = 1.0 / (1.0 + 0.231_641_9 * x.abs());
    let series = 0.319_381_53 + t * (-0.356_563_78 + t * (1.781_477_9 + t * (-1.821_256 + t * 1.330_274_4)));
    let tail = density * t * series;
    (if x < 0.0 { tail } else { 1.0 - tail }, density)
}

/// For x from −80 to 0: a power of two, times a Taylor series of what is left.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding 1.5 × 2²³ rounds to a whole number, and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let rounded = x * LOG2_E + ROUNDER;
    let r = x - (rounded - ROUNDER) * LN_2;
    let high_terms = 1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0)));
    (1.0 + r * (1.0 + r * (0.5 + r * high_terms))) * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}
