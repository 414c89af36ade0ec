//! A study under way: one run after another, and what it tells between them.

use serde::{Deserialize, Serialize};

use super::format::Study;
use crate::config::Config;
use crate::error::Result;
use crate::report::{Report, Summary};
use crate::train::Halt;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub label: String,
    pub config: Config,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Calibration {
    /// The runs to make, and what was chosen for them in a sentence or two.
    Scaled {
        trials: Vec<Trial>,
        note: String,
    },
    Unavailable {
        reason: String,
    },
}

/// Comes between the events of a study's runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StudyEvent {
    /// A run is about to begin. `of` is how many there will be, where that is known.
    Next {
        label: String,
        of: Option<usize>,
    },
    /// Tune's answer.
    Best(Box<Config>),
    Calibrated(Calibration),
}

pub trait Runner {
    /// Fails if a run with these settings would be refused.
    async fn check(&mut self, config: &Config) -> Result<(), Halt>;

    /// There is no report if the run ended before it began.
    async fn run(&mut self, config: &Config) -> (Option<Report>, Result<(), Halt>);
}

pub struct Series<'a, R> {
    pub runner: &'a mut R,
    pub emit: &'a dyn Fn(StudyEvent),
    pub study: Study,
}

impl<R: Runner> Series<'_, R> {
    pub async fn measure(
        &mut self,
        config: &Config,
        label: String,
        of: Option<usize>,
    ) -> Result<Summary, Halt> {
        (self.emit)(StudyEvent::Next { label: label.clone(), of });
        let (report, outcome) = self.runner.run(config).await;
        let summary = report.as_ref().and_then(|report| report.summary.clone());
        self.study.runs.extend(report);
        outcome.map_err(|halt| halt.within(label))?;
        summary.ok_or(Halt::Stopped)
    }

    /// All are checked before the first one runs.
    pub async fn measure_all(&mut self, trials: &[Trial]) -> Result<(), Halt> {
        for Trial { label, config } in trials {
            self.runner.check(config).await.map_err(|halt| halt.within(label))?;
        }
        for Trial { label, config } in trials {
            self.measure(config, label.clone(), Some(trials.len())).await?;
        }
        Ok(())
    }
}
