//! Augmentation and normalisation of one image. The random choices (a [`Draw`]) are kept apart from
//! the pixel work, so that the loader and the GPU's shader produce the same image from the same draw.

#[cfg(test)]
mod tests;

use bytemuck::{Pod, Zeroable};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::config::Augment;
use crate::model::{IMAGE_LEN, IMAGE_SIDE};

pub const CROP_PADDING: i32 = 4;
const MAX_TRANSLATION: i32 = 2;
pub const MAX_ROTATION_DEGREES: f32 = 15.0;
/// Brightness, contrast and saturation each scale by up to this much either way.
pub const MAX_JITTER: f32 = 0.4;
pub const CUTOUT_SIDE: i32 = 8;

const SIDE: i32 = IMAGE_SIDE as i32;
const ROW_LEN: usize = IMAGE_SIDE * 3;

/// The random choices for one sample. They apply in the order crop, flip, rotate, jitter, cutout.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Draw {
    /// The crop's corner in the unpadded image.
    pub crop_x: i32,
    pub crop_y: i32,
    /// Beyond its edges the image is mirrored, rather than black.
    pub reflect: u32,
    pub flip: u32,
    pub cos: f32,
    pub sin: f32,
    pub brightness: f32,
    pub contrast: f32,
    pub saturation: f32,
    pub cutout_x: i32,
    pub cutout_y: i32,
    pub cutout_side: i32,
}

impl Draw {
    pub const IDENTITY: Self = Self {
        crop_x: 0,
        crop_y: 0,
        reflect: 0,
        flip: 0,
        cos: 1.0,
        sin: 0.0,
        brightness: 1.0,
        contrast: 1.0,
        saturation: 1.0,
        cutout_x: 0,
        cutout_y: 0,
        cutout_side: 0,
    };

    /// Depends on nothing but its arguments, so it does not matter which worker loads the sample.
    pub fn new(augments: &[Augment], seed: u64, epoch: u32, index: u32) -> Self {
        let mut draw = Self::IDENTITY;
        let key = Pcg32::seed_from_u64(seed).random::<u64>();
        let in_epoch = |epoch: u32| Pcg32::seed_from_u64(key ^ (u64::from(epoch) << 32 | u64::from(index)));
        let mut rng = in_epoch(epoch);
        for augment in augments {
            match augment {
                Augment::Crop => {
                    draw.crop_x = rng.random_range(-CROP_PADDING..=CROP_PADDING);
                    draw.crop_y = rng.random_range(-CROP_PADDING..=CROP_PADDING);
                }
                Augment::Translate => {
                    draw.crop_x = rng.random_range(-MAX_TRANSLATION..=MAX_TRANSLATION);
                    draw.crop_y = rng.random_range(-MAX_TRANSLATION..=MAX_TRANSLATION);
                    draw.reflect = 1;
                }
                Augment::Flip => draw.flip = rng.random::<bool>().into(),
                // One toss for each image, apart from every epoch's stream. Two epochs then see both its sides.
                Augment::AlternateFlip => {
                    draw.flip = (u32::from(in_epoch(u32::MAX).random::<bool>()) + epoch) % 2
                }
                Augment::Rotate => {
                    let degrees: f32 = rng.random_range(-MAX_ROTATION_DEGREES..=MAX_ROTATION_DEGREES);
                    (draw.sin, draw.cos) = degrees.to_radians().sin_cos();
                }
                Augment::Jitter => {
                    for factor in [&mut draw.brightness, &mut draw.contrast, &mut draw.saturation] {
                        *factor = rng.random_range(1.0 - MAX_JITTER..=1.0 + MAX_JITTER);
                    }
                }
                Augment::Cutout => {
                    draw.cutout_side = CUTOUT_SIDE;
                    draw.cutout_x = rng.random_range(0..=SIDE - CUTOUT_SIDE);
                    draw.cutout_y = rng.random_range(0..=SIDE - CUTOUT_SIDE);
                }
            }
        }
        draw
    }

    /// Writes the augmented image to `out` as `(x / 255 - 0.5) / 0.5`.
    pub fn apply(&self, pixels: &[u8; IMAGE_LEN], out: &mut [f32; IMAGE_LEN]) {
        let cropped = self.crop_and_flip(pixels);
        if self.sin == 0.0 {
            for (out, &byte) in out.iter_mut().zip(&cropped) {
                *out = f32::from(byte);
            }
        } else {
            self.rotate(&cropped, out);
        }
        if [self.brightness, self.contrast, self.saturation] != [1.0; 3] {
            self.jitter(out);
        }
        for value in out.iter_mut() {
            *value = *value * (2.0 / 255.0) - 1.0;
        }
        // After normalising, as `RandomErasing` is, so the hole is mid-grey.
        for y in self.cutout_y..self.cutout_y + self.cutout_side {
            out[offset(self.cutout_x, y)..][..self.cutout_side as usize * 3].fill(0.0);
        }
    }

    fn crop_and_flip(&self, pixels: &[u8; IMAGE_LEN]) -> [u8; IMAGE_LEN] {
        let mut out = if self.reflect == 0 { self.crop(pixels) } else { self.translate(pixels) };
        if self.flip != 0 {
            for row in out.as_chunks_mut::<ROW_LEN>().0 {
                row.as_chunks_mut::<3>().0.reverse();
            }
        }
        out
    }

    /// What falls outside the image is black.
    fn crop(&self, pixels: &[u8; IMAGE_LEN]) -> [u8; IMAGE_LEN] {
        let mut out = [0; IMAGE_LEN];
        let first_x = (-self.crop_x).max(0);
        let len = (SIDE - self.crop_x.abs()) as usize * 3;
        for y in (-self.crop_y).max(0)..SIDE.min(SIDE - self.crop_y) {
            let source = offset(first_x + self.crop_x, y + self.crop_y);
            out[offset(first_x, y)..][..len].copy_from_slice(&pixels[source..][..len]);
        }
        out
    }

    /// As after `pad(mode="reflect")`.
    fn translate(&self, pixels: &[u8; IMAGE_LEN]) -> [u8; IMAGE_LEN] {
        let mirrored = |at: i32| SIDE - 1 - (SIDE - 1 - at.abs()).abs();
        let mut out = [0; IMAGE_LEN];
        for (index, pixel) in (0..).zip(out.as_chunks_mut::<3>().0) {
            let source = offset(mirrored(index % SIDE + self.crop_x), mirrored(index / SIDE + self.crop_y));
            pixel.copy_from_slice(&pixels[source..][..3]);
        }
        out
    }

    /// Bilinear, about the centre, with black corners.
    fn rotate(&self, pixels: &[u8; IMAGE_LEN], out: &mut [f32; IMAGE_LEN]) {
        let centre = (SIDE - 1) as f32 / 2.0;
        for (index, pixel) in out.as_chunks_mut::<3>().0.iter_mut().enumerate() {
            let (x, y) = ((index % IMAGE_SIDE) as f32 - centre, (index / IMAGE_SIDE) as f32 - centre);
            let source_x = self.cos * x - self.sin * y + centre;
            let source_y = self.sin * x + self.cos * y + centre;
            let (left, top) = (source_x.floor(), source_y.floor());
            *pixel = [0.0; 3];
            for (x, y) in [(left, top), (left + 1.0, top), (left, top + 1.0), (left + 1.0, top + 1.0)] {
                if (0..SIDE).contains(&(x as i32)) && (0..SIDE).contains(&(y as i32)) {
                    let weight = (1.0 - (source_x - x).abs()) * (1.0 - (source_y - y).abs());
                    for (channel, &byte) in pixel.iter_mut().zip(&pixels[offset(x as i32, y as i32)..]) {
                        *channel += weight * f32::from(byte);
                    }
                }
            }
        }
    }

    /// Brightness, contrast, then saturation. Each blends with a reference: black, the image's
    /// mean grey, the pixel's own grey.
    fn jitter(&self, image: &mut [f32; IMAGE_LEN]) {
        let blend = |value: f32, reference: f32, factor: f32| {
            (factor * value + (1.0 - factor) * reference).clamp(0.0, 255.0)
        };
        let pixels = image.as_chunks_mut::<3>().0;
        for pixel in pixels.iter_mut() {
            *pixel = pixel.map(|value| blend(value, 0.0, self.brightness));
        }
        let mean_grey = pixels.iter().map(grey).sum::<f32>() / pixels.len() as f32;
        for pixel in pixels {
            *pixel = pixel.map(|value| blend(value, mean_grey, self.contrast));
            let own_grey = grey(pixel);
            *pixel = pixel.map(|value| blend(value, own_grey, self.saturation));
        }
    }
}

fn offset(x: i32, y: i32) -> usize {
    (y * SIDE + x) as usize * 3
}

fn grey(&[red, green, blue]: &[f32; 3]) -> f32 {
    0.2989 * red + 0.587 * green + 0.114 * blue
}
