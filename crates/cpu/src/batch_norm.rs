//! Batch normalisation: `y = weight × (x − mean) / √(variance + ε) + bias` for each channel, with the
//! batch's own statistics in training and the running ones in evaluation.

use super::threads::{MAX_PARTS, each, widest_simd};

/// `BatchNorm2d`'s default.
pub const EPSILON: f32 = 1e-5;

/// A channel can hold millions of values. This many are added in f32, and those sums in f64.
const ROWS_PER_RUN: usize = 64;

/// Saves the last forward pass's statistics for the backward pass. A row is one pixel's channels.
pub struct BatchNorm {
    mean: Vec<f32>,
    inverse_deviation: Vec<f32>,
}

impl BatchNorm {
    pub fn new(channels: usize) -> Self {
        Self { mean: vec![0.0; channels], inverse_deviation: vec![0.0; channels] }
    }

    pub fn measure(&mut self, x: &[f32], momentum: f32, [running_mean, running_var]: [&mut [f32]; 2]) {
        let count = (x.len() / self.mean.len()) as f32;
        let per_value = |sums: Vec<f32>| Vec::from_iter(sums.iter().map(|sum| sum / count));
        self.mean = per_value(self.sums(x, x, |x, _, _| x));
        let variance = per_value(self.sums(x, x, |x, _, mean| (x - mean) * (x - mean)));
        self.set_variance(&variance);
        for (channel, variance) in variance.iter().enumerate() {
            let unbiased = variance * count / (count - 1.0);
            running_mean[channel] += momentum * (self.mean[channel] - running_mean[channel]);
            running_var[channel] += momentum * (unbiased - running_var[channel]);
        }
    }

    pub fn recall(&mut self, running_mean: &[f32], running_var: &[f32]) {
        self.mean.copy_from_slice(running_mean);
        self.set_variance(running_var);
    }

    pub fn forward(&self, x: &[f32], weight: &[f32], bias: &[f32], y: &mut [f32]) {
        let scale = self.over_deviation(weight);
        self.map(x, y, [&scale, bias, bias], |centred, _, [scale, bias, _]| centred * scale + bias);
    }

    /// Turns `gradient` from the output's into the input's.
    pub fn backward(&self, x: &[f32], weight: &[f32], gradient: &mut [f32], [dw, db]: [&mut [f32]; 2]) {
        db.copy_from_slice(&self.sums(x, gradient, |_, dy, _| dy));
        dw.copy_from_slice(&self.over_deviation(&self.sums(x, gradient, |x, dy, mean| (x - mean) * dy)));
        // Each input also moves its channel's mean and variance, which the two subtracted terms account for.
        let share = 1.0 / (x.len() / self.mean.len()) as f32;
        let (scale, slope) = (self.over_deviation(weight), self.over_deviation(dw));
        self.map(x, gradient, [&scale, db, &slope], |centred, dy, [scale, shift, slope]| {
            (dy - (shift + centred * slope) * share) * scale
        });
    }

    fn set_variance(&mut self, variance: &[f32]) {
        self.inverse_deviation = variance.iter().map(|it| (it + EPSILON).sqrt().recip()).collect();
    }

    fn over_deviation(&self, values: &[f32]) -> Vec<f32> {
        values.iter().zip(&self.inverse_deviation).map(|(value, inverse)| value * inverse).collect()
    }

    /// The values in one thread's task: whole runs of rows.
    fn part_len(&self, len: usize) -> usize {
        len.div_ceil(MAX_PARTS).next_multiple_of(ROWS_PER_RUN * self.mean.len())
    }

    /// `out = formula(x − mean, out, the channel's value in each of by_channel)`
    fn map(
        &self,
        x: &[f32],
        out: &mut [f32],
        by_channel: [&[f32]; 3],
        formula: impl Fn(f32, f32, [f32; 3]) -> f32 + Sync,
    ) {
        let (channels, part) = (self.mean.len(), self.part_len(x.len()));
        each(x.chunks(part).zip(out.chunks_mut(part)), |(x, out)| {
            widest_simd(
                #[inline(always)]
                || {
                    let [a, b, c] = by_channel;
                    for (x, out) in x.chunks(channels).zip(out.chunks_mut(channels)) {
                        for (((((out, x), mean), &a), &b), &c) in
                            out.iter_mut().zip(x).zip(&self.mean).zip(a).zip(b).zip(c)
                        {
                            *out = formula(x - mean, *out, [a, b, c]);
                        }
                    }
                },
            );
        });
    }

    /// Σ `term(a, b, mean)` for each channel.
    fn sums(&self, a: &[f32], b: &[f32], term: impl Fn(f32, f32, f32) -> f32 + Sync) -> Vec<f32> {
        let (channels, part) = (self.mean.len(), self.part_len(a.len()));
        let mut partials = vec![0_f64; a.len().div_ceil(part) * channels];
        each(a.chunks(part).zip(b.chunks(part)).zip(partials.chunks_mut(channels)), |((a, b), partial)| {
            let mut run = vec![0.0; channels];
            for (a, b) in a.chunks(ROWS_PER_RUN * channels).zip(b.chunks(ROWS_PER_RUN * channels)) {
                for (a, b) in a.chunks(channels).zip(b.chunks(channels)) {
                    for (((sum, &a), &b), &mean) in run.iter_mut().zip(a).zip(b).zip(&self.mean) {
                        *sum += term(a, b, mean);
                    }
                }
                partial
                    .iter_mut()
                    .zip(&mut run)
                    .for_each(|(sum, run)| *sum += f64::from(std::mem::take(run)));
            }
        });
        (0..channels)
            .map(|channel| partials[channel..].iter().step_by(channels).sum::<f64>() as f32)
            .collect()
    }
}
