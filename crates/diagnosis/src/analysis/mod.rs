//! From measured times to understanding, in one direction:
//! a [`Recording`], its figures, doubts about them, predictions, findings, and last their words.
//! It knows nothing of our trainer or its settings, so it can describe any training loop.

mod contention;
mod costs;
mod diagnose;
mod doubt;
mod facts;
mod figures;
mod findings;
mod gap;
mod model;
mod pace;
mod predict;
mod recording;
mod rhythm;
mod span;
mod step;
#[cfg(test)]
mod tests;
mod totals;
mod wording;

pub use diagnose::Diagnosis;
pub use doubt::Doubt;
pub use facts::{Cache, DeviceFacts, DeviceKind, Facts, Knobs, LoaderFacts, ProcessCosts, is_straggler};
pub use figures::{CpuSource, Verdict};
pub use findings::{Change, Finding, Reason};
pub use gap::GapSplitter;
pub use predict::{MOST_WORKERS, Prediction, Predictor};
pub use recording::Recording;
pub use span::{Load, Span, Stage};
pub use step::{Away, Step};
