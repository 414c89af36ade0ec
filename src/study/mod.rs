//! Several runs with one purpose. A study asks a [`Runner`] for each run, so the same code can be
//! tested in virtual time.

mod format;
pub mod lesson;
mod plan;
mod ranking;
pub mod search;
mod series;
mod sweep;
#[cfg(test)]
mod tests;
mod tune;

pub use format::{Claim, LessonRecord, Outcome, Role, Study};
pub use plan::{Plan, run};
#[cfg(not(target_arch = "wasm32"))]
pub use ranking::Speed;
#[cfg(test)]
pub use series::Trial;
pub use series::{Calibration, NextRun, Runner, StudyEvent};
pub use sweep::{Axis, RunDefaults};
