//! Max and average pooling over square windows that do not overlap. The inner loops run along a pixel's channels.

use std::ops::Range;

use loaderlab_core::shape::Shape;

use super::threads::each;

#[derive(Clone, Copy)]
pub struct Pool {
    pub input: Shape,
    pub output: Shape,
    pub size: usize,
}

impl Pool {
    /// As in PyTorch, a NaN beats all.
    pub fn max(self, x: &[f32], y: &mut [f32]) {
        self.reduce(x, y, f32::NEG_INFINITY, |best, x| if (x > best) | x.is_nan() { x } else { best });
    }

    pub fn average(self, x: &[f32], y: &mut [f32]) {
        let share = 1.0 / (self.size * self.size) as f32;
        self.reduce(x, y, 0.0, |sum, x| sum + x * share);
    }

    /// As in PyTorch, the first of equal values takes the gradient. This uses `dy` up.
    pub fn max_gradient(self, x: &[f32], y: &[f32], dy: &mut [f32], dx: &mut [f32]) {
        let inputs = x.chunks(self.input.len()).zip(dx.chunks_mut(self.input.len()));
        let outputs = y.chunks(self.output.len()).zip(dy.chunks_mut(self.output.len()));
        each(inputs.zip(outputs), |((x, dx), (y, dy))| {
            self.clear_leftovers(dx);
            self.for_each_tap(|input, output| {
                let inputs = x[input.clone()].iter().zip(&mut dx[input]);
                for ((&x, dx), (&y, dy)) in inputs.zip(y[output.clone()].iter().zip(&mut dy[output])) {
                    (*dx, *dy) = if (x == y) | x.is_nan() { (*dy, 0.0) } else { (0.0, *dy) };
                }
            });
        });
    }

    pub fn average_gradient(self, dy: &[f32], dx: &mut [f32]) {
        let share = 1.0 / (self.size * self.size) as f32;
        each(dy.chunks(self.output.len()).zip(dx.chunks_mut(self.input.len())), |(dy, dx)| {
            self.clear_leftovers(dx);
            self.for_each_tap(|input, output| {
                dx[input].iter_mut().zip(&dy[output]).for_each(|(dx, dy)| *dx = dy * share);
            });
        });
    }

    fn reduce(self, x: &[f32], y: &mut [f32], first: f32, combine: impl Fn(f32, f32) -> f32 + Sync) {
        each(x.chunks(self.input.len()).zip(y.chunks_mut(self.output.len())), |(x, y)| {
            y.fill(first);
            self.for_each_tap(|input, output| {
                y[output].iter_mut().zip(&x[input]).for_each(|(y, &x)| *y = combine(*y, x));
            });
        });
    }

    /// Rows and columns that no window covers have no gradient.
    fn clear_leftovers(self, dx: &mut [f32]) {
        let covered = self.output.width * self.size;
        for (row, dx) in dx.chunks_mut(self.input.width * self.input.channels).enumerate() {
            dx[if row < covered { covered * self.input.channels } else { 0 }..].fill(0.0);
        }
    }

    /// Visits each pixel of each window of one sample in order, with where it and its output lie.
    fn for_each_tap(self, mut visit: impl FnMut(Range<usize>, Range<usize>)) {
        let Self { input, output, size } = self;
        let pixel = |index: usize| index * input.channels..(index + 1) * input.channels;
        for row in 0..output.height * size {
            for window in 0..output.width {
                for column in window * size..(window + 1) * size {
                    visit(pixel(row * input.width + column), pixel(row / size * output.width + window));
                }
            }
        }
    }
}
