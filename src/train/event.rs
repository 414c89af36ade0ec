//! What goes into a run and what comes out of it. Every front end folds the same events.

use std::collections::VecDeque;
use std::pin::pin;

use futures::future::{Either, select};
use serde::{Deserialize, Serialize};

use super::evaluate::Evaluation;
use crate::config::Config;
use crate::device::Footprint;
use crate::error::Error;
use crate::platform::Inbox;
use crate::profile::{Ending, Record, Setup, Step};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    Pause,
    Resume,
    Stop,
    /// Go on with these settings, as far as they can change during a run. The weights are kept.
    Change(Box<Config>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    /// Work that belongs to no step, with the share that is done. It is over at the next other event.
    Working {
        doing: String,
        done: Option<f64>,
    },
    Began(Box<Setup>),
    Step(Box<Step>),
    Preview(Preview),
    Changed {
        revision: usize,
        step: u64,
        config: Box<Config>,
        footprint: Footprint,
    },
    /// The run goes on with the settings that it had.
    ChangeRefused(Error),
    Evaluated(Box<Evaluation>),
    Paused,
    Resumed,
    /// The last event of every run that began.
    Ended(Ending),
}

/// The first images of a recent batch, as the network got them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    pub step: u64,
    /// Each is 32 × 32 bytes of red, green and blue, `[row][column][channel]`.
    pub images: Vec<bytes::Bytes>,
    pub labels: Vec<u32>,
}

impl Event {
    /// Folds the event into the run's record. `Began` starts a new one.
    pub fn record_into(&self, record: &mut Option<Record>) {
        match (self, record) {
            (Self::Began(setup), record) => *record = Some(Record::new(setup)),
            (Self::Step(step), Some(record)) => record.push(Step::clone(step)),
            (Self::Changed { revision, step, config, footprint }, Some(record)) => {
                record.change(*revision, *step, config, *footprint);
            }
            (Self::Evaluated(evaluation), Some(record)) => record.evaluated(evaluation.accuracy),
            (Self::Ended(ending), Some(record)) => record.end(ending.clone()),
            _ => {}
        }
    }
}

/// The commands for a run. When nobody is left to send any, that means stop.
pub struct Commands {
    inbox: Inbox<Command>,
    /// Those that arrived during work that only a stop interrupts.
    put_off: VecDeque<Command>,
}

impl Commands {
    pub fn new(inbox: Inbox<Command>) -> Self {
        Self { inbox, put_off: VecDeque::new() }
    }

    pub async fn next(&mut self) -> Command {
        match self.put_off.pop_front() {
            Some(command) => command,
            None => self.inbox.recv().await.unwrap_or(Command::Stop),
        }
    }

    /// Does `work`, or drops it and gives `None` if a stop comes first.
    pub async fn unless_stopped<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        let mut work = pin!(work);
        loop {
            match select(self.inbox.recv(), &mut work).await {
                Either::Left((Ok(Command::Stop) | Err(_), _)) => return None,
                Either::Left((Ok(command), _)) => self.put_off.push_back(command),
                Either::Right((done, _)) => return Some(done),
            }
        }
    }
}
