//! A 3×3 convolution with a quarter of the multiplications. The output is cut into tiles of 4×4 pixels. Each tile's 6×6
//! inputs and each filter are transformed to 36 points, at which the convolution is a plain matrix product over the
//! channels, and the 36 results are transformed back.

mod transforms;

use self::transforms::{Filter, FilterGradient, Input, Lanes, Output, OutputGradient, Transform};
use super::conv::{Conv, Convolution, MAX_PARTIAL_VALUES};
use super::matrix::{Matrix, add, sum_parts};
use super::threads::{MAX_PARTS, each, widest_simd, with_scratch};

const TILE: usize = 4;
const WINDOW: usize = 6;
const POINTS: usize = WINDOW * WINDOW;
/// A pixel of the output is the sum of its tile's values at this point, among others, so a bias can join there.
const POINT_OF_SUMS: usize = WINDOW + 1;
/// Samples are transformed several at once, until there are about this many tiles.
const GROUP_TILES: usize = 128;
/// With fewer channels, the transforms cost more than they save. With more, the transformed filters are too large.
const CHANNELS: std::ops::RangeInclusive<usize> = 16..=512;
/// Channels are transformed this many at a time where they divide by it, and else half as many.
const WIDE: usize = 16;
const NARROW: usize = WIDE / 2;

#[derive(Clone, Copy)]
pub struct Winograd {
    side: usize,
    inputs: usize,
    outputs: usize,
}

/// `[POINTS][rows][channels]`
#[derive(Clone, Copy)]
struct Points {
    rows: usize,
    channels: usize,
}

impl Points {
    /// An odd number of cache lines, or all 36 points would compete for one set of the cache.
    fn stride(self) -> usize {
        ((self.rows * self.channels).div_ceil(WIDE) | 1) * WIDE
    }

    fn len(self) -> usize {
        POINTS * self.stride()
    }

    fn matrices(self, values: &[f32]) -> impl Iterator<Item = Matrix<'_>> {
        values
            .chunks(self.stride())
            .map(move |it| Matrix::new(&it[..self.rows * self.channels], self.channels))
    }

    fn results(self, values: &mut [f32]) -> impl Iterator<Item = &mut [f32]> {
        values.chunks_mut(self.stride()).map(move |it| &mut it[..self.rows * self.channels])
    }
}

/// Calls a method that is generic over its lanes, with as many as divide the channels, in the widest SIMD.
macro_rules! in_lanes {
    ($channels:expr, $self:ident.$method:ident$(::<$side:ident, $transform:ident>)?($($argument:expr),+)) => {
        widest_simd(
            #[inline(always)]
            || match $channels % WIDE {
                0 => $self.$method::<WIDE $(, $side, $transform)?>($($argument),+),
                _ => $self.$method::<NARROW $(, $side, $transform)?>($($argument),+),
            },
        )
    };
}

impl Convolution for Winograd {
    fn forward(&self, x: &[f32], weight: &[f32], bias: &[f32], y: &mut [f32]) {
        let filters = self.filters(|input, output, tap| weight[(output * self.inputs + input) * 9 + tap]);
        self.convolve(x, &filters, bias, y);
    }

    fn weight_gradients(&self, x: &[f32], dy: &[f32], [dw, db]: [&mut [f32]; 2], partials: &mut [f32]) {
        let ([x_len, y_len], sums) = (self.sample_lens(), self.filter_points());
        let (part, group) = (self.part_samples(x.len() / x_len), self.group_samples());
        let partials = &mut partials[..x.len().div_ceil(part * x_len) * self.partial_len()];
        let parts = x.chunks(part * x_len).zip(dy.chunks(part * y_len));
        each(parts.zip(partials.chunks_mut(self.partial_len())), |((x, dy), partial)| {
            partial.fill(0.0);
            let (partial, biases) = partial.split_at_mut(sums.len());
            for (x, dy) in x.chunks(group * x_len).zip(dy.chunks(group * y_len)) {
                let [inputs, outputs] = self.points(x.len() / x_len);
                with_scratch([inputs.len(), outputs.len()], |[left, right]| {
                    in_lanes!(self.inputs, self.transform::<WINDOW, Input>(x, inputs, left));
                    in_lanes!(self.outputs, self.transform::<TILE, OutputGradient>(dy, outputs, right));
                    for ((left, right), sum) in
                        inputs.matrices(left).zip(outputs.matrices(right)).zip(sums.results(partial))
                    {
                        left.transposed().times_onto(right, sum);
                    }
                    let tile_sums = right[POINT_OF_SUMS * outputs.stride()..].chunks(self.outputs);
                    tile_sums.take(outputs.rows).for_each(|tile| add(biases, tile));
                });
            }
        });
        let (at_points, biases) = sum_parts(partials, self.partial_len()).split_at(sums.len());
        db.copy_from_slice(biases);
        each(dw.chunks_mut(NARROW * self.inputs * 9).enumerate(), |(block, filters)| {
            let mut values = [0.0; NARROW];
            for input in 0..self.inputs {
                let at = input * self.outputs + block * NARROW;
                let load = |row, column| {
                    Lanes::<NARROW>::load(at_points, (row * WINDOW + column) * sums.stride() + at)
                };
                FilterGradient::both_ways(load, |row, column, gradient| {
                    gradient.store(&mut values, 0);
                    for (filter, value) in filters.chunks_mut(self.inputs * 9).zip(values) {
                        filter[input * 9 + row * 3 + column] = value;
                    }
                });
            }
        });
    }

    /// It is itself a convolution, of `dy` with the filters turned half round.
    fn input_gradient(&self, weight: &[f32], dy: &[f32], dx: &mut [f32]) {
        let back = Self { inputs: self.outputs, outputs: self.inputs, ..*self };
        let filters = back.filters(|output, input, tap| weight[(output * self.inputs + input) * 9 + 8 - tap]);
        back.convolve(dy, &filters, &[], dx);
    }

    fn partials_len(&self, samples: usize) -> u64 {
        (self.max_parts().min(samples.div_ceil(self.group_samples())) * self.partial_len()) as u64
    }

    fn scratch_len(&self) -> u64 {
        self.points(self.group_samples()).iter().map(|points| points.len() as u64).sum()
    }
}

impl Winograd {
    /// `None` unless it can compute `conv`, and sooner than a plain product.
    pub fn new(Conv { input, output, kernel, stride, pad }: Conv) -> Option<Self> {
        let suits = |channels: usize| CHANNELS.contains(&channels) && channels.is_multiple_of(NARROW);
        let applies = (kernel, stride, pad) == (3, 1, 1) && input.width >= 3;
        (applies && suits(input.channels) && suits(output.channels)).then_some(Self {
            side: input.width,
            inputs: input.channels,
            outputs: output.channels,
        })
    }

    fn convolve(self, x: &[f32], filters: &[f32], bias: &[f32], y: &mut [f32]) {
        let ([x_len, y_len], group) = (self.sample_lens(), self.group_samples());
        each(x.chunks(group * x_len).zip(y.chunks_mut(group * y_len)), |(x, y)| {
            let [inputs, outputs] = self.points(x.len() / x_len);
            with_scratch([inputs.len(), outputs.len()], |[left, products]| {
                in_lanes!(self.inputs, self.transform::<WINDOW, Input>(x, inputs, left));
                let operands = inputs.matrices(left).zip(self.filter_points().matrices(filters));
                operands
                    .zip(outputs.results(products))
                    .for_each(|((left, right), out)| left.times(right, out));
                let tile_sums = products[POINT_OF_SUMS * outputs.stride()..].chunks_mut(self.outputs);
                tile_sums.take(outputs.rows).for_each(|tile| add(tile, bias));
                in_lanes!(self.outputs, self.transform_back(products, outputs, y));
            });
        });
    }

    /// `weight` takes an input channel, an output channel and one of the nine taps.
    fn filters(self, weight: impl Fn(usize, usize, usize) -> f32) -> Vec<f32> {
        let points = self.filter_points();
        let mut filters = vec![0.0; points.len()];
        for (input, output) in
            (0..self.inputs).flat_map(|it| (0..self.outputs).step_by(NARROW).map(move |o| (it, o)))
        {
            let load = |row: usize, column: usize| {
                let values: [f32; NARROW] =
                    std::array::from_fn(|lane| weight(input, output + lane, row * 3 + column));
                Lanes::<NARROW>::load(&values, 0)
            };
            Filter::both_ways(load, |row, column, value| {
                value.store(
                    &mut filters,
                    (row * WINDOW + column) * points.stride() + input * self.outputs + output,
                );
            });
        }
        filters
    }

    /// Takes the square of `SIDE` pixels around each tile to its points. Beyond the image there are zeros.
    #[inline(always)]
    fn transform<const N: usize, const SIDE: usize, T: Transform<SIDE, WINDOW>>(
        self,
        images: &[f32],
        points: Points,
        out: &mut [f32],
    ) {
        let (margin, stride) = ((SIDE - TILE) / 2, points.stride());
        for tile in 0..points.rows {
            let [sample, top, left] = self.corner(tile);
            for channel in (0..points.channels).step_by(N) {
                T::both_ways(
                    #[inline(always)]
                    |row, column| {
                        let [y, x] = [(top + row).wrapping_sub(margin), (left + column).wrapping_sub(margin)];
                        if y.max(x) < self.side {
                            Lanes::<N>::load(images, self.pixel(sample, y, x) * points.channels + channel)
                        } else {
                            Lanes::ZERO
                        }
                    },
                    #[inline(always)]
                    |row, column, value| {
                        value.store(out, (row * WINDOW + column) * stride + tile * points.channels + channel);
                    },
                );
            }
        }
    }

    #[inline(always)]
    fn transform_back<const N: usize>(self, products: &[f32], points: Points, images: &mut [f32]) {
        let stride = points.stride();
        for tile in 0..points.rows {
            let [sample, top, left] = self.corner(tile);
            for channel in (0..points.channels).step_by(N) {
                Output::both_ways(
                    #[inline(always)]
                    |row, column| {
                        Lanes::<N>::load(
                            products,
                            (row * WINDOW + column) * stride + tile * points.channels + channel,
                        )
                    },
                    #[inline(always)]
                    |row, column, value| {
                        if (top + row).max(left + column) < self.side {
                            value.store(
                                images,
                                self.pixel(sample, top + row, left + column) * points.channels + channel,
                            );
                        }
                    },
                );
            }
        }
    }

    /// A tile's sample, and the row and column of its first pixel.
    #[inline(always)]
    fn corner(self, tile: usize) -> [usize; 3] {
        let across = self.side.div_ceil(TILE);
        [tile / (across * across), tile / across % across * TILE, tile % across * TILE]
    }

    #[inline(always)]
    fn pixel(self, sample: usize, row: usize, column: usize) -> usize {
        (sample * self.side + row) * self.side + column
    }

    fn sample_lens(self) -> [usize; 2] {
        [self.inputs, self.outputs].map(|channels| channels * self.side * self.side)
    }

    fn sample_tiles(self) -> usize {
        self.side.div_ceil(TILE).pow(2)
    }

    /// Of the inputs and of the outputs.
    fn points(self, samples: usize) -> [Points; 2] {
        [self.inputs, self.outputs].map(|channels| Points { rows: samples * self.sample_tiles(), channels })
    }

    fn filter_points(self) -> Points {
        Points { rows: self.inputs, channels: self.outputs }
    }

    /// The filters' gradients at the points, then the biases'.
    fn partial_len(self) -> usize {
        self.filter_points().len() + self.outputs
    }

    fn group_samples(self) -> usize {
        GROUP_TILES.div_ceil(self.sample_tiles())
    }

    fn max_parts(self) -> usize {
        (MAX_PARTIAL_VALUES / self.partial_len()).clamp(1, MAX_PARTS)
    }

    /// Samples in one thread's task: a whole number of groups.
    fn part_samples(self, samples: usize) -> usize {
        samples.div_ceil(self.max_parts()).next_multiple_of(self.group_samples())
    }
}
