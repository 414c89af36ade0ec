//! Batch normalisation: `y = weight × (x − mean) / √(variance + ε) + bias` for each channel, with the
//! batch's own statistics in training and the running ones in evaluation.

use super::threads::each;
use crate::model::{BATCH_NORM_EPSILON, BATCH_NORM_MOMENTUM, Shape};

/// Saves the last forward pass's statistics for the backward pass.
pub struct BatchNorm {
    shape: Shape,
    mean: Vec<f32>,
    variance: Vec<f32>,
}

impl BatchNorm {
    pub fn new(shape: Shape) -> Self {
        Self { shape, mean: vec![0.0; shape.channels], variance: vec![0.0; shape.channels] }
    }

    pub fn measure(&mut self, x: &[f32], [running_mean, running_var]: [&mut [f32]; 2]) {
        let (shape, count) = (self.shape, (x.len() / self.shape.channels) as f32);
        each(self.mean.iter_mut().zip(&mut self.variance).enumerate(), |(channel, (mean, variance))| {
            *mean = channel_sum(shape, channel, x, x, |x, _| x) / count;
            *variance = channel_sum(shape, channel, x, x, |x, _| (x - *mean) * (x - *mean)) / count;
        });
        for channel in 0..shape.channels {
            let unbiased = self.variance[channel] * count / (count - 1.0);
            running_mean[channel] += BATCH_NORM_MOMENTUM * (self.mean[channel] - running_mean[channel]);
            running_var[channel] += BATCH_NORM_MOMENTUM * (unbiased - running_var[channel]);
        }
    }

    pub fn recall(&mut self, running_mean: &[f32], running_var: &[f32]) {
        self.mean.copy_from_slice(running_mean);
        self.variance.copy_from_slice(running_var);
    }

    pub fn forward(&self, x: &[f32], weight: &[f32], bias: &[f32], y: &mut [f32]) {
        self.for_each_plane(x, y, |channel, x, y| {
            let (mean, scale) = (self.mean[channel], weight[channel] * self.inverse_deviation(channel));
            for (y, x) in y.iter_mut().zip(x) {
                *y = (x - mean) * scale + bias[channel];
            }
        });
    }

    /// Turns `gradient` from the output's into the input's.
    pub fn backward(&self, x: &[f32], weight: &[f32], gradient: &mut [f32], [dw, db]: [&mut [f32]; 2]) {
        each(dw.iter_mut().zip(db.iter_mut()).enumerate(), |(channel, (dw, db))| {
            let mean = self.mean[channel];
            *db = channel_sum(self.shape, channel, x, gradient, |_, dy| dy);
            *dw = channel_sum(self.shape, channel, x, gradient, |x, dy| (x - mean) * dy);
            *dw *= self.inverse_deviation(channel);
        });
        // Each input also moves its channel's mean and variance, which the two subtracted terms account for.
        let count = (x.len() / self.shape.channels) as f32;
        self.for_each_plane(x, gradient, |channel, x, gradient| {
            let (mean, inverse) = (self.mean[channel], self.inverse_deviation(channel));
            let (shift, slope) = (db[channel] / count, dw[channel] * inverse / count);
            let scale = weight[channel] * inverse;
            for (gradient, x) in gradient.iter_mut().zip(x) {
                *gradient = (*gradient - shift - (x - mean) * slope) * scale;
            }
        });
    }

    fn inverse_deviation(&self, channel: usize) -> f32 {
        (self.variance[channel] + BATCH_NORM_EPSILON).sqrt().recip()
    }

    fn for_each_plane(&self, x: &[f32], out: &mut [f32], visit: impl Fn(usize, &[f32], &mut [f32]) + Sync) {
        let (len, pixels) = (self.shape.len(), self.shape.pixels());
        each(x.chunks(len).zip(out.chunks_mut(len)), |(x, out)| {
            for (channel, (x, out)) in x.chunks(pixels).zip(out.chunks_mut(pixels)).enumerate() {
                visit(channel, x, out);
            }
        });
    }
}

/// Sums `term` over one channel of two arrays, in f64, as a channel can hold millions of values.
fn channel_sum(shape: Shape, channel: usize, a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let plane = |start: usize| {
        let pairs = a[start..][..shape.pixels()].iter().zip(&b[start..]);
        pairs.map(|(&a, &b)| f64::from(term(a, b))).sum::<f64>()
    };
    (channel * shape.pixels()..a.len()).step_by(shape.len()).map(plane).sum::<f64>() as f32
}
