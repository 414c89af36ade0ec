//! What is known of a run when it begins, and the facts that the diagnosis takes from that.

use serde::{Deserialize, Serialize};

use crate::config::{AugmentOn, Cache, Config};
use crate::data::Format;
use crate::device::{DeviceInfo, DeviceKind, Footprint};
use crate::diagnosis::{self, DeviceFacts, Facts, LoaderFacts};
use crate::model::IMAGE_LEN;
use crate::{loader, platform};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub config: Config,
    pub device: DeviceInfo,
    /// Why `device=auto` took the CPU.
    pub no_gpu: Option<String>,
    pub machine: Machine,
    pub data: DataInfo,
    pub workload: Workload,
    /// The run's beginning on `platform::now_ms`'s clock.
    pub origin_ms: f64,
}

/// What a trainer has to do with its present settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Workload {
    pub footprint: Footprint,
    /// The steps that it will have run at the end, unless the clock decides that.
    pub total_steps: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub cores: usize,
    pub browser: bool,
    #[serde(default)]
    pub quirk: Option<Quirk>,
}

/// A browser that keeps something from a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quirk {
    /// Safari tells of 4 or 8.
    RoundsCores,
    /// Chromium on Windows ignores `powerPreference`.
    ChoosesTheGpu,
}

impl Quirk {
    pub(super) fn of(user_agent: &str) -> Option<Self> {
        match ["AppleWebKit", "Chrome/", "Windows"].map(|word| user_agent.contains(word)) {
            [true, false, _] => Some(Self::RoundsCores),
            [_, true, true] => Some(Self::ChoosesTheGpu),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataInfo {
    pub name: String,
    /// The training images in use as the run began.
    pub train: usize,
    /// The training images in the data set, before `train_limit`.
    pub train_total: usize,
    pub test: usize,
    pub classes: Vec<String>,
    /// Not every report has it.
    #[serde(default)]
    pub format: Option<Format>,
    /// Each image is read from its file, rather than from memory.
    #[serde(default)]
    pub in_files: bool,
    /// A `train_limit` below this leaves a class out.
    #[serde(default)]
    pub train_for_all_classes: usize,
}

impl Machine {
    pub fn this() -> Self {
        Self {
            cores: platform::cores(),
            browser: platform::IN_BROWSER,
            quirk: Quirk::of(&platform::user_agent()),
        }
    }
}

/// Of a run with `config`, which may have changed since it began.
pub(super) fn facts(
    config: &Config,
    device: &DeviceInfo,
    machine: Machine,
    data: &DataInfo,
    footprint: Footprint,
) -> Facts {
    let cores = machine.cores;
    let threads = match device.kind {
        DeviceKind::Gpu if device.software => cores,
        DeviceKind::Gpu => 0,
        DeviceKind::Cpu => config.threads.unwrap_or(cores),
    };
    let submits_per_step = footprint.submits;
    let samples = loader::samples_in_use(config, data.train_total);
    let value_bytes = if config.augment_on == AugmentOn::Gpu { 1 } else { size_of::<f32>() };
    let loader = LoaderFacts {
        policy: config.policy(),
        persistent_workers: config.persistent_workers,
        steps_in_flight: config.steps_in_flight,
        cache: match config.cache {
            Cache::None => diagnosis::Cache::None,
            Cache::Memory => diagnosis::Cache::Memory,
            Cache::Gpu => diagnosis::Cache::Device,
        },
        batch_size: config.batch_size,
        samples,
        batches: loader::batches_per_epoch(config, samples),
        straggler_every: if config.slow_factor > 1.0 { config.slow_every } else { 0 },
        pause_every: if config.interludes().has_pauses() { config.pause_every } else { 0 },
        simulated_start_ms: config.worker_start_ms,
        batch_bytes: (config.batch_size * IMAGE_LEN * value_bytes) as u64,
        decoded_sample_bytes: IMAGE_LEN as u64,
        processes: None,
    };
    Facts {
        device: DeviceFacts { kind: device.kind, trains: !config.only_loads(), threads, submits_per_step },
        trainers: config.trainers,
        cores: Some(cores),
        loader: Some(loader),
        is_warm: false,
        knows_loader_wait: true,
    }
}
