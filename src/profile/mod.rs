//! From measured times to understanding: each step's breakdown, the summary, the verdict, what to
//! change and what that would gain. All of it goes into one [`Report`].

mod advice;
mod predict;
mod record;
mod report;
#[cfg(test)]
mod simulated;
mod step;
mod summary;
#[cfg(test)]
mod tests;
mod totals;
mod versioned;

pub use advice::{duration, percent};
pub use record::{Record, notices};
pub use report::*;
#[cfg(test)]
pub use simulated::*;
pub use step::{Away, Step};
pub use summary::*;
pub use totals::fair_length;
pub use versioned::{format_of, read_versioned};
