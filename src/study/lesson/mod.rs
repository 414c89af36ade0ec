//! Lessons. A [`Lesson`] is a data file; calibration scales it to this machine, its runs are real, and
//! whether they showed the effect is decided from their reports alone. An [`Attempt`] leads through that.

mod attempt;
mod calibrate;
pub mod challenge;
mod definition;
mod file;
mod metric;
mod pilot;
mod placeholders;
mod record;
mod stage;
#[cfg(test)]
pub mod tests;
mod workload;

pub use attempt::Attempt;
pub use definition::Lesson;
pub use record::OldResult;
pub use stage::Stage;
