//! Sweep: one run for each combination of some settings' values.

use serde::{Deserialize, Serialize};

use super::series::Trial;
use crate::config::{Config, Kind, Part, Setting};
use crate::error::{Error, Result};

const MOST_RUNS: usize = 256;

/// A study is about speed, so a run whose length the user did not give lasts seconds and is not evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunDefaults {
    sets_length: bool,
    skips_evaluation: bool,
}

impl RunDefaults {
    const SECONDS: f64 = 3.0;

    pub fn new(base: &Config, given: impl Fn(&str) -> bool) -> Self {
        let sets_length = !given("epochs") && base.length() == Config::default().length();
        Self { sets_length, skips_evaluation: sets_length && !given("evaluate") }
    }

    pub fn applied_to(self, config: &Config) -> Config {
        let seconds = if self.sets_length { Self::SECONDS } else { config.seconds };
        Config { seconds, evaluate: config.evaluate && !self.skips_evaluation, ..config.clone() }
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
}

/// One run for each combination of the axes' values; the last axis changes fastest.
pub(super) fn trials(base: &Config, given: impl Fn(&str) -> bool, axes: &[Axis]) -> Result<Vec<Trial>> {
    let varies = |name: &str| axes.iter().filter(|axis| axis.setting.name == name).count();
    let mut configs = vec![base.clone()];
    for Axis { setting, values } in axes {
        if varies(setting.name) > 1 {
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
    let varied = || axes.iter().map(|axis| axis.setting);
    let trial = |config: Config| {
        config.check()?;
        let ends_by = config.length().setting();
        let is_overridden =
            |it: &&Setting| it.builds(Part::Length) && it.name != ends_by && ends_by != "epochs";
        if let Some(overridden) = varied().find(is_overridden) {
            return Err(Error::settings(t!(
                sweep_length_overridden,
                name = overridden.name,
                other = ends_by
            )));
        }
        let defaults = RunDefaults::new(&config, |name| given(name) || varies(name) > 0);
        Ok(Trial { label: config.describe(varied()), config: defaults.applied_to(&config) })
    };
    configs.into_iter().map(trial).collect()
}
