//! Steps from the trace that `--trace` writes: the way back from `export/trace.rs`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::read::Contents;
use super::run::MOST_TRAINERS;
use crate::analysis::{DeviceFacts, DeviceKind, Facts, GapSplitter, Span, Stage, Step};
use crate::messages::Sentence;

const DEVICE: usize = 1;
const TRAINER: usize = 2;
const FIRST_WORKER: usize = 4;
/// Version 1 of the export tells a stage only by its name.
const STAGE_NAMES: [(&str, Stage); 6] = [
    ("starting", Stage::Starting),
    ("simulated read", Stage::SimulatedRead),
    ("reading", Stage::Reading),
    ("decoding", Stage::Decoding),
    ("augmenting", Stage::Augmenting),
    ("simulated CPU", Stage::SimulatedWork),
];

pub struct OwnExport {
    pub facts: Facts,
    pub steps: Vec<Step>,
    pub about: About,
}

#[derive(Deserialize)]
pub struct About {
    pub device: Adapter,
    pub config: Settings,
    pub notices: Vec<Sentence>,
    facts: Option<Facts>,
    #[serde(default)]
    pub omitted_steps: u64,
}

#[derive(Deserialize)]
pub struct Adapter {
    kind: DeviceKind,
    pub name: String,
}

#[derive(Deserialize)]
pub struct Settings {
    pub num_workers: usize,
    pub batch_size: usize,
    pub prefetch_factor: usize,
    pub persistent_workers: bool,
    trainers: usize,
}

#[derive(Deserialize)]
struct Slice {
    pid: usize,
    tid: usize,
    ts: f64,
    dur: f64,
    name: String,
    args: Args,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Args {
    step: u64,
    epoch: u32,
    batch: usize,
    stage: Option<Stage>,
    counted: Option<bool>,
    samples: Option<usize>,
    other_ms: f64,
    span_ms: Option<f64>,
    starved_ms: f64,
    idle_ms: f64,
    queued_ms: f64,
    process_cpu_ms: Option<f64>,
    load_cpu_ms: Option<f64>,
}

impl OwnExport {
    pub fn of(contents: &Contents) -> Option<Self> {
        let about = About::deserialize(contents.headers.get("otherData")?).ok()?;
        let trainers = about.config.trainers.clamp(1, MOST_TRAINERS);
        let (mut unfinished, mut steps) = (BTreeMap::<_, Step>::new(), Vec::new());
        let mut device_free_ms = vec![None; trainers];
        for Slice { pid, tid, ts, dur, name, args } in contents.own_events() {
            let Some(trainer) = pid.checked_sub(1).filter(|&trainer| trainer < trainers) else { continue };
            let (start_ms, ms) = (ts / 1e3, dur / 1e3);
            let step = unfinished.entry((trainer, args.step)).or_default();
            match (tid, &name[..]) {
                (TRAINER, "loader wait") => (step.start_ms, step.loader_wait_ms) = (start_ms, ms),
                (TRAINER, "upload") => step.upload_ms = ms,
                (TRAINER, "submit") => step.submit_ms = ms,
                (TRAINER, "host work") => step.host_work_ms = ms,
                (TRAINER, "pause") => step.pause_ms = ms,
                (TRAINER, _) => step.gpu_wait_ms = ms,
                (DEVICE, _) => {
                    let mut step = unfinished.remove(&(trainer, args.step)).unwrap_or_default();
                    (step.trainer, step.step, step.epoch, step.batch) =
                        (trainer, args.step, args.epoch, args.batch);
                    (step.gpu_begin_ms, step.gpu_busy_ms, step.gpu_span_ms) =
                        (start_ms, ms, args.span_ms.unwrap_or(ms));
                    (step.gpu_starved_ms, step.gpu_idle_ms, step.other_ms) =
                        (args.starved_ms, args.idle_ms, args.other_ms);
                    (step.load.queued_ms, step.load.cpu_ms) = (args.queued_ms, args.load_cpu_ms);
                    (step.samples, step.process_cpu_ms) =
                        (args.samples.unwrap_or(about.config.batch_size), args.process_cpu_ms);
                    let free_ms = device_free_ms[trainer].replace(step.gpu_end_ms()).unwrap_or(step.start_ms);
                    if args.span_ms.is_none() {
                        let hand_over_ms = step.upload_ms + step.submit_ms;
                        GapSplitter::default().split(&mut step, (start_ms - free_ms).max(0.0), hand_over_ms);
                    }
                    step.tidy(0.0);
                    steps.extend((args.counted != Some(false)).then_some(step));
                }
                (lane, name) => {
                    let named =
                        STAGE_NAMES.iter().find(|(opening, _)| name.starts_with(opening)).map(|it| it.1);
                    step.worker = lane.checked_sub(FIRST_WORKER);
                    step.load.spans.extend(args.stage.or(named).map(|stage| Span {
                        stage,
                        start_ms,
                        end_ms: start_ms + ms,
                    }));
                }
            }
        }
        let device = DeviceFacts { kind: about.device.kind, trains: true, threads: 0, submits_per_step: 1 };
        let bare =
            Facts { device, trainers, cores: None, loader: None, is_warm: false, knows_loader_wait: true };
        Some(Self { facts: Facts { trainers, ..about.facts.unwrap_or(bare) }, steps, about })
    }
}
