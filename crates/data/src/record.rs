//! One image as it is stored: bytes in memory, or a range of a file that a worker reads.

use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::picture;
use crate::IMAGE_LEN;
use crate::error::{Error, Result};
use crate::platform::File;

/// Cheap to clone: records in memory share one copy of the data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    layout: Layout,
    storage: Storage,
    /// For errors. A record in memory that has been decoded once cannot fail, and has none.
    name: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Layout {
    /// 32 × 32 pixels as `[row][column][channel]`.
    Raw,
    /// 32 × 32 pixels as `[channel][row][column]`, as in CIFAR's files.
    Planar,
    /// A PNG or JPEG of any size.
    Picture,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Storage {
    Memory(Bytes),
    File(Arc<FileRange>),
}

/// A whole file, or a member of an archive.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct FileRange {
    pub file: File,
    pub start: u64,
    pub len: u64,
    /// For a compressed member of a zip.
    pub inflated_len: Option<u64>,
}

on_demand! {
    pub(crate) Inflate in Pictures: fn(&[u8], usize) -> Option<Vec<u8>> =
        |stored, len| miniz_oxide::inflate::decompress_to_vec_with_limit(stored, len).ok();
}

impl FileRange {
    pub fn whole(file: File) -> Result<Self> {
        Ok(Self { len: file.size()?, file, start: 0, inflated_len: None })
    }

    fn read(&self) -> Result<Bytes> {
        let changed = || Error::file(t!(dataset_file_changed));
        let stored = self.file.read(self.start, self.len as usize)?;
        if stored.len() as u64 != self.len {
            return Err(changed());
        }
        let Some(len) = self.inflated_len else { return Ok(stored) };
        Inflate::get()?(&stored, len as usize).map(Bytes::from).ok_or_else(changed)
    }
}

impl Record {
    /// Pixels that are already decoded.
    pub fn raw(pixels: Bytes) -> Self {
        Self { layout: Layout::Raw, storage: Storage::Memory(pixels), name: None }
    }

    pub(super) fn planar(pixels: Bytes) -> Self {
        Self { layout: Layout::Planar, storage: Storage::Memory(pixels), name: None }
    }

    pub(super) fn picture(encoded: Bytes) -> Self {
        Self { layout: Layout::Picture, storage: Storage::Memory(encoded), name: None }
    }

    pub(super) fn picture_in(range: FileRange, name: &str) -> Self {
        Self { layout: Layout::Picture, storage: Storage::File(Arc::new(range)), name: Some(name.into()) }
    }

    pub(super) fn named(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// How many bytes it takes, in memory or in its file.
    pub fn stored_len(&self) -> usize {
        match &self.storage {
            Storage::Memory(bytes) => bytes.len(),
            Storage::File(range) => range.len as usize,
        }
    }

    pub fn is_in_file(&self) -> bool {
        matches!(self.storage, Storage::File(_))
    }

    /// Blocks while a file is read.
    pub fn read(&self) -> Result<Bytes> {
        match &self.storage {
            Storage::Memory(bytes) => Ok(bytes.clone()),
            Storage::File(range) => range.read().map_err(|error| self.with_name(error)),
        }
    }

    /// Turns what [`Self::read`] returned into 32 × 32 pixels, `[row][column][channel]`.
    pub fn decode(&self, stored: &[u8], out: &mut [u8; IMAGE_LEN]) -> Result<()> {
        let pixels = || {
            <&[u8; IMAGE_LEN]>::try_from(stored).map_err(|_| {
                Error::file(t!(dataset_wrong_image_size, bytes = stored.len(), expected = IMAGE_LEN))
            })
        };
        let decoded = match self.layout {
            Layout::Raw => pixels().map(|pixels| *out = *pixels),
            Layout::Planar => pixels().map(|planes| interleave(planes, out)),
            Layout::Picture => picture::decode(stored, out),
        };
        decoded.map_err(|error| self.with_name(error))
    }

    /// Reads and decodes in one go.
    pub fn pixels(&self) -> Result<[u8; IMAGE_LEN]> {
        let mut pixels = [0; IMAGE_LEN];
        self.decode(&self.read()?, &mut pixels)?;
        Ok(pixels)
    }

    fn with_name(&self, error: Error) -> Error {
        match &self.name {
            Some(name) => error.within(name),
            None => error,
        }
    }
}

fn interleave(planes: &[u8; IMAGE_LEN], out: &mut [u8; IMAGE_LEN]) {
    const PLANE_LEN: usize = IMAGE_LEN / 3;
    for (index, pixel) in out.as_chunks_mut::<3>().0.iter_mut().enumerate() {
        *pixel = [planes[index], planes[PLANE_LEN + index], planes[2 * PLANE_LEN + index]];
    }
}
