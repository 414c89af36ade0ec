//! What comes out of a run. Every front end folds the same events.

use serde::{Deserialize, Serialize};

use super::checkpoint::Checkpoint;
use super::evaluate::Evaluation;
use super::preview::Preview;
use crate::config::Config;
use crate::diagnosis::Step;
use crate::error::{Error, Result};
use crate::report::{Ending, Recorder, Setup, Workload};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    /// Work that belongs to no step, with the share that is done. It is over at the next other event.
    Working {
        doing: String,
        done: Option<f64>,
    },
    Began(Box<Setup>),
    /// One trainer's latest. Quick steps come many at a time.
    Steps(Vec<Step>),
    Preview(Preview),
    Changed {
        revision: usize,
        step: u64,
        config: Box<Config>,
        workload: Workload,
    },
    /// The run goes on with the settings that it had.
    ChangeRefused {
        wanted: Box<Config>,
        error: Error,
    },
    Evaluated(Box<Evaluation>),
    Paused,
    Resumed,
    /// The last event of every run that began.
    Ended(Ending),
}

impl Event {
    /// Folds the event into the report of the run that has begun.
    pub fn record(&self, recorder: &mut Recorder) {
        match self {
            Self::Steps(steps) => steps.iter().for_each(|step| recorder.push(step.clone())),
            Self::Changed { revision, step, config, workload } => {
                recorder.change(*revision, *step, config, *workload);
            }
            Self::Evaluated(evaluation) => recorder.evaluated(evaluation.accuracy),
            Self::Ended(ending) => recorder.end(ending.clone()),
            _ => {}
        }
    }
}

/// Where a run's results go.
#[derive(Clone, Copy)]
pub struct Outputs<'a> {
    pub emit: &'a dyn Fn(Event),
    pub previews: bool,
    /// Steps are fetched from the device and emitted at most this often.
    pub steps_every_ms: f64,
    /// Gets the first trainer's checkpoint when the run finishes or is stopped, or a worker fails.
    pub save: Option<&'a dyn Fn(Checkpoint) -> Result<()>>,
    /// It also gets one at each epoch's end, unless the last was less than this long ago.
    pub save_every_ms: f64,
}

impl<'a> Outputs<'a> {
    pub fn events_only(emit: &'a dyn Fn(Event)) -> Self {
        Self { emit, previews: false, steps_every_ms: 25.0, save: None, save_every_ms: f64::INFINITY }
    }

    pub(crate) fn working(&self, doing: &str, done: Option<f64>) {
        (self.emit)(Event::Working { doing: doing.into(), done });
    }
}
