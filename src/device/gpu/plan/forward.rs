//! The forward pass: dispatches for each layer, and a tape of what the backward pass must go back through.

use super::batch_norm::BatchNorm;
use super::convolution::Convolution;
use super::layout::Layout;
use super::planner::{Activation, Mode, Planner, Store, Tensor, pointwise};
use super::tile::Family;
use crate::device::dropout;
use crate::device::gpu::kernel::Kernel;
use crate::device::gpu::shaders::{F32, Flag, Shader, U32};
use crate::model::{Node, Op};

/// One layer on the tape.
pub struct Entry<'a> {
    pub node: &'a Node,
    pub input: Activation,
    pub saved: Saved<'a>,
}

pub enum Saved<'a> {
    Convolution(Convolution),
    BatchNorm(BatchNorm),
    Relu {
        output: Tensor,
    },
    Pool {
        size: u64,
    },
    Gelu,
    /// Multiplies each value by a factor, and so is its own backward pass.
    Scaling(Kernel),
    Residual(Vec<Entry<'a>>),
}

impl<'a> Planner<'a> {
    /// `skip` is the layout that the enclosing residual's sum has, if there is one.
    pub fn forward(
        &mut self,
        nodes: &'a [Node],
        mut current: Activation,
        mode: Mode,
        skip: Option<Layout>,
    ) -> (Activation, Vec<Entry<'a>>) {
        let mut tape = Vec::new();
        let runs = |node: &&Node| mode == Mode::Training || !matches!(node.op, Op::Dropout { .. });
        let mut nodes = nodes.iter().filter(runs).peekable();
        while let Some(node) = nodes.next() {
            if node.op == Op::Flatten {
                current.flat = true;
                continue;
            }
            let input = current;
            let fused_relu = nodes.next_if(|next| self.fuses_relu(node) && next.op == Op::Relu);
            let output = self.tensor(output_layout(node, &input, skip));
            let store = Store { relu: fused_relu.is_some() || node.op == Op::Relu, ..Store::to(&output) };
            let saved = self.layer(node, &input, store, mode);

            let requires_grad = input.requires_grad || node.parameters() > 0;
            current =
                Activation { value: output.clone(), flat: input.flat, from_relu: store.relu, requires_grad };
            tape.push(Entry { node, input, saved });
            if let Some(node) = fused_relu {
                // What went into it was never stored, and its backward pass has no need of that.
                let input = Activation { from_relu: false, ..current.clone() };
                tape.push(Entry { node, input, saved: Saved::Relu { output } });
            }
        }
        (current, tape)
    }

    fn layer(&mut self, node: &'a Node, input: &Activation, store: Store, mode: Mode) -> Saved<'a> {
        let (source, layout) = (&input.value, store.output.layout);
        match &node.op {
            Op::Conv { .. } | Op::Linear { .. } => {
                let convolution = self.convolution(node, source.layout, layout);
                match self.family {
                    Family::Naive => self.naive_forward(&convolution, source, store.output),
                    _ => self.matmul_forward(&convolution, source, store),
                }
                Saved::Convolution(convolution)
            }
            Op::BatchNorm { .. } => Saved::BatchNorm(self.batch_norm(node, input, store, mode)),
            Op::Relu | Op::Flatten => {
                self.copy(&node.name, "forward", source, store);
                Saved::Relu { output: store.output.clone() }
            }
            &Op::MaxPool { size } | &Op::AvgPool { size } => {
                let kernel = pool_kernel(Shader::Pool, node, size as u64);
                self.map(
                    &self.each_quad(&node.name, "forward", kernel, layout),
                    &[("source", source)],
                    store,
                );
                Saved::Pool { size: size as u64 }
            }
            Op::Gelu => {
                let dispatch = self.each_quad(&node.name, "forward", pointwise(Shader::Gelu, layout), layout);
                self.map(&dispatch, &[("source", source)], store);
                Saved::Gelu
            }
            &Op::Scale { factor } => {
                self.scaling(node, pointwise(Shader::Scale, layout).f32(F32::SCALE, factor), source, store)
            }
            &Op::Dropout { probability, layer } => {
                self.scaling(node, dropout_kernel(input, probability, layer), source, store)
            }
            Op::Residual(body) => {
                let (result, tape) = self.forward(body, input.clone(), mode, Some(layout));
                self.copy(&node.name, "forward", &result.value, Store { addend: Some(source), ..store });
                Saved::Residual(tape)
            }
        }
    }

    fn scaling(&mut self, node: &Node, kernel: Kernel, source: &Tensor, store: Store) -> Saved<'a> {
        let dispatch = self.each_quad(&node.name, "forward", kernel.clone(), source.layout);
        self.map(&dispatch, &[("source", source)], store);
        Saved::Scaling(kernel)
    }
}

fn output_layout(node: &Node, input: &Activation, skip: Option<Layout>) -> Layout {
    let plain = Layout::of(node.output);
    match node.op {
        // Its result may be added to a flattened image, and then must lie as that does.
        Op::Linear { .. } => skip.filter(|skip| skip.len() == plain.len()).unwrap_or(plain),
        _ if input.flat => input.value.layout,
        _ => plain,
    }
}

pub fn pool_kernel(shader: Shader, node: &Node, size: u64) -> Kernel {
    Kernel::new(shader).flag(Flag::MAXIMUM, matches!(node.op, Op::MaxPool { .. })).u32s([
        (U32::SIZE, size),
        (U32::INPUT_SIDE, node.input.width as u64),
        (U32::SIDE, node.output.width as u64),
        (U32::QUADS, Layout::of(node.input).pixel_quads()),
    ])
}

fn dropout_kernel(input: &Activation, probability: f32, layer: u32) -> Kernel {
    let layout = input.value.layout;
    let scale = if probability < 1.0 { 1.0 / (1.0 - probability) } else { 0.0 };
    Kernel::new(Shader::Dropout).flag(Flag::FLAT, input.flat).f32(F32::SCALE, scale).u32s([
        (U32::PIXELS, layout.pixels),
        (U32::CHANNELS, layout.channels),
        (U32::QUADS, layout.pixel_quads()),
        (U32::LAYER, layer.into()),
        (U32::THRESHOLD, dropout::threshold(probability).into()),
    ])
}
