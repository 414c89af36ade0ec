//! Where a data set comes from, and opening it.

use serde::{Deserialize, Serialize};

use super::{CIFAR10_CLASSES, Dataset, Record, Split, sample};
use crate::error::{Error, Result};
use crate::model::IMAGE_LEN;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    Sample,
    /// A path, or on the page a URL.
    Location(String),
}

impl Source {
    /// What the `data` setting stands for.
    pub fn from_setting(data: Option<&str>) -> Self {
        data.map_or(Self::Sample, |location| Self::Location(location.into()))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Such as "Reading data_batch_1.bin".
    pub doing: String,
    pub done_bytes: u64,
    pub total_bytes: Option<u64>,
}

/// Dropping the future cancels the work.
pub async fn open(source: &Source, mut progress: impl FnMut(Progress)) -> Result<Dataset> {
    let Source::Location(folder) = source else { return sample().await };
    let mut split = |names: &[&str]| {
        let mut samples = Vec::new();
        for name in names {
            progress(Progress { doing: format!("Reading {name}"), done_bytes: 0, total_bytes: None });
            let path = format!("{folder}/{name}.bin");
            let file = std::fs::read(&path).map_err(|error| Error::file(format!("{path}: {error}")))?;
            let file = bytes::Bytes::from(file);
            samples.extend(
                file.chunks_exact(1 + IMAGE_LEN)
                    .map(|record| (Record::planar(file.slice_ref(&record[1..])), record[0].into())),
            );
        }
        Ok::<_, Error>(Split::from_iter(samples))
    };
    Ok(Dataset {
        name: "CIFAR-10".into(),
        classes: CIFAR10_CLASSES.map(String::from).into(),
        train: split(&["data_batch_1", "data_batch_2", "data_batch_3", "data_batch_4", "data_batch_5"])?,
        test: split(&["test_batch"])?,
        notes: Vec::new(),
        skipped: Vec::new(),
    })
}
