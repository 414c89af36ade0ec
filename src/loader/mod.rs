//! The data loader: PyTorch's `DataLoader`, on threads or Web Workers.

pub mod augment;
mod batch;
mod busy_work;
mod dataset_cache;
mod order;
mod pool;
mod sampler;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use augment::Draw;
pub use batch::{Batch, Images};
use busy_work::BusyWork;
pub use dataset_cache::{DatasetCache, TrainingSet};
#[cfg(target_arch = "wasm32")]
pub use order::LoaderService;
pub use order::Order;
use pool::Pool;
use sampler::Sampler;
pub use sampler::{batches_per_epoch, samples_in_use};
use serde::{Deserialize, Serialize};

use crate::config::{AugmentOn, Cache, Config, Part};
use crate::data::Split;
use crate::diagnosis::{Load, is_straggler};
use crate::error::Result;
use crate::platform;

/// How far the loader has come. Out of order, the delivered batches need not be the first ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub epoch: u32,
    pub delivered: BTreeSet<usize>,
}

/// Which batch was delivered, and how it came to be.
pub struct BatchOrigin {
    pub epoch: u32,
    /// In the epoch's sampler order.
    pub index: usize,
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
    pub async fn next(&mut self) -> Result<(Batch, BatchOrigin)> {
        let Self { config, split, position, sampler, pool } = self;
        let epoch = position.epoch;
        if sampler.is_none() && config.workers() > 0 {
            let batches = 0..batches_per_epoch(config, split.len());
            let workers = pool.take().map_or_else(|| Pool::start(config), Ok)?;
            pool.insert(workers).begin_epoch(batches.filter(|index| !position.delivered.contains(index)));
        }
        let sampler = sampler.get_or_insert_with(|| Sampler::new(config, split.len(), epoch));
        let order = |index| order(config, split, epoch, index, sampler.indices(index));

        let (batch, origin) = if let Some(pool) = pool {
            let (turn, batch, load) = pool.next(order).await?;
            let ready_batches = pool.ready_batches();
            (batch, BatchOrigin { epoch, index: turn.batch, worker: Some(turn.worker), load, ready_batches })
        } else {
            let index = position.first_undelivered();
            let (batch, load) = if config.cache == Cache::Gpu {
                resident(order(index), sampler.indices(index))
            } else {
                order(index).run().await.map_err(|error| error.within(t!(batch_failed, batch = index)))?
            };
            (batch, BatchOrigin { epoch, index, worker: None, load, ready_batches: 0 })
        };
        position.delivered.insert(origin.index);
        Ok((batch, origin))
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
        let new_batches = before.rebuilds(after, Part::Batches);
        if new_batches && !self.delivered.is_empty() { self.next_epoch() } else { self.clone() }
    }

    fn next_epoch(&self) -> Self {
        Self { epoch: self.epoch + 1, delivered: BTreeSet::new() }
    }

    fn first_undelivered(&self) -> usize {
        match self.delivered.last() {
            // The usual case, which must not cost more as the epoch goes on.
            Some(last) if last + 1 == self.delivered.len() => last + 1,
            _ => self.delivered.iter().enumerate().take_while(|&(rank, &index)| rank == index).count(),
        }
    }
}

/// How many times the batch at `index` pays the simulated costs.
pub fn slowdown(config: &Config, index: usize) -> f64 {
    if is_straggler(index, config.slow_every) { config.slow_factor } else { 1.0 }
}

fn order(config: &Config, split: &Split, epoch: u32, index: usize, indices: &[u32]) -> Order {
    let paid = indices.len() as f64 * slowdown(config, index);
    Order {
        records: indices.iter().map(|&sample| split.records[sample as usize].clone()).collect(),
        labels: indices.iter().map(|&sample| split.labels[sample as usize]).collect(),
        draws: indices.iter().map(|&sample| Draw::new(&config.augment, config.seed, epoch, sample)).collect(),
        as_bytes: config.augment_on == AugmentOn::Gpu,
        // A cache has already done the reading.
        read_latency_ms: if config.cache == Cache::None { paid * config.read_latency_ms } else { 0.0 },
        busy_work: BusyWork::lasting(paid * config.cpu_work_ms),
        queued_ms: platform::now_ms(),
    }
}

/// With the data on the GPU there is nothing to load: a batch is its indices.
fn resident(order: Order, indices: &[u32]) -> (Batch, Load) {
    let images = Images::Resident { indices: indices.to_vec(), draws: order.draws };
    (Batch { images, labels: order.labels }, Load { queued_ms: order.queued_ms, ..Load::default() })
}
