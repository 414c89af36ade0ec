//! The backward pass: the tape in reverse, from the gradient of the logits to that of every weight.

use super::dispatch::Dispatch;
use super::forward::{Entry, Saved, pool_kernel};
use super::planner::{Planner, Store, Tensor, pointwise};
use super::tile::Family;
use crate::device::gpu::shaders::{Flag, Shader, U32};
use crate::model::Op;

pub struct Gradient {
    pub value: Tensor,
    /// The kernel that wrote it has already done the backward pass of the ReLU that comes next on the tape.
    pub gated: bool,
}

impl Planner<'_> {
    /// Gives the gradient of the tape's input, if any weights lie before it.
    pub fn backward(&mut self, tape: &[Entry], last: Gradient) -> Option<Gradient> {
        tape.iter().rev().try_fold(last, |gradient, entry| self.backward_layer(entry, gradient))
    }

    fn backward_layer(&mut self, entry: &Entry, gradient: Gradient) -> Option<Gradient> {
        let Entry { node, input, saved } = entry;
        let incoming = &gradient.value;
        let mut through_body = None;
        match saved {
            Saved::Convolution(convolution) => match self.family {
                Family::Naive => self.naive_weight_gradient(convolution, &input.value, incoming),
                _ => self.matmul_weight_gradient(convolution, &input.value, incoming),
            },
            Saved::BatchNorm(norm) => self.batch_norm_weight_gradient(norm, &input.value, incoming),
            Saved::Residual(tape) => {
                through_body = self.backward(tape, Gradient { value: incoming.clone(), gated: false });
            }
            Saved::Relu { .. } | Saved::Pool { .. } | Saved::Gelu | Saved::Scaling(_) => {}
        }
        if !input.requires_grad {
            return None;
        }
        if gradient.gated && matches!(saved, Saved::Relu { .. }) {
            return Some(Gradient { gated: false, ..gradient });
        }

        let (layout, stage) = (input.value.layout, "input gradient");
        let outgoing = self.tensor(layout);
        let gated = self.fuses_relu(node) && input.from_relu;
        let store = Store { gate: gated.then_some(&input.value), ..Store::to(&outgoing) };
        match saved {
            Saved::Convolution(convolution) => match self.family {
                Family::Naive => self.naive_input_gradient(convolution, incoming, &outgoing),
                _ => self.matmul_input_gradient(convolution, incoming, store),
            },
            Saved::BatchNorm(norm) => self.batch_norm_input_gradient(norm, &input.value, incoming, store),
            Saved::Relu { output } => {
                self.copy(&node.name, stage, incoming, Store { gate: Some(output), ..store });
            }
            Saved::Pool { size } => {
                let cover = (node.input.width as u64).div_ceil(*size);
                let kernel = pool_kernel(Shader::PoolGradient, node, *size).u32s([(U32::COVER, cover)]);
                let windows = self.chunk_samples * cover * cover * layout.pixel_quads();
                let inputs = [("gradient", incoming), ("source", &input.value)];
                let inputs = if matches!(node.op, Op::MaxPool { .. }) { &inputs[..] } else { &inputs[..1] };
                self.map(&Dispatch::new(&node.name, stage, kernel, windows), inputs, store);
            }
            Saved::Gelu => {
                let kernel = pointwise(Shader::Gelu, layout).flag(Flag::BACKWARD, true);
                let dispatch = self.each_quad(&node.name, stage, kernel, layout);
                self.map(&dispatch, &[("source", &input.value), ("gradient", incoming)], store);
            }
            Saved::Scaling(kernel) => {
                let dispatch = self.each_quad(&node.name, stage, kernel.clone(), layout);
                self.map(&dispatch, &[("source", incoming)], store);
            }
            Saved::Residual(_) => {
                self.copy(&node.name, stage, &through_body?.value, Store { addend: Some(incoming), ..store });
            }
        }
        Some(Gradient { value: outgoing, gated })
    }
}
