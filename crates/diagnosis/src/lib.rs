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
mod rules;
pub mod scheduler;
mod summary;
#[cfg(test)]
mod tests;
pub mod trace;

pub use analysis::*;
pub use evidence::{Evidence, Source};
pub use finding::{Finding, GainIs};
pub use idle::{Cause, IdleCause};
use loaderlab_core::{error, kind, messages, platform, text, versioned};
pub use rules::OF_OUR_TRAINER;
pub use summary::Summary;
