//! What a study is to do. A plan that exists has had its settings checked.

use serde::{Deserialize, Serialize};

use super::format::Study;
use super::lesson::{self, Lesson};
use super::series::{Runner, Series, StudyEvent, Trial};
use super::sweep::{self, Axis, RunDefaults};
use super::tune;
use crate::config::{Cache, Config};
use crate::diagnosis::MOST_WORKERS;
use crate::error::{Error, Result};
use crate::train::Halt;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Plan {
    Sweep(Vec<Trial>),
    /// Some of a calibrated lesson's runs.
    Trials(Vec<Trial>),
    /// With the most workers to try.
    Tune(Box<Config>, RunDefaults, usize),
    /// Scales a lesson to this machine, on the device that the config chooses.
    Calibrate(Box<Lesson>, Box<Config>),
}

impl Plan {
    /// `given` says whether the user gave a setting a value, even its default.
    pub fn sweep(base: &Config, given: impl Fn(&str) -> bool, axes: &[Axis]) -> Result<Self> {
        sweep::trials(base, given, axes).map(Self::Sweep)
    }

    pub fn tune(base: &Config, given: impl Fn(&str) -> bool, most_workers: Option<&str>) -> Result<Self> {
        base.check()?;
        let mut most = Config { num_workers: MOST_WORKERS, ..Config::default() };
        if let Some(text) = most_workers.filter(|text| !text.trim().is_empty()) {
            most.set("num_workers", text).map_err(|error| error.within(t!(label_most_workers)))?;
        }
        if base.cache == Cache::Gpu {
            return Err(Error::settings(t!(tune_without_workers)));
        }
        Ok(Self::Tune(Box::new(base.clone()), RunDefaults::new(base, given), most.num_workers))
    }

    /// Each run that is left of `attempt`'s next stage: calibration, then the first run, then all the others.
    /// Of `base`, only the choice of device counts.
    pub fn next_of(attempt: &lesson::Attempt, base: &Config) -> Option<Self> {
        if attempt.calibration.is_none() {
            let base = Config::default().taking(base, crate::config::Setting::chooses_device);
            // A lesson needs a device, if only a simulated one.
            let base = Config { dry_run: base.simulates_gpu(), ..base };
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
    let mut series = Series { runner, emit, study: Study::default(), planned_runs: None };
    let outcome = match plan {
        Plan::Sweep(trials) => sweep::run(&mut series, trials).await,
        Plan::Tune(base, defaults, most_workers) => {
            tune::run(&mut series, base, *defaults, *most_workers).await
        }
        Plan::Trials(_) | Plan::Calibrate(..) => return run_lesson(plan, series.runner, emit).await,
    };
    (series.study, outcome)
}

/// The same for a lesson's plan alone. It is apart so that a first lesson loads none of the code that searches.
pub async fn run_lesson(
    plan: &Plan,
    runner: &mut impl Runner,
    emit: &dyn Fn(StudyEvent),
) -> (Study, Result<(), Halt>) {
    let mut series = Series { runner, emit, study: Study::default(), planned_runs: None };
    let outcome = match plan {
        Plan::Trials(trials) => series.measure_all(trials).await,
        Plan::Calibrate(lesson, base) => lesson::calibrate(&mut series, lesson, base).await,
        Plan::Sweep(_) | Plan::Tune(..) => unreachable!("they are no lesson's"),
    };
    (series.study, outcome)
}
