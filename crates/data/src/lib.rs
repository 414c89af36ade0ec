//! Data sets: records with labels, and the ways to open them. A record stays as it is stored, so
//! that the loader pays for reading and decoding it on every batch.

#[macro_use]
extern crate loaderlab_core;

mod download;
mod entry;
mod limits;
mod open;
mod overview;
mod paths;
mod progress;
mod reader;
mod record;
mod reencode;
mod sample;
mod source;
#[cfg(test)]
mod tests;

use loaderlab_core::{error, messages, platform, text};
use loaderlab_pictures as picture;
use serde::{Deserialize, Serialize};

pub use download::{Download, cached_download_bytes, clear_download};
pub use entry::pixels_of;
#[cfg(not(target_arch = "wasm32"))]
pub use open::download;
pub use open::open;
pub use overview::Overview;
pub use picture::{IMAGE_LEN, IMAGE_SIDE};
pub use platform::Entry;
pub use progress::Progress;
#[cfg(target_arch = "wasm32")]
pub use reader::Reader;
pub use reader::unzip;
pub use record::Record;
pub use reencode::{Encoding, Reencode, reencoded_len};
pub use sample::{ArrivingSample, sample};
pub use source::Source;
pub use {limits::FILES as MOST_FILES, paths::is_clutter};

/// Makes all that decodes and encodes records part of this binary, or of its chunk.
#[cfg(target_arch = "wasm32")]
pub fn provide_pictures() {
    picture::DecodePng::provide();
    picture::DecodeJpeg::provide();
    Reencode::provide();
    record::Inflate::provide();
}

pub const CIFAR10_CLASSES: [&str; 10] =
    ["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dataset {
    pub name: String,
    pub format: Format,
    pub classes: Vec<String>,
    /// Never empty.
    pub train: Split,
    /// Empty only when there are too few images to hold any out.
    pub test: Split,
    /// Where the classes and the splits come from.
    pub decision: String,
    /// What else was decided for the user while opening, a sentence each.
    pub notes: Vec<String>,
    pub skipped: Vec<Skipped>,
    /// The same for the same pixels and labels, in any format and order. Known if opening decoded them all.
    pub digest: Option<u64>,
}

/// How the images are stored, whether loose or in an archive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    #[default]
    Sample,
    CifarBinary,
    CifarPython,
    Parquet,
    Images,
    Idx,
    /// Labelled, split or encoded in a way that the exported script has no code for.
    IrregularImages,
    IrregularParquet,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Split {
    pub records: Vec<Record>,
    /// Indices into `Dataset::classes`, in step with `records`.
    pub labels: Vec<u32>,
}

impl Split {
    /// The positions of `count` samples: the first ones, or with `is_balanced` the first of each class in turn.
    pub fn subset(&self, count: usize, is_balanced: bool) -> Vec<usize> {
        let mut positions = Vec::from_iter(0..self.len());
        if is_balanced && count < self.len() {
            let mut seen = vec![0; self.labels.iter().max().map_or(0, |&last| last as usize + 1)];
            let mut turns = Vec::new();
            for &label in &self.labels {
                seen[label as usize] += 1;
                turns.push(seen[label as usize]);
            }
            tiny_sort::stable::sort_by_key(&mut positions, |&position| turns[position]);
        }
        positions.truncate(count);
        positions
    }

    /// How many samples it takes from the start to meet every class that it has.
    pub fn samples_for_all_classes(&self) -> usize {
        let mut is_seen = vec![false; self.labels.iter().max().map_or(0, |&last| last as usize + 1)];
        let firsts = (1..)
            .zip(&self.labels)
            .filter(|(_, label)| !std::mem::replace(&mut is_seen[**label as usize], true));
        firsts.last().map_or(0, |(count, _)| count)
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }
}

impl FromIterator<(Record, u32)> for Split {
    fn from_iter<I: IntoIterator<Item = (Record, u32)>>(samples: I) -> Self {
        let (records, labels) = samples.into_iter().unzip();
        Self { records, labels }
    }
}

/// A file that could not be used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    pub file: String,
    pub reason: String,
}
