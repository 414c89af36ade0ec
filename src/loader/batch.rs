//! What the loader hands to the device.

use serde::{Deserialize, Serialize};

use super::augment::Draw;
use crate::platform::Bulk;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Batch {
    pub images: Images,
    pub labels: Vec<u32>,
}

/// Pixels are laid out as `[sample][row][column][channel]`, 32 × 32 × 3 each.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Images {
    /// Augmented and normalised by the loader.
    Normalized(Bulk<f32>),
    /// Decoded only; the device augments and normalises them.
    Bytes { pixels: Bulk<u8>, draws: Vec<Draw> },
    /// Places in the training set that the device already holds.
    Resident { indices: Vec<u32>, draws: Vec<Draw> },
}

impl Batch {
    pub fn samples(&self) -> usize {
        self.labels.len()
    }
}
