//! Sweep: one run for each combination of some settings' values.

use serde::{Deserialize, Serialize};

use super::{Halt, Runner, Series, briefly};
use crate::config::{Config, Kind, Setting};
use crate::error::{Error, Result};

const MOST_RUNS: usize = 256;

/// A setting to vary, and its values as [`Setting::text`] writes them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    pub setting: String,
    pub values: Vec<String>,
}

impl Axis {
    /// Values are separated by commas, or by semicolons where they hold commas themselves.
    pub fn new(name: &str, values: &str) -> Result<Self> {
        let setting = Setting::named(name)?;
        if setting.name == "data" {
            return Err(Error::settings("A sweep runs on one data set, so data cannot be varied."));
        }
        let lists = matches!(setting.kind, Kind::Layers | Kind::AugmentList) && values.contains(';');
        let read = |text| {
            let mut config = Config::default();
            setting.assign(&mut config, text).map(|()| setting.text(&config))
        };
        let values = values.split(if lists { ';' } else { ',' }).filter(|text| !text.trim().is_empty());
        let values: Vec<_> = values.map(read).collect::<Result<_>>()?;
        if values.is_empty() {
            return Err(Error::settings(format!(
                "There are no values for {name}. Give some, such as 0,2,4."
            )));
        }
        Ok(Self { setting: setting.name.into(), values })
    }
}

pub(super) async fn run(
    series: &mut Series<'_, impl Runner>,
    base: &Config,
    axes: &[Axis],
) -> Result<(), Halt> {
    let runs = combinations(base, axes)?;
    for (config, label) in &runs {
        series.measure(&briefly(config), label.trim().into(), Some(runs.len())).await?;
    }
    Ok(())
}

/// All are checked before the first one runs.
fn combinations(base: &Config, axes: &[Axis]) -> Result<Vec<(Config, String)>> {
    let mut runs = vec![(base.clone(), String::new())];
    for (place, Axis { setting, values }) in axes.iter().enumerate() {
        if axes[..place].iter().any(|earlier| earlier.setting == *setting) {
            return Err(Error::settings(format!(
                "{setting} is varied twice. Give all its values in one list."
            )));
        }
        if runs.len() * values.len() > MOST_RUNS {
            return Err(Error::settings(format!(
                "That sweep has more than {MOST_RUNS} runs. Give fewer values."
            )));
        }
        let combine = |((config, label), value): (&(Config, String), &String)| {
            let mut config = config.clone();
            config.set(setting, value).map(|()| (config, format!("{label} {setting}={value}")))
        };
        let pairs = runs.iter().flat_map(|run| values.iter().map(move |value| (run, value)));
        runs = pairs.map(combine).collect::<Result<_>>()?;
    }
    runs.iter().try_for_each(|(config, _)| config.check())?;
    Ok(runs)
}
