//! Our own settings that simulate a job. Busy time becomes the simulated GPU, and idle time host work and pauses.

use super::run::JobRun;
use crate::analysis::{MOST_WORKERS, STARVED, Stage, ratio};
use crate::evidence::{Evidence, Source};

/// For a trace that does not tell its own.
const USUAL_BATCH_SIZE: usize = 16;
/// What the settings allow.
const MOST_BATCH_SIZE: usize = 4096;
const MOST_IMAGE_MS: f64 = 1e4;
const LEAST_GPU_MS: f64 = 0.05;
const MOST_STEP_MS: f64 = 6e5;
/// A job's validation may be minutes apart. Its share is kept, and it comes often enough to watch.
const PAUSE_EVERY_MS: f64 = 1500.0;

pub struct Loading {
    batch_size: usize,
    workers: usize,
    /// For a batch.
    waiting_ms: f64,
    computing_ms: f64,
    steps_in_flight: usize,
}

/// From the figures of the steps alone, before they are widened to the whole wall clock.
pub fn loading(run: &JobRun, evidence: &Evidence) -> Loading {
    let figures = &evidence.figures;
    // Of a bare trace, only the pace of the workers together is known, so one worker stands for them.
    let is_inline = evidence.source == Source::Probe;
    let workers = run.loader.num_workers.unwrap_or(if is_inline { 0 } else { 1 }).min(MOST_WORKERS);
    let waiting_ms = if evidence.source == Source::Probe && run.facts.loader.is_some() {
        figures.loading_ms(Stage::waits)
    } else if workers == 0 || figures.starved_share < STARVED {
        figures.loader_wait_ms
    } else {
        figures.step_ms
    };
    let computing_ms =
        run.steps.iter().filter_map(|step| step.load.cpu_ms).sum::<f64>() / run.steps.len() as f64;
    let loader = run.facts.loader;
    let batch_size = loader.map_or(USUAL_BATCH_SIZE, |it| it.batch_size.min(MOST_BATCH_SIZE));
    let steps_in_flight = loader.map_or(if workers == 0 { 1 } else { 3 }, |it| it.steps_in_flight);
    Loading { batch_size, workers, waiting_ms, computing_ms, steps_in_flight }
}

pub fn settings(run: &JobRun, evidence: &Evidence, mut loading: Loading) -> Vec<(String, String)> {
    if !run.facts.knows_loader_wait {
        return Vec::new();
    }
    let (figures, step_ms) = (&evidence.figures, evidence.whole_step_ms());
    let in_pauses = evidence.job.sampled.as_ref().map_or(0.0, |it| it.lost.validation + it.lost.checkpoint);
    // A GPU that validates is busy, and that time is the simulated GPU's.
    let busy_validating = evidence.job.sampled.as_ref().and_then(|it| it.busy_validating).unwrap_or(0.0);
    let pause_share = (in_pauses - busy_validating).min(figures.idle_share);
    let worth_showing = |share: f64| if share >= STARVED { share * step_ms } else { 0.0 };
    let (host_work_ms, paused_ms) =
        (worth_showing(figures.idle_share - pause_share), worth_showing(pause_share));
    if host_work_ms > 0.0 {
        loading.wait_for_each_step(figures.starved_share * step_ms);
    }
    let gpu_ms = step_ms * (1.0 - figures.starved_share) - host_work_ms - paused_ms;
    let pause_every =
        if paused_ms > 0.0 { (PAUSE_EVERY_MS / step_ms).clamp(4.0, 100.0).round() } else { 0.0 };
    // An empty sum is minus zero.
    let each_image = |ms: f64| format!("{:.3}", (ms.abs() / loading.batch_size as f64).min(MOST_IMAGE_MS));
    let each_step = |ms: f64| format!("{:.2}", ms.min(MOST_STEP_MS));
    let settings = [
        ("dry_run", "true".into()),
        ("gpu_step_ms", each_step(gpu_ms.max(LEAST_GPU_MS))),
        ("batch_size", loading.batch_size.to_string()),
        ("num_workers", loading.workers.to_string()),
        ("read_latency_ms", each_image(loading.waiting_ms)),
        ("cpu_work_ms", each_image(loading.computing_ms)),
        ("steps_in_flight", loading.steps_in_flight.to_string()),
        ("host_work_ms", each_step(host_work_ms)),
        ("pause_every", pause_every.to_string()),
        ("pause_ms", each_step(pause_every * paused_ms)),
        ("slow_every", "0".into()),
        ("cache", "none".into()),
    ];
    settings.map(|(name, value)| (name.into(), value)).into()
}

impl Loading {
    /// Host work idles the device for its whole length only in such a loop. Inline loading then hides behind nothing,
    /// so only the part of it that starved the device is kept.
    fn wait_for_each_step(&mut self, starved_ms: f64) {
        if self.workers == 0 {
            let share = ratio(starved_ms, self.waiting_ms + self.computing_ms).min(1.0);
            self.waiting_ms *= share;
            self.computing_ms *= share;
        }
        self.steps_in_flight = 1;
    }
}
