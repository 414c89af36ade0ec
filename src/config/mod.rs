//! Settings. One table (`table.rs`) defines each of them once; the flags, the page's query, the form
//! and the report's `config` all come from it.

mod choices;
mod parts;
mod recipe;
mod setting;
mod table;
#[cfg(test)]
mod tests;
mod value;

pub use choices::*;
pub use parts::{Group, Part};
pub use table::{Config, SETTINGS, Setting};
pub use value::{Kind, flag};

use crate::diagnosis::Knobs;
use crate::error::{Error, Result};
use crate::scheduler::{Interludes, Policy};

const WATCHABLE_SECONDS: f64 = 10.0;

/// The one of `steps`, `seconds` and `epochs` that ends a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    Steps(u64),
    Seconds(f64),
    Epochs(u32),
}

impl Length {
    pub fn setting(self) -> &'static str {
        match self {
            Self::Steps(_) => "steps",
            Self::Seconds(_) => "seconds",
            Self::Epochs(_) => "epochs",
        }
    }
}

impl Config {
    pub(crate) fn knobs(&self) -> Knobs {
        let Self { num_workers, prefetch_factor, persistent_workers, in_order, .. } = *self;
        Knobs { num_workers, prefetch_factor, persistent_workers, in_order }
    }

    pub(crate) fn with_knobs(&self, knobs: Knobs) -> Self {
        let Knobs { num_workers, prefetch_factor, persistent_workers, in_order } = knobs;
        Self { num_workers, prefetch_factor, persistent_workers, in_order, ..self.clone() }
    }

    pub(crate) const MOST_EPOCHS: u32 = 1_000_000;

    /// Sets one setting by name, from text as it is written in a flag or a link. A `recipe` changes the settings that
    /// are at their defaults, so set it first.
    ///
    /// ```
    /// let mut config = loaderlab::Config::default();
    /// config.set("num_workers", "2")?;
    /// assert!(config.set("num_workers", "lots").is_err());
    /// assert_eq!(config.get("num-workers")?, "2");
    /// # Ok::<(), loaderlab::Error>(())
    /// ```
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        Setting::named(name)?.assign(self, value)
    }

    /// The value of one setting, as [`set`](Self::set) takes it.
    pub fn get(&self, name: &str) -> Result<String> {
        Ok(Setting::named(name)?.text(self))
    }

    /// The settings whose values are not the same in `other`.
    pub(crate) fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'static Setting> + 'a {
        SETTINGS.iter().filter(|setting| setting.text(self) != setting.text(other))
    }

    /// Whether going from these settings to `other` takes a new `part`.
    pub(crate) fn rebuilds(&self, other: &Self, part: Part) -> bool {
        self.differences(other).any(|setting| setting.builds(part))
    }

    /// These settings, with those of `other` that are `chosen`.
    pub(crate) fn taking(&self, other: &Self, chosen: impl Fn(&Setting) -> bool) -> Self {
        let mut config = self.clone();
        SETTINGS
            .iter()
            .filter(|setting| chosen(setting))
            .for_each(|setting| (setting.copy)(other, &mut config));
        config
    }

    /// These settings, with those of `wanted` that can change during a run.
    pub(crate) fn changed_mid_run(&self, wanted: &Self) -> Self {
        self.taking(wanted, Setting::can_change_mid_run)
    }

    /// Checks every value, as one that comes from a file may be anything, and that they go together.
    pub(crate) fn check(&self) -> Result<()> {
        let mut scratch = Self::default();
        SETTINGS.iter().try_for_each(|setting| setting.assign(&mut scratch, &setting.text(self)))?;
        if self.stored_size != 32 && !matches!(self.encoding, Encoding::Png | Encoding::Jpeg) {
            return Err(Error::settings(t!(stored_size_needs_encoding, size = self.stored_size)));
        }
        if self.simulates_gpu() && !self.dry_run {
            return Err(Error::settings(t!(simulated_gpu_needs_dry_run)));
        }
        if self.simulates_gpu() && self.trainers > 1 {
            return Err(Error::settings(t!(simulated_gpu_needs_one_trainer)));
        }
        for pair in [[Augment::Crop, Augment::Translate], [Augment::Flip, Augment::AlternateFlip]] {
            if pair.iter().all(|augment| self.augment.contains(augment)) {
                return Err(Error::settings(t!(
                    augments_clash,
                    first = pair[0].word(),
                    second = pair[1].word()
                )));
            }
        }
        if self.min_seconds > 0.0 && !self.can_run_on() {
            return Err(Error::settings(t!(min_seconds_with_schedule)));
        }
        Ok(())
    }

    /// `given` says whether the user gave a setting a value, even its default.
    pub(crate) fn has_chosen_length(&self, given: impl Fn(&str) -> bool) -> bool {
        given("epochs") || given("min_seconds") || self.rebuilds(&Self::default(), Part::Length)
    }

    /// A real GPU is through the default epochs before anyone has seen them, so a run whose length
    /// nobody chose goes on for a while.
    pub(crate) fn long_enough_to_watch(&self, given: impl Fn(&str) -> bool) -> Self {
        let is_free = !self.has_chosen_length(given) && self.can_run_on();
        Self { min_seconds: if is_free { WATCHABLE_SECONDS } else { self.min_seconds }, ..self.clone() }
    }

    /// Whether `min_seconds` may be set. A schedule has to know its steps, and so has `lookahead`.
    pub(crate) fn can_run_on(&self) -> bool {
        self.schedule == Schedule::Constant && !self.lookahead
    }

    pub(crate) fn simulates_gpu(&self) -> bool {
        self.gpu_step_ms > 0.0
    }

    /// Whether the loader runs with no device behind it, real or simulated.
    pub(crate) fn only_loads(&self) -> bool {
        self.dry_run && !self.simulates_gpu()
    }

    pub(crate) fn length(&self) -> Length {
        match self.steps {
            Some(steps) => Length::Steps(steps),
            None if self.seconds > 0.0 => Length::Seconds(self.seconds),
            None => Length::Epochs(self.epochs),
        }
    }

    /// The loader workers that a run starts: none when the data is already on the GPU.
    pub(crate) fn workers(&self) -> usize {
        if self.cache == Cache::Gpu { 0 } else { self.num_workers }
    }

    pub(crate) fn policy(&self) -> Policy {
        Policy { workers: self.workers(), prefetch_factor: self.prefetch_factor, in_order: self.in_order }
    }

    pub(crate) fn interludes(&self) -> Interludes {
        Interludes { host_work_ms: self.host_work_ms, pause_every: self.pause_every, pause_ms: self.pause_ms }
    }

    /// The simulated costs that are in force, to label wherever the run is shown.
    pub(crate) fn simulated(&self) -> Vec<String> {
        let costs = [
            ("read_latency_ms", self.read_latency_ms, self.cache == Cache::None),
            ("cpu_work_ms", self.cpu_work_ms, self.cache != Cache::Gpu),
            ("worker_start_ms", self.worker_start_ms, self.workers() > 0),
            ("host_work_ms", self.host_work_ms, true),
            ("pause_every", self.pause_every as f64, self.pause_ms > 0.0),
            ("pause_ms", self.pause_ms, self.pause_every > 0),
            ("gpu_step_ms", self.gpu_step_ms, true),
        ];
        let paid = costs.iter().filter(|&&(_, ms, applies)| applies && ms > 0.0);
        paid.map(|(name, ms, _)| format!("{name}={ms}")).collect()
    }

    /// Such as `num_workers=4 prefetch_factor=1`.
    pub(crate) fn describe<'a>(&self, settings: impl IntoIterator<Item = &'a Setting>) -> String {
        let pairs: Vec<_> = settings.into_iter().map(|it| format!("{}={}", it.name, it.text(self))).collect();
        pairs.join(" ")
    }
}
