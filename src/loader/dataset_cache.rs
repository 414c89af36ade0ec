//! The open data set, and the training set that `train_limit`, `encoding` and `cache` make of it.
//! That work is done before a run and kept for the next, so it never shows as loader wait.

use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::config::{Cache, Config, Encoding};
use crate::data::{self, Dataset, Record, Split};
use crate::error::{Error, Result};
use crate::model::IMAGE_LEN;
use crate::platform::{IN_BROWSER, Yielder};

/// The most that re-encoded or cached images may take.
const BUDGET_MIB: u64 = if IN_BROWSER { 1024 } else { 4096 };

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DatasetCache {
    pub dataset: Arc<Dataset>,
    reencoded: Option<(Form, Vec<Record>)>,
    decoded: Option<(Form, Bytes)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Form {
    samples: usize,
    encoding: Encoding,
    stored_size: usize,
}

pub struct TrainingSet {
    pub split: Split,
    /// With a cache, all the pixels in one piece.
    pub decoded: Option<Bytes>,
}

/// Hears what is being prepared, and the share of it that is done.
pub type OnProgress<'a> = &'a dyn Fn(&str, f64);

impl DatasetCache {
    pub fn new(dataset: Dataset) -> Self {
        Self { dataset: Arc::new(dataset), reencoded: None, decoded: None }
    }

    pub async fn training_set(&mut self, config: &Config, progress: OnProgress<'_>) -> Result<TrainingSet> {
        let train = &self.dataset.train;
        let samples = super::samples_in_use(config, train.len());
        if super::batches_per_epoch(config, samples) == 0 {
            return Err(Error::settings(format!(
                "drop_last leaves no batch: there are {samples} training images and batch_size is {}. \
                 Lower batch_size, or turn drop_last off.",
                config.batch_size
            )));
        }
        let form = Form { samples, encoding: config.encoding, stored_size: config.stored_size };
        let labels = train.labels[..samples].to_vec();
        let mut records = train.records[..samples].to_vec();

        if form.encoding != Encoding::Stored {
            let kept = match self.reencoded.take().filter(|(kept, _)| *kept == form) {
                Some((_, kept)) => kept,
                None => reencode(&records, form, progress).await?,
            };
            records.clone_from(&self.reencoded.insert((form, kept)).1);
        }
        if config.cache == Cache::None {
            return Ok(TrainingSet { split: Split { records, labels }, decoded: None });
        }
        let decoded = match self.decoded.take().filter(|(kept, _)| *kept == form) {
            Some((_, kept)) => kept,
            None => decode(&records, progress).await?,
        };
        self.decoded = Some((form, decoded.clone()));
        let records =
            decoded.chunks(IMAGE_LEN).map(|pixels| Record::raw(decoded.slice_ref(pixels))).collect();
        Ok(TrainingSet { split: Split { records, labels }, decoded: Some(decoded) })
    }
}

async fn reencode(records: &[Record], form: Form, progress: OnProgress<'_>) -> Result<Vec<Record>> {
    let bytes_each = data::reencoded_len(form.encoding, form.stored_size);
    check_budget(
        &format!("Storing {} images at stored_size={}", form.samples, form.stored_size),
        form.samples,
        bytes_each,
    )?;
    let mut reencoded = Vec::with_capacity(records.len());
    each_image(records, "Re-encoding the images", progress, |pixels| {
        reencoded.push(data::reencode(pixels, form.encoding, form.stored_size)?);
        Ok(())
    })
    .await?;
    Ok(reencoded)
}

async fn decode(records: &[Record], progress: OnProgress<'_>) -> Result<Bytes> {
    check_budget(&format!("Caching {} images", records.len()), records.len(), IMAGE_LEN as u64)?;
    let mut decoded = Vec::with_capacity(records.len() * IMAGE_LEN);
    each_image(records, "Filling the cache", progress, |pixels| {
        decoded.extend_from_slice(pixels);
        Ok(())
    })
    .await?;
    Ok(decoded.into())
}

async fn each_image(
    records: &[Record],
    doing: &str,
    progress: OnProgress<'_>,
    mut take: impl FnMut(&[u8; IMAGE_LEN]) -> Result<()>,
) -> Result<()> {
    let mut yielder = Yielder::start();
    for (done, record) in records.iter().enumerate() {
        take(&record.pixels()?)?;
        if yielder.yield_if_due().await {
            progress(doing, done as f64 / records.len() as f64);
        }
    }
    Ok(())
}

fn check_budget(what: &str, samples: usize, bytes_each: u64) -> Result<()> {
    let fitting = (BUDGET_MIB << 20) / bytes_each;
    if samples as u64 <= fitting {
        return Ok(());
    }
    let needed_mib = (samples as u64 * bytes_each) >> 20;
    Err(Error::settings(format!(
        "{what} would take about {needed_mib} MiB, and the budget is {BUDGET_MIB} MiB. \
         Use fewer of them: train_limit={fitting} fits."
    )))
}
