//! Opens a data set. The reading is done by a [`Reader`] worker, so the caller stays free, and the code
//! for the file formats is loaded only when it is needed.

use futures::StreamExt;
use futures::channel::mpsc;

use super::reader::{Index, Reader, Reply, Request, Sample};
use super::{Dataset, Progress, Record, Source, sample};
use crate::error::{Error, Result};
use crate::platform;

/// Dropping the future cancels the work.
pub async fn open(source: &Source, labels: &str, progress: impl FnMut(Progress)) -> Result<Dataset> {
    match source {
        Source::Sample => sample().await,
        _ => run_reader(Request::Open(source.clone(), labels.into()), progress).await,
    }
}

/// Fetches the full CIFAR-10 unless it is there already, and opens it.
#[cfg(not(target_arch = "wasm32"))]
pub async fn download(download: super::Download, progress: impl FnMut(Progress)) -> Result<Dataset> {
    run_reader(Request::Download(download), progress).await
}

async fn run_reader(request: Request, mut progress: impl FnMut(Progress)) -> Result<Dataset> {
    let (sender, mut replies) = mpsc::unbounded();
    let reader = platform::spawn::<Reader>(move |reply| drop(sender.unbounded_send(reply)))?;
    reader.send(request);
    let mut records = Vec::new();
    let mut reading = None;
    loop {
        match replies.next().await.unwrap_or_else(|| Err(Error::worker(t!(reader_ended_early)))) {
            Ok(Reply::Progress(step)) => progress(step),
            Ok(Reply::Reading(file)) => reading = Some(file),
            Ok(Reply::Records(more)) => records.extend(more),
            Ok(Reply::Done(index)) => return index.map(|index| arrange(&records, index)),
            Err(error) => {
                return Err(match reading {
                    Some(file) => Error::file(t!(reader_died_reading, file, error)),
                    None => Error::new(error.kind(), t!(reader_died, error)),
                });
            }
        }
    }
}

fn arrange(records: &[Record], index: Index) -> Dataset {
    let Index { name, format, classes, train, test, decision, notes, skipped, digest, .. } = index;
    let split = |samples: Vec<Sample>| {
        samples.iter().map(|sample| (records[sample.record as usize].clone(), sample.label)).collect()
    };
    Dataset {
        name,
        format,
        classes,
        train: split(train),
        test: split(test),
        decision,
        notes,
        skipped,
        digest,
    }
}
