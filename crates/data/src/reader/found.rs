//! What the files turned out to hold, before it is sorted into classes and splits.

use bytes::Bytes;

use super::kind::Kind;
use crate::Skipped;
use crate::error::Result;

/// What Hugging Face gives the images of a test split whose labels are secret.
pub const UNLABELLED: i64 = -1;

#[derive(Default)]
pub struct Found {
    pub batches: Vec<BatchFile>,
    pub class_names: Vec<ClassNames>,
    pub pictures: Vec<Picture>,
    /// Files that may hold labels.
    pub texts: Vec<TextFile>,
    pub folders: Vec<String>,
    /// Files that are none of the above.
    pub others: Vec<Skipped>,
    pub notes: Vec<String>,
}

pub struct Picture {
    pub path: String,
    /// Its position among the records, or the reason why it has none.
    pub record: Result<u32>,
    /// Of its length and its first bytes, by which a copy is known.
    pub mark: u32,
    pub is_png_or_jpeg: bool,
}

pub struct TextFile {
    pub path: String,
    pub bytes: Bytes,
}

/// The `labels` setting.
#[derive(Default, PartialEq)]
pub enum Labels {
    #[default]
    Auto,
    Folders,
    Subfolders,
    Names,
    /// A table, a column, or `cls`.
    Named(String),
}

impl Labels {
    pub fn from_setting(labels: &str) -> Self {
        match labels.trim().to_lowercase().as_str() {
            "" | "auto" => Self::Auto,
            "folders" => Self::Folders,
            "subfolders" => Self::Subfolders,
            "names" => Self::Names,
            _ => Self::Named(labels.trim().replace('\\', "/")),
        }
    }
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
    /// It has a column of text labels, which were numbered as they came.
    pub has_text_labels: bool,
    /// Where the labels are, if it has several columns.
    pub label_column: Option<String>,
    /// The exported script could not read it as it is.
    pub is_irregular: bool,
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
        Self {
            path: path.into(),
            kind,
            family,
            class_names: None,
            has_text_labels: false,
            label_column: None,
            is_irregular: false,
            labels: Vec::new(),
            records: Vec::new(),
        }
    }
}
