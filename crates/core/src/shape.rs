//! The size of what passes between layers, which the model works out and the kernels go by.

use std::fmt;

/// One sample's values between two layers. After `flatten` they are all channels, in PyTorch's
/// order: `[channel][row][column]` of the image before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub channels: usize,
    pub height: usize,
    pub width: usize,
}

#[allow(clippy::len_without_is_empty, reason = "no shape is empty")]
impl Shape {
    pub fn flat(features: usize) -> Self {
        Self { channels: features, height: 1, width: 1 }
    }

    pub fn pixels(self) -> usize {
        self.height * self.width
    }

    /// Values in one sample.
    pub fn len(self) -> usize {
        self.channels * self.pixels()
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.pixels() {
            1 => write!(f, "{}", self.channels),
            _ => write!(f, "{}×{}×{}", self.channels, self.height, self.width),
        }
    }
}
