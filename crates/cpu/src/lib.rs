//! The inner loops of the CPU device: each layer's arithmetic on slices of floats. They are a crate of their own so
//! that the page can build them for speed, and all else for size.

pub mod batch_norm;
pub mod buffer;
pub mod conv;
pub mod dropout;
pub mod gelu;
pub mod linear;
pub mod loss;
pub mod matrix;
pub mod pointwise;
pub mod pool;
pub mod threads;
pub mod update;
mod winograd;
