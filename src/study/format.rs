//! A study's file: its runs' reports, and what tune or a lesson made of them.

use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::error::Result;
use crate::report::{Ending, Report};
use crate::versioned::{format_of, read_versioned};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Study {
    pub(super) format: String,
    pub(super) version: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub best: Option<Config>,
    #[serde(flatten)]
    pub lesson_result: Option<LessonResult>,
    /// One for each combination of settings that ran to its end.
    pub runs: Vec<Report>,
    /// Second runs of the winners.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repeats: Vec<Report>,
    /// The short runs by which a lesson was scaled. They have no part in its outcome.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calibration: Vec<Report>,
}

impl Default for Study {
    fn default() -> Self {
        Self {
            format: Self::FORMAT.into(),
            version: Self::VERSION,
            best: None,
            lesson_result: None,
            runs: Vec::new(),
            repeats: Vec::new(),
            calibration: Vec::new(),
        }
    }
}

impl Study {
    pub const FORMAT: &str = "loaderlab-study";
    pub const VERSION: u32 = 1;

    /// The same with at most `most` of each run's latest steps.
    pub fn abridged(&self, most: usize) -> Self {
        let [runs, repeats, calibration] = [&self.runs, &self.repeats, &self.calibration]
            .map(|runs| runs.iter().map(|run| run.abridged(most)).collect());
        let (best, lesson_result) = (self.best.clone(), self.lesson_result.clone());
        Self { best, lesson_result, runs, repeats, calibration, ..Self::default() }
    }

    /// A run that was cut off has no figure to set beside the others, and is left out.
    pub fn add(&mut self, report: Report, role: Role) {
        match (role, self.runs.last_mut()) {
            _ if report.ending != Some(Ending::Finished) || report.summary.is_none() => {}
            (Role::Again, _) => self.repeats.push(report),
            (Role::Longer, Some(last)) => *last = report,
            _ => self.runs.push(report),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a study has only string keys")
    }

    /// Opens a study, or a single report as a study of one run.
    pub fn from_any_json(json: &[u8]) -> Result<Self> {
        if format_of(json).as_deref() != Some(Self::FORMAT) {
            return Ok(Self { runs: vec![Report::from_json(json)?], ..Self::default() });
        }
        let mut study: Self = read_versioned(json, Self::FORMAT, Self::VERSION)?;
        for report in study.runs.iter_mut().chain(&mut study.repeats).chain(&mut study.calibration) {
            report.take_in()?;
        }
        Ok(study)
    }
}

/// What a run is to its study.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    New,
    /// In place of the last, which was too short.
    Longer,
    Again,
}

/// The settings that tune chooses.
pub(super) fn loader_label(config: &Config) -> String {
    match config.num_workers {
        0 => "num_workers=0".into(),
        workers => format!("num_workers={workers} prefetch_factor={}", config.prefetch_factor),
    }
}

/// What a lesson adds to its study's file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LessonResult {
    pub lesson: String,
    pub outcome: Outcome,
    pub reason: String,
    pub claim: Claim,
    /// How the workload was scaled, and which costs are simulated.
    pub workload: Option<String>,
    /// The choice that the student made before the later runs.
    pub prediction: Option<String>,
    #[serde(default)]
    pub student: String,
    /// Its outcome is then `not-shown`.
    #[serde(default)]
    pub unfinished: bool,
    #[serde(default)]
    pub record: Option<LessonRecord>,
}

/// What a student saw at a lesson's end, in the words that they saw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LessonRecord {
    pub lesson: String,
    pub built_in: bool,
    pub title: String,
    pub question: String,
    pub choices: Vec<String>,
    /// Both are counted from 1. An old file of a lecturer's own lesson does not have the answer.
    pub answer: Option<usize>,
    pub prediction: Option<usize>,
    pub outcome: Outcome,
    pub reason: String,
    pub workload: String,
    /// The head, then a row for each run.
    pub table: Vec<Vec<String>>,
    pub explanation: String,
    pub pytorch: String,
    pub tries: u32,
    /// Of the exact figures, which no two attempts share.
    pub fingerprint: u32,
    /// That of the student's first try, if this is a later one.
    #[serde(default)]
    pub first_fingerprint: Option<u32>,
    /// The answer was shown on a machine that could not run the lesson, before there was a chance to predict it.
    #[serde(default)]
    pub was_told: bool,
    /// Which case of the challenge it was.
    #[serde(default)]
    pub seed: Option<u64>,
    /// The share of that case's best speed that the student's changes reached.
    #[serde(default)]
    pub reached: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Shown,
    NotShown,
    Unavailable,
}

impl Outcome {
    pub fn label(self) -> String {
        match self {
            Self::Shown => t!(outcome_shown),
            Self::NotShown => t!(outcome_not_shown),
            Self::Unavailable => t!(outcome_unavailable),
        }
    }
}

/// The factor by which a summary field must move from the first run to the last, or within which it must stay.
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
    Same,
}
