//! Convolutions and linear layers, forward and backward, as three uses of one tiled matmul.

use super::convolution::{Convolution, Patches};
use super::dispatch::Dispatch;
use super::parameters::Shard;
use super::planner::{Planner, Store, Tensor};
use super::tile::{Family, Size};
use super::tiling::{Product, Splits};
use crate::device::gpu::kernel::Kernel;
use crate::device::gpu::shaders::{Flag, Shader, U32};

impl Patches {
    fn kernel(self, shader: Shader) -> Kernel {
        let reach = ((self.side - 1) * self.stride + self.window) as i64 - self.pad;
        Kernel::new(shader).flag(Flag::PADDED, self.pad > 0 || reach > self.source_side as i64).u32s([
            (U32::SOURCE_SIDE, self.source_side),
            (U32::SOURCE_QUADS, self.source_quads),
            (U32::FIRST_QUAD, self.first_quad),
            (U32::TAP_QUADS, self.tap_quads),
            (U32::WINDOW, self.window),
            (U32::STRIDE, self.stride),
            (U32::PAD, self.pad as u64),
            (U32::SIDE, self.side),
        ])
    }
}

impl Planner<'_> {
    pub fn matmul_forward(&mut self, layer: &Convolution, input: &Tensor, store: Store) {
        let patches = layer.patches;
        for (chunk, shard) in self.chunks_and_shards(layer) {
            let kernel = patches.kernel(Shader::MatmulForward).u32s([
                (U32::WEIGHT_QUADS, shard.columns),
                (U32::FIRST_COLUMN, shard.first_column),
                (U32::OUTPUT_QUADS, layer.output_quads),
                (U32::LEFT_ALONG_DEPTH, 1),
                (U32::RIGHT_ALONG_DEPTH, 0),
            ]);
            let dispatch = Dispatch::new(&layer.name, "forward", kernel, 0)
                .bind("source", input.chunks[chunk])
                .bind("weights", shard.weights);
            let rows = self.chunk_samples * patches.side.pow(2);
            let size = Size { rows, columns: shard.columns, depth: patches.quads() };
            self.multiply(layer, shard, chunk, self.storing(dispatch, chunk, store), size);
        }
    }

    pub fn matmul_weight_gradient(&mut self, layer: &Convolution, input: &Tensor, gradient: &Tensor) {
        let patches = layer.patches;
        for (chunk, shard) in self.chunks_and_shards(layer) {
            let kernel =
                patches.kernel(Shader::MatmulWeightGradient).flag(Flag::ACCUMULATE, chunk > 0).u32s([
                    (U32::GRADIENT_QUADS, layer.output_quads),
                    (U32::FIRST_COLUMN, shard.first_column),
                    (U32::LEFT_ALONG_DEPTH, 0),
                    (U32::RIGHT_ALONG_DEPTH, 0),
                ]);
            let dispatch = Dispatch::new(&layer.name, "weight gradient", kernel, 0)
                .bind("source", input.chunks[chunk])
                .bind("gradient", gradient.chunks[chunk])
                .bind("output", shard.gradient());
            let depth = (self.chunk_samples * patches.side.pow(2)).div_ceil(4);
            let size = Size { rows: 4 * patches.quads() + 1, columns: shard.columns, depth };
            self.multiply(layer, shard, chunk, dispatch, size);
        }
    }

    pub fn matmul_input_gradient(&mut self, layer: &Convolution, gradient: &Tensor, store: Store) {
        let forward = layer.patches;
        let (cell, kernel_side) = (forward.stride as i64, forward.window as i64);
        // Cell c holds input pixels c · stride and on, and the outputs c + first ..= c + last saw them.
        let first = (forward.pad - kernel_side + cell).div_euclid(cell);
        let last = (forward.pad + cell - 1).div_euclid(cell);
        for (chunk, shard) in self.chunks_and_shards(layer) {
            let patches = Patches {
                source_side: forward.side,
                source_quads: layer.output_quads,
                first_quad: shard.first_column,
                tap_quads: shard.columns,
                window: (last - first + 1) as u64,
                stride: 1,
                pad: -first,
                side: forward.source_side.div_ceil(forward.stride),
            };
            let kernel = patches
                .kernel(Shader::MatmulInputGradient)
                .flag(Flag::STRIDED, cell > 1)
                .flag(Flag::ACCUMULATE, shard.first_column > 0)
                .u32s([
                    (U32::WEIGHT_QUADS, shard.columns),
                    (U32::KERNEL, forward.window),
                    (U32::CELL, forward.stride),
                    (U32::LAST_TAP, (forward.pad - cell * first) as u64),
                    (U32::OUTPUT_SIDE, forward.source_side),
                    (U32::OUTPUT_QUADS, forward.source_quads),
                    (U32::LEFT_ALONG_DEPTH, 1),
                    (U32::RIGHT_ALONG_DEPTH, 1),
                ]);
            let dispatch = Dispatch::new(&layer.name, "input gradient", kernel, 0)
                .bind("source", gradient.chunks[chunk])
                .bind("weights", shard.weights);
            let size = Size {
                rows: self.chunk_samples * patches.side.pow(2),
                columns: forward.stride.pow(2) * forward.source_quads,
                depth: patches.quads(),
            };
            self.multiply(layer, shard, chunk, self.storing(dispatch, chunk, store), size);
        }
    }

    fn multiply(
        &mut self,
        layer: &Convolution,
        shard: Shard,
        chunk: usize,
        mut matmul: Dispatch,
        size: Size,
    ) {
        matmul.flops = self.flops(layer, shard);
        let tile =
            self.family.likeliest(size, self.limits).expect("the family was checked against the limits");
        // The sums of a weight's gradient need f32's range.
        let f16_products = self.limits.f16_products && matmul.kernel.shader != Shader::MatmulWeightGradient;
        let mut kernel = matmul
            .kernel
            .clone()
            .flag(Flag::F16, self.is_f16())
            .flag(Flag::F16_PRODUCTS, self.is_f16() && f16_products);
        if self.family == Family::Cooperative
            && let Some(side) = self.limits.cooperative_sides[usize::from(self.is_f16())]
        {
            kernel = kernel
                .flag(Flag::MATRICES_OF_16, side == 16)
                .u32s([(U32::MATRICES, 4 * tile.blocks[0] / side)]);
        }
        let splits = Splits::choose(size, self.limits);
        let product = Product::new(kernel, size, splits);
        if splits.count == 1 {
            return self.push(chunk, matmul.tiled(&product, tile));
        }
        matmul.bindings.push(("partials", self.memory.scratch(splits.count * size.bytes())));
        self.push(chunk, matmul.tiled(&product, tile));
        let (kernel, workgroups) = product.second_pass();
        self.push(chunk, Dispatch { kernel, workgroups, flops: 0.0, bytes: 0.0, ..matmul });
    }
}
