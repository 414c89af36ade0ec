//! A run or its settings in the formats of other tools.

mod csv;
pub mod pytorch;
mod trace;

pub use csv::{CSV_OPENING, csv};
pub use trace::{TRACE_OPENING, trace};
