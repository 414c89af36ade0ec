//! What `probe/loaderlab_probe/launcher/trace.py` writes. Its times are in seconds.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::hang::Hang;
use crate::analysis::Interval;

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
    pub trial_error: Option<String>,
    #[serde(default)]
    pub trial_shutdown: f64,
    /// A step of the script's own loop with no workers and no timing, where steps are quick.
    pub alone_step: Option<f64>,
    /// The loop went on, but the optimizer's hook was no longer called.
    #[serde(default)]
    pub updates_stopped: bool,
    pub hang: Option<Hang>,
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
    /// A copy with a worker, which the probe made of a loader that has none.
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
    pub fn time(&self) -> Interval {
        let [start, end] = self.at.map(|seconds| 1e3 * seconds);
        Interval { start, end }
    }
}

impl Loading {
    pub fn spent(&self) -> Spent {
        self.from.until(self.to)
    }

    pub fn part_ms(&self, opening: &str) -> f64 {
        self.parts
            .iter()
            .filter(|(name, _)| name.starts_with(opening))
            .fold(0.0, |sum, (_, seconds)| sum + 1e3 * seconds)
    }
}
