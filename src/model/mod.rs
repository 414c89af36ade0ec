//! Networks as plain data: a layer list is parsed, laid out with shapes and names, and given weights.
//! Nothing here computes a step; the devices do that.

mod layers;
mod network;
mod state_dict;
#[cfg(test)]
mod tests;
mod weights;

pub use layers::{PRESETS, parse};
pub use network::{Initial, Network, Node, Op, Shape, TensorSpec};
pub use weights::Weights;

pub const IMAGE_SIDE: usize = 32;
pub const IMAGE_LEN: usize = IMAGE_SIDE * IMAGE_SIDE * 3;

/// `BatchNorm2d`'s defaults.
pub const BATCH_NORM_EPSILON: f32 = 1e-5;
pub const BATCH_NORM_MOMENTUM: f32 = 0.1;
