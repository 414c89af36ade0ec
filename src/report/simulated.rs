//! A whole report from stated costs, in virtual time. Nothing in it is measured, and it says so.

use super::{DataInfo, Ending, Machine, Recorder, Report, Setup, Workload};
use crate::config::{Cache, Config, DeviceChoice, Length};
use crate::data::{CIFAR10_CLASSES, Format};
use crate::device::{Clock, DeviceInfo, DeviceKind};
use crate::diagnosis::{GapSplitter, Load, Span, Stage, Step};
use crate::loader;
use crate::scheduler::simulate::{Cost, Moments, Scenario, simulate_trainers};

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

/// It lasts as long as `steps`, `seconds` and `min_seconds` say, or else 96 steps.
pub fn simulated_report(config: &Config, imagined: &Imagined) -> Report {
    let (setup, steps) = simulated_run(config, imagined);
    let mut recorder = Recorder::new(&setup);
    steps.into_iter().for_each(|step| recorder.push(step));
    recorder.end(Ending::Finished);
    recorder.into_report()
}

/// The same, as the trainers would send it.
pub fn simulated_run(config: &Config, imagined: &Imagined) -> (Setup, Vec<Step>) {
    let train = loader::samples_in_use(config, imagined.train_images);
    let on_cpu = config.device == DeviceChoice::Cpu;
    let setup = Setup {
        config: config.clone(),
        device: DeviceInfo {
            kind: if on_cpu { DeviceKind::Cpu } else { DeviceKind::Gpu },
            name: "simulated".into(),
            software: imagined.software && !on_cpu,
            timing: Clock::Timestamps,
            f16: true,
            usual_kernels: None,
        },
        no_gpu: None,
        machine: Machine { cores: imagined.cores, browser: false, quirk: None },
        data: DataInfo {
            train_for_all_classes: 0,
            name: "simulated".into(),
            train,
            train_total: imagined.train_images,
            test: 0,
            classes: CIFAR10_CLASSES.map(String::from).into(),
            format: Some(Format::Sample),
            in_files: false,
        },
        workload: Workload { total_steps: Some(config.steps.unwrap_or(96)), ..Workload::default() },
        origin_ms: 0.0,
    };
    let is_timed = matches!(config.length(), Length::Seconds(_));
    let mut scenario = Scenario {
        policy: config.policy(),
        persistent_workers: config.persistent_workers,
        steps_in_flight: if on_cpu { 1 } else { config.steps_in_flight },
        batches_per_epoch: loader::batches_per_epoch(config, train).max(1),
        first_batch: 0,
        steps: config
            .steps
            .map_or(if is_timed { (3 * config.workers()).max(12) } else { 96 }, |steps| steps as usize),
        worker_start_ms: config.worker_start_ms,
        host_ms: imagined.host_ms,
        interludes: config.interludes(),
        first_step: 0,
        cores: imagined.cores as f64,
        device_threads: super::setup::facts(
            config,
            &setup.device,
            setup.machine,
            &setup.data,
            setup.workload.footprint,
        )
        .device
        .threads as f64,
    };
    let samples = |batch: usize| (train - batch * config.batch_size).min(config.batch_size);
    let cost = |batch| {
        let share = samples(batch) as f64 / config.batch_size as f64;
        let paid = samples(batch) as f64 * loader::slowdown(config, batch);
        let (wait_ms, work_ms) = match config.cache {
            Cache::None => {
                (paid * config.read_latency_ms, paid * config.cpu_work_ms + share * imagined.decode_ms)
            }
            Cache::Memory => (0.0, paid * config.cpu_work_ms),
            Cache::Gpu => (0.0, 0.0),
        };
        Cost {
            wait_ms,
            work_ms,
            device_ms: if config.simulates_gpu() { config.gpu_step_ms } else { imagined.device_ms },
        }
    };
    let wanted_ms = 1e3 * config.min_seconds.max(if is_timed { config.seconds } else { 0.0 });
    let trainers = loop {
        let trainers = simulate_trainers(&scenario, config.trainers, |_, batch| cost(batch));
        match trainers[0].last().map(|last| wanted_ms / last.device_end_ms) {
            Some(times) if times > 1.0 => scenario.steps = (times * scenario.steps as f64).ceil() as usize,
            _ => break trainers,
        }
    };
    let mut steps = Vec::new();
    for index in 0..scenario.steps {
        for (trainer, moments) in trainers.iter().enumerate() {
            let epoch = (index / scenario.batches_per_epoch) as u32;
            steps.push(Step {
                trainer,
                epoch,
                samples: samples(moments[index].batch),
                ..step(config, moments, index, cost(moments[index].batch))
            });
        }
    }
    (setup, steps)
}

fn step(config: &Config, all: &[Moments], index: usize, cost: Cost) -> Step {
    let at = &all[index];
    let read_ms = at.load_begin_ms + cost.wait_ms;
    let work = if config.cpu_work_ms > 0.0 { Stage::SimulatedWork } else { Stage::Decoding };
    let is_new_worker =
        at.batch < config.workers() && (index < config.workers() || !config.persistent_workers);
    let queued_ms = at.load_begin_ms - if is_new_worker { config.worker_start_ms } else { 0.0 };
    let mut spans = vec![
        Span { stage: Stage::Starting, start_ms: queued_ms, end_ms: at.load_begin_ms },
        Span { stage: Stage::SimulatedRead, start_ms: at.load_begin_ms, end_ms: read_ms },
        Span { stage: work, start_ms: read_ms, end_ms: at.load_end_ms },
    ];
    spans.retain(|span| span.ms() > 1e-6);
    let end_ms =
        all.get(index + 1).map_or(at.device_end_ms, |next| next.asked_ms - next.host_work_ms - next.pause_ms);
    let queued = all[index + 1..].iter().take(config.workers() * config.prefetch_factor);
    let mut step = Step {
        step: index as u64,
        batch: at.batch,
        worker: at.worker,
        ready_batches: queued.filter(|later| later.load_end_ms <= at.delivered_ms).count(),
        start_ms: at.asked_ms,
        loader_wait_ms: at.delivered_ms - at.asked_ms,
        submit_ms: at.submitted_ms - at.delivered_ms,
        gpu_wait_ms: end_ms - at.submitted_ms,
        other_ms: at.host_work_ms + at.pause_ms,
        host_work_ms: at.host_work_ms,
        pause_ms: at.pause_ms,
        gpu_begin_ms: at.device_begin_ms,
        gpu_busy_ms: at.device_end_ms - at.device_begin_ms,
        gpu_span_ms: at.device_end_ms - at.device_begin_ms,
        load: Load { queued_ms, spans, cpu_ms: None },
        ..Step::default()
    };
    let free_since_ms = index.checked_sub(1).map_or(at.asked_ms, |before| all[before].device_end_ms);
    GapSplitter::new(0.0).split(
        &mut step,
        at.device_begin_ms - free_since_ms,
        at.submitted_ms - at.delivered_ms,
    );
    step
}
