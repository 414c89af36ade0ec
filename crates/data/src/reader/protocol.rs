//! What the reader is asked, and what it answers.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::{Download, Format, Progress, Record, Skipped, Source};

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// With the `labels` setting.
    Open(Source, String),
    Download(Download),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Progress(Progress),
    /// The file to blame if the worker dies.
    Reading(String),
    Records(Vec<Record>),
    Done(Result<Index>),
}

/// A data set whose records are given by their positions among those sent.
#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    pub name: String,
    pub format: Format,
    pub classes: Vec<String>,
    pub train: Vec<Sample>,
    pub test: Vec<Sample>,
    pub decision: String,
    pub notes: Vec<String>,
    /// Which of the notes says that the classes go by number, if one does.
    pub numbered_note: Option<usize>,
    pub skipped: Vec<Skipped>,
    pub digest: Option<u64>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sample {
    pub record: u32,
    pub label: u32,
}
