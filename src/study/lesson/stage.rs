//! What the lab is to do next for a lesson: calibration, then the first run, then all the others.

use serde::{Deserialize, Serialize};

use super::attempt::Attempt;
use super::calibrate::calibrate;
use super::definition::Lesson;
use crate::config::{Config, Setting};
use crate::study::format::Study;
use crate::study::series::{Runner, Series, StudyEvent, Trial};
use crate::train::Halt;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    /// Scales a lesson to this machine, on the device that the config chooses.
    Calibrate(Box<Lesson>, Box<Config>),
    /// Some of a calibrated lesson's runs.
    Trials(Vec<Trial>),
}

impl Stage {
    /// What is left of `attempt`'s next stage. Of `base`, only the choice of device counts.
    pub fn next_of(attempt: &Attempt, base: &Config) -> Option<Self> {
        if attempt.calibration.is_none() {
            let base = Config::default().taking(base, Setting::chooses_device);
            // A lesson needs a device, if only a simulated one.
            let base = Config { dry_run: base.simulates_gpu(), ..base };
            return Some(Self::Calibrate(Box::new(attempt.lesson.clone()), Box::new(base)));
        }
        let next = attempt.next_trials();
        (!next.is_empty()).then(|| Self::Trials(next.to_vec()))
    }

    /// The study holds the runs that were done, even if a later one fails or is stopped.
    pub async fn run(
        &self,
        runner: &mut impl Runner,
        emit: &dyn Fn(StudyEvent),
    ) -> (Study, Result<(), Halt>) {
        let mut series = Series { runner, emit, study: Study::default(), planned_runs: None };
        let outcome = match self {
            Self::Calibrate(lesson, base) => calibrate(&mut series, lesson, base).await,
            Self::Trials(trials) => series.measure_all(trials).await,
        };
        (series.study, outcome)
    }
}
