//! Our own settings that simulate a job. The simulated GPU takes all of a step that is not starvation.

use super::run::JobRun;
use crate::analysis::{MOST_WORKERS, STARVED, Stage};
use crate::evidence::{Evidence, Source};

/// For a trace that does not tell its own.
const USUAL_BATCH_SIZE: usize = 16;
/// What the settings allow.
const MOST_BATCH_SIZE: usize = 4096;
const MOST_IMAGE_MS: f64 = 1e4;
const LEAST_GPU_MS: f64 = 0.05;
const MOST_GPU_MS: f64 = 6e5;

pub fn settings(run: &JobRun, evidence: &Evidence) -> Vec<(String, String)> {
    if !run.facts.knows_loader_wait {
        return Vec::new();
    }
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
    let gpu_ms = figures.step_ms * (1.0 - figures.starved_share);
    let loader = run.facts.loader;
    let batch_size = loader.map_or(USUAL_BATCH_SIZE, |it| it.batch_size.min(MOST_BATCH_SIZE));
    let steps_in_flight = loader.map_or(if workers == 0 { 1 } else { 3 }, |it| it.steps_in_flight);
    // An empty sum is minus zero.
    let each_image = |ms: f64| format!("{:.3}", (ms.abs() / batch_size as f64).min(MOST_IMAGE_MS));
    let settings = [
        ("dry_run", "true".into()),
        ("gpu_step_ms", format!("{:.2}", gpu_ms.clamp(LEAST_GPU_MS, MOST_GPU_MS))),
        ("batch_size", batch_size.to_string()),
        ("num_workers", workers.to_string()),
        ("read_latency_ms", each_image(waiting_ms)),
        ("cpu_work_ms", each_image(computing_ms)),
        ("steps_in_flight", steps_in_flight.to_string()),
        ("slow_every", "0".into()),
        ("cache", "none".into()),
    ];
    settings.map(|(name, value)| (name.into(), value)).into()
}
