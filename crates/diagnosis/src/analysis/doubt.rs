//! Whether a recording can be trusted to stand for a long run, and the model to stand for the recording.

use super::costs::Costs;
use super::figures::{Figures, STARVED};
use super::recording::Recording;
use super::span::Stage;
use super::totals::ratio;

/// Fewer counted steps than this, or less time, say nothing.
const LEAST_STEPS: usize = 4;
const LEAST_MS: f64 = 100.0;
/// How far the counted steps may be from whole epochs of a long run, and the model from what was measured.
const FAIR: f64 = 1.06;
const REPRODUCED: f64 = 1.15;
/// In a run too long to replay, how far its recent costs may be from its average speed.
const STEADY: f64 = 1.25;
/// A job that gets less of the CPU time that it is ready for has company.
const CROWDED_OUT: f64 = 0.75;
/// Loading that computes for more than this share of its time is slowed by such company.
const MUCH_COMPUTING: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    /// A run of `steps` would do, and take about `ms`.
    TooShort { steps: usize, ms: f64 },
    /// The job got only this share of the CPU time that it was ready for.
    CoresTakenByOthers { share_got: f64, spoils_predictions: bool },
    /// In images a second.
    NotReproduced { modelled: f64, measured: f64 },
}

impl Doubt {
    pub fn of(recording: &Recording, figures: &Figures, costs: &Costs) -> Option<Self> {
        let (rhythm, loader, is_whole) = (recording.rhythm(), &costs.loader, recording.is_whole());
        let mut run = recording.recent();
        run.retain(|step| step.trainer == 0);
        let warmup = if is_whole { figures.warmup_steps } else { rhythm.warmup_steps(run.len(), 0) };
        let counted = &run[warmup.min(run.len())..];
        let epoch = costs.epoch(loader);
        let (steady, batches) = (costs.speed(loader, epoch.ms), loader.batches.max(1));
        let too_short = || {
            let step_ms = (epoch.ms / batches as f64).max(1e-3);
            let least = (recording.steps() + 1).max((4.0 * LEAST_MS / step_ms) as usize).max(4 * LEAST_STEPS);
            let within_an_epoch =
                least.max(2 * recording.steps()).max(16 * rhythm.queue).max(4 * rhythm.round);
            let will_do = within_an_epoch < batches
                && are_within(FAIR.sqrt(), epoch.middle_step_ms, step_ms)
                && !loader.has_stragglers();
            let steps = if will_do || rhythm.epoch == 1 && batches > 1 {
                within_an_epoch
            } else {
                least.div_ceil(batches).max(2) * batches
            };
            let steps = steps.max(3 * loader.pause_every);
            Some(Self::TooShort { steps, ms: steps as f64 * step_ms })
        };
        let misses_stragglers = loader.has_stragglers() && recording.steps() < loader.straggler_every;
        let misses_pauses = recording.steps() <= loader.pause_every;
        if counted.len() < LEAST_STEPS || figures.elapsed_ms < LEAST_MS || misses_stragglers || misses_pauses
        {
            return too_short();
        }

        let images = 1e3 * (costs.trainers * counted.iter().map(|step| step.samples).sum::<usize>()) as f64;
        let modelled = ratio(images, costs.replay_ms(&run, warmup, is_whole));
        let measured = ratio(images, counted.iter().map(|step| step.device_lane_ms()).sum());
        let counted_steps = recording.steps() - figures.warmup_steps;
        let has_whole_periods =
            [rhythm.epoch, rhythm.pause].iter().all(|&it| counted_steps.is_multiple_of(it));
        let is_fair = if has_whole_periods && figures.warmup_steps > 0 {
            true
        } else if is_whole {
            are_within(FAIR, modelled, steady)
        } else {
            let pause_ms = epoch.ms - batches as f64 * epoch.middle_step_ms;
            let starts_a_step = ratio(figures.epoch_starts as f64, figures.steps as f64);
            are_within(FAIR, epoch.middle_step_ms + starts_a_step * pause_ms, epoch.ms / batches as f64)
        };
        if !is_fair {
            return too_short();
        }

        let crowded = costs.share_of_cores_got.filter(|&share| share < CROWDED_OUT);
        let pairs = [(REPRODUCED, modelled, measured), (STEADY, steady, figures.images_per_s)];
        let wrong =
            pairs.into_iter().find(|&(factor, modelled, measured)| !are_within(factor, modelled, measured));
        // Other programs matter to a job that waits for loading that computes.
        let computes = figures.loading_ms(Stage::computes) > MUCH_COMPUTING * figures.loading_ms(|_| true);
        let spoils_predictions = wrong.is_some() || (computes && figures.starved_share >= STARVED);
        let crowded = crowded.map(|share_got| Self::CoresTakenByOthers { share_got, spoils_predictions });
        crowded.or(wrong.map(|(_, modelled, measured)| Self::NotReproduced { modelled, measured }))
    }

    pub fn rules_out_predictions(self) -> bool {
        !matches!(self, Self::CoresTakenByOthers { spoils_predictions: false, .. })
    }
}

fn are_within(factor: f64, a: f64, b: f64) -> bool {
    a <= factor * b && b <= factor * a
}
