//! The state that planning carries from layer to layer, and the kinds of dispatch that many layers share.

use super::buffer::{ALIGNMENT, UNIFORM, View};
use super::dispatch::Dispatch;
use super::layout::Layout;
use super::limits::Limits;
use super::memory::Memory;
use super::parameters::Parameters;
use super::tile::Family;
use crate::config::Precision;
use crate::device::Spec;
use crate::device::gpu::kernel::Kernel;
use crate::device::gpu::shaders::{Flag, Shader, U32};
use crate::model::{Node, Op};

pub struct Planner<'a> {
    pub spec: &'a Spec,
    pub family: Family,
    pub limits: Limits,
    pub chunk_samples: u64,
    pub chunks: usize,
    pub batch: View,
    pub memory: Memory,
    pub parameters: Parameters,
    pub dispatches: Vec<Dispatch>,
}

/// An activation or its gradient, in a buffer for each chunk of the batch.
#[derive(Clone)]
pub struct Tensor {
    pub chunks: Vec<View>,
    pub layout: Layout,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Training,
    Evaluation,
}

/// A value between two layers.
#[derive(Clone)]
pub struct Activation {
    pub value: Tensor,
    /// It comes after `flatten`.
    pub flat: bool,
    /// It is a ReLU's output.
    pub from_relu: bool,
    /// It depends on some weights, so its gradient is needed.
    pub requires_grad: bool,
}

/// Where a kernel's result goes, and what `shaders/shared/store.wgsl` does to it on the way.
#[derive(Clone, Copy)]
pub struct Store<'a> {
    pub output: &'a Tensor,
    pub addend: Option<&'a Tensor>,
    pub relu: bool,
    pub gate: Option<&'a Tensor>,
}

impl<'a> Store<'a> {
    pub fn to(output: &'a Tensor) -> Self {
        Self { output, addend: None, relu: false, gate: None }
    }
}

impl<'a> Planner<'a> {
    pub fn new(spec: &'a Spec, family: Family, limits: Limits, chunk_samples: u64) -> Self {
        let chunks = (spec.batch_size as u64).div_ceil(chunk_samples);
        let mut memory = Memory::default();
        Self {
            spec,
            family,
            limits,
            chunk_samples,
            chunks: chunks as usize,
            batch: memory.persistent("batch", UNIFORM, chunks * ALIGNMENT),
            memory,
            parameters: Parameters::new(limits.binding_bytes, spec),
            dispatches: Vec::new(),
        }
    }

    pub fn is_f16(&self) -> bool {
        self.spec.precision == Precision::F16
    }

    /// Whether the node's kernels take on a neighbouring ReLU. The naive ones do one thing each.
    pub fn fuses_relu(&self, node: &Node) -> bool {
        let is_matmul = matches!(node.op, Op::Conv { .. } | Op::Linear { .. });
        self.spec.fuse && !(is_matmul && self.family == Family::Naive)
    }

    pub fn tensor(&mut self, layout: Layout) -> Tensor {
        let bytes = self.chunk_samples * layout.quads() * if self.is_f16() { 8 } else { 16 };
        Tensor { chunks: (0..self.chunks).map(|_| self.memory.scratch(bytes)).collect(), layout }
    }

    /// Adds a dispatch that works on one chunk of the batch, or on none in particular (chunk 0).
    pub fn push(&mut self, chunk: usize, mut dispatch: Dispatch) {
        let batch = View { offset: chunk as u64 * ALIGNMENT, bytes: ALIGNMENT, ..self.batch };
        dispatch.bindings.push(("batch", batch));
        dispatch.kernel = dispatch.kernel.flag(Flag::F16, self.is_f16());
        self.dispatches.push(dispatch);
    }

    /// A kernel that includes `shaders/shared/reduce.wgsl`, for a sum of this many terms.
    pub fn reducing(&self, kernel: Kernel, terms: u64) -> Kernel {
        let threads = terms.next_power_of_two().min(kernel.threads);
        kernel.threads(threads).flag(Flag::SUBGROUPS, self.limits.subgroup_sizes.is_some())
    }

    /// Gives a dispatch its output.
    pub fn storing(&self, mut dispatch: Dispatch, chunk: usize, store: Store) -> Dispatch {
        dispatch.kernel = dispatch
            .kernel
            .flag(Flag::F16_OUTPUT, self.is_f16())
            .flag(Flag::RELU, store.relu)
            .flag(Flag::ADDEND, store.addend.is_some())
            .flag(Flag::GATE, store.gate.is_some());
        dispatch
            .bind("output", store.output.chunks[chunk])
            .bind_some("addend", store.addend.map(|addend| addend.chunks[chunk]))
            .bind_some("gate", store.gate.map(|gate| gate.chunks[chunk]))
    }

    /// Runs `dispatch` on every chunk, reading `inputs` by their names in the shader.
    pub fn map(&mut self, dispatch: &Dispatch, inputs: &[(&'static str, &Tensor)], store: Store) {
        for chunk in 0..self.chunks {
            let bound = (inputs.iter())
                .fold(dispatch.clone(), |dispatch, (name, input)| dispatch.bind(name, input.chunks[chunk]));
            self.push(chunk, self.storing(bound, chunk, store));
        }
    }

    /// A dispatch with an invocation for each quad of a chunk.
    pub fn each_quad(&self, layer: &str, stage: &'static str, kernel: Kernel, layout: Layout) -> Dispatch {
        Dispatch::new(layer, stage, kernel, self.chunk_samples * layout.quads())
    }

    /// A kernel that is nothing but its `Store`.
    pub fn copy(&mut self, layer: &str, stage: &'static str, source: &Tensor, store: Store) {
        let kernel = pointwise(Shader::Copy, source.layout);
        self.map(&self.each_quad(layer, stage, kernel, source.layout), &[("source", source)], store);
    }
}

/// A kernel that treats every quad alike.
pub fn pointwise(shader: Shader, layout: Layout) -> Kernel {
    Kernel::new(shader).u32s([(U32::QUADS, layout.quads())])
}
