//! What a front end shows of a data set: counts, a few images of each class, and what was left out.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{Dataset, Format, Skipped};
use crate::platform::Yielder;

const THUMBNAILS_PER_CLASS: usize = 4;
const CLASSES_WITH_THUMBNAILS: usize = 100;
/// Large photos are slow to decode, so once this much has been read a class gets no more than one.
const THUMBNAIL_BUDGET_BYTES: usize = 16_000_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub name: String,
    pub format: Format,
    pub train: usize,
    pub test: usize,
    pub classes: Vec<Class>,
    pub stored_bytes: u64,
    /// How many images are read from their files for every batch.
    pub in_files: usize,
    pub digest: Option<u64>,
    pub decision: String,
    pub notes: Vec<String>,
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Class {
    pub name: String,
    pub train: usize,
    pub test: usize,
    /// Each is 32 × 32 pixels, `[row][column][channel]`.
    pub thumbnails: Vec<Bytes>,
}

impl Overview {
    /// A sentence on what the loader will read.
    pub fn storage(&self) -> String {
        let format = match self.format {
            Format::Sample => "sample",
            Format::CifarBinary => "binary",
            Format::CifarPython => "python",
            Format::Idx => "idx",
            Format::Parquet | Format::IrregularParquet => "parquet",
            Format::Images | Format::IrregularImages => "images",
        };
        let storage = match self.in_files {
            0 => "memory",
            all if all == self.train + self.test => "files",
            _ => "both",
        };
        let megabytes = format!("{:.1}", self.stored_bytes as f64 / 1e6);
        t!(dataset_storage, format, megabytes, storage, in_files = self.in_files)
    }
}

impl Dataset {
    /// The overview without thumbnails, for which nothing is read.
    pub fn counts(&self) -> Overview {
        let mut classes: Vec<_> =
            self.classes.iter().map(|name| Class { name: name.clone(), ..Class::default() }).collect();
        self.train.labels.iter().for_each(|&label| classes[label as usize].train += 1);
        self.test.labels.iter().for_each(|&label| classes[label as usize].test += 1);
        let records = || self.train.records.iter().chain(&self.test.records);
        Overview {
            name: self.name.clone(),
            format: self.format,
            train: self.train.len(),
            test: self.test.len(),
            classes,
            stored_bytes: records().map(|record| record.stored_len() as u64).sum(),
            in_files: records().filter(|record| record.is_in_file()).count(),
            digest: self.digest,
            decision: self.decision.clone(),
            notes: self.notes.clone(),
            skipped: self.skipped.clone(),
        }
    }

    pub async fn overview(&self) -> Overview {
        let mut overview = self.counts();
        let mut firsts = vec![Vec::new(); self.classes.len().min(CLASSES_WITH_THUMBNAILS)];
        for (record, &label) in self.train.records.iter().zip(&self.train.labels) {
            if let Some(firsts) =
                firsts.get_mut(label as usize).filter(|firsts| firsts.len() < THUMBNAILS_PER_CLASS)
            {
                firsts.push(record);
            }
        }
        let (mut yielder, mut read_bytes) = (Yielder::start(), 0);
        for turn in 0..THUMBNAILS_PER_CLASS {
            for (class, firsts) in overview.classes.iter_mut().zip(&firsts) {
                let Some(record) = firsts.get(turn) else { continue };
                read_bytes += record.stored_len();
                class.thumbnails.extend(record.pixels().ok().map(|pixels| Bytes::copy_from_slice(&pixels)));
                yielder.yield_if_due().await;
            }
            if read_bytes > THUMBNAIL_BUDGET_BYTES {
                break;
            }
        }
        overview
    }
}
