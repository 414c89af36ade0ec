//! What a user can tell a run, and why work ends early.

use std::collections::VecDeque;
use std::pin::pin;

use futures::future::{Either, select};
use futures::stream::LocalBoxStream;
use futures::{Stream, StreamExt};
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::error::{Error, Result};
use crate::report::Ending;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    Pause,
    Resume,
    Stop,
    /// Go on with the same weights and these settings, as far as they can change during a run.
    Change(Box<Config>),
}

/// Why work did not reach its end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Halt {
    Stopped,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Halt {
    /// Says what failed.
    pub fn within(self, subject: impl std::fmt::Display) -> Self {
        match self {
            Self::Stopped => Self::Stopped,
            Self::Failed(error) => Self::Failed(error.within(subject)),
        }
    }
}

impl From<Result<(), Halt>> for Ending {
    fn from(outcome: Result<(), Halt>) -> Self {
        match outcome {
            Ok(()) => Self::Finished,
            Err(Halt::Stopped) => Self::Stopped,
            Err(Halt::Failed(error)) => Self::Failed(error),
        }
    }
}

/// The commands for a run. When nobody is left to send any, that means stop.
pub struct Commands<'a> {
    stream: LocalBoxStream<'a, Command>,
    /// Those that arrived during work that only a stop interrupts.
    deferred: VecDeque<Command>,
}

impl<'a> Commands<'a> {
    pub fn new(stream: impl Stream<Item = Command> + 'a) -> Self {
        Self { stream: stream.fuse().boxed_local(), deferred: VecDeque::new() }
    }

    pub async fn next(&mut self) -> Command {
        match self.deferred.pop_front() {
            Some(command) => command,
            None => self.stream.next().await.unwrap_or(Command::Stop),
        }
    }

    /// Does `work`, or drops it if a stop comes first.
    pub async fn unless_stopped<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<T, Halt> {
        let mut work = pin!(work);
        loop {
            match select(self.stream.next(), &mut work).await {
                Either::Left((Some(Command::Stop) | None, _)) => return Err(Halt::Stopped),
                Either::Left((Some(command), _)) => self.deferred.push_back(command),
                Either::Right((done, _)) => return Ok(done?),
            }
        }
    }
}
