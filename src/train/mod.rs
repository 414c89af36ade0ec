//! A run: it takes a config and commands, and yields events. The loop itself is in `trainer.rs`.

mod backend;
mod checkpoint;
mod dry_run;
mod evaluate;
mod event;
mod lanes;
mod preview;
mod team;
#[cfg(test)]
mod tests;
mod trainer;

pub use backend::Backend;
pub use checkpoint::Checkpoint;
pub use evaluate::{Evaluation, Example, classify};
pub use event::{Command, Commands, Event, Preview};
#[cfg(target_arch = "wasm32")]
pub use team::ReplicaService;
pub use team::run;

use crate::error::Result;
use crate::model::Weights;

/// What a run starts from.
pub enum Start {
    Fresh,
    Weights(Weights),
    Checkpoint(Box<Checkpoint>),
}

/// Where a run's results go.
#[derive(Clone, Copy)]
pub struct Outputs<'a> {
    pub emit: &'a dyn Fn(Event),
    pub previews: bool,
    /// Gets the first trainer's checkpoint when the run finishes or is stopped, or a worker fails.
    pub keep: Option<&'a dyn Fn(Checkpoint) -> Result<()>>,
    /// It also gets one at each epoch's end, unless the last was less than this long ago.
    pub keep_every_ms: f64,
}

impl<'a> Outputs<'a> {
    pub fn events_only(emit: &'a dyn Fn(Event)) -> Self {
        Self { emit, previews: false, keep: None, keep_every_ms: f64::INFINITY }
    }

    fn working(&self, doing: &str, done: Option<f64>) {
        (self.emit)(Event::Working { doing: doing.into(), done });
    }
}
