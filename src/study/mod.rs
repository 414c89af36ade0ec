//! Several runs with one purpose. A study asks a [`Runner`] for each run, so the same code can be
//! tested in virtual time.

pub mod lesson;
mod sweep;
#[cfg(test)]
pub mod tests;
mod tune;

use lesson::{Calibration, Findings, Lesson, Trial};
use serde::{Deserialize, Serialize};
pub use sweep::Axis;

use crate::config::Config;
use crate::error::{Error, Result};
use crate::profile::{Ending, Report, Summary, format_of, read_versioned};

const FORMAT: &str = "loaderlab-study";
const VERSION: u32 = 1;

/// How long each run lasts, unless its settings say.
const RUN_SECONDS: f64 = 3.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Plan {
    /// One run for each combination of the axes' values; the last axis changes fastest.
    Sweep(Config, Vec<Axis>),
    Tune(Config),
    /// Scales a lesson to this machine, on the device that the config chooses.
    Calibrate(Box<Lesson>, Config),
    /// Some of a calibrated lesson's runs.
    Trials(Vec<Trial>),
}

/// Comes between the events of a study's runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StudyNews {
    /// A run is about to begin. `of` is how many there will be, where that is known.
    Next {
        label: String,
        of: Option<usize>,
    },
    /// Tune's answer, and a sentence that says it.
    Best(Box<Config>, String),
    Calibrated(Calibration),
}

pub trait Runner {
    /// There is no report if the run ended before it began.
    async fn run(&mut self, config: &Config) -> (Option<Report>, Result<Ending>);
}

/// A study's file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Study {
    format: String,
    version: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub best: Option<Config>,
    #[serde(flatten)]
    pub findings: Option<Findings>,
    pub runs: Vec<Report>,
    /// The short runs by which a lesson was scaled. They have no part in its outcome.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calibration: Vec<Report>,
}

impl Default for Study {
    fn default() -> Self {
        Self {
            format: FORMAT.into(),
            version: VERSION,
            best: None,
            findings: None,
            runs: Vec::new(),
            calibration: Vec::new(),
        }
    }
}

impl Study {
    pub fn follow(&mut self, news: &StudyNews) {
        if let StudyNews::Best(config, _) = news {
            self.best = Some(Config::clone(config));
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a study has only string keys")
    }

    /// Opens a study, or a single report as a study of one run.
    pub fn from_any_json(json: &[u8]) -> Result<Self> {
        if format_of(json).as_deref() != Some(FORMAT) {
            return Ok(Self { runs: vec![Report::from_json(json)?], ..Self::default() });
        }
        let study: Self = read_versioned(json, FORMAT, VERSION)?;
        study.runs.iter().try_for_each(Report::check)?;
        Ok(study)
    }
}

pub async fn run(plan: &Plan, runner: &mut impl Runner, tell: &dyn Fn(StudyNews)) -> (Study, Result<Ending>) {
    let mut series = Series { runner, tell, study: Study::default() };
    let outcome = match plan {
        Plan::Sweep(base, axes) => sweep::run(&mut series, base, axes).await,
        Plan::Tune(base) => tune::run(&mut series, base).await,
        Plan::Calibrate(lesson, base) => lesson::calibrate(&mut series, lesson, base).await,
        Plan::Trials(trials) => series.measure_all(trials).await,
    };
    let outcome = match outcome {
        Ok(()) => Ok(Ending::Finished),
        Err(Halt::Stopped) => Ok(Ending::Stopped),
        Err(Halt::Failed(error)) => Err(error),
    };
    (series.study, outcome)
}

/// A study is about speed, so a run whose length was not set lasts seconds and is not evaluated.
fn briefly(config: &Config) -> Config {
    let length_is_set =
        config.steps.is_some() || config.seconds > 0.0 || config.epochs != Config::default().epochs;
    if length_is_set {
        config.clone()
    } else {
        Config { seconds: RUN_SECONDS, evaluate: false, ..config.clone() }
    }
}

/// Why a study ends early.
enum Halt {
    Stopped,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// A study under way.
struct Series<'a, R> {
    runner: &'a mut R,
    tell: &'a dyn Fn(StudyNews),
    study: Study,
}

impl<R: Runner> Series<'_, R> {
    async fn measure(&mut self, config: &Config, label: String, of: Option<usize>) -> Result<Summary, Halt> {
        self.announce(StudyNews::Next { label: label.clone(), of });
        let (report, outcome) = self.runner.run(config).await;
        let summary = report.as_ref().and_then(|report| report.summary.clone());
        self.study.runs.extend(report);
        match (outcome.map_err(|error| error.within(label))?, summary) {
            (Ending::Finished, Some(summary)) => Ok(summary),
            _ => Err(Halt::Stopped),
        }
    }

    async fn measure_all(&mut self, trials: &[Trial]) -> Result<(), Halt> {
        for Trial { label, config } in trials {
            self.measure(config, label.clone(), None).await?;
        }
        Ok(())
    }

    fn announce(&mut self, news: StudyNews) {
        self.study.follow(&news);
        (self.tell)(news);
    }
}
