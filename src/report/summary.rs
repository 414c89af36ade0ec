//! A diagnosis as a report has it: of the steps since the last change, less the warm-up.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::device::Footprint;
use crate::diagnosis::{CpuSource, Diagnosis, Prediction, Stage, Verdict};

/// A run's figures. Shares and accuracy go from 0 to 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Summary {
    /// The steps at the start, or after the last change of settings, that are left out.
    pub warmup_steps: usize,
    /// The steps that are counted, of all trainers.
    pub(crate) steps: usize,
    /// Throughput, of all trainers together.
    pub images_per_s: f64,
    /// How far the throughput of parts of the run lay either side of that.
    pub(crate) images_per_s_spread: Option<f64>,
    /// The share of the time in which the device computed.
    pub gpu_utilization: f64,
    /// The share of the time in which the device waited for data.
    pub gpu_starved_share: f64,
    pub(crate) gpu_idle_share: f64,
    /// Means for one step.
    pub(crate) step_ms: f64,
    pub(crate) gpu_busy_ms: f64,
    pub(crate) loader_wait_ms: f64,
    pub(crate) gpu_wait_ms: f64,
    /// Upload, submit and other.
    pub(crate) trainer_ms: f64,
    pub(crate) recording_us: f64,
    /// The mean time of each stage of loading, for one batch.
    pub(crate) load_ms: BTreeMap<Stage, f64>,
    /// How many cores were kept busy, on average.
    pub cpu_cores_used: f64,
    pub(crate) cpu_source: CpuSource,
    /// The share of the time in which each worker had a job, trainer by trainer.
    pub(crate) worker_busy: Vec<Vec<f64>>,
    /// The most that was seen in loaded batches waiting for their trainers, and the most that could be.
    pub(crate) prefetch_bytes: u64,
    pub(crate) prefetch_limit_bytes: u64,
    pub(crate) gpu_bytes: u64,
    pub(crate) dispatches_per_step: u32,
    pub(crate) skipped_steps: usize,
    /// At the latest evaluation; with several trainers, their mean.
    pub test_accuracy: Option<f64>,
    pub(crate) verdict: Verdict,
    /// The verdict in one plain sentence.
    pub headline: String,
    /// The cause, and what to change, a sentence or two each.
    pub advice: Vec<String>,
    /// The change that the advice rates best.
    pub(crate) suggestion: Option<Suggestion>,
    /// For a run that is too short to tell, a length that would do.
    pub(crate) needed_steps: Option<usize>,
    pub(crate) needed_seconds: Option<f64>,
    /// Empty where predictions are withheld, and the fields below are then `None`.
    pub(crate) what_if: Vec<Prediction>,
    /// The fewest workers that come close to the best of `what_if`.
    pub(crate) enough_workers: Option<usize>,
    /// Predicted: the device with no loader, and these workers with no device.
    pub(crate) gpu_ceiling_images_per_s: Option<f64>,
    /// `None` when there is nothing to load, as with `cache=gpu`.
    pub(crate) loader_ceiling_images_per_s: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub setting: String,
    pub value: String,
}

impl Summary {
    pub(super) fn new(
        diagnosis: &Diagnosis,
        config: &Config,
        footprint: Footprint,
        accuracy: Option<f64>,
    ) -> Self {
        let (figures, predictions) = (&diagnosis.figures, diagnosis.predictions.as_ref());
        let trainers = config.trainers as u64;
        let batch_of_each_trainer_bytes =
            diagnosis.facts.loader.map_or(0, |loader| loader.batch_bytes) * trainers;
        let suggestion = diagnosis.suggestion().map(|change| change.setting());
        Self {
            warmup_steps: figures.warmup_steps,
            steps: figures.steps,
            images_per_s: figures.images_per_s,
            images_per_s_spread: figures.spread.map(|share| share * figures.images_per_s),
            gpu_utilization: figures.utilization,
            gpu_starved_share: figures.starved_share,
            gpu_idle_share: figures.idle_share,
            step_ms: figures.step_ms,
            gpu_busy_ms: figures.busy_ms,
            loader_wait_ms: figures.loader_wait_ms,
            gpu_wait_ms: figures.device_wait_ms,
            trainer_ms: figures.trainer_ms,
            recording_us: figures.recording_us,
            load_ms: figures.load_ms.clone(),
            cpu_cores_used: figures.cores_used,
            cpu_source: figures.cpu_source,
            worker_busy: figures.worker_busy.clone(),
            prefetch_bytes: figures.most_ready_batches as u64 * batch_of_each_trainer_bytes,
            prefetch_limit_bytes: (config.workers() * config.prefetch_factor) as u64
                * batch_of_each_trainer_bytes,
            gpu_bytes: footprint.bytes * trainers,
            dispatches_per_step: footprint.dispatches,
            skipped_steps: figures.skipped_steps,
            test_accuracy: accuracy,
            verdict: figures.verdict,
            headline: diagnosis.headline(),
            advice: diagnosis.advice(),
            suggestion: suggestion.map(|(setting, value)| Suggestion { setting: setting.into(), value }),
            needed_steps: diagnosis.needed_length().map(|(steps, _)| steps),
            needed_seconds: diagnosis.needed_length().map(|(_, ms)| ms / 1e3),
            enough_workers: predictions.map(|it| it.enough.num_workers),
            what_if: predictions.map(|it| it.what_if.clone()).unwrap_or_default(),
            gpu_ceiling_images_per_s: predictions.map(|it| it.device_ceiling),
            loader_ceiling_images_per_s: predictions.and_then(|it| it.loader_ceiling),
        }
    }
}
