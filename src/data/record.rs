//! One image as it is stored: bytes in memory, or a stretch of a file that a worker reads.

use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::picture;
use crate::error::{Error, Result};
use crate::model::IMAGE_LEN;

/// Cheap to clone: records in memory share one copy of the data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    format: Format,
    place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Format {
    /// 32 × 32 pixels as `[row][column][channel]`.
    Raw,
    /// 32 × 32 pixels as `[channel][row][column]`, as in CIFAR's files.
    Planar,
    /// A PNG or JPEG of any size.
    Picture,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Place {
    /// Decoded once when it was opened, so it cannot fail later and needs no name.
    Memory(Bytes),
    File(Arc<InFile>),
}

#[derive(Debug, Serialize, Deserialize)]
struct InFile {
    name: String,
    len: usize,
}

impl Record {
    /// Pixels that are already decoded.
    pub fn raw(pixels: Bytes) -> Self {
        Self { format: Format::Raw, place: Place::Memory(pixels) }
    }

    pub(super) fn planar(pixels: Bytes) -> Self {
        Self { format: Format::Planar, place: Place::Memory(pixels) }
    }

    pub(super) fn picture(encoded: Bytes) -> Self {
        Self { format: Format::Picture, place: Place::Memory(encoded) }
    }

    /// The length of what [`Self::read`] returns.
    pub fn stored_len(&self) -> usize {
        match &self.place {
            Place::Memory(bytes) => bytes.len(),
            Place::File(file) => file.len,
        }
    }

    /// Blocks while a file is read.
    pub fn read(&self) -> Result<Bytes> {
        match &self.place {
            Place::Memory(bytes) => Ok(bytes.clone()),
            Place::File(file) => Err(Error::file("the file cannot be read").within(&file.name)),
        }
    }

    /// Turns what [`Self::read`] returned into 32 × 32 pixels, `[row][column][channel]`.
    pub fn decode(&self, stored: &[u8], out: &mut [u8; IMAGE_LEN]) -> Result<()> {
        let pixels = || {
            <&[u8; IMAGE_LEN]>::try_from(stored)
                .map_err(|_| Error::file(format!("an image has {} bytes, not {IMAGE_LEN}", stored.len())))
        };
        let decoded = match self.format {
            Format::Raw => pixels().map(|pixels| *out = *pixels),
            Format::Planar => pixels().map(|planes| interleave(planes, out)),
            Format::Picture => picture::decode(stored, out),
        };
        decoded.map_err(|error| match &self.place {
            Place::Memory(_) => error,
            Place::File(file) => error.within(&file.name),
        })
    }

    /// Reads and decodes in one go.
    pub fn pixels(&self) -> Result<[u8; IMAGE_LEN]> {
        let mut pixels = [0; IMAGE_LEN];
        self.decode(&self.read()?, &mut pixels)?;
        Ok(pixels)
    }
}

fn interleave(planes: &[u8; IMAGE_LEN], out: &mut [u8; IMAGE_LEN]) {
    const PLANE_LEN: usize = IMAGE_LEN / 3;
    for (place, pixel) in out.as_chunks_mut::<3>().0.iter_mut().enumerate() {
        *pixel = [planes[place], planes[PLANE_LEN + place], planes[2 * PLANE_LEN + place]];
    }
}
