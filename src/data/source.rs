//! Where a data set comes from, and opening it. The reading is done by a [`Reader`] worker, so the
//! caller stays free, and the code for the file formats is loaded only when it is needed.

use futures::StreamExt;
use futures::channel::mpsc;
use serde::{Deserialize, Serialize};

use super::reader::{Index, Kind, Reader, Reply, Request, Sample};
use super::record::Stretch;
use super::{CIFAR10_CLASSES, Dataset, Record, limits, sample};
use crate::error::{Error, Result};
use crate::model::IMAGE_LEN;
use crate::platform::{self, File};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    Sample,
    /// A path, or on the page a URL.
    Location(String),
    /// Picked or dropped on the page.
    Files(Vec<Entry>),
    /// The full CIFAR-10, downloaded unless it has been kept.
    Cifar10,
}

impl Source {
    /// The value of the `data` setting that stands for [`Self::Cifar10`].
    pub const CIFAR10_SETTING: &str = "download:cifar10";

    pub fn from_setting(data: Option<&str>) -> Self {
        match data {
            None => Self::Sample,
            Some(Self::CIFAR10_SETTING) => Self::Cifar10,
            Some(location) => Self::Location(location.into()),
        }
    }

    /// How many classes it has, if that is known before it is opened.
    pub fn known_classes(&self) -> Option<usize> {
        matches!(self, Self::Sample | Self::Cifar10).then_some(CIFAR10_CLASSES.len())
    }

    /// What opening it on the page may fetch from.
    pub fn address(&self) -> Option<&str> {
        match self {
            Self::Location(url) => Some(url),
            Self::Cifar10 => Some(super::download::HUGGING_FACE),
            Self::Sample | Self::Files(_) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Such as `pets/cat/1.jpg`.
    pub path: String,
    /// None for a folder, which matters when it is empty.
    pub file: Option<File>,
}

impl Entry {
    pub fn is_named_as_picture(&self) -> bool {
        self.file.is_some() && Kind::by_name(&self.path) == Kind::Picture
    }

    /// The file as one picture for the network. Blocks while it is read.
    pub fn pixels(&self) -> Result<[u8; IMAGE_LEN]> {
        let stretch = || {
            let stretch =
                Stretch::whole(self.file.clone().ok_or(Error::file("it is a folder, not a picture"))?)?;
            limits::check_bytes("it is", stretch.len, limits::IMAGE_FILE_BYTES).map(|()| stretch)
        };
        Record::picture_in(stretch().map_err(|error| error.within(&self.path))?, &self.path).pixels()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Such as "Reading data_batch_1.bin".
    pub doing: String,
    pub done_bytes: u64,
    pub total_bytes: Option<u64>,
}

impl Progress {
    pub fn share(&self) -> Option<f64> {
        self.total_bytes.map(|total| self.done_bytes as f64 / total.max(1) as f64)
    }
}

/// Dropping the future cancels the work.
pub async fn open(source: &Source, progress: impl FnMut(Progress)) -> Result<Dataset> {
    match source {
        Source::Sample => sample().await,
        _ => ask(Request::Open(source.clone()), progress).await,
    }
}

/// Fetches the full CIFAR-10 unless it is there already, and opens it.
#[cfg(not(target_arch = "wasm32"))]
pub async fn download(download: super::Download, progress: impl FnMut(Progress)) -> Result<Dataset> {
    ask(Request::Download(download), progress).await
}

async fn ask(request: Request, mut progress: impl FnMut(Progress)) -> Result<Dataset> {
    let (sender, mut replies) = mpsc::unbounded();
    let reader = platform::spawn::<Reader>(move |reply| drop(sender.unbounded_send(reply)))?;
    reader.send(request);
    let mut records = Vec::new();
    let mut reading = None;
    loop {
        match replies.next().await.unwrap_or(Err(Error::worker("it ended early"))) {
            Ok(Reply::Progress(step)) => progress(step),
            Ok(Reply::Reading(file)) => reading = Some(file),
            Ok(Reply::Records(more)) => records.extend(more),
            Ok(Reply::Done(index)) => return index.map(|index| arrange(&records, index)),
            Err(death) => {
                return Err(match reading {
                    Some(file) => Error::file(format!(
                        "{file}: it is damaged or too large, for the reader stopped: {death}"
                    )),
                    None => death.within("the data reader stopped"),
                });
            }
        }
    }
}

fn arrange(records: &[Record], index: Index) -> Dataset {
    let Index { name, format, classes, train, test, notes, skipped, digest } = index;
    let split = |samples: Vec<Sample>| {
        samples.iter().map(|sample| (records[sample.record as usize].clone(), sample.label)).collect()
    };
    Dataset { name, format, classes, train: split(train), test: split(test), notes, skipped, digest }
}
