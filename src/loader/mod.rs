//! The data loader: PyTorch's `DataLoader`, on threads or Web Workers.

pub mod augment;
mod batch;
mod busy_work;
mod dataset_cache;
mod job;
mod pool;
mod sampler;
mod scheduler;
pub mod simulate;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use augment::Draw;
pub use batch::{Batch, Images};
use busy_work::BusyWork;
pub use dataset_cache::{DatasetCache, TrainingSet};
#[cfg(target_arch = "wasm32")]
pub use job::LoaderService;
pub use job::{Job, Load};
use pool::Pool;
use sampler::Sampler;
pub use sampler::batches_per_epoch;
pub use scheduler::Policy;
use serde::{Deserialize, Serialize};

use crate::config::{AugmentOn, Cache, Config, MidRun};
use crate::data::Split;
use crate::error::Result;
use crate::platform;

/// How far the loader has come. Out of order, the delivered batches need not be the first ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub epoch: u32,
    pub delivered: BTreeSet<usize>,
}

pub struct Delivery {
    pub batch: Batch,
    pub epoch: u32,
    /// The batch's place in the epoch's sampler order.
    pub place: usize,
    pub worker: Option<usize>,
    pub load: Load,
    /// Loaded batches that were still waiting after this one was taken.
    pub ready_batches: usize,
}

pub struct Loader {
    config: Config,
    split: Split,
    position: Position,
    /// `None` until the epoch's first batch is asked for, so that starting up counts as loader wait.
    sampler: Option<Sampler>,
    pool: Option<Pool>,
}

impl Loader {
    pub fn new(config: &Config, split: Split, position: Position) -> Self {
        // Calibrate now, while no worker competes for the cores.
        BusyWork::lasting(config.cpu_work_ms);
        Self { config: config.clone(), split, position, sampler: None, pool: None }
    }

    /// The epoch's next batch; there must be one left. Nothing is lost if this is dropped half way.
    pub async fn next(&mut self) -> Result<Delivery> {
        let Self { config, split, position, sampler, pool } = self;
        let epoch = position.epoch;
        if sampler.is_none() && config.workers() > 0 {
            let batches = 0..batches_per_epoch(config, split.len());
            let workers = pool.take().map_or_else(|| Pool::start(config), Ok)?;
            pool.insert(workers).begin_epoch(batches.filter(|place| !position.delivered.contains(place)));
        }
        let sampler = sampler.get_or_insert_with(|| Sampler::new(config, split.len(), epoch));
        let job = |place| job(config, split, epoch, place, sampler.indices(place));

        let delivery = if let Some(pool) = pool {
            let (turn, batch, load) = pool.next(job).await?;
            let ready_batches = pool.ready_batches();
            Delivery { batch, epoch, place: turn.batch, worker: Some(turn.worker), load, ready_batches }
        } else {
            let place = position.first_undelivered();
            let (batch, load) = if config.cache == Cache::Gpu {
                resident(job(place), sampler.indices(place))
            } else {
                job(place)
                    .run()
                    .await
                    .map_err(|error| error.within(format!("Loading batch {place} failed")))?
            };
            Delivery { batch, epoch, place, worker: None, load, ready_batches: 0 }
        };
        position.delivered.insert(delivery.place);
        Ok(delivery)
    }

    pub fn begin_next_epoch(&mut self) {
        self.position = self.position.next_epoch();
        self.sampler = None;
        if !self.config.persistent_workers {
            self.pool = None;
        }
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn split(&self) -> &Split {
        &self.split
    }

    pub fn batches_per_epoch(&self) -> usize {
        batches_per_epoch(&self.config, self.split.len())
    }

    pub fn batches_left(&self) -> usize {
        self.batches_per_epoch() - self.position.delivered.len()
    }
}

impl Position {
    /// Where to go on with other settings: at a new epoch, if they make different batches.
    pub fn after_change(&self, before: &Config, after: &Config) -> Self {
        let new_batches = before.differences(after).any(|setting| setting.mid_run == MidRun::NewEpoch);
        if new_batches && !self.delivered.is_empty() { self.next_epoch() } else { self.clone() }
    }

    fn next_epoch(&self) -> Self {
        Self { epoch: self.epoch + 1, delivered: BTreeSet::new() }
    }

    fn first_undelivered(&self) -> usize {
        match self.delivered.last() {
            // The usual case, which must not cost more as the epoch goes on.
            Some(last) if last + 1 == self.delivered.len() => last + 1,
            _ => self.delivered.iter().enumerate().take_while(|&(rank, &place)| rank == place).count(),
        }
    }
}

pub fn samples_in_use(config: &Config, samples: usize) -> usize {
    samples.min(config.train_limit.unwrap_or(usize::MAX))
}

/// How many times the batch at `place` pays the simulated costs.
pub fn slowdown(config: &Config, place: usize) -> f64 {
    if (place + 1).is_multiple_of(config.slow_every) { config.slow_factor } else { 1.0 }
}

fn job(config: &Config, split: &Split, epoch: u32, place: usize, indices: &[u32]) -> Job {
    let paid = indices.len() as f64 * slowdown(config, place);
    Job {
        records: indices.iter().map(|&index| split.records[index as usize].clone()).collect(),
        labels: indices.iter().map(|&index| split.labels[index as usize]).collect(),
        draws: indices.iter().map(|&index| Draw::new(&config.augment, config.seed, epoch, index)).collect(),
        as_bytes: config.augment_on == AugmentOn::Gpu,
        // A cache has already done the reading.
        read_latency_ms: if config.cache == Cache::None { paid * config.read_latency_ms } else { 0.0 },
        busy_work: BusyWork::lasting(paid * config.cpu_work_ms),
        queued_ms: platform::now_ms(),
    }
}

/// With the data on the GPU there is nothing to load: a batch is its indices.
fn resident(job: Job, indices: &[u32]) -> (Batch, Load) {
    let images = Images::Resident { indices: indices.to_vec(), draws: job.draws };
    (Batch { images, labels: job.labels }, Load { queued_ms: job.queued_ms, ..Load::default() })
}
