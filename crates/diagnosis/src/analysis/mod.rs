//! From measured times to numbers, in one direction: a [`Recording`], its figures, doubts about them, and
//! predictions. It knows nothing of our trainer or its settings, so it can describe any training loop.

mod contention;
mod costs;
mod doubt;
mod facts;
mod figures;
mod gap;
mod model;
mod pace;
mod predict;
mod recording;
mod remedies;
mod rhythm;
mod span;
mod starvation;
mod step;
mod totals;

pub use costs::{Costs, median};
pub use doubt::Doubt;
pub use facts::{Cache, DeviceFacts, DeviceKind, Facts, Knobs, LoaderFacts, ProcessCosts, is_straggler};
pub use figures::{CpuSource, Figures, STARVED, Verdict};
pub use gap::GapSplitter;
pub use predict::{MOST_WORKERS, Prediction, Predictions, Predictor};
pub use recording::Recording;
pub use remedies::{Change, NOTICEABLE, Obstacle, Remedy};
pub use span::{Interval, Load, Span, Stage};
pub use starvation::StarvedBy;
pub use step::{Away, Step};
pub use totals::ratio;
