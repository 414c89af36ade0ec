//! The weights of a `whiten` layer. Its filters are the principal components of the images' 2×2 patches, each scaled
//! to unit variance, and then their negatives, so that the activation after it loses nothing.

use std::array::from_fn;

use super::{IMAGE_LEN, IMAGE_SIDE};

pub const KERNEL: usize = 2;
const PATCH_LEN: usize = 3 * KERNEL * KERNEL;
pub const CHANNELS: usize = 2 * PATCH_LEN;
/// The patches come from this many training images.
pub const WHITENING_IMAGES: usize = 5000;
/// Keeps the faintest components from being magnified without bound. airbench's 5e-4 is for pixels of unit
/// variance, and ours have a quarter of that.
const EPSILON: f64 = 1.25e-4;
const JACOBI_SWEEPS: usize = 12;

type Matrix = [[f64; PATCH_LEN]; PATCH_LEN];

/// The products of a patch's values with each other, summed over images.
#[derive(Default)]
pub struct Covariance {
    sums: Matrix,
    patches: f64,
}

impl Covariance {
    /// `image` is normalised, `[row][column][channel]`.
    pub fn add(&mut self, image: &[f32; IMAGE_LEN]) {
        let side = IMAGE_SIDE - KERNEL + 1;
        for (row, column) in (0..side * side).map(|corner| (corner / side, corner % side)) {
            let patch: [f64; PATCH_LEN] = from_fn(|index| {
                let (channel, down, across) =
                    (index / (KERNEL * KERNEL), index / KERNEL % KERNEL, index % KERNEL);
                image[((row + down) * IMAGE_SIDE + column + across) * 3 + channel].into()
            });
            for (sums, a) in self.sums.iter_mut().zip(patch) {
                sums.iter_mut().zip(patch).for_each(|(sum, b)| *sum += a * b);
            }
            self.patches += 1.0;
        }
    }

    /// `[CHANNELS][3][KERNEL][KERNEL]`, the strongest component first.
    pub fn filters(&self) -> Vec<f32> {
        let mut components = eigenpairs(self.sums.map(|row| row.map(|sum| sum / self.patches)));
        tiny_sort::stable::sort_by(&mut components, |a, b| b.0.total_cmp(&a.0));
        let scaled = components.iter().flat_map(|(variance, direction)| {
            direction.map(|value| (value / (variance + EPSILON).sqrt()) as f32)
        });
        scaled.clone().chain(scaled.map(|value| -value)).collect()
    }
}

/// Jacobi's method: each rotation zeroes one entry of the symmetric matrix, until only its diagonal is left.
fn eigenpairs(mut matrix: Matrix) -> [(f64, [f64; PATCH_LEN]); PATCH_LEN] {
    let mut vectors: Matrix = from_fn(|row| from_fn(|column| f64::from(row == column)));
    let pairs = (0..PATCH_LEN).flat_map(|p| (p + 1..PATCH_LEN).map(move |q| (p, q)));
    for (p, q) in std::iter::repeat_n(pairs, JACOBI_SWEEPS).flatten() {
        if matrix[p][q] == 0.0 {
            continue;
        }
        let (sin, cos) = ((2.0 * matrix[p][q] / (matrix[q][q] - matrix[p][p])).atan() / 2.0).sin_cos();
        let rotate = |a: f64, b: f64| (cos * a - sin * b, sin * a + cos * b);
        for k in 0..PATCH_LEN {
            (matrix[p][k], matrix[q][k]) = rotate(matrix[p][k], matrix[q][k]);
            (vectors[p][k], vectors[q][k]) = rotate(vectors[p][k], vectors[q][k]);
        }
        for row in &mut matrix {
            (row[p], row[q]) = rotate(row[p], row[q]);
        }
    }
    from_fn(|index| (matrix[index][index], vectors[index]))
}
