//! The open data set, and the training set that `train_limit`, `encoding` and `cache` make of it.
//! That work is done before a run and reused by the next, so it never shows as loader wait.

use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::sampler::{batches_per_epoch, samples_in_use};
use crate::config::{Cache, Config, Encoding};
use crate::data::{self, Dataset, Format, Record, Reencode, Split};
use crate::error::{Error, Result};
use crate::model::IMAGE_LEN;
use crate::on_demand::Chunk;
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
    balanced: bool,
    encoding: Encoding,
    stored_size: usize,
}

pub struct TrainingSet {
    pub split: Split,
    /// With a cache, all the pixels in one piece.
    pub decoded: Option<Bytes>,
}

/// Is told what is being prepared, and the share of it that is done.
pub type OnProgress<'a> = &'a dyn Fn(&str, f64);

impl DatasetCache {
    pub fn new(dataset: Dataset) -> Self {
        Self { dataset: Arc::new(dataset), reencoded: None, decoded: None }
    }

    /// Fails if these settings leave no batch, or need more memory than the budget.
    pub fn check(&self, config: &Config) -> Result<()> {
        let (samples, batch_size) = (samples_in_use(config, self.dataset.train.len()), config.batch_size);
        if batches_per_epoch(config, samples) == 0 {
            return Err(Error::settings(t!(drop_last_leaves_nothing, samples, batch_size)));
        }
        if config.encoding != Encoding::Stored
            && let Some((needed, fitting)) =
                over_budget(samples, data::reencoded_len(config.encoding, config.stored_size))
        {
            let size = config.stored_size;
            return Err(Error::settings(t!(
                reencoding_over_budget,
                samples,
                size,
                needed,
                budget = BUDGET_MIB,
                fitting
            )));
        }
        match over_budget(samples, IMAGE_LEN as u64).filter(|_| config.cache != Cache::None) {
            Some((needed, fitting)) => {
                Err(Error::settings(t!(cache_over_budget, samples, needed, budget = BUDGET_MIB, fitting)))
            }
            None => Ok(()),
        }
    }

    pub async fn training_set(&mut self, config: &Config, progress: OnProgress<'_>) -> Result<TrainingSet> {
        self.check(config)?;
        if self.dataset.format != Format::Sample || config.encoding != Encoding::Stored {
            Chunk::Pictures.load().await?;
        }
        let train = &self.dataset.train;
        let samples = samples_in_use(config, train.len());
        let form = Form {
            samples,
            balanced: config.balanced,
            encoding: config.encoding,
            stored_size: config.stored_size,
        };
        let chosen = train.subset(samples, config.balanced).into_iter();
        let Split { mut records, labels } =
            chosen.map(|at| (train.records[at].clone(), train.labels[at])).collect();

        if form.encoding != Encoding::Stored {
            let cached = match self.reencoded.take().filter(|(cached, _)| *cached == form) {
                Some((_, cached)) => cached,
                None => reencode(&records, form, progress).await?,
            };
            records.clone_from(&self.reencoded.insert((form, cached)).1);
        }
        if config.cache == Cache::None {
            return Ok(TrainingSet { split: Split { records, labels }, decoded: None });
        }
        let decoded = match self.decoded.take().filter(|(cached, _)| *cached == form) {
            Some((_, cached)) => cached,
            None => decode(&records, progress).await?,
        };
        self.decoded = Some((form, decoded.clone()));
        let records =
            decoded.chunks(IMAGE_LEN).map(|pixels| Record::raw(decoded.slice_ref(pixels))).collect();
        Ok(TrainingSet { split: Split { records, labels }, decoded: Some(decoded) })
    }
}

async fn reencode(records: &[Record], form: Form, progress: OnProgress<'_>) -> Result<Vec<Record>> {
    let (reencode, mut reencoded) = (Reencode::get()?, Vec::with_capacity(records.len()));
    each_image(records, &t!(working_reencoding), progress, |pixels| {
        reencoded.push(reencode(pixels, form.encoding, form.stored_size)?);
        Ok(())
    })
    .await?;
    Ok(reencoded)
}

async fn decode(records: &[Record], progress: OnProgress<'_>) -> Result<Bytes> {
    let mut decoded = Vec::with_capacity(records.len() * IMAGE_LEN);
    each_image(records, &t!(working_caching), progress, |pixels| {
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

/// The MiB that the images need, and how many would fit.
fn over_budget(samples: usize, bytes_each: u64) -> Option<(u64, u64)> {
    let fitting = (BUDGET_MIB << 20) / bytes_each;
    (samples as u64 > fitting).then_some(((samples as u64 * bytes_each) >> 20, fitting))
}
