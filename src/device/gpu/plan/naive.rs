//! Convolutions and linear layers by the plain kernels of `shaders/naive/`: an invocation for each result.
//! All layers share three pipelines, and a uniform gives each dispatch its sizes.

use super::convolution::Convolution;
use super::dispatch::Dispatch;
use super::parameters::Shard;
use super::planner::{Planner, Tensor};
use crate::device::gpu::kernel::Kernel;
use crate::device::gpu::shaders::Shader;
use crate::device::gpu::uniforms::ConvUniform;

/// Lavapipe silently ends an invocation's loops after 65,535 iterations in all, and long f32 sums drift.
const MAX_TERMS: u64 = 16_384;

/// What each invocation adds up.
struct Sum {
    /// The length of the loop that can be cut into several dispatches.
    len: u64,
    /// Terms for each index of that loop.
    terms_each: u64,
    /// An earlier dispatch has written a part of it.
    continues: bool,
}

impl Planner<'_> {
    pub fn naive_forward(&mut self, layer: &Convolution, input: &Tensor, output: &Tensor) {
        let patches = layer.patches;
        for (chunk, shard) in self.chunks_and_shards(layer) {
            let results = self.chunk_samples * patches.side.pow(2) * 4 * shard.columns;
            let dispatch = Dispatch::new(&layer.name, "forward", Kernel::new(Shader::NaiveForward), results)
                .bind("input", input.chunks[chunk])
                .bind("weights", shard.weights)
                .bind("output", output.chunks[chunk]);
            let in_channels = 4 * patches.source_quads;
            let sum = Sum { len: in_channels, terms_each: patches.window.pow(2), continues: false };
            self.push_in_parts(layer, shard, chunk, dispatch, sum);
        }
    }

    pub fn naive_input_gradient(&mut self, layer: &Convolution, grad_output: &Tensor, grad_input: &Tensor) {
        let patches = layer.patches;
        for (chunk, shard) in self.chunks_and_shards(layer) {
            let results = self.chunk_samples * patches.source_side.pow(2) * 4 * patches.source_quads;
            let kernel = Kernel::new(Shader::NaiveInputGradient);
            let dispatch = Dispatch::new(&layer.name, "input gradient", kernel, results)
                .bind("grad_output", grad_output.chunks[chunk])
                .bind("weights", shard.weights)
                .bind("grad_input", grad_input.chunks[chunk]);
            let (columns, continues) = (4 * shard.columns, shard.first_column > 0);
            let sum = Sum { len: columns, terms_each: patches.window.pow(2), continues };
            self.push_in_parts(layer, shard, chunk, dispatch, sum);
        }
    }

    pub fn naive_weight_gradient(&mut self, layer: &Convolution, input: &Tensor, grad_output: &Tensor) {
        let side = layer.patches.side;
        for (chunk, shard) in self.chunks_and_shards(layer) {
            let kernel = Kernel::new(Shader::NaiveWeightGradient);
            let dispatch = Dispatch::new(&layer.name, "weight gradient", kernel, shard.weights.bytes / 4)
                .bind("input", input.chunks[chunk])
                .bind("grad_output", grad_output.chunks[chunk])
                .bind("grad_weights", shard.gradient());
            let output_rows = self.chunk_samples * side;
            let sum = Sum { len: output_rows, terms_each: side, continues: chunk > 0 };
            self.push_in_parts(layer, shard, chunk, dispatch, sum);
        }
    }

    /// Each part of a long sum is a dispatch that adds to the result of the one before.
    fn push_in_parts(&mut self, layer: &Convolution, shard: Shard, chunk: usize, whole: Dispatch, sum: Sum) {
        let (patches, part_len) = (layer.patches, (MAX_TERMS / sum.terms_each).max(1));
        for start in (0..sum.len).step_by(part_len as usize) {
            let end = sum.len.min(start + part_len);
            let sizes = ConvUniform {
                in_side: patches.source_side as u32,
                in_channels: 4 * patches.source_quads as u32,
                out_side: patches.side as u32,
                out_channels: 4 * layer.output_quads as u32,
                kernel_size: patches.window as u32,
                stride: patches.stride as u32,
                padding: patches.pad as u32,
                first_column: 4 * shard.first_column as u32,
                columns: 4 * shard.columns as u32,
                start: start as u32,
                end: end as u32,
                accumulate: (sum.continues || start > 0).into(),
            };
            let share = (end - start) as f64 / sum.len as f64;
            let part = whole.clone().bind("conv", self.memory.constant("conv", bytemuck::bytes_of(&sizes)));
            let (flops, bytes) = (share * self.flops(layer, shard), share * whole.bytes);
            self.push(chunk, Dispatch { flops, bytes, ..part });
        }
    }
}
