//! The sizes and weights of a convolution or a linear layer, whichever family of kernels computes it.

use super::layout::Layout;
use super::parameters::{Matrix, Rows, Shard};
use super::planner::Planner;
use crate::model::{Node, Op};

/// A linear layer is a 1×1 convolution of a 1×1 image whose channels are all its input.
pub struct Convolution {
    pub name: String,
    /// Over the layer's input.
    pub patches: Patches,
    pub output_quads: u64,
    pub shards: Vec<Shard>,
    /// Of one sample, in any of the three directions.
    pub flops: f64,
}

/// The geometry of `shaders/matmul/patches.wgsl`.
#[derive(Clone, Copy)]
pub struct Patches {
    pub source_side: u64,
    pub source_quads: u64,
    pub first_quad: u64,
    pub tap_quads: u64,
    pub window: u64,
    pub stride: u64,
    pub pad: i64,
    pub side: u64,
}

impl Patches {
    fn matrix(quads: u64) -> Self {
        Self {
            source_side: 1,
            source_quads: quads,
            first_quad: 0,
            tap_quads: quads,
            window: 1,
            stride: 1,
            pad: 0,
            side: 1,
        }
    }

    pub fn quads(self) -> u64 {
        self.window * self.window * self.tap_quads
    }
}

impl Planner<'_> {
    pub fn convolution(&mut self, node: &Node, input: Layout, output: Layout) -> Convolution {
        let (patches, inputs, outputs, weight, bias) = match node.op {
            Op::Linear { weight, bias } => (Patches::matrix(input.quads()), input, output, weight, bias),
            Op::Conv { kernel, stride, pad, weight, bias } => {
                let patches = Patches {
                    source_side: node.input.width as u64,
                    window: kernel as u64,
                    stride: stride as u64,
                    pad: pad as i64,
                    side: node.output.width as u64,
                    ..Patches::matrix(input.pixel_quads())
                };
                let under_window = Layout { channels: input.channels, pixels: patches.window.pow(2) };
                (patches, under_window, Layout::list(output.channels), weight, bias)
            }
            _ => unreachable!("{} is not a matmul", node.name),
        };
        let tensors = [Rows { tensor: weight, first: 0, inputs }, Rows::single(bias, 4 * patches.quads())];
        let matrix = Matrix { tensors, outputs, trained: true };
        let shards = self.parameters.allocate(&mut self.memory, &node.name, matrix);
        Convolution {
            name: node.name.clone(),
            patches,
            output_quads: outputs.quads(),
            shards,
            flops: node.flops(),
        }
    }

    /// Each chunk of the batch meets each shard of the weights in a dispatch of its own.
    pub fn chunks_and_shards(&self, layer: &Convolution) -> Vec<(usize, Shard)> {
        (0..self.chunks).flat_map(|chunk| layer.shards.iter().map(move |&shard| (chunk, shard))).collect()
    }

    /// Of one chunk with one shard.
    pub fn flops(&self, layer: &Convolution, shard: Shard) -> f64 {
        let samples = self.spec.batch_size as f64 / self.chunks as f64;
        layer.flops * samples * shard.columns as f64 / layer.output_quads as f64
    }
}
