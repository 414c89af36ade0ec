//! What students hand in, and the marking of a class's files.

mod hand_in;
mod marker;
mod marks;
mod tables;
#[cfg(test)]
pub mod tests;

pub use hand_in::HandIn;
pub use marker::{Marker, Request};
pub use marks::Marks;
#[cfg(not(target_arch = "wasm32"))]
pub use tables::CSV_OPENING;
