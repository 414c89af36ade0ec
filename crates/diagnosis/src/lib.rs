//! From a training job's steps to what holds it back, whoever measured them.
//!
//! ```text
//! our trainer ─┐
//! a trace ─────┴─▶ Recording ─▶ Evidence ─▶ rules ─▶ Summary, with its Findings
//! ```

#[macro_use]
extern crate loaderlab_core;

mod analysis;
mod evidence;
mod finding;
mod idle;
mod origin;
mod rules;
mod sampled;
pub mod scheduler;
mod summary;
#[cfg(test)]
mod tests;
pub mod trace;
mod trials;
mod wall_clock;

pub use analysis::*;
pub use evidence::{Evidence, Source};
pub use finding::{Finding, GainIs, Place};
pub use idle::{Cause, IdleCause};
use loaderlab_core::{error, kind, messages, platform, text, versioned};
pub use rules::OF_OUR_TRAINER;
pub use summary::Summary;
pub use trials::{Gain, Trial, Trials};
pub use wall_clock::{CostlyLine, Flame, Part, Parts, Reading, WallClock};
