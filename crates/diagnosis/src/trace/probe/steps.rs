//! The training loader's batches as the facts and steps that a diagnosis takes.

use super::batches::Batch;
use super::costs;
use super::device_clock::DeviceClock;
use super::events::LoaderAbout;
use super::stacks::Sampling;
use crate::analysis::{
    Cache, DeviceFacts, DeviceKind, Facts, Interval, LoaderFacts, ProcessCosts, Span, Stage, Step, ratio,
};
use crate::scheduler::Policy;
use crate::trace::run::{MOST_BATCH_BYTES, MOST_BATCH_SIZE};

/// Stands for an epoch of unknown length, and keeps sizes within a 32-bit word.
const MOST_SAMPLES: u64 = 1 << 30;
/// A job that uses this share of the cores leaves none free.
const FULL_CORES: f64 = 0.85;
/// A loop that takes less than this share of its GPU's time cannot be waiting for it.
const AHEAD: f64 = 0.9;
/// Nor can one whose GPU is behind by more than this share of the loop's time when a step ends.
const BEHIND: f64 = 0.1;

pub struct TrainingLoop<'a> {
    /// There is at least one.
    pub batches: &'a [Batch<'a>],
    pub loader: &'a LoaderAbout,
    pub cores: f64,
    pub is_in_background: bool,
    pub sampling: Option<&'a Sampling<'a>>,
    pub clock: Option<&'a DeviceClock>,
    /// More than 1 where what the loader takes for a sample is a whole batch.
    pub rows_of_a_sample: usize,
}

/// A step as the device had it: its wait for the batch, how long after the host it began, and its length.
#[derive(Clone, Copy)]
struct Lane {
    starved_ms: f64,
    late_ms: f64,
    span_ms: f64,
    busy_ms: f64,
}

impl TrainingLoop<'_> {
    fn mean(&self, ms: impl Fn(&Batch) -> f64) -> f64 {
        let settled = &self.batches[self.batches.len() / 4..];
        settled.iter().map(ms).sum::<f64>() / settled.len() as f64
    }

    fn samples_in(&self, batch: &Batch) -> usize {
        batch.load.samples.saturating_mul(self.rows_of_a_sample).min(MOST_BATCH_SIZE)
    }

    /// Of the loop's process and the batch's worker. A worker's sending is left out.
    fn cpu_ms(batch: &Batch) -> Option<f64> {
        let receiving_ms = batch.next.from?.until(batch.next.to?).process_ms;
        let in_worker_ms = batch.load.worker.map_or(0.0, |_| batch.load.spent().process_ms);
        Some(receiving_ms + in_worker_ms + batch.spent?.process_ms)
    }

    pub fn are_cores_full(&self) -> bool {
        let step_ms = self.mean(|batch| batch.wait_ms() + batch.loop_ms);
        self.mean(|batch| Self::cpu_ms(batch).unwrap_or(0.0)) > FULL_CORES * self.cores * step_ms
    }

    fn runs_ahead(&self, gpu_ms: Option<f64>) -> bool {
        match self.clock {
            Some(clock) => {
                self.mean(|batch| clock.lag_ms(batch.loop_end_ms)) > BEHIND * self.mean(|batch| batch.loop_ms)
            }
            None => gpu_ms.is_some_and(|gpu_ms| self.mean(|batch| batch.loop_ms) < AHEAD * gpu_ms),
        }
    }

    fn measured_lanes(&self, clock: &DeviceClock, gpu_ms: Option<f64>) -> Vec<Lane> {
        let mut lanes = Vec::new();
        for batch in self.batches {
            let own_wait = Interval { start: batch.asked_ms, end: batch.given_ms };
            let starved_ms: f64 =
                batch.other_waits.iter().chain([&own_wait]).map(|it| clock.dry_ms(*it)).sum();
            let gained_ms = clock.lag_ms(batch.loop_end_ms) - clock.lag_ms(batch.asked_ms);
            let span_ms = (batch.wait_ms() + batch.loop_ms + gained_ms - starved_ms).max(0.0);
            let in_the_loop = Interval { start: batch.given_ms, end: batch.loop_end_ms };
            let lost = self.sampling.and_then(|it| it.lost_during(in_the_loop)).unwrap_or_default();
            let idle_ms = if gpu_ms.is_some() { 0.0 } else { (lost.host + lost.checkpoint).min(span_ms) };
            lanes.push(Lane {
                starved_ms,
                late_ms: clock.lag_ms(batch.given_ms),
                span_ms,
                busy_ms: span_ms - idle_ms,
            });
        }
        // Only the profiler sees the gaps between kernels.
        if let Some(gpu_ms) = gpu_ms {
            let settled = &lanes[lanes.len() / 4..];
            let busy_share = ratio(gpu_ms * settled.len() as f64, settled.iter().map(|it| it.span_ms).sum());
            for lane in &mut lanes {
                lane.busy_ms *= busy_share.min(1.0);
            }
        }
        lanes
    }

    /// From the host's times alone, and the GPU's mean time if the profiler has told it.
    fn estimated_lanes(&self, gpu_ms: Option<f64>) -> Vec<Lane> {
        let runs_ahead = self.runs_ahead(gpu_ms);
        // The profiler's steps were not these, and the GPU cannot have been busy for longer than these took.
        let gpu_ms = gpu_ms.map(|ms| ms.min(self.mean(|batch| batch.wait_ms() + batch.loop_ms)));
        let time = self.sampling.map(|it| it.sampled.time);
        let model_share = time.map_or(1.0, |it| ratio(it.model, it.model + it.host));
        // How far the device's lane is behind the host's.
        let (mut lanes, mut lag_ms) = (Vec::new(), 0.0_f64);
        for batch in self.batches {
            let (wait_ms, loop_ms) = (batch.wait_ms(), batch.loop_ms);
            let busy_ms = match gpu_ms {
                Some(ms) if runs_ahead => ms,
                Some(ms) => ms.min(loop_ms),
                None => model_share * loop_ms,
            };
            let (starved_ms, late_ms) = ((wait_ms - lag_ms).max(0.0), (lag_ms - wait_ms).max(0.0));
            let span_ms = busy_ms.max(loop_ms - late_ms);
            lag_ms = late_ms + span_ms - loop_ms;
            lanes.push(Lane { starved_ms, late_ms, span_ms, busy_ms });
        }
        lanes
    }

    pub fn facts(&self, gpu_ms: Option<f64>, processes: ProcessCosts) -> Facts {
        let loader = self.loader;
        let batch_size =
            self.batches.iter().map(|batch| self.samples_in(batch)).max().unwrap_or(1).max(1) as u64;
        let has_seen_an_epoch = self.batches.iter().any(|batch| batch.epoch > 0);
        let most_seen = self.batches.iter().map(|batch| batch.index as u64 + 1).max().unwrap_or(1);
        // A loop may well leave an epoch before the loader's end.
        let batches = if has_seen_an_epoch { most_seen } else { loader.batches.unwrap_or(u64::MAX) };
        let batches = batches.min(MOST_SAMPLES / batch_size).max(most_seen);
        let whole = batches * batch_size;
        let samples = loader
            .samples
            .filter(|samples| (whole - batch_size + 1..whole).contains(samples))
            .unwrap_or(whole);
        let loop_threads =
            if self.runs_ahead(gpu_ms) { 0.0 } else { costs::loop_threads(self.batches, self.cores) };
        let policy = Policy {
            workers: loader.num_workers,
            prefetch_factor: loader.prefetch_factor,
            in_order: loader.in_order,
        };
        let kind = if gpu_ms.is_some() || self.clock.is_some() { DeviceKind::Gpu } else { DeviceKind::Cpu };
        Facts {
            device: DeviceFacts {
                kind,
                trains: true,
                threads: loop_threads.ceil() as usize,
                submits_per_step: 1,
            },
            trainers: 1,
            cores: Some(self.cores as usize),
            loader: Some(LoaderFacts {
                policy,
                persistent_workers: loader.persistent_workers,
                steps_in_flight: if self.runs_ahead(gpu_ms) || self.is_in_background { 3 } else { 1 },
                cache: Cache::None,
                batch_size: batch_size as usize,
                samples: samples as usize,
                batches: batches as usize,
                straggler_every: 0,
                pause_every: 0,
                simulated_start_ms: 0.0,
                batch_bytes: loader.batch_bytes.min(MOST_BATCH_BYTES),
                decoded_sample_bytes: 0,
                processes: Some(ProcessCosts { loop_threads, ..processes }),
            }),
            is_warm: false,
            knows_loader_wait: true,
        }
    }

    pub fn steps(&self, gpu_ms: Option<f64>) -> Vec<Step> {
        let (runs_ahead, cores_are_full) = (self.runs_ahead(gpu_ms), self.are_cores_full());
        let lanes = match self.clock {
            Some(clock) => self.measured_lanes(clock, gpu_ms),
            None => self.estimated_lanes(gpu_ms),
        };
        let queue = self.loader.num_workers.saturating_mul(self.loader.prefetch_factor);
        let origin_ms = self.batches[0].epoch_began_ms.min(self.batches[0].asked_ms);
        let mut started = std::collections::BTreeSet::new();
        let step = |(number, batch): (usize, &Batch)| {
            let (wait_ms, loop_ms) = (batch.wait_ms(), batch.loop_ms);
            let Lane { starved_ms, late_ms, span_ms, busy_ms } = lanes[number];
            let mut load = costs::spans(batch.load, cores_are_full);
            let handed_out = self.batches[number.saturating_sub(queue)].given_ms;
            load.queued_ms = (if batch.index < queue { batch.epoch_began_ms } else { handed_out })
                .min(batch.load.from.ms());
            let life = if self.loader.persistent_workers { 0 } else { batch.epoch };
            if batch.load.worker.is_some_and(|worker| started.insert((life, worker))) {
                let (start_ms, end_ms) =
                    (batch.epoch_began_ms, batch.load.from.ms().max(batch.epoch_began_ms));
                load.spans.insert(0, Span { stage: Stage::Starting, start_ms, end_ms });
            }
            let mut step = Step {
                step: number as u64,
                epoch: batch.epoch,
                batch: batch.index,
                samples: self.samples_in(batch),
                worker: batch.load.worker,
                loader_wait_ms: wait_ms,
                gpu_wait_ms: if runs_ahead { 0.0 } else { loop_ms },
                other_ms: if runs_ahead { loop_ms } else { 0.0 },
                gpu_busy_ms: busy_ms,
                gpu_starved_ms: starved_ms,
                gpu_idle_ms: span_ms - busy_ms,
                start_ms: batch.given_ms - wait_ms,
                gpu_begin_ms: batch.given_ms + late_ms,
                gpu_span_ms: span_ms,
                estimated: gpu_ms.is_some() && self.clock.is_none(),
                process_cpu_ms: Self::cpu_ms(batch),
                load,
                ..Step::default()
            };
            step.tidy(origin_ms);
            step
        };
        self.batches.iter().enumerate().map(step).collect()
    }
}
