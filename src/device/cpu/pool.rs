//! Max and average pooling over square windows that do not overlap.

use super::threads::each;
use crate::model::Shape;

#[derive(Clone, Copy)]
pub struct Pool {
    pub input: Shape,
    pub output: Shape,
    pub size: usize,
}

impl Pool {
    pub fn max(self, x: &[f32], y: &mut [f32]) {
        each(x.chunks(self.input.len()).zip(y.chunks_mut(self.output.len())), |(x, y)| {
            self.for_each_window(|index, corner| y[index] = x[self.winner(x, corner)]);
        });
    }

    pub fn max_gradient(self, x: &[f32], dy: &[f32], dx: &mut [f32]) {
        let samples = x.chunks(self.input.len()).zip(dy.chunks(self.output.len()));
        each(samples.zip(dx.chunks_mut(self.input.len())), |((x, dy), dx)| {
            dx.fill(0.0);
            self.for_each_window(|index, corner| dx[self.winner(x, corner)] = dy[index]);
        });
    }

    pub fn average(self, x: &[f32], y: &mut [f32]) {
        each(x.chunks(self.input.len()).zip(y.chunks_mut(self.output.len())), |(x, y)| {
            self.for_each_window(|index, corner| {
                let sum: f32 = self.rows(corner).flat_map(|start| &x[start..start + self.size]).sum();
                y[index] = sum / (self.size * self.size) as f32;
            });
        });
    }

    pub fn average_gradient(self, dy: &[f32], dx: &mut [f32]) {
        each(dy.chunks(self.output.len()).zip(dx.chunks_mut(self.input.len())), |(dy, dx)| {
            dx.fill(0.0);
            self.for_each_window(|index, corner| {
                let share = dy[index] / (self.size * self.size) as f32;
                self.rows(corner).for_each(|start| dx[start..start + self.size].fill(share));
            });
        });
    }

    /// Visits one sample's outputs, each with the index of its window's first input.
    fn for_each_window(self, mut visit: impl FnMut(usize, usize)) {
        let Self { input, output, size } = self;
        for channel in 0..output.channels {
            for row in 0..output.height {
                for column in 0..output.width {
                    let index = channel * output.pixels() + row * output.width + column;
                    visit(index, channel * input.pixels() + (row * input.width + column) * size);
                }
            }
        }
    }

    fn rows(self, corner: usize) -> impl Iterator<Item = usize> {
        (0..self.size).map(move |row| corner + row * self.input.width)
    }

    /// As in PyTorch, the first of equal values wins, and a NaN beats all.
    fn winner(self, x: &[f32], corner: usize) -> usize {
        let window = self.rows(corner).flat_map(|start| start..start + self.size);
        window.fold(corner, |best, index| if x[index] > x[best] || x[index].is_nan() { index } else { best })
    }
}
