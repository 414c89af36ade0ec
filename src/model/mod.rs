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
pub use loaderlab_core::shape::Shape;
pub use loaderlab_cpu::batch_norm::EPSILON as BATCH_NORM_EPSILON;
pub use network::{IMAGE_SHAPE, Initial, Network, Node, Op, ParamGroup, TensorSpec};
pub use weights::Weights;
pub use whitening::{Covariance, WHITENING_IMAGES};

pub use crate::data::{IMAGE_LEN, IMAGE_SIDE};
