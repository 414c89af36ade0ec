//! Bilinear resizing with antialiasing: a triangle filter that widens with the scale, so that every
//! source pixel counts. Only the part that survives the centre crop is computed.
//!
//! A crate would change the digests of users' data, since each rounds in its own way: of 100 pictures shrunk
//! from 48 to 224 pixels, `fast_image_resize` 6.2 changes all and `image` 0.25 changes 3, by one level.

use crate::{IMAGE_LEN, IMAGE_SIDE};

/// Pixels as `[row][column][channel]`: grey, grey and alpha, RGB or RGBA. Alpha is ignored.
pub struct Raster<'a> {
    pub pixels: &'a [u8],
    pub width: usize,
    pub height: usize,
    pub channels: usize,
}

/// How to show a stored image: mirror its axes, then swap them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orientation {
    mirror_x: bool,
    mirror_y: bool,
    swap: bool,
}

impl Orientation {
    pub const UPRIGHT: Self = Self { mirror_x: false, mirror_y: false, swap: false };

    pub fn from_exif(code: u32) -> Self {
        Self {
            mirror_x: matches!(code, 2 | 3 | 7 | 8),
            mirror_y: matches!(code, 3 | 4 | 6 | 7),
            swap: matches!(code, 5..=8),
        }
    }
}

/// The source pixels, along one axis, that make one output pixel.
struct Taps {
    first: usize,
    weights: Vec<f32>,
}

impl Taps {
    fn new(source_len: usize, target_len: usize, index: usize) -> Self {
        let scale = source_len as f64 / target_len as f64;
        let reach = scale.max(1.0);
        let centre = (index as f64 + 0.5) * scale;
        let first = (centre - reach + 0.5).max(0.0) as usize;
        let end = ((centre + reach + 0.5) as usize).min(source_len);
        let weight = |source: usize| (1.0 - (source as f64 + 0.5 - centre).abs() / reach).max(0.0);
        let total: f64 = (first..end).map(weight).sum();
        Self { first, weights: (first..end).map(|source| (weight(source) / total) as f32).collect() }
    }

    /// The middle 32 pixels of an axis, once the image's shorter side has become 32.
    fn cropped(source_len: usize, shorter_len: usize, mirror: bool) -> Vec<Self> {
        let target_len = IMAGE_SIDE * source_len / shorter_len;
        let start = ((target_len - IMAGE_SIDE) as f64 / 2.0).round_ties_even() as usize;
        (start..start + IMAGE_SIDE)
            .map(|index| {
                Self::new(source_len, target_len, if mirror { target_len - 1 - index } else { index })
            })
            .collect()
    }
}

impl Raster<'_> {
    pub fn upright(&self, out: &mut [u8; IMAGE_LEN]) {
        self.shrink(Orientation::UPRIGHT, out);
    }

    /// The upright centre of the image at 32 × 32.
    pub fn shrink(&self, orientation: Orientation, out: &mut [u8; IMAGE_LEN]) {
        if (self.pixels.len(), self.width, self.channels, orientation)
            == (IMAGE_LEN, IMAGE_SIDE, 3, Orientation::UPRIGHT)
        {
            return out.copy_from_slice(self.pixels);
        }
        let shorter = self.width.min(self.height);
        let columns = Taps::cropped(self.width, shorter, orientation.mirror_x);
        let rows = Taps::cropped(self.height, shorter, orientation.mirror_y);
        let out = out.as_chunks_mut::<3>().0;
        self.resample(&columns, &rows, |x, y, pixel| {
            out[if orientation.swap { x * IMAGE_SIDE + y } else { y * IMAGE_SIDE + x }] = pixel;
        });
    }

    /// The whole image as RGB, `side` pixels each way.
    pub fn stretch(&self, side: usize) -> Vec<u8> {
        let axis = |len| (0..side).map(|index| Taps::new(len, side, index)).collect::<Vec<_>>();
        let mut out = vec![[0; 3]; side * side];
        self.resample(&axis(self.width), &axis(self.height), |x, y, pixel| out[y * side + x] = pixel);
        out.into_flattened()
    }

    /// Blends whole rows first, since that pass has most of the work and vectorises.
    fn resample(&self, columns: &[Taps], rows: &[Taps], mut put: impl FnMut(usize, usize, [u8; 3])) {
        let left = columns.iter().map(|taps| taps.first).min().unwrap_or(0);
        let right = columns.iter().map(|taps| taps.first + taps.weights.len()).max().unwrap_or(0);
        let [green, blue] = if self.channels < 3 { [0, 0] } else { [1, 2] };
        let mut blended = vec![0.0f32; (right - left) * self.channels];
        for (y, row) in rows.iter().enumerate() {
            blended.fill(0.0);
            for (source_y, &weight) in (row.first..).zip(&row.weights) {
                let source = &self.pixels[(source_y * self.width + left) * self.channels..];
                for (sum, &byte) in blended.iter_mut().zip(source) {
                    *sum += weight * f32::from(byte);
                }
            }
            for (x, column) in columns.iter().enumerate() {
                let sources = blended[(column.first - left) * self.channels..].chunks_exact(self.channels);
                let mut sum = [0.5; 3];
                for (source, &weight) in sources.zip(&column.weights) {
                    sum[0] += weight * source[0];
                    sum[1] += weight * source[green];
                    sum[2] += weight * source[blue];
                }
                put(x, y, sum.map(|value| value as u8));
            }
        }
    }
}
