//! Which worker loads which batch and when it is delivered, by the rules of PyTorch's `DataLoader`.
//! It has no clock and no I/O, so threads, Web Workers and the simulator all drive this same code.

mod interludes;
mod schedule;
pub mod simulate;
#[cfg(test)]
mod tests;

pub use interludes::Interludes;
pub use schedule::{Assignment, Policy, Scheduler};
