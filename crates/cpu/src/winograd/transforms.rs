//! The small fixed matrices of Winograd's F(4×4, 3×3), each applied to many channels at once.
//! They are Bᵀ, G and Aᵀ of Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks", 2015.

use std::ops::{Add, Mul, Sub};

/// The values of `N` neighbouring channels, which the compiler keeps in one SIMD register.
#[derive(Clone, Copy)]
pub struct Lanes<const N: usize>([f32; N]);

impl<const N: usize> Lanes<N> {
    pub const ZERO: Self = Self([0.0; N]);

    #[inline(always)]
    pub fn load(values: &[f32], at: usize) -> Self {
        Self(values[at..at + N].try_into().expect("N values"))
    }

    #[inline(always)]
    pub fn store(self, values: &mut [f32], at: usize) {
        values[at..at + N].copy_from_slice(&self.0);
    }

    #[inline(always)]
    fn zip(mut self, other: Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        for lane in 0..N {
            self.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        self
    }
}

impl<const N: usize> Add for Lanes<N> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }
}

impl<const N: usize> Sub for Lanes<N> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a - b)
    }
}

impl<const N: usize> Mul<f32> for Lanes<N> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        self.zip(self, |a, _| a * factor)
    }
}

/// A matrix of `TO` rows and `FROM` columns.
pub trait Transform<const FROM: usize, const TO: usize> {
    fn apply<const N: usize>(values: [Lanes<N>; FROM]) -> [Lanes<N>; TO];

    /// `M × square × Mᵀ`, where `load` and `store` take a row and a column.
    #[inline(always)]
    fn both_ways<const N: usize>(
        load: impl Fn(usize, usize) -> Lanes<N>,
        mut store: impl FnMut(usize, usize, Lanes<N>),
    ) {
        let mut half_way = [[Lanes::ZERO; FROM]; TO];
        for row in 0..FROM {
            let mut values = [Lanes::ZERO; FROM];
            for (column, value) in values.iter_mut().enumerate() {
                *value = load(row, column);
            }
            for (line, value) in half_way.iter_mut().zip(&Self::apply(values)) {
                line[row] = *value;
            }
        }
        for (column, line) in half_way.iter().enumerate() {
            for (row, value) in Self::apply(*line).iter().enumerate() {
                store(row, column, *value);
            }
        }
    }
}

/// Bᵀ
pub struct Input;
/// G
pub struct Filter;
/// Aᵀ
pub struct Output;
/// A
pub struct OutputGradient;
/// Gᵀ
pub struct FilterGradient;

impl Transform<6, 6> for Input {
    #[inline(always)]
    fn apply<const N: usize>([a, b, c, d, e, f]: [Lanes<N>; 6]) -> [Lanes<N>; 6] {
        let (even_1, odd_1, even_2, odd_2) = (e - c * 4.0, d - b * 4.0, e - c, (d - b) * 2.0);
        let (first, last) = ((a - c) * 4.0 + even_2, (b - d) * 4.0 + f - d);
        [first, even_1 + odd_1, even_1 - odd_1, even_2 + odd_2, even_2 - odd_2, last]
    }
}

impl Transform<3, 6> for Filter {
    #[inline(always)]
    fn apply<const N: usize>([a, b, c]: [Lanes<N>; 3]) -> [Lanes<N>; 6] {
        let (even_1, odd_1) = ((a + c) * (-1.0 / 6.0), b * (-1.0 / 6.0));
        let (even_2, odd_2) = ((a + c * 4.0) * (1.0 / 24.0), b * (1.0 / 12.0));
        [a * 0.25, even_1 + odd_1, even_1 - odd_1, even_2 + odd_2, even_2 - odd_2, c]
    }
}

impl Transform<6, 4> for Output {
    #[inline(always)]
    fn apply<const N: usize>([a, b, c, d, e, f]: [Lanes<N>; 6]) -> [Lanes<N>; 4] {
        let (even_1, odd_1, even_2, odd_2) = (b + c, b - c, d + e, d - e);
        [a + even_1 + even_2, odd_1 + odd_2 * 2.0, even_1 + even_2 * 4.0, odd_1 + odd_2 * 8.0 + f]
    }
}

impl Transform<4, 6> for OutputGradient {
    #[inline(always)]
    fn apply<const N: usize>([a, b, c, d]: [Lanes<N>; 4]) -> [Lanes<N>; 6] {
        let (even_1, odd_1, even_2, odd_2) = (a + c, b + d, a + c * 4.0, b * 2.0 + d * 8.0);
        [a, even_1 + odd_1, even_1 - odd_1, even_2 + odd_2, even_2 - odd_2, d]
    }
}

impl Transform<6, 3> for FilterGradient {
    #[inline(always)]
    fn apply<const N: usize>([a, b, c, d, e, f]: [Lanes<N>; 6]) -> [Lanes<N>; 3] {
        let (even_1, even_2) = ((b + c) * (1.0 / 6.0), (d + e) * (1.0 / 6.0));
        [
            a * 0.25 - even_1 + even_2 * 0.25,
            (c - b) * (1.0 / 6.0) + (d - e) * (1.0 / 12.0),
            even_2 - even_1 + f,
        ]
    }
}
