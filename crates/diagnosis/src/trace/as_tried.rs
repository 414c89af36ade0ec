//! A run for each of the settings that were tried on a recorded loop, as a sweep reports them.

use super::run::{JobRun, Loader};
use crate::analysis::{Knobs, Verdict, ratio};
use crate::evidence::Source;
use crate::summary::Summary;
use crate::text::fixed;

impl JobRun {
    /// `None` unless a trial had these settings. A trial keeps only totals, so the run has no steps.
    pub fn as_tried(&self, knobs: Knobs) -> Option<Self> {
        let (own, knobs) = (&self.summary, knobs.effective());
        let trial = own.trials.with(knobs)?;
        let step_ms = ratio(own.step_ms * own.images_per_s, trial.images_per_s);
        // What a step takes beyond one on loaded batches is lost to loading, as far as the loop waited.
        let lost_share =
            own.trials.ceiling().map_or(1.0, |it| 1.0 - ratio(trial.gain.factor, it.gain.factor));
        let starved_share = lost_share.min(ratio(trial.loader_wait_ms, step_ms)).clamp(0.0, 1.0);
        let utilization =
            ratio(own.gpu_utilization, 1.0 - own.gpu_starved_share).min(1.0) * (1.0 - starved_share);

        let mut summary = Summary::with_no_findings(sentence!(
            headline_of_a_trial,
            settings = knobs.as_arguments(),
            speed = fixed(trial.images_per_s, 0),
            gain = trial.gain.text()
        ));
        summary.source = Source::Probe;
        summary.images_per_s = trial.images_per_s;
        summary.step_ms = step_ms;
        summary.loader_wait_ms = trial.loader_wait_ms;
        summary.gpu_busy_ms = utilization * step_ms;
        summary.gpu_utilization = utilization;
        summary.gpu_starved_share = starved_share;
        summary.gpu_idle_share = (1.0 - utilization - starved_share).max(0.0);
        summary.verdict = Verdict::of(starved_share, summary.gpu_idle_share);
        summary.steps = trial.steps;
        summary.unknown.cpu = true;

        let mut facts = self.facts;
        facts.loader = facts.loader.map(|loader| loader.with_knobs(knobs));
        let loader = Loader {
            num_workers: Some(knobs.num_workers),
            prefetch_factor: (knobs.num_workers > 0).then_some(knobs.prefetch_factor),
            persistent_workers: Some(knobs.persistent_workers),
            in_order: Some(knobs.in_order),
            ..self.loader.clone()
        };
        let (steps, timeline) = (Vec::new(), Vec::new());
        Some(Self { loader, summary, facts, steps, omitted_steps: trial.steps, timeline, ..self.clone() })
    }
}
