//! GPU work as data. Planning turns a `Spec` into buffers and two lists of dispatches without touching
//! a device. Fusion, precision, tile shapes and the cutting of large tensors are all decided here.
//! Start at `step.rs`.

mod backward;
mod batch_norm;
mod benchmarks;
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
mod tiling;

pub use benchmarks::{Benchmark, copy_benchmark, matmul_benchmark};
pub use budget::{fit, footprint};
pub use buffer::{ALIGNMENT, Buffer, View};
pub use dispatch::{Dispatch, group_into_submits, one_submit_each};
pub use limits::{Limits, MEMORY_VARIABLE};
pub use parameters::Bucket;
pub use step::Plan;
pub use tiling::{Family, Tile};
