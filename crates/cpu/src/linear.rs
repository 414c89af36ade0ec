//! A fully connected layer: `y = x Wᵀ + b`, with one row of `x` and `y` per sample.

use super::matrix::{Matrix, add, sum_parts};
use super::threads::{MAX_PARTS, each};

const MIN_INPUTS_PER_PART: usize = 1024;

#[derive(Clone, Copy)]
pub struct Linear {
    pub inputs: usize,
    pub outputs: usize,
}

impl Linear {
    /// The sum over the inputs is long and the result small, so it is the sum that threads share.
    /// Computing `yᵀ` lets gemm read the weights where they lie, and rearrange only `x`.
    pub fn forward(self, x: &[f32], weight: &[f32], bias: &[f32], y: &mut [f32], partials: &mut [f32]) {
        let (x, weight) = (Matrix::new(x, self.inputs), Matrix::new(weight, self.inputs));
        let partials = &mut partials[..self.parts() * y.len()];
        if self.parts() == 1 {
            weight.times_in_parallel(x.transposed(), partials);
        } else {
            each(partials.chunks_mut(y.len()).enumerate(), |(part, partial)| {
                let inputs = part * self.inputs_per_part()..(part + 1) * self.inputs_per_part();
                weight.columns(inputs.clone()).times(x.columns(inputs).transposed(), partial);
            });
        }
        let by_output = sum_parts(partials, y.len());
        for (sample, y) in y.chunks_mut(self.outputs).enumerate() {
            for ((y, sums), bias) in y.iter_mut().zip(by_output.chunks(x.rows())).zip(bias) {
                *y = sums[sample] + bias;
            }
        }
    }

    pub fn weight_gradients(self, x: &[f32], dy: &[f32], [dw, db]: [&mut [f32]; 2]) {
        Matrix::new(dy, self.outputs).transposed().times_in_parallel(Matrix::new(x, self.inputs), dw);
        db.fill(0.0);
        for dy in dy.chunks(self.outputs) {
            add(db, dy);
        }
    }

    pub fn input_gradient(self, weight: &[f32], dy: &[f32], dx: &mut [f32]) {
        Matrix::new(dy, self.outputs).times_in_parallel(Matrix::new(weight, self.inputs), dx);
    }

    /// Room for the partial sums of `forward`.
    pub fn partials_len(self, samples: usize) -> u64 {
        (self.parts() * self.outputs) as u64 * samples as u64
    }

    fn inputs_per_part(self) -> usize {
        self.inputs.div_ceil(MAX_PARTS).max(MIN_INPUTS_PER_PART)
    }

    fn parts(self) -> usize {
        self.inputs.div_ceil(self.inputs_per_part())
    }
}
