//! Plans of one dispatch that measure the adapter itself: a square matmul, and a copy.

use super::buffer::{ALIGNMENT, Buffer, STORAGE, UNIFORM, View};
use super::convolution::Patches;
use super::dispatch::Dispatch;
use super::matmul::forward_kernel;
use super::memory::Memory;
use super::tiling::{Size, Tile, Tiling};
use crate::device::gpu::kernel::Kernel;
use crate::device::gpu::shaders::{Shader, U32};

pub struct Benchmark {
    pub buffers: Vec<Buffer>,
    pub dispatch: Dispatch,
    /// Takes a `BatchUniform` that names `samples`.
    pub batch: View,
    pub samples: u32,
    pub inputs: Vec<View>,
}

/// `side` × `side` times `side` × `side`, by the kernel of a linear layer.
pub fn matmul_benchmark(side: u64, tile: Tile) -> Benchmark {
    let (quads, mut memory) = (side / 4, Memory::default());
    let size = Size { rows: side, columns: quads, depth: quads };
    let inputs = [
        memory.persistent("left", STORAGE, size.bytes()),
        memory.persistent("right", STORAGE, size.bytes() + 16 * quads),
    ];
    let kernel = forward_kernel(Patches::matrix(quads), 0, quads, quads);
    let mut matmul = Dispatch::new("benchmark", "matmul", kernel, 0)
        .bind("source", inputs[0])
        .bind("weights", inputs[1])
        .bind("output", memory.persistent("matmul", STORAGE, size.bytes()));
    matmul.flops = 2.0 * (side as f64).powi(3);
    benchmark(memory, Tiling::new(size, tile, 1).first_pass(matmul), side as u32, inputs.into())
}

pub fn copy_benchmark(bytes: u64) -> Benchmark {
    let mut memory = Memory::default();
    let source = memory.persistent("source", STORAGE, bytes);
    let kernel = Kernel::new(Shader::Copy).u32s([(U32::QUADS, bytes / 16)]);
    let copy = Dispatch::new("benchmark", "copy", kernel, bytes / 16)
        .bind("source", source)
        .bind("output", memory.persistent("copy", STORAGE, bytes));
    benchmark(memory, copy, 1, vec![source])
}

fn benchmark(mut memory: Memory, mut dispatch: Dispatch, samples: u32, inputs: Vec<View>) -> Benchmark {
    let batch = memory.persistent("batch", UNIFORM, ALIGNMENT);
    dispatch.bindings.push(("batch", batch));
    Benchmark { buffers: memory.buffers, dispatch, batch, samples, inputs }
}
