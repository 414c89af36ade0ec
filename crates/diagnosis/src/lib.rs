//! From a training job's steps to what holds it back, whoever measured them.
//!
//! ```text
//! our trainer ─┐
//! a trace ─────┴─▶ Recording ─▶ Analysis ─▶ rules ─▶ Summary
//! ```

#[macro_use]
extern crate loaderlab_core;

mod analysis;
pub mod scheduler;
pub mod trace;

pub use analysis::*;
use loaderlab_core::{error, messages, platform, text, versioned};
