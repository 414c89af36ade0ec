//! Networks as plain data: a layer list is parsed, laid out with shapes and names, and given weights.
//! Nothing here computes a step; the devices do that.

mod builder;
mod layers;
mod network;
mod state_dict;
#[cfg(test)]
mod tests;
mod weights;
mod whitening;

pub use layers::{PRESETS, parse};
pub use network::{Initial, Network, Node, Op, ParamGroup, Shape, TensorSpec};
pub use weights::Weights;
pub use whitening::{Covariance, WHITENING_IMAGES};

pub use crate::data::{IMAGE_LEN, IMAGE_SIDE};

/// `BatchNorm2d`'s default.
pub const BATCH_NORM_EPSILON: f32 = 1e-5;
