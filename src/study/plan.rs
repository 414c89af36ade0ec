//! What a study is to do. A plan that exists has had its settings checked.

use serde::{Deserialize, Serialize};

use super::format::Study;
use super::lesson::{self, Lesson};
use super::series::{Runner, Series, StudyEvent, Trial};
use super::sweep::{self, Axis, RunDefaults};
use super::tune;
use crate::config::{Cache, Config};
use crate::error::{Error, Result};
use crate::train::Halt;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Plan {
    /// A sweep's runs, or some of a calibrated lesson's.
    Trials(Vec<Trial>),
    Tune(Box<Config>, RunDefaults),
    /// Scales a lesson to this machine, on the device that the config chooses.
    Calibrate(Box<Lesson>, Box<Config>),
}

impl Plan {
    /// `given` says whether the user gave a setting a value, even its default.
    pub fn sweep(base: &Config, given: impl Fn(&str) -> bool, axes: &[Axis]) -> Result<Self> {
        sweep::trials(base, given, axes).map(Self::Trials)
    }

    pub fn tune(base: &Config, given: impl Fn(&str) -> bool) -> Result<Self> {
        base.check()?;
        if base.cache == Cache::Gpu {
            return Err(Error::settings(t!(tune_without_workers)));
        }
        Ok(Self::Tune(Box::new(base.clone()), RunDefaults::new(base, given)))
    }

    /// Each run that is left of `attempt`'s next stage: calibration, then the first run, then all the others.
    /// Of `base`, only the choice of device counts.
    pub fn next_of(attempt: &lesson::Attempt, base: &Config) -> Option<Self> {
        if attempt.calibration.is_none() {
            let base = Config::default().taking(base, crate::config::Setting::chooses_device);
            return Some(Self::Calibrate(Box::new(attempt.lesson.clone()), Box::new(base)));
        }
        let next = attempt.next_trials();
        (!next.is_empty()).then(|| Self::Trials(next.to_vec()))
    }
}

/// The study holds the runs that were done, even if a later one fails or is stopped.
pub async fn run(
    plan: &Plan,
    runner: &mut impl Runner,
    emit: &dyn Fn(StudyEvent),
) -> (Study, Result<(), Halt>) {
    let mut series = Series { runner, emit, study: Study::default() };
    let outcome = match plan {
        Plan::Trials(trials) => series.measure_all(trials).await,
        Plan::Tune(base, defaults) => tune::run(&mut series, base, *defaults).await,
        Plan::Calibrate(lesson, base) => lesson::calibrate(&mut series, lesson, base).await,
    };
    (series.study, outcome)
}
