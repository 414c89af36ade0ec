//! Batch norm. Its sums run over the whole batch, so each takes two passes: runs of rows from every
//! chunk into one buffer of partial sums, then a merge.

use super::forward::{Activation, Mode};
use super::parameters::{Matrix, Rows, Slab};
use super::planner::{Planner, Store, Value};
use super::{Dispatch, Layout, View};
use crate::device::gpu::kernel::Kernel;
use crate::model::{BATCH_NORM_EPSILON, BATCH_NORM_MOMENTUM, Node, Op};

/// Enough invocations to occupy a GPU. More would only lengthen the merge.
const INVOCATIONS: u64 = 16_384;

pub struct BatchNorm {
    name: String,
    /// Quads of channels.
    quads: u64,
    /// Rows of `quads` in one sample.
    pixels: u64,
    /// Runs of rows in one chunk.
    splits: u64,
    split_rows: u64,
    /// Runs of rows in the whole batch.
    parts: u64,
    weights: Slab,
    statistics: View,
}

impl BatchNorm {
    fn dispatch(&self, shader: &'static str, stage: &'static str, invocations: u64) -> Dispatch {
        let kernel = Kernel::new(shader)
            .real("EPSILON", BATCH_NORM_EPSILON)
            .real("MOMENTUM", BATCH_NORM_MOMENTUM)
            .counts([
                ("QUADS", self.quads),
                ("PIXELS", self.pixels),
                ("SPLITS", self.splits),
                ("SPLIT_ROWS", self.split_rows),
                ("PARTS", self.parts),
            ]);
        Dispatch::new(&self.name, stage, kernel, invocations)
    }
}

impl Planner<'_> {
    pub fn batch_norm(&mut self, node: &Node, input: &Activation, store: Store, mode: Mode) -> BatchNorm {
        let Op::BatchNorm { weight, bias, running_mean, running_var } = node.op else {
            unreachable!("{} is not a batch norm", node.name)
        };
        let layout = input.value.layout;
        let channels = if input.flat { layout } else { Layout::list(layout.channels) };
        let mut place = |first, second, trained| {
            let tensors = [Rows::single(first, 0), Rows::single(second, 1)];
            self.parameters.place_whole(
                &mut self.memory,
                &node.name,
                Matrix { tensors, outputs: channels, trained },
            )
        };
        let weights = place(weight, bias, true);
        let running = place(running_mean, running_var, false).weights;

        let (quads, pixels) = (channels.quads(), layout.quads() / channels.quads());
        let (rows, chunks) = (self.chunk_samples * pixels, self.chunks as u64);
        let splits = rows.isqrt().min(INVOCATIONS / quads.max(chunks)).max(1);
        let statistics = if mode == Mode::Training { self.memory.scratch(running.bytes) } else { running };
        let norm = BatchNorm {
            name: node.name.clone(),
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
                let moments = norm.dispatch("batchnorm/moments", "statistics", splits * quads);
                self.push(chunk, moments.bind("source", source).bind("partials", partials));
            }
            let merge = norm.dispatch("batchnorm/statistics", "statistics", quads);
            self.push(
                0,
                merge.bind("partials", partials).bind("statistics", statistics).bind("running", running),
            );
        }
        let forward = norm.dispatch("batchnorm/forward", "forward", rows * quads);
        let forward = forward.bind("statistics", statistics).bind("weights", weights.weights);
        self.map(&forward, &[("source", &input.value)], store);
        norm
    }

    pub fn batch_norm_weight_gradient(&mut self, norm: &BatchNorm, input: &Value, gradient: &Value) {
        let partials = self.memory.scratch(norm.parts * 2 * norm.quads * 16);
        for chunk in 0..self.chunks {
            let sums = norm
                .dispatch("batchnorm/sums", "weight gradient", norm.splits * norm.quads)
                .bind("source", input.chunks[chunk])
                .bind("statistics", norm.statistics)
                .bind("gradient", gradient.chunks[chunk])
                .bind("partials", partials);
            self.push(chunk, sums);
        }
        let merge = norm.dispatch("batchnorm/weight_gradient", "weight gradient", 2 * norm.quads);
        self.push(0, merge.bind("partials", partials).bind("weight_gradient", norm.weights.gradient()));
    }

    pub fn batch_norm_input_gradient(
        &mut self,
        norm: &BatchNorm,
        input: &Value,
        gradient: &Value,
        store: Store,
    ) {
        let dispatch = norm
            .dispatch("batchnorm/input_gradient", "input gradient", self.chunk_samples * input.layout.quads())
            .bind("statistics", norm.statistics)
            .bind("weights", norm.weights.weights)
            .bind("weight_gradient", norm.weights.gradient());
        self.map(&dispatch, &[("source", input), ("gradient", gradient)], store);
    }
}
