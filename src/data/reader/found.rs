//! What the files turned out to hold, before it is sorted into classes and splits.

use super::kind::Kind;
use crate::data::Skipped;
use crate::error::Result;

/// What Hugging Face gives the images of a test split whose labels are secret.
pub const UNLABELLED: i64 = -1;

#[derive(Default)]
pub struct Found {
    pub batches: Vec<BatchFile>,
    pub class_names: Vec<ClassNames>,
    /// Each picture's path, with its record's position or the reason why it has none.
    pub pictures: Vec<(String, Result<u32>)>,
    pub folders: Vec<String>,
    /// Files that are none of the above.
    pub others: Vec<Skipped>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Cifar10,
    Cifar100,
    Unknown,
}

pub struct BatchFile {
    pub path: String,
    pub kind: Kind,
    pub family: Family,
    pub class_names: Option<Vec<String>>,
    pub labels: Vec<i64>,
    /// In step with `labels`: each image's record, or the reason why it has none.
    pub records: Vec<Result<u32>>,
}

/// Class names from a file of their own, for the batches of that kind beside it.
pub struct ClassNames {
    pub path: String,
    pub kind: Kind,
    pub names: Vec<String>,
}

impl BatchFile {
    pub fn new(path: &str, kind: Kind, family: Family) -> Self {
        Self { path: path.into(), kind, family, class_names: None, labels: Vec::new(), records: Vec::new() }
    }
}
