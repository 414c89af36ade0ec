//! What analysis needs to know of a job besides its times. What is `None` is unknown, and whatever
//! depends on it is then left out rather than guessed.

use serde::{Deserialize, Serialize};

use crate::scheduler::Policy;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    pub device: DeviceFacts,
    /// Training loops that run side by side.
    pub trainers: usize,
    pub cores: Option<usize>,
    pub loader: Option<LoaderFacts>,
    /// Whoever chose the steps has left out the warm-up, so all of them count.
    pub is_warm: bool,
    /// If not, the steps have no loader wait and no starved time, whatever there really was.
    pub knows_loader_wait: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeviceFacts {
    pub kind: DeviceKind,
    /// False when batches are only loaded.
    pub trains: bool,
    /// The most cores that it can take while it works: none for a hardware GPU.
    pub threads: usize,
    pub submits_per_step: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DeviceKind {
    Gpu,
    Cpu,
}

/// The `DataLoader`, and how the loop takes batches from it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoaderFacts {
    pub policy: Policy,
    pub persistent_workers: bool,
    pub steps_in_flight: usize,
    pub cache: Cache,
    pub batch_size: usize,
    /// In an epoch.
    pub samples: usize,
    pub batches: usize,
    /// Every nth batch of an epoch is known to be slow; 0 is none.
    pub straggler_every: usize,
    /// The loop is known to pause after every nth step; 0 is never.
    #[serde(default)]
    pub pause_every: usize,
    /// What is added to each worker's start on purpose.
    pub simulated_start_ms: f64,
    /// What a loaded batch takes in memory, and a sample in the cache.
    pub batch_bytes: u64,
    pub decoded_sample_bytes: u64,
    /// Where workers are processes, as PyTorch's are.
    pub processes: Option<ProcessCosts>,
}

/// What it costs to have workers in other processes, and what the loop leaves them of the cores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProcessCosts {
    /// For a batch: a worker's computing to send it, and the loop's computing and waiting to receive it.
    pub send_ms: f64,
    pub receive_ms: f64,
    pub receive_wait_ms: f64,
    /// How much less a batch computes in the loop's own process than it did in the recorded workers.
    #[serde(default)]
    pub saved_in_process_ms: f64,
    /// To start and end one. They are started one after another.
    pub start_ms: f64,
    /// The cores that the loop takes while it trains.
    pub loop_threads: f64,
    /// Any more would give nothing, repeat the data, or overfill shared memory.
    #[serde(default)]
    pub most_workers: Option<usize>,
}

impl ProcessCosts {
    pub fn handing_over_ms(&self) -> f64 {
        self.send_ms + self.receive_ms + self.receive_wait_ms
    }
}

/// The settings whose effect can be predicted, by `DataLoader`'s names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Knobs {
    pub num_workers: usize,
    pub prefetch_factor: usize,
    pub persistent_workers: bool,
    pub in_order: bool,
}

/// Where decoded samples are held between epochs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cache {
    None,
    Memory,
    /// So there is nothing to load.
    Device,
}

impl DeviceKind {
    /// "GPU" or "CPU", as messages take it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gpu => "GPU",
            Self::Cpu => "CPU",
        }
    }
}

impl Knobs {
    /// PyTorch's default.
    pub const USUAL_PREFETCH: usize = 2;
    /// Enough to ride out a slow batch.
    pub const DEEP_PREFETCH: usize = 8;

    /// With no workers the others do nothing, so they are as PyTorch's defaults.
    pub fn effective(self) -> Self {
        let inline = Self {
            num_workers: 0,
            prefetch_factor: Self::USUAL_PREFETCH,
            persistent_workers: false,
            in_order: true,
        };
        if self.num_workers == 0 { inline } else { self }
    }

    /// The cheaper of two settings is the one that compares as less.
    pub fn price(self) -> impl Ord {
        let knobs = self.effective();
        (knobs.num_workers, !knobs.in_order, knobs.prefetch_factor, knobs.persistent_workers)
    }

    /// As Python, less those that are as PyTorch's defaults. It refuses most of them when there are no workers.
    pub fn as_arguments(self) -> String {
        let knobs = self.effective();
        let mut arguments = format!("num_workers={}", knobs.num_workers);
        if knobs.prefetch_factor != Self::USUAL_PREFETCH {
            arguments += &format!(", prefetch_factor={}", knobs.prefetch_factor);
        }
        if knobs.persistent_workers {
            arguments += ", persistent_workers=True";
        }
        if !knobs.in_order {
            arguments += ", in_order=False";
        }
        arguments
    }
}

impl LoaderFacts {
    pub fn knobs(&self) -> Knobs {
        let Policy { workers: num_workers, prefetch_factor, in_order } = self.policy;
        Knobs { num_workers, prefetch_factor, persistent_workers: self.persistent_workers, in_order }
    }

    pub fn with_knobs(&self, knobs: Knobs) -> Self {
        let Knobs { num_workers: workers, prefetch_factor, persistent_workers, in_order } = knobs;
        Self { policy: Policy { workers, prefetch_factor, in_order }, persistent_workers, ..*self }
    }

    pub fn with_workers(&self, workers: usize) -> Self {
        let workers = if self.cache == Cache::Device { 0 } else { workers };
        Self { policy: Policy { workers, ..self.policy }, ..*self }
    }

    pub fn samples_in(&self, batch: usize) -> usize {
        self.samples.saturating_sub(batch * self.batch_size).min(self.batch_size)
    }

    /// Less than `samples` if a short last batch is dropped.
    pub fn samples_in_epoch(&self) -> usize {
        self.samples.min(self.batches * self.batch_size)
    }

    pub fn has_stragglers(&self) -> bool {
        (1..=self.batches).contains(&self.straggler_every)
    }
}

/// Whether the batch with this index in its epoch is one of every nth.
pub fn is_straggler(batch: usize, every: usize) -> bool {
    (batch + 1).is_multiple_of(every)
}
