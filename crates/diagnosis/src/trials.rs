//! What was measured by feeding a script's own loop from other sources, in turns with its loader as it is.

use serde::{Deserialize, Serialize};

use crate::analysis::{Knobs, NOTICEABLE};
use crate::text::fixed;

/// The cheapest settings that reach this share of the fastest are the best. It is a little stricter than what
/// counts as noticeable, so that the error of the measurement fits in too.
const CLOSE_ENOUGH: f64 = 0.97;
/// A gain whose spread is more than this share of it is rough.
const ROUGH: f64 = 0.1;

/// Empty if there were none. Otherwise the first is the loader as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trials(pub Vec<Trial>);

/// Its figures are of the training steps alone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// `None` for batches that are already loaded.
    pub settings: Option<Knobs>,
    pub images_per_s: f64,
    /// Over the loader as it is.
    pub gain: Gain,
    pub loader_wait_ms: f64,
    /// Those that were timed, in all of its turns.
    pub steps: usize,
    /// The data has fewer shards than it had workers.
    pub has_idle_workers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gain {
    pub factor: f64,
    /// Either side of it: twice its standard error over the rounds. `None` unless it was measured in several.
    pub spread: Option<f64>,
}

impl Gain {
    pub const fn of(factor: f64) -> Self {
        Self { factor, spread: None }
    }

    fn least(self) -> f64 {
        self.factor - self.spread.unwrap_or(0.0)
    }

    /// Whether it is both worth having and more than chance.
    pub fn is_clear(self) -> bool {
        self.factor >= NOTICEABLE && self.least() > 1.0
    }

    pub fn is_rough(self) -> bool {
        self.spread.is_some_and(|spread| spread > ROUGH * self.factor)
    }

    /// For a job that spends only this share of its time on what gets faster.
    pub fn over_the_whole(self, share: f64) -> Self {
        let factor = 1.0 / (1.0 - share + share / self.factor);
        Self { factor, spread: self.spread.map(|spread| spread * share * (factor / self.factor).powi(2)) }
    }

    /// As in "1.94× (± 0.03)".
    pub fn text(self) -> String {
        match self.spread {
            Some(spread) => format!("{}× (± {})", fixed(self.factor, 2), fixed(spread.max(0.01), 2)),
            None => format!("{}×", fixed(self.factor, 2)),
        }
    }
}

impl Trials {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// With the loader as it is at this speed, and each gain as it was.
    pub fn at_the_speed_of(mut self, images_per_s: f64) -> Self {
        for trial in &mut self.0 {
            trial.images_per_s = images_per_s * trial.gain.factor;
        }
        self
    }

    pub fn ceiling(&self) -> Option<&Trial> {
        self.0.iter().find(|trial| trial.settings.is_none())
    }

    /// The first is the loader as it is.
    pub fn of_settings(&self) -> impl Iterator<Item = (Knobs, &Trial)> {
        self.0.iter().filter_map(|trial| Some((trial.settings?, trial)))
    }

    pub fn with(&self, knobs: Knobs) -> Option<&Trial> {
        self.0.iter().find(|trial| trial.settings == Some(knobs.effective()))
    }

    /// Settings take the place of the script's own only if they are clearly faster, or cheaper and surely as fast.
    pub fn best(&self) -> Option<(Knobs, &Trial)> {
        let (present, _) = self.of_settings().next()?;
        let sensible = || self.of_settings().filter(|(knobs, it)| *knobs == present || !it.has_idle_workers);
        let clear_gains = sensible().map(|(_, it)| it.gain).filter(|gain| gain.is_clear());
        let fastest = clear_gains.fold(1.0, |most, gain| gain.factor.max(most));
        let will_do = |&(knobs, trial): &(Knobs, &Trial)| {
            let is_a_saving = knobs.price() <= present.price() && trial.gain.least() * NOTICEABLE >= 1.0;
            trial.gain.factor >= CLOSE_ENOUGH * fastest && (trial.gain.is_clear() || is_a_saving)
        };
        sensible().filter(will_do).min_by_key(|(knobs, _)| knobs.price())
    }

    pub fn cheapest_of_the_fast(&self) -> Option<Knobs> {
        let fastest = self.of_settings().map(|(_, trial)| trial.images_per_s).fold(0.0, f64::max);
        let fast = self.of_settings().filter(|(_, trial)| trial.images_per_s >= CLOSE_ENOUGH * fastest);
        fast.map(|(knobs, _)| knobs).min_by_key(|knobs| knobs.price())
    }

    /// Whether nothing was seen to gain, though the rounds differed so much that something might.
    pub fn cannot_tell(&self) -> bool {
        let gains = || self.of_settings().map(|(_, trial)| trial.gain);
        let may_gain = |gain: Gain| gain.is_rough() && 2.0 * gain.factor - gain.least() > NOTICEABLE;
        !gains().any(Gain::is_clear) && gains().any(may_gain)
    }

    /// With the head first, and the loaded batches last.
    pub fn table(&self) -> Vec<Vec<String>> {
        let mut rows = vec![vec![t!(column_fed_by), t!(unit_samples_per_s), t!(column_gain)]];
        for (index, (knobs, trial)) in self.of_settings().enumerate() {
            let (settings, speed) = (knobs.as_arguments(), fixed(trial.images_per_s, 0));
            rows.push(match index {
                0 => vec![t!(record_as_it_is, settings), speed, String::new()],
                _ => vec![settings, speed, trial.gain.text()],
            });
        }
        if let Some(Trial { images_per_s, gain, .. }) = self.ceiling() {
            rows.push(vec![t!(row_loaded_batches), fixed(*images_per_s, 0), gain.text()]);
        }
        rows
    }
}
