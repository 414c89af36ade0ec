//! A lesson as its file has it. docs/teaching.md describes each field.

use serde::{Deserialize, Serialize};

use super::placeholders;
use crate::config::{Config, Kind, Part, Setting};
use crate::error::{Error, Result};
use crate::study::format::Claim;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    pub(super) version: u32,
    /// The file's name without `.toml`.
    #[serde(default)]
    pub name: String,
    /// Where the file is, with its closing slash. A built-in lesson has none.
    #[serde(default)]
    pub(super) folder: Option<String>,
    /// Only the challenge has one.
    #[serde(default)]
    pub seed: Option<u64>,
    pub title: String,
    pub story: String,
    /// Lines that are quoted under the story.
    #[serde(default)]
    pub exhibit: Vec<String>,
    pub(super) observation: String,
    pub(super) question: String,
    pub choices: Vec<String>,
    /// Counted from 1.
    pub answer: usize,
    pub(super) explanation: String,
    pub(super) pytorch: String,
    /// For every run.
    #[serde(default)]
    pub(super) settings: Settings,
    #[serde(rename = "run")]
    pub(super) runs: Vec<Run>,
    #[serde(default)]
    pub(super) scale: Scale,
    #[serde(default)]
    pub(super) needs: Needs,
    pub(super) claim: Claim,
    /// What must not get worse meanwhile.
    pub(super) holds: Option<Holds>,
    pub source: Option<Source>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Run {
    pub(super) label: String,
    #[serde(default)]
    pub(super) settings: Settings,
    /// Replaces the scale's, for this run.
    pub(super) load_by: Option<Vec<LoadBy>>,
}

impl Run {
    /// A run does without one of the scale's costs by setting it to 0.
    pub(super) fn leaves_out(&self, config: &Config, name: &str) -> bool {
        self.settings.names(name) && config.get(name).is_ok_and(|value| value == "0")
    }
}

/// The workload, in units of this machine's training step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Scale {
    pub(super) steps: u64,
    /// A run goes on for this long at least, so that it can be watched.
    pub(super) seconds: f64,
    pub(super) batches_per_epoch: Option<usize>,
    /// Loading a batch takes this many steps, and this many more for each core.
    pub(super) load: f64,
    pub(super) load_per_core: f64,
    /// One way, or real decoding and then the way to fall back on.
    pub(super) load_by: Vec<LoadBy>,
    /// Real decoding suits only a machine with this many cores that training leaves free.
    pub(super) spare_cores: usize,
    pub(super) worker_start: f64,
    pub(super) host_work: f64,
    pub(super) pause: f64,
}

impl Default for Scale {
    fn default() -> Self {
        Self {
            steps: 40,
            seconds: 2.0,
            batches_per_epoch: None,
            load: 0.0,
            load_per_core: 0.0,
            load_by: vec![LoadBy::Decoding, LoadBy::Waiting],
            spare_cores: 0,
            worker_start: 0.0,
            host_work: 0.0,
            pause: 0.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum LoadBy {
    /// Real: the images are stored as larger JPEGs.
    Decoding,
    /// Simulated, by `read_latency_ms`.
    Waiting,
    /// Simulated, by `cpu_work_ms`.
    Computing,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Needs {
    pub(super) gpu: bool,
    /// A software adapter will not do.
    pub(super) hardware_gpu: bool,
    pub(super) least_cores: usize,
    pub(super) most_cores: Option<usize>,
}

/// A summary field that in the last run must be at least this share of what it was in the first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Holds {
    pub(super) metric: String,
    pub(super) at_least: f64,
    /// For a lesson which says that it stays about the same.
    pub(super) at_most: Option<f64>,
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
pub(super) struct Settings(String);

impl Settings {
    fn pairs(&self) -> impl Iterator<Item = Result<(&'static Setting, &str)>> {
        self.0.split_whitespace().map(|pair| match pair.split_once('=') {
            Some((name, value)) => Ok((Setting::named(name)?, value)),
            None => Err(Error::settings(t!(lesson_setting_without_value, pair))),
        })
    }

    fn names(&self, name: &str) -> bool {
        self.pairs().flatten().any(|(setting, _)| setting.name == name)
    }

    pub(super) fn choose_data(&self) -> bool {
        self.pairs().flatten().any(|(setting, _)| setting.builds(Part::Dataset))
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
    pub fn is_built_in(&self) -> bool {
        self.folder.is_none()
    }

    /// The `data` and `labels` settings of a lesson that has data of its own, which is found from its file.
    pub fn data(&self) -> Option<(String, String)> {
        let Config { data, labels, .. } = self.first_config(1);
        let data = data?;
        let is_relative = !data.contains(':') && !data.starts_with(['/', '\\']);
        Some(([self.folder.as_deref().filter(|_| is_relative).unwrap_or_default(), &data].concat(), labels))
    }

    /// With no student's runs at hand. `None` if it quotes a measured figure.
    pub fn general_question(&self) -> Option<String> {
        let configs =
            Vec::from_iter(self.runs.iter().flat_map(|run| self.config(run, &Config::default(), 1)));
        placeholders::fill(&self.question, &Vec::from_iter(configs.iter().map(|config| (config, None)))).ok()
    }

    /// Its runs must then be evaluated, and train for equally many steps.
    pub(super) fn is_about_accuracy(&self) -> bool {
        let metrics = self.holds.iter().map(|holds| &holds.metric).chain([&self.claim.metric]);
        metrics
            .chain([&self.observation, &self.question, &self.explanation])
            .any(|it| it.contains("test_accuracy"))
    }

    /// The settings of one of the runs, before any scaling.
    pub(super) fn config(&self, run: &Run, base: &Config, cores: usize) -> Result<Config> {
        let mut config = base.clone();
        if self.fixes(run, "device") {
            (config.dry_run, config.gpu_step_ms) = (false, 0.0);
        }
        self.settings.apply(&mut config, cores)?;
        run.settings.apply(&mut config, cores)?;
        Ok(config)
    }

    /// What the file says of the first run, for a picture of it before calibration.
    pub fn first_config(&self, cores: usize) -> Config {
        self.config(&self.runs[0], &Config::default(), cores).unwrap_or_default()
    }

    /// Whether the file chooses this setting for the run, so that calibration must leave it alone.
    pub(super) fn fixes(&self, run: &Run, name: &str) -> bool {
        self.settings.names(name) || run.settings.names(name)
    }

    pub(super) fn load_by<'a>(&'a self, run: &'a Run) -> &'a [LoadBy] {
        run.load_by.as_ref().unwrap_or(&self.scale.load_by)
    }
}
