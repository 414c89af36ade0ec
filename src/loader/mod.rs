//! The data loader.

pub mod augment;
mod batch;

pub use batch::{Batch, Images};
