//! Networks as plain data.

pub const IMAGE_SIDE: usize = 32;
pub const IMAGE_LEN: usize = IMAGE_SIDE * IMAGE_SIDE * 3;

#[derive(Clone, Debug)]
pub struct Network;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Weights;
