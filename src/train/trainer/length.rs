//! When a run ends, and what follows from how far it has come: evaluations, and the learning rate.

use super::Trainer;
use crate::config::{Config, Length};
use crate::device::{Rates, schedule};

/// However slow the steps, a run of `seconds` has this many, and this many from each worker.
const FEWEST_TIMED_STEPS: u64 = 12;
const FEWEST_TIMED_ROUNDS: u64 = 3;
/// A run of `seconds` moves through its schedule by the clock, in this many parts.
const TIMED_SCHEDULE_STEPS: u64 = 1000;
/// The first epochs are all evaluated. Later ones may last milliseconds, and go by the clock.
const ALWAYS_EVALUATED_EPOCHS: u32 = 20;
const EVALUATE_EVERY_MS: f64 = 1000.0;

impl Trainer<'_> {
    pub(super) fn is_done(&self) -> bool {
        let has_reached_length = match self.config.length() {
            Length::Steps(steps) => self.step >= steps,
            Length::Epochs(epochs) => {
                let is_between_epochs = self.loader.position().delivered.is_empty();
                self.epochs_done >= epochs && (is_between_epochs || self.config.min_seconds == 0.0)
            }
            Length::Seconds(seconds) => {
                let fewest = FEWEST_TIMED_STEPS.max(FEWEST_TIMED_ROUNDS * self.config.workers() as u64);
                self.trained_ms >= 1e3 * seconds && self.step >= fewest
            }
        };
        has_reached_length && self.trained_ms >= 1e3 * self.config.min_seconds
    }

    /// The settings with the length that `min_seconds` has come to, so that a checkpoint depends on no clock.
    pub(super) fn with_length_reached(&self) -> Config {
        let mut config = Config { min_seconds: 0.0, ..self.config.clone() };
        match config.length() {
            _ if self.config.min_seconds == 0.0 => {}
            Length::Steps(steps) => config.steps = Some(steps.max(self.step)),
            Length::Epochs(epochs) => {
                config.epochs =
                    epochs.max(self.epochs_done + u32::from(!self.is_done())).min(Config::MOST_EPOCHS)
            }
            Length::Seconds(seconds) => config.seconds = seconds.max(self.config.min_seconds),
        }
        config
    }

    pub(super) fn is_evaluation_due(&self) -> bool {
        self.epochs_done <= ALWAYS_EVALUATED_EPOCHS
            || self.trained_ms - self.evaluated_ms >= EVALUATE_EVERY_MS
    }

    /// The steps at the end of the run, once `delivered` batches have been, unless `seconds` decides that.
    pub(super) fn total_steps(&self, delivered: u64) -> Option<u64> {
        match self.config.length() {
            Length::Steps(steps) => Some(steps.max(delivered)),
            Length::Seconds(_) => None,
            Length::Epochs(epochs) => {
                let per_epoch = self.loader.batches_per_epoch() as u64;
                let whole_epochs = u64::from(epochs.saturating_sub(self.epochs_done)) * per_epoch;
                Some(delivered + whole_epochs.saturating_sub(per_epoch - self.loader.batches_left() as u64))
            }
        }
    }

    /// For the step whose batch has just been delivered.
    pub(super) fn rates(&self) -> Rates {
        let Config { schedule, optimizer, lr, momentum, seconds, .. } = self.config;
        let by_the_clock = || (TIMED_SCHEDULE_STEPS as f64 * self.trained_ms / (1e3 * seconds)) as u64;
        let (step, total_steps) = match self.total_steps(self.step + 1) {
            Some(total_steps) => (self.step, total_steps),
            None => (by_the_clock(), TIMED_SCHEDULE_STEPS),
        };
        let done = (step + 1) as f64 / total_steps as f64;
        Rates {
            lookahead: if self.config.lookahead { schedule::lookahead(self.step + 1, done) } else { 0.0 },
            ..schedule::rates(schedule, optimizer, lr, momentum, step, total_steps)
        }
    }
}
