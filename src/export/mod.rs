//! A run or its settings in the formats of other tools.

mod csv;
pub mod pytorch;
mod trace;

pub use csv::csv;
pub use trace::{left_out_of_trace, trace};
#[cfg(not(target_arch = "wasm32"))]
pub use {csv::CSV_OPENING, trace::TRACE_OPENING};
