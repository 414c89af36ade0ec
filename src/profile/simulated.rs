//! A whole report from stated costs, in virtual time. Nothing in it is measured, and it says so.

use super::{DataInfo, Ending, Machine, Record, Report, Setup, Step};
use crate::config::{Cache, Config};
use crate::device::{Clock, DeviceInfo, DeviceKind, Finished, Footprint};
use crate::loader::simulate::{Cost, Moments, Scenario, simulate};
use crate::loader::{self, Load};
use crate::span::{Span, Stage};

/// An imagined machine and workload. The config's simulated costs come on top.
#[derive(Clone, Copy, Debug)]
pub struct Imagined {
    pub cores: usize,
    /// The device takes all the cores while it works.
    pub software: bool,
    pub train_images: usize,
    /// For one batch.
    pub device_ms: f64,
    pub decode_ms: f64,
    pub host_ms: f64,
}

/// One trainer's run. It lasts `config.steps`, or 96 steps.
pub fn simulated_report(config: &Config, imagined: &Imagined) -> Report {
    let (setup, steps) = simulated_run(config, imagined);
    let mut record = Record::new(&setup);
    steps.into_iter().for_each(|step| record.push(step));
    record.end(Ending::Finished);
    record.into_report()
}

/// The same, as the trainer would send it.
pub fn simulated_run(config: &Config, imagined: &Imagined) -> (Setup, Vec<Step>) {
    let train = loader::samples_in_use(config, imagined.train_images);
    let scenario = Scenario {
        policy: config.into(),
        persistent_workers: config.persistent_workers,
        steps_in_flight: config.steps_in_flight,
        batches_per_epoch: loader::batches_per_epoch(config, train).max(1),
        steps: config.steps.unwrap_or(96) as usize,
        worker_start_ms: config.worker_start_ms,
        host_ms: imagined.host_ms,
        cores: imagined.cores as f64,
        device_threads: if imagined.software { imagined.cores as f64 } else { 0.0 },
    };
    let cost = |place| {
        let paid = config.batch_size as f64 * loader::slowdown(config, place);
        let (wait_ms, work_ms) = match config.cache {
            Cache::None => (paid * config.read_latency_ms, paid * config.cpu_work_ms + imagined.decode_ms),
            Cache::Memory => (0.0, paid * config.cpu_work_ms),
            Cache::Gpu => (0.0, 0.0),
        };
        Cost { wait_ms, work_ms, device_ms: imagined.device_ms }
    };
    let moments = simulate(&scenario, cost);
    let steps = (0..moments.len())
        .map(|index| step(config, scenario.batches_per_epoch, &moments, index, cost(moments[index].batch)));
    let setup = Setup {
        config: config.clone(),
        device: DeviceInfo {
            kind: DeviceKind::Gpu,
            name: "simulated".into(),
            software: imagined.software,
            timing: Clock::Timestamps,
            f16: true,
        },
        no_gpu: None,
        machine: Machine { cores: imagined.cores, browser: false },
        data: DataInfo {
            name: "simulated".into(),
            train,
            train_total: imagined.train_images,
            test: 0,
            classes: Vec::new(),
        },
        footprint: Footprint::default(),
        origin_ms: 0.0,
    };
    (setup, steps.collect())
}

fn step(config: &Config, batches_per_epoch: usize, all: &[Moments], index: usize, cost: Cost) -> Step {
    let at = &all[index];
    let read_ms = at.load_begin_ms + cost.wait_ms;
    let work = if config.cpu_work_ms > 0.0 { Stage::SimulatedWork } else { Stage::Decoding };
    let mut spans = vec![
        Span { stage: Stage::SimulatedRead, start_ms: at.load_begin_ms, end_ms: read_ms },
        Span { stage: work, start_ms: read_ms, end_ms: at.load_end_ms },
    ];
    spans.retain(|span| span.ms() > 1e-6);
    let (end_ms, busy_ms) = (
        all.get(index + 1).map_or(at.device_end_ms, |next| next.asked_ms),
        at.device_end_ms - at.device_begin_ms,
    );
    let queued = all[index + 1..].iter().take(config.workers() * config.prefetch_factor);
    let mut step = Step {
        step: index as u64,
        epoch: (index / batches_per_epoch) as u32,
        batch: at.batch,
        samples: config.batch_size,
        worker: at.worker,
        ready_batches: queued.filter(|later| later.load_end_ms <= at.delivered_ms).count(),
        start_ms: at.asked_ms,
        loader_wait_ms: at.delivered_ms - at.asked_ms,
        submit_ms: at.submitted_ms - at.delivered_ms,
        gpu_wait_ms: end_ms - at.submitted_ms,
        load: Load { queued_ms: at.load_begin_ms, spans, cpu_ms: None },
        ..Step::default()
    };
    let finished = Finished {
        loss: f32::NAN,
        loss_scale: None,
        skipped: false,
        begin_ms: at.device_begin_ms,
        gap_ms: index.checked_sub(1).map(|before| at.device_begin_ms - all[before].device_end_ms),
        span_ms: busy_ms,
        busy_ms,
        first_submit_ms: step.submit_ms,
        held_ms: 0.0,
        estimated: false,
    };
    step.account(&finished, false);
    step
}
