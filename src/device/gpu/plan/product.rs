//! Convolutions and linear layers, forward and backward, as three uses of one matrix product.

use super::parameters::{Matrix, Rows, Slab};
use super::planner::{Planner, Store, Value};
use super::tiling::{Size, Tiling};
use super::{Dispatch, Layout};
use crate::device::gpu::kernel::Kernel;
use crate::model::{Node, Op};

/// A linear layer is a 1×1 convolution of a 1×1 image whose channels are all its input.
pub struct Convolution {
    name: String,
    /// Over the layer's input.
    patches: Patches,
    output_quads: u64,
    slabs: Vec<Slab>,
    /// Of one sample, in any of the three directions.
    flops: f64,
}

/// The geometry of `shaders/product/patches.wgsl`.
#[derive(Clone, Copy)]
pub struct Patches {
    source_side: u64,
    source_quads: u64,
    first_quad: u64,
    tap_quads: u64,
    window: u64,
    stride: u64,
    pad: i64,
    side: u64,
}

impl Patches {
    pub fn matrix(quads: u64) -> Self {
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

    fn quads(self) -> u64 {
        self.window * self.window * self.tap_quads
    }

    pub fn kernel(self, shader: &'static str) -> Kernel {
        let reach = ((self.side - 1) * self.stride + self.window) as i64 - self.pad;
        Kernel::new(shader).flag("PADDED", self.pad > 0 || reach > self.source_side as i64).counts([
            ("SOURCE_SIDE", self.source_side),
            ("SOURCE_QUADS", self.source_quads),
            ("FIRST_QUAD", self.first_quad),
            ("TAP_QUADS", self.tap_quads),
            ("WINDOW", self.window),
            ("STRIDE", self.stride),
            ("PAD", self.pad as u64),
            ("SIDE", self.side),
        ])
    }
}

/// The forward product for `columns` quads of output, starting at `first_column` of `output_quads`.
pub fn forward_kernel(patches: Patches, first_column: u64, columns: u64, output_quads: u64) -> Kernel {
    patches.kernel("product/forward").counts([
        ("WEIGHT_QUADS", columns),
        ("FIRST_COLUMN", first_column),
        ("OUTPUT_QUADS", output_quads),
        ("LEFT_ALONG_DEPTH", 1),
        ("RIGHT_ALONG_DEPTH", 0),
    ])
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
            _ => unreachable!("{} is not a matrix product", node.name),
        };
        let tensors = [Rows { tensor: weight, first: 0, inputs }, Rows::single(bias, 4 * patches.quads())];
        let matrix = Matrix { tensors, outputs, trained: true };
        let slabs = self.parameters.place(&mut self.memory, &node.name, matrix);
        Convolution {
            name: node.name.clone(),
            patches,
            output_quads: outputs.quads(),
            slabs,
            flops: node.flops(),
        }
    }

    pub fn convolve(&mut self, layer: &Convolution, input: &Value, store: Store) {
        let patches = layer.patches;
        for (chunk, slab) in self.pieces(layer) {
            let kernel = forward_kernel(patches, slab.first_column, slab.columns, layer.output_quads);
            let dispatch = Dispatch::new(&layer.name, "forward", kernel, 0)
                .bind("source", input.chunks[chunk])
                .bind("weights", slab.weights);
            let rows = self.chunk_samples * patches.side.pow(2);
            let size = Size { rows, columns: slab.columns, depth: patches.quads() };
            self.multiply(layer, slab, chunk, self.storing(dispatch, chunk, store), size);
        }
    }

    pub fn weight_gradient(&mut self, layer: &Convolution, input: &Value, gradient: &Value) {
        let patches = layer.patches;
        for (chunk, slab) in self.pieces(layer) {
            let kernel = patches.kernel("product/weight_gradient").flag("ACCUMULATE", chunk > 0).counts([
                ("GRADIENT_QUADS", layer.output_quads),
                ("FIRST_COLUMN", slab.first_column),
                ("LEFT_ALONG_DEPTH", 0),
                ("RIGHT_ALONG_DEPTH", 0),
            ]);
            let dispatch = Dispatch::new(&layer.name, "weight gradient", kernel, 0)
                .bind("source", input.chunks[chunk])
                .bind("gradient", gradient.chunks[chunk])
                .bind("output", slab.gradient());
            let depth = (self.chunk_samples * patches.side.pow(2)).div_ceil(4);
            let size = Size { rows: 4 * patches.quads() + 1, columns: slab.columns, depth };
            self.multiply(layer, slab, chunk, dispatch, size);
        }
    }

    pub fn input_gradient(&mut self, layer: &Convolution, gradient: &Value, store: Store) {
        let forward = layer.patches;
        let (cell, kernel_side) = (forward.stride as i64, forward.window as i64);
        // Cell c holds input pixels c · stride and on, and the outputs c + first ..= c + last saw them.
        let first = (forward.pad - kernel_side + cell).div_euclid(cell);
        let last = (forward.pad + cell - 1).div_euclid(cell);
        for (chunk, slab) in self.pieces(layer) {
            let patches = Patches {
                source_side: forward.side,
                source_quads: layer.output_quads,
                first_quad: slab.first_column,
                tap_quads: slab.columns,
                window: (last - first + 1) as u64,
                stride: 1,
                pad: -first,
                side: forward.source_side.div_ceil(forward.stride),
            };
            let kernel = patches
                .kernel("product/input_gradient")
                .flag("STRIDED", cell > 1)
                .flag("ACCUMULATE", slab.first_column > 0)
                .counts([
                    ("WEIGHT_QUADS", slab.columns),
                    ("KERNEL", forward.window),
                    ("CELL", forward.stride),
                    ("LAST_TAP", (forward.pad - cell * first) as u64),
                    ("OUTPUT_SIDE", forward.source_side),
                    ("OUTPUT_QUADS", forward.source_quads),
                    ("LEFT_ALONG_DEPTH", 1),
                    ("RIGHT_ALONG_DEPTH", 1),
                ]);
            let dispatch = Dispatch::new(&layer.name, "input gradient", kernel, 0)
                .bind("source", gradient.chunks[chunk])
                .bind("weights", slab.weights);
            let size = Size {
                rows: self.chunk_samples * patches.side.pow(2),
                columns: forward.stride.pow(2) * forward.source_quads,
                depth: patches.quads(),
            };
            self.multiply(layer, slab, chunk, self.storing(dispatch, chunk, store), size);
        }
    }

    /// Each chunk of the batch meets each slab of the weights in a dispatch of its own.
    fn pieces(&self, layer: &Convolution) -> Vec<(usize, Slab)> {
        (0..self.chunks).flat_map(|chunk| layer.slabs.iter().map(move |&slab| (chunk, slab))).collect()
    }

    fn multiply(&mut self, layer: &Convolution, slab: Slab, chunk: usize, mut product: Dispatch, size: Size) {
        let samples = self.spec.batch_size as f64 / self.chunks as f64;
        product.flops = layer.flops * samples * slab.columns as f64 / layer.output_quads as f64;
        let tiling = Tiling::choose(self.family, size, self.limits.binding_bytes);
        if tiling.splits == 1 {
            return self.push(chunk, tiling.first_pass(product));
        }
        let partials = self.memory.scratch(tiling.splits * size.bytes());
        let product = Dispatch { bytes: product.bytes, ..product.bind("partials", partials) };
        self.push(chunk, tiling.first_pass(product.clone()));
        self.push(chunk, tiling.second_pass(product));
    }
}
