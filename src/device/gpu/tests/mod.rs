//! The GPU device on a real adapter, against PyTorch's goldens and the CPU device.

mod parity;

use futures::executor::block_on;

use super::Gpu;
use crate::config::Timing;

fn open() -> Gpu {
    block_on(Gpu::open(Timing::Auto, None)).unwrap()
}
