//! Data sets: records with labels, and the ways to open them. A record stays as it is stored, so
//! that the loader pays for reading and decoding it on every batch.

mod download;
mod limits;
mod overview;
mod picture;
mod reader;
mod record;
mod sample;
mod source;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use download::{Download, forget_download, kept_download};
pub use overview::Overview;
pub use picture::{reencode, reencoded_len};
#[cfg(target_arch = "wasm32")]
pub use reader::Reader;
pub use record::Record;
pub use sample::sample;
#[cfg(not(target_arch = "wasm32"))]
pub use source::download;
pub use source::{Entry, Progress, Source, open};
#[cfg(any(target_arch = "wasm32", feature = "desktop"))]
pub use {limits::FILES as MOST_FILES, reader::is_clutter};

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
    /// What was decided for the user while opening, a sentence each.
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
}

impl Format {
    pub fn words(self) -> &'static str {
        match self {
            Self::Sample => "built-in PNGs",
            Self::CifarBinary => "binary batches",
            Self::CifarPython => "Python batches",
            Self::Parquet => "parquet",
            Self::Images => "folders of images",
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Split {
    pub records: Vec<Record>,
    /// Places in `Dataset::classes`, in step with `records`.
    pub labels: Vec<u32>,
}

impl Split {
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
