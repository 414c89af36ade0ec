//! Sweep: one run for each combination of some settings' values.

use serde::{Deserialize, Serialize};

use super::series::{Runner, Series, Trial};
use crate::config::{Config, Kind, Part, Setting};
use crate::error::{Error, Result};
use crate::train::Halt;

const MOST_RUNS: usize = 256;
const MOST_REPEATS: usize = 3;

/// A study is about speed, so a run whose length the user did not give lasts seconds and is not evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunDefaults {
    sets_length: bool,
    skips_evaluation: bool,
}

impl RunDefaults {
    const SECONDS: f64 = 3.0;
    const MOST_SECONDS: f64 = 60.0;

    pub fn new(base: &Config, given: impl Fn(&str) -> bool) -> Self {
        let sets_length = !base.has_chosen_length(&given);
        Self { sets_length, skips_evaluation: sets_length && !given("evaluate") }
    }

    pub fn applied_to(self, config: &Config) -> Config {
        let seconds = if self.sets_length { Self::SECONDS } else { config.seconds };
        Config { seconds, evaluate: config.evaluate && !self.skips_evaluation, ..config.clone() }
    }

    pub(super) fn trial(self, label: String, config: &Config) -> Trial {
        Trial {
            label,
            config: self.applied_to(config),
            most_seconds: if self.sets_length { Self::MOST_SECONDS } else { 0.0 },
        }
    }
}

/// A setting to vary, and its values as [`Setting::text`] writes them.
#[derive(Debug)]
pub struct Axis {
    setting: &'static Setting,
    values: Vec<String>,
}

impl Axis {
    /// Values are separated by commas, or by semicolons where they hold commas themselves.
    pub fn new(name: &str, values: &str) -> Result<Self> {
        let setting = Setting::named(name)?;
        if setting.builds(Part::Dataset) {
            return Err(Error::settings(t!(sweep_varies_data)));
        }
        let lists = matches!(setting.kind, Kind::Layers | Kind::AugmentList) && values.contains(';');
        let read = |text| {
            let mut config = Config::default();
            setting.assign(&mut config, text).map(|()| setting.text(&config))
        };
        let values = values.split(if lists { ';' } else { ',' }).filter(|text| !text.trim().is_empty());
        let values: Vec<_> = values.map(read).collect::<Result<_>>()?;
        if values.is_empty() {
            return Err(Error::settings(t!(sweep_no_values, name)));
        }
        Ok(Self { setting, values })
    }

    /// For a user's script, of which only the loader can be set.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn loader_combinations(
        axes: &[Self],
        base: crate::diagnosis::Knobs,
    ) -> Result<Vec<crate::diagnosis::Knobs>> {
        let can_be_set = |axis: &&Self| {
            ["num_workers", "prefetch_factor", "persistent_workers", "in_order"].contains(&axis.setting.name)
        };
        if let Some(axis) = axes.iter().find(|axis| !can_be_set(axis)) {
            return Err(Error::settings(t!(sweep_cannot_vary_in_script, name = axis.setting.name)));
        }
        Ok(combinations(&Config::default().with_knobs(base), axes)?.iter().map(Config::knobs).collect())
    }
}

fn combinations(base: &Config, axes: &[Axis]) -> Result<Vec<Config>> {
    let mut configs = vec![base.clone()];
    for Axis { setting, values } in axes {
        if axes.iter().filter(|axis| axis.setting.name == setting.name).count() > 1 {
            return Err(Error::settings(t!(sweep_varies_twice, name = setting.name)));
        }
        if configs.len() * values.len() > MOST_RUNS {
            return Err(Error::settings(t!(sweep_too_large, most = MOST_RUNS)));
        }
        let pairs = configs.iter().flat_map(|config| values.iter().map(move |value| (config.clone(), value)));
        configs = pairs
            .map(|(mut config, value)| setting.assign(&mut config, value).map(|()| config))
            .collect::<Result<_>>()?;
    }
    Ok(configs)
}

/// One run for each combination of the axes' values; the last axis changes fastest.
pub(super) fn trials(base: &Config, given: impl Fn(&str) -> bool, axes: &[Axis]) -> Result<Vec<Trial>> {
    let configs = combinations(base, axes)?;
    let varies = |name: &str| axes.iter().any(|axis| axis.setting.name == name);
    let varied = || axes.iter().map(|axis| axis.setting);
    let trial = |config: Config| {
        config.check()?;
        let ends_by = config.length().setting();
        let is_overridden = |it: &&Setting| {
            it.builds(Part::Length) && ![ends_by, "min_seconds"].contains(&it.name) && ends_by != "epochs"
        };
        if let Some(overridden) = varied().find(is_overridden) {
            return Err(Error::settings(t!(
                sweep_length_overridden,
                name = overridden.name,
                other = ends_by
            )));
        }
        let defaults = RunDefaults::new(&config, |name| given(name) || varies(name));
        Ok(defaults.trial(config.describe(varied()), &config))
    };
    configs.into_iter().map(trial).collect()
}

/// The fastest was picked partly for its luck, so it is run again, and so is any that then overtakes it.
pub(super) async fn run(series: &mut Series<'_, impl Runner>, trials: &[Trial]) -> Result<(), Halt> {
    series.measure_all(trials).await?;
    for _ in 0..MOST_REPEATS {
        let Some((fastest, _)) = series.study.fastest().filter(|_| trials.len() > 1) else { break };
        if !series.confirm(fastest, &trials[fastest].label).await? {
            break;
        }
    }
    Ok(())
}
