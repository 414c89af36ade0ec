//! What a sweep or a tuning is to do. A plan that exists has had its settings checked.

use serde::{Deserialize, Serialize};

use super::format::Study;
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
    /// With the most workers to try.
    Tune(Box<Config>, RunDefaults, usize),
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
    };
    (series.study, outcome)
}
