//! The GPU device, through wgpu, natively and in a browser. docs/kernels.md is the tour.
//!
//! `plan` turns a model into buffers and dispatches as plain data, `kernel` turns each dispatch into WGSL,
//! `program` allocates and compiles, and `model` replays the result, one step after another.

mod adapter;
mod benchmark;
mod context;
pub mod host;
mod kernel;
#[cfg(not(target_arch = "wasm32"))]
mod listing;
mod model;
mod plan;
mod profile;
mod program;
mod queries;
mod readback;
mod shaders;
#[cfg(test)]
mod tests;
mod trial;
mod tuner;
mod uniforms;
mod verify;
mod winners;
mod yardstick;

pub use adapter::{Gpu, footprint};
#[cfg(not(target_arch = "wasm32"))]
pub use listing::NamedKernel;
