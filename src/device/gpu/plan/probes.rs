//! Plans of one dispatch that measure the adapter itself: a square matrix product, and a copy.

use super::memory::Memory;
use super::product::{Patches, forward_kernel};
use super::tiling::{Size, Tiling};
use super::{ALIGNMENT, Buffer, Dispatch, Tile, View};
use crate::device::gpu::kernel::Kernel;

pub struct Probe {
    pub buffers: Vec<Buffer>,
    pub dispatch: Dispatch,
    /// Takes a `BatchUniform` that names `samples`.
    pub batch: View,
    pub samples: u32,
    pub inputs: Vec<View>,
}

/// `side` × `side` times `side` × `side`, by the kernel of a linear layer.
pub fn product_probe(side: u64, tile: Tile) -> Probe {
    let (quads, mut memory) = (side / 4, Memory::default());
    let size = Size { rows: side, columns: quads, depth: quads };
    let inputs = [memory.keep("left", size.bytes()), memory.keep("right", size.bytes() + 16 * quads)];
    let kernel = forward_kernel(Patches::matrix(quads), 0, quads, quads);
    let mut product = Dispatch::new("probe", "product", kernel, 0)
        .bind("source", inputs[0])
        .bind("weights", inputs[1])
        .bind("output", memory.keep("product", size.bytes()));
    product.flops = 2.0 * (side as f64).powi(3);
    probe(memory, Tiling::new(size, tile, 1).first_pass(product), side as u32, inputs.into())
}

pub fn copy_probe(bytes: u64) -> Probe {
    let mut memory = Memory::default();
    let source = memory.keep("source", bytes);
    let kernel = Kernel::new("copy").counts([("QUADS", bytes / 16)]);
    let copy = Dispatch::new("probe", "copy", kernel, bytes / 16)
        .bind("source", source)
        .bind("output", memory.keep("copy", bytes));
    probe(memory, copy, 1, vec![source])
}

fn probe(mut memory: Memory, mut dispatch: Dispatch, samples: u32, inputs: Vec<View>) -> Probe {
    let batch = memory.keep("batch", ALIGNMENT);
    dispatch.bindings.push(("batch", batch));
    Probe { buffers: memory.buffers, dispatch, batch, samples, inputs }
}
