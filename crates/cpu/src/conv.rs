//! Convolution as a matrix product. A few samples at a time are unfolded into patches, one row per
//! output pixel and one column per weight of a filter, so that the patches stay in cache.

use std::ops::Range;

use loaderlab_core::shape::Shape;

use super::matrix::{Matrix, add, sum_parts};
use super::threads::{MAX_PARTS, each, with_scratch};
use super::winograd::Winograd;

/// Small images are unfolded several at once, until the patches have about this many rows.
const GROUP_ROWS: usize = 256;
/// The most values in all the partial sums of a weight gradient, unless one alone is more.
pub const MAX_PARTIAL_VALUES: usize = 1 << 25;

/// A way to compute a convolution. Weights and their gradients are in PyTorch's layout.
pub trait Convolution {
    fn forward(&self, x: &[f32], weight: &[f32], bias: &[f32], y: &mut [f32]);

    fn weight_gradients(&self, x: &[f32], dy: &[f32], dw_and_db: [&mut [f32]; 2], partials: &mut [f32]);

    fn input_gradient(&self, weight: &[f32], dy: &[f32], dx: &mut [f32]);

    /// Room for the partial sums of `weight_gradients`.
    fn partials_len(&self, samples: usize) -> u64;

    /// The values that one thread holds while it works.
    fn scratch_len(&self) -> u64;
}

#[derive(Clone, Copy)]
pub struct Conv {
    pub input: Shape,
    pub output: Shape,
    pub kernel: usize,
    pub stride: usize,
    pub pad: usize,
}

impl Convolution for Conv {
    fn forward(&self, x: &[f32], weight: &[f32], bias: &[f32], y: &mut [f32]) {
        let filters = [&self.by_tap(weight)[..], bias].concat();
        let (part, group) = (self.part_samples(x.len() / self.input.len()), self.group_samples());
        each(x.chunks(part * self.input.len()).zip(y.chunks_mut(part * self.output.len())), |(x, y)| {
            for (x, y) in x.chunks(group * self.input.len()).zip(y.chunks_mut(group * self.output.len())) {
                self.with_patches(x, |patches| patches.times(Matrix::new(&filters, bias.len()), y));
            }
        });
    }

    fn weight_gradients(&self, x: &[f32], dy: &[f32], [dw, db]: [&mut [f32]; 2], partials: &mut [f32]) {
        let (samples, channels) = (x.len() / self.input.len(), self.output.channels);
        let (part, group) = (self.part_samples(samples), self.group_samples());
        let partials = &mut partials[..samples.div_ceil(part) * self.parameters()];
        let parts = x.chunks(part * self.input.len()).zip(dy.chunks(part * self.output.len()));
        each(parts.zip(partials.chunks_mut(self.parameters())), |((x, dy), partial)| {
            partial.fill(0.0);
            for (x, dy) in x.chunks(group * self.input.len()).zip(dy.chunks(group * self.output.len())) {
                self.with_patches(x, |patches| {
                    patches.transposed().times_onto(Matrix::new(dy, channels), partial)
                });
            }
        });
        let (by_tap, biases) = sum_parts(partials, self.parameters()).split_at(dw.len());
        db.copy_from_slice(biases);
        each(dw.chunks_mut(self.taps()).enumerate(), |(channel, filter)| {
            for (tap, sums) in by_tap.chunks(channels).enumerate() {
                filter[self.in_filter(tap)] = sums[channel];
            }
        });
    }

    fn input_gradient(&self, weight: &[f32], dy: &[f32], dx: &mut [f32]) {
        let (filters, channels) = (self.by_tap(weight), self.output.channels);
        let (part, group) = (self.part_samples(dx.len() / self.input.len()), self.group_samples());
        each(dx.chunks_mut(part * self.input.len()).zip(dy.chunks(part * self.output.len())), |(dx, dy)| {
            for (dx, dy) in dx.chunks_mut(group * self.input.len()).zip(dy.chunks(group * self.output.len()))
            {
                with_scratch([dy.len() / channels * self.taps()], |[patches]| {
                    Matrix::new(dy, channels).times(Matrix::new(&filters, channels).transposed(), patches);
                    // The transpose of unfolding: each input gathers the gradients of the patches that it was in.
                    dx.fill(0.0);
                    self.for_each_run(dx.len() / self.input.len(), self.taps(), |run, start| {
                        add(&mut dx[start..], &patches[run]);
                    });
                });
            }
        });
    }

    fn partials_len(&self, samples: usize) -> u64 {
        (self.max_parts().min(samples.div_ceil(self.group_samples())) * self.parameters()) as u64
    }

    fn scratch_len(&self) -> u64 {
        (self.taps() + 1) as u64 * (self.group_samples() * self.output.pixels()) as u64
    }
}

impl Conv {
    pub fn fastest(self) -> Box<dyn Convolution> {
        match Winograd::new(self) {
            Some(winograd) => Box::new(winograd),
            None => Box::new(self),
        }
    }

    /// Weights in one filter.
    fn taps(self) -> usize {
        self.input.channels * self.kernel * self.kernel
    }

    fn parameters(self) -> usize {
        (self.taps() + 1) * self.output.channels
    }

    fn group_samples(self) -> usize {
        GROUP_ROWS.div_ceil(self.output.pixels())
    }

    fn max_parts(self) -> usize {
        (MAX_PARTIAL_VALUES / self.parameters()).clamp(1, MAX_PARTS)
    }

    /// Samples in one thread's task: a whole number of groups.
    fn part_samples(self, samples: usize) -> usize {
        samples.div_ceil(self.max_parts()).next_multiple_of(self.group_samples())
    }

    /// Where a patch's `[row][column][channel]` lies in a filter's `[channel][row][column]`.
    fn in_filter(self, tap: usize) -> usize {
        tap % self.input.channels * self.kernel * self.kernel + tap / self.input.channels
    }

    /// The filters with a row for each column of the patches.
    fn by_tap(self, weight: &[f32]) -> Vec<f32> {
        let mut by_tap = vec![0.0; weight.len()];
        each(by_tap.chunks_mut(self.output.channels).enumerate(), |(tap, row)| {
            let of_each_filter = weight[self.in_filter(tap)..].iter().step_by(self.taps());
            row.iter_mut().zip(of_each_filter).for_each(|(value, weight)| *value = *weight);
        });
        by_tap
    }

    /// The last column is all ones: a bias is the weight of an input that is always 1.
    fn with_patches(self, x: &[f32], work: impl FnOnce(Matrix)) {
        let (samples, columns) = (x.len() / self.input.len(), self.taps() + 1);
        with_scratch([samples * self.output.pixels() * columns], |[patches]| {
            if self.pad > 0 {
                bytemuck::fill_zeroes(patches);
            }
            self.for_each_run(samples, columns, |run, start| {
                patches[run.clone()].copy_from_slice(&x[start..][..run.len()]);
            });
            patches.chunks_mut(columns).for_each(|patch| patch[columns - 1] = 1.0);
            work(Matrix::new(patches, columns));
        });
    }

    /// Visits each run of the patches that comes from one row of the input, and not from padding,
    /// with the index in the input where it starts. A patch is `columns` long.
    fn for_each_run(self, samples: usize, columns: usize, mut visit: impl FnMut(Range<usize>, usize)) {
        let Self { input, output, kernel, stride, pad } = self;
        // The filter's rows or columns that fall inside the image, at this row or column of the output.
        let inside = |at: usize| {
            pad.saturating_sub(at * stride)..(input.width + pad).saturating_sub(at * stride).min(kernel)
        };
        for line in 0..samples * output.height {
            let (sample, row) = (line / output.height, line % output.height);
            for down in inside(row) {
                let input_line = sample * input.height + row * stride + down - pad;
                for column in 0..output.width {
                    let across = inside(column);
                    if !across.is_empty() {
                        let patch = (line * output.width + column) * columns;
                        let first = patch + (down * kernel + across.start) * input.channels;
                        let pixel = input_line * input.width + column * stride + across.start - pad;
                        visit(first..first + across.len() * input.channels, pixel * input.channels);
                    }
                }
            }
        }
    }
}
