//! How a tensor is laid out in a buffer.

use crate::model::Shape;

/// Where one sample's values lie: `[pixel][channel]`, with the channels padded to a multiple of four.
/// `flatten` moves nothing. What follows it has the image's layout, and weights are reordered to suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub channels: u64,
    pub pixels: u64,
}

impl Layout {
    pub fn of(shape: Shape) -> Self {
        Self { channels: shape.channels as u64, pixels: shape.pixels() as u64 }
    }

    pub fn list(channels: u64) -> Self {
        Self { channels, pixels: 1 }
    }

    pub fn len(self) -> u64 {
        self.channels * self.pixels
    }

    pub fn pixel_quads(self) -> u64 {
        self.channels.div_ceil(4)
    }

    pub fn quads(self) -> u64 {
        self.pixel_quads() * self.pixels
    }

    /// Each value's offset, in PyTorch's order of `[channel][pixel]`.
    pub fn offsets(self) -> Vec<usize> {
        let offset = |index| index % self.pixels * 4 * self.pixel_quads() + index / self.pixels;
        (0..self.len()).map(|index| offset(index) as usize).collect()
    }
}
