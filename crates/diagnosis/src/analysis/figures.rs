//! What was measured, over a recording's steps less the warm-up, and the verdict that follows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::facts::{DeviceKind, Facts};
use super::recording::Recording;
use super::span::Stage;
use super::totals::{Totals, ratio};

/// From this share of the time on, the device's waiting for data is worth a word.
pub const STARVED: f64 = 0.05;
/// From this share on, a loss of time decides the verdict.
const DOMINANT: f64 = 0.2;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figures {
    pub warmup_steps: usize,
    /// The steps that are counted, of all trainers, and the time that they took.
    pub steps: usize,
    pub elapsed_ms: f64,
    pub epoch_starts: usize,
    pub images_per_s: f64,
    /// How far the speed of parts of the run lay either side of that, as a share of it.
    pub spread: Option<f64>,
    /// Shares of the device's time, which add up to 1.
    pub utilization: f64,
    pub starved_share: f64,
    pub idle_share: f64,
    /// The parts of idle that went on simulated host work and pauses.
    pub host_work_share: f64,
    pub pause_share: f64,
    /// Means for one step.
    pub step_ms: f64,
    pub busy_ms: f64,
    pub loader_wait_ms: f64,
    pub device_wait_ms: f64,
    pub trainer_ms: f64,
    pub recording_us: f64,
    pub load_ms: BTreeMap<Stage, f64>,
    pub cores_used: f64,
    pub cpu_source: CpuSource,
    /// The share of the time in which each worker had a batch to load, trainer by trainer.
    pub worker_busy: Vec<Vec<f64>>,
    pub most_ready_batches: usize,
    pub skipped_steps: usize,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    LoaderBound,
    OverheadBound,
    Mixed,
    /// The device sets the pace, even if it is the CPU.
    #[default]
    GpuBound,
    /// The run is too short to tell, or the device is idle and nothing says whether for want of data.
    Unknown,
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

impl Verdict {
    pub fn of(starved_share: f64, idle_share: f64) -> Self {
        if starved_share >= DOMINANT {
            Self::LoaderBound
        } else if idle_share >= DOMINANT {
            Self::OverheadBound
        } else if starved_share >= STARVED {
            Self::Mixed
        } else {
            Self::GpuBound
        }
    }

    /// As reports spell it.
    pub fn word(self) -> &'static str {
        match self {
            Self::LoaderBound => "loader-bound",
            Self::OverheadBound => "overhead-bound",
            Self::Mixed => "mixed",
            Self::GpuBound => "gpu-bound",
            Self::Unknown => "unknown",
        }
    }
}

impl Figures {
    /// `None` until there is a step.
    pub fn of(recording: &Recording) -> Option<Self> {
        let (facts, totals) = (&recording.facts, recording.totals());
        if totals.steps == 0 {
            return None;
        }
        // Time is counted on the device's lane: the host's runs ahead by the steps in flight, which would
        // skew a short run. Trainers share the device, so time that they overlap counts once.
        let lanes_ms = totals.busy_ms + totals.starved_ms + totals.idle_ms;
        let (elapsed_ms, busy_ms) = match facts.trainers {
            1 => (lanes_ms, totals.busy_ms),
            _ => (totals.running.ms(), totals.on_device.ms() * ratio(totals.busy_ms, totals.span_ms)),
        };
        let utilization = ratio(busy_ms, elapsed_ms).min(1.0);
        let starved_share =
            (1.0 - utilization) * ratio(totals.starved_ms, totals.starved_ms + totals.idle_ms);
        let idle_share = 1.0 - utilization - starved_share;

        let per_step = |total: f64| total / totals.steps as f64;
        let trainer_ms = totals.own_ms + totals.interlude_ms;
        let mut load_ms = totals.stage_ms.clone();
        for ms in load_ms.values_mut() {
            *ms = per_step(*ms);
        }
        let seen_workers = || totals.worker_ms.keys().map(|(_, worker)| worker + 1).max().unwrap_or(0);
        let workers = facts.loader.map_or_else(seen_workers, |loader| loader.policy.workers);
        let busy_share = |key| ratio(totals.worker_ms.get(&key).copied().unwrap_or(0.0), elapsed_ms).min(1.0);
        let workers_of = |trainer| (0..workers).map(|worker| busy_share((trainer, worker))).collect();
        let (cores_used, cpu_source) = cores_used(facts, &totals, elapsed_ms);
        Some(Self {
            warmup_steps: recording.warmup_steps(),
            epoch_starts: totals.epoch_starts,
            steps: totals.steps,
            elapsed_ms,
            images_per_s: 1e3 * ratio(totals.samples, elapsed_ms),
            spread: recording.spread(),
            utilization,
            starved_share,
            idle_share,
            host_work_share: idle_share * ratio(totals.idle_in_host_work_ms, totals.idle_ms),
            pause_share: idle_share * ratio(totals.idle_in_pauses_ms, totals.idle_ms),
            step_ms: per_step(lanes_ms),
            busy_ms: per_step(totals.busy_ms),
            loader_wait_ms: per_step(totals.loader_wait_ms),
            device_wait_ms: per_step(totals.wall_ms - totals.loader_wait_ms - trainer_ms).max(0.0),
            trainer_ms: per_step(trainer_ms),
            recording_us: per_step(totals.recording_us),
            load_ms,
            cores_used,
            cpu_source,
            worker_busy: (0..facts.trainers).map(workers_of).collect(),
            most_ready_batches: totals.most_ready_batches,
            skipped_steps: totals.skipped_steps,
            verdict: match Verdict::of(starved_share, idle_share) {
                Verdict::OverheadBound if !facts.knows_loader_wait => Verdict::Unknown,
                verdict => verdict,
            },
        })
    }

    /// The rest of idle, which goes on launching and synchronising.
    pub fn launch_share(&self) -> f64 {
        self.idle_share - self.host_work_share - self.pause_share
    }

    /// The mean time of a batch in the stages of loading that `counts`.
    pub fn loading_ms(&self, counts: impl Fn(Stage) -> bool) -> f64 {
        self.load_ms.iter().filter(|(stage, _)| counts(**stage)).map(|(_, ms)| ms).sum()
    }
}

fn cores_used(facts: &Facts, totals: &Totals, elapsed_ms: f64) -> (f64, CpuSource) {
    if let Some(cpu_ms) = totals.process_cpu_ms {
        // Every trainer reads the same process's clock, so their sums make an average.
        return (ratio(cpu_ms, totals.wall_ms), CpuSource::Process);
    }
    let loading = totals.stage_ms.iter().filter(|(stage, _)| stage.computes()).map(|(_, ms)| ms);
    let training_ms = if facts.device.kind == DeviceKind::Cpu { totals.busy_ms } else { 0.0 };
    let computing_ms = loading.sum::<f64>() + totals.own_ms + training_ms;
    // A span goes on while its thread waits for a core, so spans can add up to more than there are.
    let most = facts.cores.map_or(f64::INFINITY, |cores| cores as f64);
    (ratio(computing_ms, elapsed_ms).min(most), CpuSource::Spans)
}
