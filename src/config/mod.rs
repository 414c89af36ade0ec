//! Settings.

mod choices;

pub use choices::*;
