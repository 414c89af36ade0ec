//! What `probe/loaderlab_probe/launcher/trace.py` writes. Its times are in seconds.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::device_clock::DeviceEvent;
use super::hang::Hang;
use super::trials::Turns;
use crate::analysis::{Interval, Knobs};
use crate::origin::Origin;
use crate::sampled::SampledLoader;
use crate::text::shortened;
use crate::trace::run::Loader;

/// Workers are advised only while their batches fit into this share of shared memory.
const USABLE_SHARED_MEMORY: f64 = 0.75;
const MOST_CORES: f64 = 4096.0;

#[derive(Deserialize)]
pub struct About {
    pub version: u32,
    pub ending: String,
    pub cores: f64,
    pub local_ranks: usize,
    pub loaders: Vec<LoaderAbout>,
    pub worker_bytes: Option<u64>,
    #[serde(default)]
    pub has_gpu: bool,
    pub device_name: Option<String>,
    #[serde(default)]
    pub device_events: Vec<DeviceEvent>,
    /// Otherwise the profiler's steps are updates of the weights.
    #[serde(default)]
    pub is_profiled_by_batches: bool,
    #[serde(default)]
    pub trials: Turns,
    /// The phase after the timing in which the script failed or hung.
    pub cut_in: Option<String>,
    pub lacks_main_guard: Option<bool>,
    #[serde(default)]
    pub trial_shutdown: f64,
    /// These two are of traces from before there were trials: an exception in a worker, and a step with no workers.
    pub trial_error: Option<String>,
    pub alone_step: Option<f64>,
    /// The loop went on, but the optimizer's hook was no longer called.
    #[serde(default)]
    pub updates_stopped: bool,
    pub hang: Option<Hang>,
    /// What the model was given between two updates. It is 0 if that is unknown.
    #[serde(default)]
    pub step_samples: usize,
    /// The cores that the command was started with, which it may have narrowed.
    pub granted_cores: Option<f64>,
    pub shared_memory_bytes: Option<u64>,
    /// From outside, the largest tensor that a worker was seen to hand over.
    pub seen_batch_bytes: Option<u64>,
    /// Whether the script's code has called `get_worker_info`, as a stream must to share its data out.
    pub has_asked_for_worker: Option<bool>,
}

#[derive(Deserialize)]
pub struct LoaderAbout {
    pub key: String,
    pub dataset: String,
    pub batches: Option<u64>,
    pub samples: Option<u64>,
    pub iterable: bool,
    pub num_workers: usize,
    pub prefetch_factor: usize,
    pub persistent_workers: bool,
    pub in_order: bool,
    pub pin_memory: bool,
    pub arguments: String,
    #[serde(default)]
    pub batch_bytes: u64,
    /// The part of that which is floats in four dimensions or more.
    #[serde(default)]
    pub picture_bytes: u64,
    pub batch_size: Option<usize>,
    pub shards: Option<usize>,
    /// It gives what its data set gives, which may be batches.
    #[serde(default)]
    pub is_unbatched: bool,
    /// A framework has made it, and has no way to set it.
    #[serde(default)]
    pub is_hidden: bool,
    pub origin: Option<Origin>,
    /// A trial's copy of the training loader, with workers if that has none, and with none if it has some.
    pub is_trial: bool,
}

#[derive(Deserialize)]
pub struct Event {
    pub args: Happening,
}

#[derive(Deserialize)]
pub struct Happening {
    pub kind: Kind,
    at: [f64; 2],
    pub loader: Option<usize>,
    /// Each `iter(loader)` begins one.
    pub pass: Option<usize>,
    pub thread: Option<u64>,
    pub from: Option<Clocks>,
    pub to: Option<Clocks>,
    /// `None` where the loader had no more.
    pub load: Option<Loading>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Iter,
    Next,
    Optimizer,
}

#[derive(Deserialize)]
pub struct Loading {
    pub from: Clocks,
    pub to: Clocks,
    /// Each one's own time: `open`, `decode`, `collate`, and `transform NAME`.
    pub parts: BTreeMap<String, f64>,
    pub samples: usize,
    pub worker: Option<usize>,
    pub pin: Option<f64>,
}

/// The wall clock, the thread's and the process's CPU time, and the thread's time in the queue for a core.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Clocks(f64, f64, f64, Option<f64>);

/// The same, between two readings.
#[derive(Clone, Copy, Default)]
pub struct Spent {
    pub wall_ms: f64,
    pub thread_ms: f64,
    pub process_ms: f64,
    pub queued_ms: Option<f64>,
}

impl About {
    pub fn cores_of_a_rank(&self) -> f64 {
        (self.cores / self.local_ranks.max(1) as f64).round().clamp(1.0, MOST_CORES)
    }

    pub fn is_the_scripts(&self, loader: usize) -> bool {
        self.loaders.get(loader).is_some_and(|loader| !loader.is_trial)
    }

    /// It is never fewer than the loader has.
    pub fn most_workers(&self, loader: &LoaderAbout) -> Option<usize> {
        let would_repeat =
            loader.iterable && loader.num_workers == 0 && self.has_asked_for_worker == Some(false);
        let that_fit = self.shared_memory_bytes.and_then(|bytes| {
            ((USABLE_SHARED_MEMORY * bytes as f64) as u64).checked_div(loader.queue_bytes(1))?.try_into().ok()
        });
        let for_the_data = loader.shards.or(would_repeat.then_some(1));
        Some(
            for_the_data
                .into_iter()
                .chain(that_fit)
                .chain(self.trials.most_workers())
                .min()?
                .max(loader.num_workers),
        )
    }
}

impl SampledLoader {
    pub(super) fn of(loader: &LoaderAbout, about: &About, giving_workers: Option<usize>) -> Self {
        Self {
            num_workers: loader.num_workers,
            giving_workers,
            most_workers: about.most_workers(loader),
            shards: loader.shards,
            batch_bytes: loader.batch_bytes,
            is_of_float_pictures: loader.picture_bytes > loader.batch_bytes / 2,
            queue_bytes: loader.queue_bytes(loader.num_workers),
        }
    }
}

impl LoaderAbout {
    /// What so many workers can have loaded ahead.
    pub fn queue_bytes(&self, workers: usize) -> u64 {
        self.batch_bytes.saturating_mul(workers.saturating_mul(self.prefetch_factor) as u64)
    }

    pub fn arguments(&self) -> String {
        shortened(&self.arguments, 300).replace(char::is_control, " ")
    }

    pub fn settings(&self, batch_size: Option<usize>) -> Loader {
        Loader {
            num_workers: Some(self.num_workers),
            batch_size,
            prefetch_factor: (self.num_workers > 0).then_some(self.prefetch_factor),
            persistent_workers: Some(self.persistent_workers),
            pin_memory: Some(self.pin_memory),
            in_order: Some(self.in_order),
            iterable: Some(self.iterable),
            arguments: Some(self.arguments()),
            key: Some(shortened(&self.key, 1000)),
            origin: self.origin.clone(),
            most_workers: None,
            lacks_main_guard: None,
        }
    }

    pub fn knobs(&self) -> Knobs {
        let Self { num_workers, prefetch_factor, persistent_workers, in_order, .. } = *self;
        Knobs { num_workers, prefetch_factor, persistent_workers, in_order }
    }
}

impl Clocks {
    pub fn ms(self) -> f64 {
        1e3 * self.0
    }

    pub fn until(self, later: Self) -> Spent {
        let ms = |from: f64, to: f64| (1e3 * (to - from)).max(0.0);
        Spent {
            wall_ms: ms(self.0, later.0),
            thread_ms: ms(self.1, later.1),
            process_ms: ms(self.2, later.2),
            queued_ms: self.3.zip(later.3).map(|(from, to)| ms(from, to)),
        }
    }
}

impl Happening {
    pub fn is_update(&self) -> bool {
        self.kind == Kind::Optimizer
    }

    pub fn time(&self) -> Interval {
        let [start, end] = self.at.map(|seconds| 1e3 * seconds);
        Interval { start, end }
    }
}

impl Loading {
    pub fn spent(&self) -> Spent {
        self.from.until(self.to)
    }

    pub fn set_thread_ms(&mut self, ms: f64) {
        self.to.1 = self.from.1 + ms / 1e3;
    }

    pub fn part_ms(&self, opening: &str) -> f64 {
        self.parts
            .iter()
            .filter(|(name, _)| name.starts_with(opening))
            .fold(0.0, |sum, (_, seconds)| sum + 1e3 * seconds)
    }
}
