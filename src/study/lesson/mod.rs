//! Lessons. A [`Lesson`] is a data file; calibration scales it to this machine, its runs are real, and
//! whether they showed the effect is decided from their reports alone. A [`Sitting`] leads through that.

mod calibrate;
mod file;
mod metric;
mod sitting;
#[cfg(test)]
pub mod tests;
mod words;
mod workload;

pub(super) use calibrate::calibrate;
pub use calibrate::{Calibration, Trial};
pub use metric::Metric;
use serde::{Deserialize, Serialize};
pub use sitting::{Findings, Outcome, Sitting};

use crate::config::{Config, Kind, Setting};
use crate::error::{Error, Result};

/// A lesson as its file has it. docs/teaching.md describes each field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    version: u32,
    /// The file's name without `.toml`.
    #[serde(default)]
    pub name: String,
    pub title: String,
    pub story: String,
    observation: String,
    question: String,
    pub choices: Vec<String>,
    /// Counted from 1.
    answer: usize,
    explanation: String,
    pytorch: String,
    /// For every run.
    #[serde(default)]
    settings: Settings,
    #[serde(rename = "run")]
    runs: Vec<Run>,
    #[serde(default)]
    scale: Scale,
    #[serde(default)]
    needs: Needs,
    claim: Claim,
    /// What must not get worse meanwhile.
    holds: Option<Holds>,
    pub source: Option<Source>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Run {
    label: String,
    #[serde(default)]
    settings: Settings,
    /// Replaces the scale's, for this run.
    load_by: Option<Vec<LoadBy>>,
}

/// The workload, in units of this machine's training step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Scale {
    steps: u64,
    batches_per_epoch: Option<usize>,
    /// Loading a batch takes this many steps, and this many more for each core.
    load: f64,
    load_per_core: f64,
    /// One way, or real decoding and then the way to fall back on.
    load_by: Vec<LoadBy>,
    /// Real decoding suits only a machine with this many cores that training leaves free.
    spare_cores: usize,
    worker_start: f64,
}

impl Default for Scale {
    fn default() -> Self {
        Self {
            steps: 40,
            batches_per_epoch: None,
            load: 0.0,
            load_per_core: 0.0,
            load_by: vec![LoadBy::Decoding, LoadBy::Waiting],
            spare_cores: 0,
            worker_start: 0.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum LoadBy {
    /// Real: the images are stored as larger JPEGs.
    Decoding,
    /// Simulated, by `read_latency_ms`.
    Waiting,
    /// Simulated, by `cpu_work_ms`.
    Computing,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Needs {
    gpu: bool,
    /// A software adapter will not do.
    hardware_gpu: bool,
    least_cores: usize,
    most_cores: Option<usize>,
}

/// The factor by which a summary field must move from the first run to the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub metric: String,
    pub direction: Direction,
    pub by: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
}

/// A summary field that in the last run must be at least this share of what it was in the first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Holds {
    metric: String,
    at_least: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub says: String,
    pub title: String,
    pub url: String,
}

/// Such as `num_workers=4*cores shuffle=false`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Settings(String);

impl Settings {
    fn pairs(&self) -> impl Iterator<Item = Result<(&'static Setting, &str)>> {
        self.0.split_whitespace().map(|pair| match pair.split_once('=') {
            Some((name, value)) => Ok((Setting::named(name)?, value)),
            None => Err(Error::settings(format!("{pair} has no value. Write it as num_workers=4."))),
        })
    }

    fn name(&self, name: &str) -> bool {
        self.pairs().flatten().any(|(setting, _)| setting.name == name)
    }

    fn apply(&self, config: &mut Config, cores: usize) -> Result<()> {
        self.pairs().try_for_each(|pair| {
            let (setting, value) = pair?;
            let times = if value == "cores" { Some("1") } else { value.strip_suffix("*cores") };
            match (times.and_then(|times| times.parse::<u64>().ok()), setting.kind) {
                (Some(times), Kind::Whole(_, most) | Kind::WholeOr(_, _, most)) => {
                    setting.assign(config, &times.saturating_mul(cores as u64).min(most).to_string())
                }
                _ => setting.assign(config, value),
            }
        })
    }
}

impl Lesson {
    /// The settings of one of the runs, before any scaling.
    fn config(&self, run: &Run, base: &Config, cores: usize) -> Result<Config> {
        let mut config = base.clone();
        self.settings.apply(&mut config, cores)?;
        run.settings.apply(&mut config, cores)?;
        Ok(config)
    }

    /// What the file says of the first run, for a picture of it before calibration.
    pub fn first_config(&self, cores: usize) -> Config {
        self.config(&self.runs[0], &Config::default(), cores).unwrap_or_default()
    }

    /// Whether the file chooses this setting for the run, so that calibration must leave it alone.
    fn fixes(&self, run: &Run, name: &str) -> bool {
        self.settings.name(name) || run.settings.name(name)
    }

    fn load_by<'a>(&'a self, run: &'a Run) -> &'a [LoadBy] {
        run.load_by.as_ref().unwrap_or(&self.scale.load_by)
    }
}
