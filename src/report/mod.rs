//! The report of one of our own runs: its settings and steps, with their diagnosis as a [`Summary`].
//! A [`Recorder`] builds it as the run goes on.

mod format;
mod notices;
mod recorder;
mod setup;
#[cfg(test)]
mod simulated;
#[cfg(test)]
mod tests;

pub use crate::diagnosis::Summary;
pub use format::{Accuracy, Change, Ending, Report};
pub use notices::{Notice, NoticeKind, notices};
pub use recorder::Recorder;
pub use setup::{DataInfo, Machine, Setup, Workload};
#[cfg(test)]
pub use simulated::{Imagined, simulated_report, simulated_run};
