//! What if: the real scheduler, run in virtual time on the costs that were measured.

use std::collections::BTreeMap;

use super::summary::{Prediction, ratio};
use super::totals::{fair_length, warmup_steps};
use super::{Report, Step};
use crate::config::{Cache, Config};
use crate::device::DeviceKind;
use crate::loader::simulate::{Cost, Scenario, core_share, simulate};
use crate::loader::{self, Policy};
use crate::order::{map_of, sort_by_number, sorted};
use crate::span::Stage;

/// Costs come from this many of the latest steps, and a prediction runs at most this many.
const MEASURED_STEPS: usize = 256;
const SIMULATED_STEPS: usize = 1000;

/// One trainer's costs, each as it would be with a core to itself.
pub struct Costs<'a> {
    config: &'a Config,
    samples: usize,
    steps: usize,
    cores: f64,
    device_threads: f64,
    synchronous: bool,
    /// Of ordinary batches, and of those that `slow_every` picks.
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

impl<'a> Costs<'a> {
    /// `steps` is how many each trainer has run with these settings.
    pub fn measured(report: &Report, config: &'a Config, steps: usize) -> Self {
        let current = report.steps.iter().rev().filter(|step| report.summary_covers(step));
        let mut recent: Vec<&Step> = current.take(MEASURED_STEPS.min(steps * config.trainers)).collect();
        recent.reverse();
        let warmup =
            if steps * config.trainers <= MEASURED_STEPS { warmup_steps(steps) * config.trainers } else { 0 };
        let steady = &with_known_company(&recent[warmup.min(recent.len())..])[..];

        let cores = report.machine.cores as f64;
        let device_threads = device_threads(report, config, &recent, steady);
        let contention = Contention::of(&recent, cores, device_threads);
        let mut loads = [Vec::new(), Vec::new()];
        for step in steady {
            loads[usize::from(loader::slowdown(config, step.batch) > 1.0)].push(contention.load(step));
        }
        let sum = |of: &dyn Fn(&Step) -> f64| steady.iter().map(|step| of(step)).sum::<f64>();
        let median_of = |of: &dyn Fn(&Step) -> f64| median(steady.iter().map(|step| of(step)));
        let gap_ms = |step: &Step| step.gpu_idle_ms - (step.gpu_span_ms - step.gpu_busy_ms);
        let synchronous = report.device.kind == DeviceKind::Cpu;
        let (host_ms, launch_ms) = if synchronous || config.steps_in_flight == 1 {
            (ratio(sum(&gap_ms), steady.len() as f64), 0.0)
        } else {
            let fed = steady.iter().filter(|step| step.gpu_starved_ms == 0.0);
            (median_of(&Step::own_ms), median(fed.map(|step| gap_ms(step))))
        };
        let starts =
            recent.iter().flat_map(|step| &step.load.spans).filter(|span| span.stage == Stage::Starting);
        let planned = report.planned_steps().filter(|_| report.ending.is_none()).unwrap_or(0);
        Self {
            config,
            samples: loader::samples_in_use(config, report.data.train_total),
            steps: planned.max(steps as u64).min(SIMULATED_STEPS as u64) as usize,
            cores: cores / config.trainers as f64,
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
            worker_start_ms: median(starts.map(|span| span.ms())).max(config.worker_start_ms),
        }
    }

    pub fn what_if(&self) -> Vec<Prediction> {
        let mut counts =
            vec![0, 1, 2, 3, 4, 6, 8, 12, 16, self.config.num_workers, (2 * self.config.num_workers).min(64)];
        sort_by_number(&mut counts, |&count| count as f64);
        counts.dedup();
        let predict = |num_workers| Prediction {
            num_workers,
            images_per_s: self.images_per_s(&Config { num_workers, ..self.config.clone() }),
        };
        counts.into_iter().map(predict).collect()
    }

    /// Throughput with other loader settings, `cache=memory` and `steps_in_flight` among them.
    pub fn images_per_s(&self, config: &Config) -> f64 {
        self.throughput(&self.scenario(config), |place| self.cost(config, place))
    }

    /// Throughput of the device with no loader, and of the loader with no device.
    pub fn ceilings(&self) -> (f64, f64) {
        let (scenario, cost) = (self.scenario(self.config), |place| self.cost(self.config, place));
        let no_workers = Scenario { policy: Policy { workers: 0, ..scenario.policy }, ..scenario };
        let no_load = |place| Cost { wait_ms: 0.0, work_ms: 0.0, ..cost(place) };
        let no_device = |place| Cost { device_ms: 0.0, ..cost(place) };
        (
            self.throughput(&no_workers, no_load),
            self.throughput(&Scenario { host_ms: 0.0, ..scenario }, no_device),
        )
    }

    fn scenario(&self, config: &Config) -> Scenario {
        Scenario {
            policy: config.into(),
            persistent_workers: config.persistent_workers,
            steps_in_flight: if self.synchronous { 1 } else { config.steps_in_flight },
            batches_per_epoch: loader::batches_per_epoch(config, self.samples).max(1),
            steps: fair_length(self.steps, config.workers()),
            worker_start_ms: self.worker_start_ms,
            host_ms: self.host_ms,
            cores: self.cores,
            device_threads: self.device_threads,
        }
    }

    fn samples_at(&self, place: usize) -> f64 {
        let batch_size = self.config.batch_size;
        self.samples.saturating_sub(place * batch_size).min(batch_size) as f64
    }

    fn cost(&self, config: &Config, place: usize) -> Cost {
        let slow = usize::from(loader::slowdown(config, place) > 1.0);
        let loads = if self.loads[slow].is_empty() { &self.loads[1 - slow] } else { &self.loads[slow] };
        let mut load = loads.get(place % loads.len().max(1)).copied().unwrap_or_default();
        if config.cache != self.config.cache && config.cache != Cache::None {
            (load.wait, load.decode) = (0.0, 0.0);
        }
        let samples = self.samples_at(place);
        Cost {
            wait_ms: samples * load.wait + if config.workers() > 0 { self.pickup_ms } else { 0.0 },
            work_ms: samples * (load.decode + load.other_work),
            device_ms: samples * self.device_ms_per_sample + self.launch_ms,
        }
    }

    /// Counted as a summary counts it: on the device's lane, after the warm-up.
    fn throughput(&self, scenario: &Scenario, cost: impl Fn(usize) -> Cost) -> f64 {
        let steps = simulate(scenario, cost);
        let (warmup, steady) = steps.split_at(warmup_steps(steps.len()));
        let end_ms =
            |steps: &[loader::simulate::Moments]| steps.last().map_or(0.0, |step| step.device_end_ms);
        let samples: f64 = steady.iter().map(|step| self.samples_at(step.batch)).sum();
        1e3 * ratio(samples, end_ms(steady) - end_ms(warmup)) * self.config.trainers as f64
    }
}

/// Batches that were prefetched but never delivered are in no step, yet they competed for the cores
/// with the last steps. Those are left out, if enough others remain.
fn with_known_company<'a>(steps: &[&'a Step]) -> Vec<&'a Step> {
    let last_load = |step: &&Step| Some(((step.trainer, step.worker?), step.load.spans.last()?.end_ms));
    let last_loads = map_of(steps.iter().filter_map(last_load));
    let known_until_ms = last_loads.into_values().fold(f64::INFINITY, f64::min);
    let known: Vec<_> = steps.iter().copied().filter(|step| step.gpu_end_ms() <= known_until_ms).collect();
    if known.len() >= 8 { known } else { steps.to_vec() }
}

/// How many cores the device takes while it works.
fn device_threads(report: &Report, config: &Config, recent: &[&Step], steady: &[&Step]) -> f64 {
    let cores = report.machine.cores as f64;
    let most = match report.device.kind {
        DeviceKind::Gpu if !report.device.software => return 0.0,
        DeviceKind::Gpu => cores,
        DeviceKind::Cpu if report.machine.browser => 1.0,
        DeviceKind::Cpu => config.threads.map_or(cores, |threads| threads as f64),
    };
    // Its threads are not all busy all the time. Where CPU time is known, what the loader and the
    // trainer did not use tells how busy they were.
    let device_cpu_ms = |step: &&Step| {
        Some(step.process_cpu_ms? / config.trainers as f64 - step.load.cpu_ms.unwrap_or(0.0) - step.own_ms())
    };
    let Some(cpu_ms) = steady.iter().map(device_cpu_ms).sum::<Option<f64>>() else { return most };
    let busy_ms: f64 = steady.iter().map(|step| step.gpu_span_ms).sum();
    let refine = |threads, _| {
        let contention = Contention::of(recent, cores, threads);
        let alone_ms: f64 = steady.iter().map(|step| contention.device_ms(step)).sum();
        ratio(cpu_ms, alone_ms).clamp(1.0, most.max(1.0))
    };
    (0..3).fold(ratio(cpu_ms, busy_ms).clamp(1.0, most.max(1.0)), refine)
}

/// A span that computes is stretched while more threads run than there are cores. This undoes
/// that, by the same even sharing with which the simulator stretches it again.
struct Contention {
    /// From each moment on: a thread's time on a core until then, and its share of a core from then.
    changes: Vec<(f64, f64, f64)>,
    device_computes: bool,
}

impl Contention {
    fn of(steps: &[&Step], cores: f64, device_threads: f64) -> Self {
        let mut edges = Vec::new();
        for step in steps {
            edges.extend([(step.gpu_begin_ms, device_threads), (step.gpu_end_ms(), -device_threads)]);
            for span in step.load.spans.iter().filter(|span| span.stage.computes()) {
                edges.extend([(span.start_ms, 1.0), (span.end_ms, -1.0)]);
            }
        }
        sort_by_number(&mut edges, |edge| edge.0);
        let (mut changes, mut threads) = (Vec::<(f64, f64, f64)>::with_capacity(edges.len()), 0.0);
        for (at_ms, more) in edges {
            let served_ms =
                changes.last().map_or(0.0, |(since, served, share)| served + (at_ms - since) * share);
            threads += more;
            changes.push((at_ms, served_ms, core_share(cores, threads)));
        }
        Self { changes, device_computes: device_threads > 0.0 }
    }

    fn alone_ms(&self, start_ms: f64, end_ms: f64) -> f64 {
        let served_ms = |at_ms: f64| {
            let before = &self.changes[..self.changes.partition_point(|change| change.0 <= at_ms)];
            before.last().map_or(0.0, |(since, served, share)| served + (at_ms - since) * share)
        };
        (served_ms(end_ms) - served_ms(start_ms)).max(0.0)
    }

    fn device_ms(&self, step: &Step) -> f64 {
        if self.device_computes {
            self.alone_ms(step.gpu_begin_ms, step.gpu_end_ms())
        } else {
            step.gpu_span_ms
        }
    }

    fn load(&self, step: &Step) -> SampleLoad {
        let computing = step.load.spans.iter().filter(|span| span.stage.computes());
        let inferred_ms = || computing.map(|span| self.alone_ms(span.start_ms, span.end_ms)).sum();
        let work_ms = step.load.cpu_ms.unwrap_or_else(inferred_ms);
        let decode_ms =
            work_ms * ratio(step.load.ms(|stage| stage == Stage::Decoding), step.load.ms(Stage::computes));
        let wait_ms = step.load.ms(|stage| matches!(stage, Stage::Reading | Stage::SimulatedRead));
        let each = |ms| ratio(ms, step.samples as f64);
        SampleLoad { wait: each(wait_ms), decode: each(decode_ms), other_work: each(work_ms - decode_ms) }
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
    let values = sorted(values);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}
