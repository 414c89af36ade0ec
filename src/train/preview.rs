//! Turns the start of a batch back into pictures.

use serde::{Deserialize, Serialize};

use crate::data::Split;
use crate::error::Result;
use crate::loader::augment::Draw;
use crate::loader::{Batch, Images};
use crate::model::IMAGE_LEN;

const IMAGES: usize = 12;

/// The first images of a recent batch, as the network got them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    pub step: u64,
    /// Each is 32 × 32 bytes of red, green and blue, `[row][column][channel]`.
    pub images: Vec<bytes::Bytes>,
    pub labels: Vec<u32>,
}

/// Where the device augments, the same draws are applied here, which gives the same pixels.
pub fn preview(step: u64, batch: &Batch, split: &Split) -> Result<Preview> {
    let image = |sample: usize| {
        let values = match &batch.images {
            Images::Normalized(values) => values.0.as_chunks().0[sample],
            Images::Bytes { pixels, draws } => augmented(&pixels.0.as_chunks().0[sample], &draws[sample]),
            Images::Resident { indices, draws } => {
                augmented(&split.records[indices[sample] as usize].pixels()?, &draws[sample])
            }
        };
        Ok(values.iter().map(|value| (value * 127.5 + 128.0) as u8).collect())
    };
    let count = batch.samples().min(IMAGES);
    Ok(Preview {
        step,
        images: (0..count).map(image).collect::<Result<_>>()?,
        labels: batch.labels[..count].to_vec(),
    })
}

fn augmented(pixels: &[u8; IMAGE_LEN], draw: &Draw) -> [f32; IMAGE_LEN] {
    let mut values = [0.0; IMAGE_LEN];
    draw.apply(pixels, &mut values);
    values
}
