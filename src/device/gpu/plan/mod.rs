//! GPU work as data. Planning turns a `Spec` into buffers and two lists of dispatches without touching
//! a device. Fusion, precision, tile shapes and the cutting of large tensors are all decided here.
//! Start at `step.rs`.

mod backward;
mod batch_norm;
mod budget;
mod buffer;
mod convolution;
mod dispatch;
mod forward;
mod io;
mod layout;
mod limits;
mod matmul;
mod memory;
mod naive;
mod optimizer;
mod parameters;
mod planner;
mod step;
#[cfg(test)]
mod tests;
mod tile;
mod tiling;

pub use budget::{fit, footprint};
pub use buffer::{ALIGNMENT, Buffer, STORAGE, View};
pub use dispatch::{Dispatch, one_submit_each};
pub use limits::{Description, Limits, MEMORY_VARIABLE};
pub use parameters::Bucket;
pub use step::Plan;
pub use tile::{Family, Tile, candidates};
pub use tiling::Product;
