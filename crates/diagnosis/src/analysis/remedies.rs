//! Changes to the settings, tried in the model. An obstacle is named only if taking it away there makes the job faster.

use super::costs::{Costs, SampleLoad};
use super::facts::{Cache, LoaderFacts};
use super::predict::{MOST_WORKERS, Predictor};

/// Throughputs within this factor of each other count as the same.
pub const NOTICEABLE: f64 = 1.05;
/// A batch that takes this many times the usual is a slow one.
const UNEVEN: f64 = 1.5;
const MOST_REMEDIES: usize = 3;
const MOST_PREFETCH: usize = 64;
/// So many batches make an epoch whose ends do not matter.
const ENDLESS: usize = 1 << 18;

/// A change, what it is predicted to bring, and its price.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Remedy {
    pub change: Change,
    pub images_per_s: f64,
    pub cores: f64,
    /// The most that prefetched batches and the cache would hold.
    pub bytes: u64,
    /// The slowest batch's load over the usual one's, if some are slow.
    pub unevenness: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    MoreWorkers(usize),
    FewerWorkers(usize),
    PersistentWorkers,
    PrefetchFactor(usize),
    OutOfOrder,
    StepsInFlight(usize),
    CacheInMemory,
    Fuse,
    BatchSize(usize),
    Steps(usize),
    NoHostWork,
    PauseEvery(usize),
}

/// Why more workers would not help a starved job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    CoresTaken(usize),
    /// Nothing is loaded ahead across the end of an epoch, which has this many batches.
    ShortEpochs(usize),
    /// The slowest takes this many times the usual.
    SlowBatches(f64),
    /// More would help, but there cannot be more.
    AtTheLimit,
    /// The model gains nothing from them, and no one cause explains that.
    Unknown,
}

impl Change {
    /// The setting's name, which is `DataLoader`'s where it has one, and its new value.
    pub fn setting(self) -> (&'static str, String) {
        match self {
            Self::MoreWorkers(workers) | Self::FewerWorkers(workers) => ("num_workers", workers.to_string()),
            Self::PersistentWorkers => ("persistent_workers", "true".into()),
            Self::PrefetchFactor(batches) => ("prefetch_factor", batches.to_string()),
            Self::OutOfOrder => ("in_order", "false".into()),
            Self::StepsInFlight(steps) => ("steps_in_flight", steps.to_string()),
            Self::CacheInMemory => ("cache", "memory".into()),
            Self::Fuse => ("fuse", "true".into()),
            Self::BatchSize(samples) => ("batch_size", samples.to_string()),
            Self::Steps(steps) => ("steps", steps.to_string()),
            Self::NoHostWork => ("host_work_ms", "0".into()),
            Self::PauseEvery(steps) => ("pause_every", steps.to_string()),
        }
    }

    fn applied_to(self, mut loader: LoaderFacts) -> LoaderFacts {
        match self {
            Self::MoreWorkers(workers) | Self::FewerWorkers(workers) => loader.policy.workers = workers,
            Self::PersistentWorkers => loader.persistent_workers = true,
            Self::PrefetchFactor(batches) => loader.policy.prefetch_factor = batches,
            Self::OutOfOrder => loader.policy.in_order = false,
            Self::StepsInFlight(steps) => loader.steps_in_flight = steps,
            Self::CacheInMemory => loader.cache = Cache::Memory,
            // These are offered with no prediction. The first two alter what a step costs, which no recording tells.
            Self::Fuse | Self::BatchSize(_) | Self::Steps(_) | Self::NoHostWork | Self::PauseEvery(_) => {}
        }
        loader
    }
}

impl Predictor {
    pub fn remedy(&self, change: Change) -> Remedy {
        let (costs, loader) = (&self.costs, change.applied_to(self.loader()));
        let images_per_s = self.images_per_s(&loader);
        let queued = (loader.policy.workers * loader.policy.prefetch_factor).min(loader.batches);
        let mut bytes = (queued * costs.trainers) as u64 * loader.batch_bytes;
        if loader.cache == Cache::Memory {
            bytes += loader.samples as u64 * loader.decoded_sample_bytes;
        }
        let unevenness = Some(costs.unevenness()).filter(|&factor| factor >= UNEVEN);
        Remedy { change, images_per_s, cores: self.cores_used(&loader, images_per_s), bytes, unevenness }
    }

    /// The changes that would be noticeably faster. The best comes first, but where `workers` do about as well as
    /// anything else they lead, as they ask nothing of the data.
    pub fn remedies(&self, workers: Change) -> Vec<Remedy> {
        let loader = self.loader();
        let mut changes = vec![
            workers,
            Change::PersistentWorkers,
            Change::PrefetchFactor((4 * loader.policy.prefetch_factor).min(MOST_PREFETCH)),
            Change::OutOfOrder,
        ];
        // A script's own loop is not ours to set.
        if loader.processes.is_none() {
            changes.push(Change::StepsInFlight(loader.steps_in_flight.max(3)));
        }
        changes.push(Change::CacheInMemory);
        changes.retain(|change| change.applied_to(loader) != loader);

        let mut remedies = Vec::from_iter(changes.into_iter().map(|change| self.remedy(change)));
        remedies.retain(|remedy| remedy.images_per_s >= NOTICEABLE * self.images_per_s(&loader));
        let top = remedies.iter().map(|remedy| remedy.images_per_s).fold(0.0, f64::max);
        // A stable sort, so that changes about as good as the best stay in the order above.
        let rank = |remedy: &Remedy| (remedy.images_per_s * NOTICEABLE.powi(3)).min(top);
        tiny_sort::stable::sort_by(&mut remedies, |a, b| rank(b).total_cmp(&rank(a)));
        let left_over = remedies.split_off(MOST_REMEDIES.min(remedies.len()));
        // Whether workers would help must never go unsaid.
        remedies.extend(left_over.into_iter().find(|remedy| remedy.change == workers));
        remedies
    }

    /// Takes each obstacle away in turn, with more workers, and names the one whose absence gains the most.
    pub fn obstacle(&self, cores: usize) -> Obstacle {
        let (costs, loader) = (&self.costs, self.loader());
        let more = loader.with_workers((2 * loader.policy.workers).max(4));
        let mut best = (Obstacle::Unknown, NOTICEABLE * self.measured);
        if loader.policy.workers == MOST_WORKERS && self.images_per_s(&more) >= best.1 {
            return Obstacle::AtTheLimit;
        }
        let mut try_without = |obstacle, costs: Costs, loader: LoaderFacts| {
            let speed = self.with_costs(&costs, &loader);
            if speed >= best.1 {
                best = (obstacle, speed);
            }
        };
        try_without(Obstacle::CoresTaken(cores), Costs { cores: f64::INFINITY, ..costs.clone() }, more);

        let batch_size = loader.samples_in(0);
        let endless = LoaderFacts { batches: ENDLESS, samples: ENDLESS * batch_size, batch_size, ..more };
        let device_ms = if loader.batches == 1 { costs.last_device_ms } else { costs.device_ms };
        let alike = Costs { device_ms, last_device_ms: device_ms, ..costs.clone() };
        try_without(Obstacle::ShortEpochs(loader.batches), alike, endless);

        if costs.unevenness() >= UNEVEN {
            let even = costs.with_load(SampleLoad::mean(&costs.loads.usual));
            try_without(Obstacle::SlowBatches(costs.unevenness()), even, more);
        }
        best.0
    }
}
