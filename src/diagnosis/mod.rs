//! From measured times to understanding, in one direction:
//! a [`Recording`], its [`Figures`], predictions, [`Finding`]s, and last their words.
//! It knows nothing of our trainer or its settings, so it can describe any training loop.

mod contention;
mod diagnose;
mod facts;
mod figures;
mod findings;
mod predict;
mod recording;
mod span;
mod step;
#[cfg(test)]
mod tests;
mod totals;
mod wording;

pub use diagnose::Diagnosis;
pub use facts::{Cache, DeviceFacts, DeviceKind, Facts, LoaderFacts, is_straggler};
pub use figures::{CpuSource, Verdict};
pub use predict::Prediction;
pub use recording::Recording;
pub use span::{Load, Span, Stage};
pub use step::{Away, Step};
pub use totals::fair_length;
