//! A run's figures and its verdict, for the steps since the last change less the warm-up.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::predict::Costs;
use super::totals::{Segment, Totals, warmup_steps};
use super::{Report, advice};
use crate::config::{AugmentOn, Config};
use crate::device::DeviceKind;
use crate::model::IMAGE_LEN;
use crate::order::map_of;
use crate::span::Stage;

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
    pub(crate) what_if: Vec<Prediction>,
    /// Predicted: the device with no loader, and these workers with no device.
    pub(crate) gpu_ceiling_images_per_s: f64,
    /// `None` when there is nothing to load, as with `cache=gpu`.
    pub(crate) loader_ceiling_images_per_s: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    LoaderBound,
    OverheadBound,
    Mixed,
    #[default]
    GpuBound,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CpuSource {
    /// The operating system's count of the process's CPU time.
    #[default]
    Process,
    /// Added up from the time that workers and trainers spent computing. It leaves out the
    /// browser's own processes, a software adapter among them.
    Spans,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub setting: String,
    pub value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    pub num_workers: usize,
    pub images_per_s: f64,
}

impl Verdict {
    pub fn of(starved_share: f64, idle_share: f64) -> Self {
        if starved_share >= 0.2 {
            Self::LoaderBound
        } else if idle_share >= 0.2 {
            Self::OverheadBound
        } else if starved_share >= 0.05 {
            Self::Mixed
        } else {
            Self::GpuBound
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::LoaderBound => "loader-bound",
            Self::OverheadBound => "overhead-bound",
            Self::Mixed => "mixed",
            Self::GpuBound => "gpu-bound",
        }
    }
}

pub(super) fn summarize(report: &Report, config: &Config, segment: &Segment) -> Option<Summary> {
    let totals = segment.after_warmup();
    if totals.steps == 0 {
        return None;
    }
    // Time is counted on the device's lane: the host's runs ahead by the steps in flight, which would
    // skew a short run. Trainers share the device, so time that they overlap counts once.
    let lanes_ms = totals.busy_ms + totals.starved_ms + totals.idle_ms;
    let (elapsed_ms, busy_ms) = match config.trainers {
        1 => (lanes_ms, totals.busy_ms),
        _ => (totals.running.ms(), totals.on_device.ms() * ratio(totals.busy_ms, totals.span_ms)),
    };
    let gpu_utilization = ratio(busy_ms, elapsed_ms).min(1.0);
    let gpu_starved_share =
        (1.0 - gpu_utilization) * ratio(totals.starved_ms, totals.starved_ms + totals.idle_ms);
    let gpu_idle_share = 1.0 - gpu_utilization - gpu_starved_share;

    let per_step = |total: f64| total / totals.steps as f64;
    let busy_share = |key| ratio(totals.worker_ms.get(&key).copied().unwrap_or(0.0), elapsed_ms).min(1.0);
    let workers_of = |trainer| (0..config.workers()).map(|worker| busy_share((trainer, worker))).collect();
    let value_bytes = if config.augment_on == AugmentOn::Gpu { 1 } else { size_of::<f32>() };
    let batch_of_each_trainer_bytes =
        (config.batch_size * IMAGE_LEN * value_bytes) as u64 * config.trainers as u64;
    let (cpu_cores_used, cpu_source) = cores_used(report, &totals, elapsed_ms);
    let mut summary = Summary {
        warmup_steps: warmup_steps(segment.steps()),
        steps: totals.steps,
        images_per_s: 1e3 * ratio(totals.samples, elapsed_ms),
        gpu_utilization,
        gpu_starved_share,
        gpu_idle_share,
        step_ms: per_step(lanes_ms),
        gpu_busy_ms: per_step(totals.busy_ms),
        loader_wait_ms: per_step(totals.loader_wait_ms),
        gpu_wait_ms: per_step(totals.wall_ms - totals.loader_wait_ms - totals.own_ms).max(0.0),
        trainer_ms: per_step(totals.own_ms),
        recording_us: per_step(totals.recording_us),
        load_ms: map_of(totals.stage_ms.iter().map(|(&stage, &ms)| (stage, per_step(ms)))),
        cpu_cores_used,
        cpu_source,
        worker_busy: (0..config.trainers).map(workers_of).collect(),
        prefetch_bytes: totals.most_ready_batches as u64 * batch_of_each_trainer_bytes,
        prefetch_limit_bytes: (config.workers() * config.prefetch_factor) as u64
            * batch_of_each_trainer_bytes,
        gpu_bytes: report.footprint.bytes * config.trainers as u64,
        dispatches_per_step: report.footprint.dispatches,
        skipped_steps: totals.skipped_steps,
        test_accuracy: report.test_accuracy(),
        verdict: Verdict::of(gpu_starved_share, gpu_idle_share),
        ..Summary::default()
    };
    let costs = Costs::measured(report, config, segment.steps());
    summary.what_if = costs.what_if();
    let (gpu_ceiling, loader_ceiling) = costs.ceilings();
    summary.gpu_ceiling_images_per_s = gpu_ceiling;
    summary.loader_ceiling_images_per_s = (loader_ceiling > 0.0).then_some(loader_ceiling);
    advice::add(&mut summary, report, config, &costs);
    Some(summary)
}

fn cores_used(report: &Report, totals: &Totals, elapsed_ms: f64) -> (f64, CpuSource) {
    if let Some(cpu_ms) = totals.process_cpu_ms {
        // Every trainer reads the same process's clock, so their sums make an average.
        return (ratio(cpu_ms, totals.wall_ms), CpuSource::Process);
    }
    let loading = totals.stage_ms.iter().filter(|(stage, _)| stage.computes()).map(|(_, ms)| ms);
    let training_ms = if report.device.kind == DeviceKind::Cpu { totals.busy_ms } else { 0.0 };
    let computing_ms = loading.sum::<f64>() + totals.own_ms + training_ms;
    // A span goes on while its thread waits for a core, so spans can add up to more than there are.
    (ratio(computing_ms, elapsed_ms).min(report.machine.cores as f64), CpuSource::Spans)
}

/// Zero rather than NaN when nothing was measured, as a coarse clock can make happen.
pub(super) fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
