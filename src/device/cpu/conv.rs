//! Convolution as a matrix product. A few samples at a time are unfolded into patches, one column per
//! output pixel and one row per weight of a filter, so that the patches stay in cache.

use std::ops::Range;

use super::matrix::{Matrix, add, sum_parts};
use super::threads::{MAX_PARTS, each};
use crate::model::Shape;

/// Small images are unfolded several at once, until the patches have about this many columns.
const GROUP_COLUMNS: usize = 256;
/// The most values in all the partial sums of a weight gradient, unless one alone is more.
const MAX_PARTIAL_VALUES: usize = 1 << 25;

#[derive(Clone, Copy)]
pub struct Conv {
    pub input: Shape,
    pub output: Shape,
    pub kernel: usize,
    pub stride: usize,
    pub pad: usize,
}

impl Conv {
    pub fn forward(self, x: &[f32], weight: &[f32], bias: &[f32], y: &mut [f32]) {
        let (part, group) = (self.part_samples(x.len() / self.input.len()), self.group_samples());
        each(x.chunks(part * self.input.len()).zip(y.chunks_mut(part * self.output.len())), |(x, y)| {
            let (mut patches, mut product) = (Vec::new(), Vec::new());
            for (x, y) in x.chunks(group * self.input.len()).zip(y.chunks_mut(group * self.output.len())) {
                let columns = self.unfold(x, &mut patches);
                fit(&mut product, y.len());
                let patches = Matrix::new(&patches[..self.taps() * columns], columns);
                Matrix::new(weight, self.taps()).times(patches, &mut product);
                for (index, plane) in y.chunks_mut(self.output.pixels()).enumerate() {
                    let bias = bias[index % self.output.channels];
                    for (y, product) in plane.iter_mut().zip(&product[self.regrouped(index, columns)..]) {
                        *y = product + bias;
                    }
                }
            }
        });
    }

    pub fn weight_gradients(self, x: &[f32], dy: &[f32], [dw, db]: [&mut [f32]; 2], partials: &mut [f32]) {
        let samples = x.len() / self.input.len();
        let (part, group) = (self.part_samples(samples), self.group_samples());
        let partials = &mut partials[..samples.div_ceil(part) * self.parameters()];
        let parts = x.chunks(part * self.input.len()).zip(dy.chunks(part * self.output.len()));
        each(parts.zip(partials.chunks_mut(self.parameters())), |((x, dy), partial)| {
            let (mut patches, mut by_channel) = (Vec::new(), Vec::new());
            partial.fill(0.0);
            for (x, dy) in x.chunks(group * self.input.len()).zip(dy.chunks(group * self.output.len())) {
                let columns = self.unfold(x, &mut patches);
                Matrix::new(&patches, columns)
                    .times_onto(self.regroup(dy, &mut by_channel).transposed(), partial);
            }
        });
        let (by_tap, biases) = sum_parts(partials, self.parameters()).split_at(dw.len());
        db.copy_from_slice(biases);
        each(dw.chunks_mut(self.taps()).enumerate(), |(channel, filter)| {
            for (dw, tap) in filter.iter_mut().zip(by_tap.chunks(self.output.channels)) {
                *dw = tap[channel];
            }
        });
    }

    pub fn input_gradient(self, weight: &[f32], dy: &[f32], dx: &mut [f32]) {
        let (part, group) = (self.part_samples(dx.len() / self.input.len()), self.group_samples());
        each(dx.chunks_mut(part * self.input.len()).zip(dy.chunks(part * self.output.len())), |(dx, dy)| {
            let (mut patches, mut by_channel) = (Vec::new(), Vec::new());
            for (dx, dy) in dx.chunks_mut(group * self.input.len()).zip(dy.chunks(group * self.output.len()))
            {
                fit(&mut patches, dy.len() / self.output.channels * self.taps());
                let filters = Matrix::new(weight, self.taps()).transposed();
                filters.times(self.regroup(dy, &mut by_channel), &mut patches);
                self.fold(&patches, dx);
            }
        });
    }

    /// Room for the partial sums of `weight_gradients`.
    pub fn partials_len(self, samples: usize) -> u64 {
        (self.max_parts().min(samples.div_ceil(self.group_samples())) * self.parameters()) as u64
    }

    /// The values that one thread holds while it works.
    pub fn scratch_len(self) -> u64 {
        (self.taps() + 1 + self.output.channels) as u64 * (self.group_samples() * self.output.pixels()) as u64
    }

    /// Weights in one filter.
    fn taps(self) -> usize {
        self.input.channels * self.kernel * self.kernel
    }

    fn parameters(self) -> usize {
        (self.taps() + 1) * self.output.channels
    }

    fn group_samples(self) -> usize {
        GROUP_COLUMNS.div_ceil(self.output.pixels())
    }

    fn max_parts(self) -> usize {
        (MAX_PARTIAL_VALUES / self.parameters()).clamp(1, MAX_PARTS)
    }

    /// Samples in one thread's task: a whole number of groups.
    fn part_samples(self, samples: usize) -> usize {
        samples.div_ceil(self.max_parts()).next_multiple_of(self.group_samples())
    }

    /// Where plane `index` of `[sample][channel]` starts in `[channel][sample]`.
    fn regrouped(self, index: usize, columns: usize) -> usize {
        index % self.output.channels * columns + index / self.output.channels * self.output.pixels()
    }

    /// A group's output gradients with one row per channel.
    fn regroup<'a>(self, dy: &'a [f32], by_channel: &'a mut Vec<f32>) -> Matrix<'a> {
        let columns = dy.len() / self.output.channels;
        if columns == self.output.pixels() {
            return Matrix::new(dy, columns);
        }
        fit(by_channel, dy.len());
        for (index, plane) in dy.chunks(self.output.pixels()).enumerate() {
            by_channel[self.regrouped(index, columns)..][..plane.len()].copy_from_slice(plane);
        }
        Matrix::new(by_channel, columns)
    }

    /// Returns the number of columns. The last row is all ones: a bias is the weight of an input that is always 1.
    fn unfold(self, x: &[f32], patches: &mut Vec<f32>) -> usize {
        let samples = x.len() / self.input.len();
        let columns = samples * self.output.pixels();
        fit(patches, (self.taps() + 1) * columns);
        let (patches, ones) = patches.split_at_mut(self.taps() * columns);
        bytemuck::fill_zeroes(patches);
        ones.fill(1.0);
        self.for_each_run(samples, |run, start| {
            let run = &mut patches[run];
            if self.stride == 1 {
                run.copy_from_slice(&x[start..][..run.len()]);
            } else {
                for (index, patch) in run.iter_mut().enumerate() {
                    *patch = x[start + index * self.stride];
                }
            }
        });
        columns
    }

    /// The transpose of `unfold`: each input gathers the gradients of the patches that it was in.
    fn fold(self, patches: &[f32], dx: &mut [f32]) {
        dx.fill(0.0);
        self.for_each_run(dx.len() / self.input.len(), |run, start| {
            if self.stride == 1 {
                add(&mut dx[start..], &patches[run]);
            } else {
                for (index, patch) in patches[run].iter().enumerate() {
                    dx[start + index * self.stride] += patch;
                }
            }
        });
    }

    /// Visits each run of the patches that comes from one row of the input, and not from padding,
    /// with the index in the input where it starts.
    fn for_each_run(self, samples: usize, mut visit: impl FnMut(Range<usize>, usize)) {
        let Self { input, output, kernel, stride, pad } = self;
        // The outputs for which the filter's row or column `offset` falls inside the image.
        let inside = |offset: usize, input_side: usize, output_side: usize| {
            let end = (input_side + pad).saturating_sub(offset).div_ceil(stride);
            pad.saturating_sub(offset).div_ceil(stride)..end.min(output_side)
        };
        for tap in 0..self.taps() {
            let (channel, down, across) = (tap / (kernel * kernel), tap / kernel % kernel, tap % kernel);
            let columns = inside(across, input.width, output.width);
            if columns.is_empty() {
                continue;
            }
            let rows = inside(down, input.height, output.height);
            let input_column = columns.start * stride + across - pad;
            for sample in 0..samples {
                let plane = (sample * input.channels + channel) * input.pixels();
                for row in rows.clone() {
                    let patch_row = (tap * samples + sample) * output.pixels() + row * output.width;
                    let start = plane + (row * stride + down - pad) * input.width + input_column;
                    visit(patch_row + columns.start..patch_row + columns.end, start);
                }
            }
        }
    }
}

/// Gives scratch memory its length. Unlike `resize`, this is fast in a build optimised for size.
fn fit(scratch: &mut Vec<f32>, len: usize) {
    if scratch.len() < len {
        *scratch = vec![0.0; len];
    }
    scratch.truncate(len);
}
