//! What if: the real scheduler, run in virtual time on the costs that were measured.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::contention::Contention;
use super::facts::{Cache, DeviceKind, Facts, LoaderFacts, is_straggler};
use super::recording::Recording;
use super::span::Stage;
use super::step::Step;
use super::totals::{fair_length, ratio, warmup_steps};
use crate::scheduler::Policy;
use crate::scheduler::simulate::{Cost, Moments, Scenario, simulate};

const MOST_SIMULATED_STEPS: usize = 1000;

/// Throughputs in images a second, of all trainers together.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    /// In the order of workers.
    pub what_if: Vec<Prediction>,
    /// For the settings that were recorded.
    pub present_images_per_s: f64,
    /// The device with no loader, and these workers with no device. `None` if there is nothing to load.
    pub device_ceiling: f64,
    pub loader_ceiling: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    pub num_workers: usize,
    pub images_per_s: f64,
}

impl Predictions {
    /// The fewest workers that come within 2% of `images_per_s`.
    pub(super) fn fewest_workers(&self, images_per_s: f64) -> usize {
        let enough = self.what_if.iter().find(|prediction| prediction.images_per_s >= 0.98 * images_per_s);
        enough.map_or(0, |prediction| prediction.num_workers)
    }
}

/// One trainer's costs, each as it would be with a core to itself.
pub struct Costs {
    pub loader: LoaderFacts,
    trainers: usize,
    steps: usize,
    cores: f64,
    device_threads: f64,
    synchronous: bool,
    /// Of ordinary batches, and of stragglers.
    loads: [Vec<SampleLoad>; 2],
    device_ms_per_sample: f64,
    /// What the trainer spends between two steps, and what the device loses between two queued ones.
    host_ms: f64,
    launch_ms: f64,
    /// From a worker being free with a job waiting, to its starting on it.
    pickup_ms: f64,
    worker_start_ms: f64,
}

/// Milliseconds for one sample.
#[derive(Clone, Copy, Default)]
struct SampleLoad {
    wait: f64,
    decode: f64,
    other_work: f64,
}

impl Costs {
    /// `None` unless the loader and the cores are known.
    pub fn measured(recording: &Recording) -> Option<Self> {
        let facts = &recording.facts;
        let (loader, cores) = (facts.loader?, facts.cores? as f64);
        let (recent, warmup) = recording.recent();
        let steady = &with_known_company(&recent[warmup..])[..];

        let device_threads = device_threads(facts, cores, &recent, steady);
        let contention = Contention::of(&recent, cores, device_threads);
        let mut loads = [Vec::new(), Vec::new()];
        for step in steady {
            let slow = is_straggler(step.batch, loader.straggler_every);
            loads[usize::from(slow)].push(SampleLoad::of(step, &contention));
        }
        let sum = |of: &dyn Fn(&Step) -> f64| steady.iter().map(|step| of(step)).sum::<f64>();
        let median_of = |of: &dyn Fn(&Step) -> f64| median(steady.iter().map(|step| of(step)));
        let gap_ms = |step: &Step| step.gpu_idle_ms - (step.gpu_span_ms - step.gpu_busy_ms);
        let synchronous = facts.device.kind == DeviceKind::Cpu;
        let (host_ms, launch_ms) = if synchronous || loader.steps_in_flight == 1 {
            (ratio(sum(&gap_ms), steady.len() as f64), 0.0)
        } else {
            let fed = steady.iter().filter(|step| step.gpu_starved_ms == 0.0);
            (median_of(&Step::own_ms), median(fed.map(|step| gap_ms(step))))
        };
        let starts =
            recent.iter().flat_map(|step| &step.load.spans).filter(|span| span.stage == Stage::Starting);
        let planned = facts.planned_steps.unwrap_or(0);
        Some(Self {
            loader,
            trainers: facts.trainers,
            steps: planned.max(recording.steps() as u64).min(MOST_SIMULATED_STEPS as u64) as usize,
            cores: cores / facts.trainers as f64,
            device_threads,
            synchronous,
            loads,
            device_ms_per_sample: ratio(
                sum(&|step| contention.device_ms(step)),
                sum(&|step| step.samples as f64),
            ),
            host_ms,
            launch_ms,
            pickup_ms: pickup_ms(&recent),
            worker_start_ms: median(starts.map(|span| span.ms())).max(loader.simulated_start_ms),
        })
    }

    pub fn predictions(&self) -> Predictions {
        let present = self.loader.policy.workers;
        let is_listed = |&workers: &usize| {
            [0, 1, 2, 3, 4, 6, 8, 12, 16, present, (2 * present).min(64)].contains(&workers)
        };
        let predict = |num_workers| Prediction {
            num_workers,
            images_per_s: self.images_per_s(&self.loader.with_workers(num_workers)),
        };
        let what_if: Vec<_> = (0..=present.max(64)).filter(is_listed).map(predict).collect();

        let (scenario, cost) = (self.scenario(&self.loader), |batch| self.cost(&self.loader, batch));
        let no_workers = Scenario { policy: Policy { workers: 0, ..scenario.policy }, ..scenario };
        let no_load = |batch| Cost { wait_ms: 0.0, work_ms: 0.0, ..cost(batch) };
        let no_device = |batch| Cost { device_ms: 0.0, ..cost(batch) };
        let loader_ceiling = self.throughput(&Scenario { host_ms: 0.0, ..scenario }, no_device);
        Predictions {
            present_images_per_s: self.throughput(&scenario, cost),
            what_if,
            device_ceiling: self.throughput(&no_workers, no_load),
            loader_ceiling: (loader_ceiling > 0.0).then_some(loader_ceiling),
        }
    }

    /// Throughput with another loader of the same batches.
    pub fn images_per_s(&self, loader: &LoaderFacts) -> f64 {
        self.throughput(&self.scenario(loader), |batch| self.cost(loader, batch))
    }

    fn scenario(&self, loader: &LoaderFacts) -> Scenario {
        Scenario {
            policy: loader.policy,
            persistent_workers: loader.persistent_workers,
            steps_in_flight: if self.synchronous { 1 } else { loader.steps_in_flight },
            batches_per_epoch: loader.batches.max(1),
            steps: fair_length(self.steps, loader.policy.workers),
            worker_start_ms: self.worker_start_ms,
            host_ms: self.host_ms,
            cores: self.cores,
            device_threads: self.device_threads,
        }
    }

    fn samples_in(&self, batch: usize) -> f64 {
        let LoaderFacts { samples, batch_size, .. } = self.loader;
        samples.saturating_sub(batch * batch_size).min(batch_size) as f64
    }

    fn cost(&self, loader: &LoaderFacts, batch: usize) -> Cost {
        let slow = usize::from(is_straggler(batch, loader.straggler_every));
        let loads = if self.loads[slow].is_empty() { &self.loads[1 - slow] } else { &self.loads[slow] };
        let mut load = loads.get(batch % loads.len().max(1)).copied().unwrap_or_default();
        if loader.cache != self.loader.cache && loader.cache != Cache::None {
            (load.wait, load.decode) = (0.0, 0.0);
        }
        let samples = self.samples_in(batch);
        Cost {
            wait_ms: samples * load.wait + if loader.policy.workers > 0 { self.pickup_ms } else { 0.0 },
            work_ms: samples * (load.decode + load.other_work),
            device_ms: samples * self.device_ms_per_sample + self.launch_ms,
        }
    }

    /// Counted as a summary counts it: on the device's lane, after the warm-up.
    fn throughput(&self, scenario: &Scenario, cost: impl Fn(usize) -> Cost) -> f64 {
        let steps = simulate(scenario, cost);
        let (warmup, steady) = steps.split_at(warmup_steps(steps.len()));
        let end_ms = |steps: &[Moments]| steps.last().map_or(0.0, |step| step.device_end_ms);
        let samples: f64 = steady.iter().map(|step| self.samples_in(step.batch)).sum();
        1e3 * ratio(samples, end_ms(steady) - end_ms(warmup)) * self.trainers as f64
    }
}

/// Batches that were prefetched but never delivered are in no step, yet they competed for the cores
/// with the last steps. Those are left out, if enough others remain.
fn with_known_company<'a>(steps: &[&'a Step]) -> Vec<&'a Step> {
    let last_load = |step: &&Step| Some(((step.trainer, step.worker?), step.load.spans.last()?.end_ms));
    let mut last_loads = BTreeMap::new();
    last_loads.extend(steps.iter().filter_map(last_load));
    let known_until_ms = last_loads.into_values().fold(f64::INFINITY, f64::min);
    let known: Vec<_> = steps.iter().copied().filter(|step| step.gpu_end_ms() <= known_until_ms).collect();
    if known.len() >= 8 { known } else { steps.to_vec() }
}

/// How many cores the device takes while it works.
fn device_threads(facts: &Facts, cores: f64, recent: &[&Step], steady: &[&Step]) -> f64 {
    let most = facts.device.threads as f64;
    if most == 0.0 {
        return 0.0;
    }
    // Its threads are not all busy all the time. Where CPU time is known, what the loader and the
    // trainer did not use tells how busy they were.
    let device_cpu_ms = |step: &&Step| {
        Some(step.process_cpu_ms? / facts.trainers as f64 - step.load.cpu_ms.unwrap_or(0.0) - step.own_ms())
    };
    let Some(cpu_ms) = steady.iter().map(device_cpu_ms).sum::<Option<f64>>() else { return most };
    let busy_ms: f64 = steady.iter().map(|step| step.gpu_span_ms).sum();
    let refine = |threads, _| {
        let contention = Contention::of(recent, cores, threads);
        let alone_ms: f64 = steady.iter().map(|step| contention.device_ms(step)).sum();
        ratio(cpu_ms, alone_ms).clamp(1.0, most)
    };
    (0..3).fold(ratio(cpu_ms, busy_ms).clamp(1.0, most), refine)
}

impl SampleLoad {
    fn of(step: &Step, contention: &Contention) -> Self {
        let computing = step.load.spans.iter().filter(|span| span.stage.computes());
        let inferred_ms = || computing.map(|span| contention.alone_ms(span.start_ms, span.end_ms)).sum();
        let work_ms = step.load.cpu_ms.unwrap_or_else(inferred_ms);
        let decode_ms =
            work_ms * ratio(step.load.ms(|stage| stage == Stage::Decoding), step.load.ms(Stage::computes));
        let wait_ms = step.load.ms(|stage| matches!(stage, Stage::Reading | Stage::SimulatedRead));
        let each = |ms| ratio(ms, step.samples as f64);
        Self { wait: each(wait_ms), decode: each(decode_ms), other_work: each(work_ms - decode_ms) }
    }
}

fn pickup_ms(steps: &[&Step]) -> f64 {
    let mut free_since_ms = BTreeMap::new();
    median(steps.iter().filter_map(|step| {
        let (first, last) = (step.load.spans.first()?, step.load.spans.last()?);
        let free_ms: f64 = free_since_ms.insert((step.trainer, step.worker?), last.end_ms)?;
        Some((first.start_ms - free_ms.max(step.load.queued_ms)).max(0.0))
    }))
}

/// Zero for no values.
fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    tiny_sort::unstable::sort_by(&mut values, f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}
