//! A study under way: one run after another, and what it tells between them.

use serde::{Deserialize, Serialize};

use super::format::{Role, Study};
use crate::config::Config;
use crate::report::{Report, Summary};
use crate::train::Halt;

/// A figure whose parts lie further either side of it than this share is worth a longer run.
const WIDE_SPREAD: f64 = 0.04;
const MOST_LONGER_RUNS: usize = 2;
/// A run of more than this many seconds is not made a second time just to confirm it.
const LONGEST_REPEAT_S: f64 = 30.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub label: String,
    pub config: Config,
    /// If the run turns out too short, it is made again for up to this long. 0 where the user chose its length.
    pub most_seconds: f64,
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
    Next(NextRun),
    /// Tune's answer.
    Best(Box<Config>),
    Calibrated(Calibration),
}

/// A run that is about to begin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NextRun {
    pub label: String,
    pub role: Role,
    /// Of its settings, counted from 1, and how many there will be where that is known.
    pub number: usize,
    pub of: Option<usize>,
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
    pub planned_runs: Option<usize>,
}

impl<R: Runner> Series<'_, R> {
    /// Adds one run to the study, which is long enough to tell if the trial allows that.
    pub async fn measure(&mut self, trial: &Trial) -> Result<Summary, Halt> {
        let mut summary = self.run(&trial.config, trial.label.clone(), Role::New).await?;
        for _ in 0..MOST_LONGER_RUNS {
            let Some(min_seconds) = longer_seconds(&summary, trial) else { break };
            let config = Config { min_seconds, ..trial.config.clone() };
            summary = self.run(&config, t!(label_longer, label = trial.label), Role::Longer).await?;
        }
        Ok(summary)
    }

    /// All are checked before the first one runs.
    pub async fn measure_all(&mut self, trials: &[Trial]) -> Result<(), Halt> {
        self.planned_runs = Some(trials.len());
        for Trial { label, config, .. } in trials {
            self.runner.check(config).await.map_err(|halt| halt.within(label))?;
        }
        for trial in trials {
            self.measure(trial).await?;
        }
        Ok(())
    }

    /// Makes the study's run of this index once more, unless it has been or is long. Says whether it did.
    pub async fn confirm(&mut self, index: usize, label: &str) -> Result<bool, Halt> {
        let run = &self.study.runs[index];
        let is_brief =
            run.summary().is_some_and(|summary| seconds_of(summary, &run.config) <= LONGEST_REPEAT_S);
        let is_due = is_brief && self.study.repeat_of(run).is_none();
        if is_due {
            self.run(&run.config.clone(), t!(label_again, label), Role::Again).await?;
        }
        Ok(is_due)
    }

    async fn run(&mut self, config: &Config, label: String, role: Role) -> Result<Summary, Halt> {
        let number = self.study.runs.len() + usize::from(role == Role::New);
        (self.emit)(StudyEvent::Next(NextRun { label: label.clone(), role, number, of: self.planned_runs }));
        let (report, outcome) = self.runner.run(config).await;
        let summary = report.as_ref().and_then(|report| report.summary.clone());
        report.into_iter().for_each(|report| self.study.add(report, role));
        outcome.map_err(|halt| halt.within(label))?;
        summary.ok_or(Halt::Stopped)
    }
}

/// Mere noise gets a third of the time that a figure that cannot be trusted does.
fn longer_seconds(summary: &Summary, trial: &Trial) -> Option<f64> {
    let seconds = seconds_of(summary, &trial.config);
    let is_noisy =
        summary.images_per_s_spread.is_none_or(|spread| spread > WIDE_SPREAD * summary.images_per_s);
    let longer = match summary.needed_seconds {
        Some(needed) => Some((1.1 * needed).max(1.5 * seconds)).filter(|&it| it <= trial.most_seconds),
        None => Some(3.0 * seconds).filter(|&it| is_noisy && it <= trial.most_seconds / 3.0),
    };
    longer.map(f64::ceil).filter(|&it| it > 0.0 && trial.config.can_run_on())
}

fn seconds_of(summary: &Summary, config: &Config) -> f64 {
    (summary.steps / config.trainers + summary.warmup_steps) as f64 * summary.step_ms / 1e3
}
