//! Batch norm. Its sums run over the whole batch, so each takes two passes: runs of rows from every
//! chunk into one buffer of partial sums, then a merge.

use super::buffer::View;
use super::dispatch::Dispatch;
use super::layout::Layout;
use super::parameters::{Matrix, Rows, Shard};
use super::planner::{Activation, Mode, Planner, Store, Tensor};
use crate::device::gpu::kernel::Kernel;
use crate::device::gpu::shaders::{F32, Shader, U32};
use crate::model::{BATCH_NORM_EPSILON, Node, Op};

/// Enough invocations to occupy a GPU. More would only lengthen the merge.
const INVOCATIONS: u64 = 16_384;

pub struct BatchNorm {
    name: String,
    momentum: f32,
    /// Quads of channels.
    quads: u64,
    /// Rows of `quads` in one sample.
    pixels: u64,
    /// Runs of rows in one chunk.
    splits: u64,
    split_rows: u64,
    /// Runs of rows in the whole batch.
    parts: u64,
    weights: Shard,
    statistics: View,
}

impl BatchNorm {
    fn dispatch(&self, shader: Shader, stage: &'static str, invocations: u64) -> Dispatch {
        let kernel = Kernel::new(shader)
            .f32(F32::EPSILON, BATCH_NORM_EPSILON)
            .f32(F32::MOMENTUM, self.momentum)
            .u32s([
                (U32::QUADS, self.quads),
                (U32::PIXELS, self.pixels),
                (U32::SPLITS, self.splits),
                (U32::SPLIT_ROWS, self.split_rows),
                (U32::PARTS, self.parts),
            ]);
        Dispatch::new(&self.name, stage, kernel, invocations)
    }
}

impl Planner<'_> {
    pub fn batch_norm(&mut self, node: &Node, input: &Activation, store: Store, mode: Mode) -> BatchNorm {
        let Op::BatchNorm { weight, bias, running_mean, running_var, momentum } = node.op else {
            unreachable!("{} is not a batch norm", node.name)
        };
        let layout = input.value.layout;
        let channels = if input.flat { layout } else { Layout::list(layout.channels) };
        let mut allocate = |first, second, trained| {
            let tensors = [Rows::single(first, 0), Rows::single(second, 1)];
            self.parameters.allocate_whole(
                &mut self.memory,
                &node.name,
                Matrix { tensors, outputs: channels, trained },
            )
        };
        let weights = allocate(weight, bias, true);
        let running = allocate(running_mean, running_var, false).weights;

        let (quads, pixels) = (channels.quads(), layout.quads() / channels.quads());
        let (rows, chunks) = (self.chunk_samples * pixels, self.chunks as u64);
        let splits = rows.isqrt().min(INVOCATIONS / quads.max(chunks)).max(1);
        let statistics = if mode == Mode::Training { self.memory.scratch(running.bytes) } else { running };
        let norm = BatchNorm {
            name: node.name.clone(),
            momentum,
            quads,
            pixels,
            splits,
            split_rows: rows.div_ceil(splits),
            parts: chunks * splits,
            weights,
            statistics,
        };

        if mode == Mode::Training {
            let partials = self.memory.scratch(norm.parts * 3 * quads * 16);
            for (chunk, &source) in input.value.chunks.iter().enumerate() {
                let moments = norm.dispatch(Shader::BatchNormMoments, "statistics", splits * quads);
                self.push(chunk, moments.bind("source", source).bind("partials", partials));
            }
            let merge = self.merge(&norm, Shader::BatchNormStatistics, "statistics", quads);
            self.push(
                0,
                merge.bind("partials", partials).bind("statistics", statistics).bind("running", running),
            );
        }
        let forward = norm.dispatch(Shader::BatchNormForward, "forward", rows * quads);
        let forward = forward.bind("statistics", statistics).bind("weights", weights.weights);
        self.map(&forward, &[("source", &input.value)], store);
        norm
    }

    /// A second pass, with a workgroup for each quad.
    fn merge(&self, norm: &BatchNorm, shader: Shader, stage: &'static str, quads: u64) -> Dispatch {
        let dispatch = norm.dispatch(shader, stage, 0);
        Dispatch { kernel: self.reducing(dispatch.kernel, norm.parts), workgroups: quads, ..dispatch }
    }

    pub fn batch_norm_weight_gradient(&mut self, norm: &BatchNorm, input: &Tensor, gradient: &Tensor) {
        let partials = self.memory.scratch(norm.parts * 2 * norm.quads * 16);
        for chunk in 0..self.chunks {
            let sums = norm
                .dispatch(Shader::BatchNormSums, "weight gradient", norm.splits * norm.quads)
                .bind("source", input.chunks[chunk])
                .bind("statistics", norm.statistics)
                .bind("gradient", gradient.chunks[chunk])
                .bind("partials", partials);
            self.push(chunk, sums);
        }
        let merge = self.merge(norm, Shader::BatchNormWeightGradient, "weight gradient", 2 * norm.quads);
        self.push(0, merge.bind("partials", partials).bind("weight_gradient", norm.weights.gradient()));
    }

    pub fn batch_norm_input_gradient(
        &mut self,
        norm: &BatchNorm,
        input: &Tensor,
        gradient: &Tensor,
        store: Store,
    ) {
        let dispatch = norm
            .dispatch(
                Shader::BatchNormInputGradient,
                "input gradient",
                self.chunk_samples * input.layout.quads(),
            )
            .bind("statistics", norm.statistics)
            .bind("weights", norm.weights.weights)
            .bind("weight_gradient", norm.weights.gradient());
        self.map(&dispatch, &[("source", input), ("gradient", gradient)], store);
    }
}
