//! The forward and backward passes: which layer runs when, and on which buffers.

use std::mem::swap;

use loaderlab_cpu::batch_norm::BatchNorm;
use loaderlab_cpu::buffer::Buffer;
use loaderlab_cpu::conv::Conv;
use loaderlab_cpu::linear::Linear;
use loaderlab_cpu::loss::cross_entropy;
use loaderlab_cpu::matrix::transpose_each;
use loaderlab_cpu::pool::Pool;
use loaderlab_cpu::{gelu, pointwise};

use super::memory;
use crate::model::{Network, Node, Op, Weights};

#[derive(Clone, Copy)]
pub enum Mode {
    Train { dropout_key: u32 },
    Evaluate,
}

/// Both lists are in step with `Network::tensors`. Running statistics have an empty gradient.
pub struct Tensors {
    pub values: Vec<Buffer>,
    pub gradients: Vec<Buffer>,
}

pub struct Graph {
    pub tensors: Tensors,
    stages: Vec<Stage>,
    /// The loss's gradient at the layer that the backward pass has reached.
    gradient: Buffer,
    /// Receives the next `gradient` from layers that cannot work in place.
    spare: Buffer,
    partials: Buffer,
}

/// A node and what it saved in the forward pass.
struct Stage {
    node: Node,
    output: Buffer,
    /// The layers of a residual.
    inner: Vec<Stage>,
    batch_norm: Option<BatchNorm>,
}

/// What every stage of a pass works with.
struct Pass<'a> {
    samples: usize,
    mode: Mode,
    tensors: &'a mut Tensors,
    gradient: &'a mut Buffer,
    spare: &'a mut Buffer,
    partials: &'a mut Buffer,
}

impl Graph {
    pub fn new(network: &Network, weights: &Weights, batch_size: usize) -> Self {
        let gradient_lens =
            network.tensors.iter().map(|tensor| if tensor.trainable { tensor.len() } else { 0 });
        Self {
            tensors: Tensors {
                values: weights.tensors.iter().map(|values| Buffer::copy_of(values)).collect(),
                gradients: gradient_lens.map(Buffer::zeros).collect(),
            },
            stages: stages(&network.nodes, batch_size),
            gradient: Buffer::zeros(memory::widest(network) * batch_size),
            spare: Buffer::zeros(memory::widest(network) * batch_size),
            partials: Buffer::zeros(memory::partials_len(network, batch_size) as usize),
        }
    }

    /// Returns the logits.
    pub fn forward<'a>(&'a mut self, images: &'a Buffer, samples: usize, mode: Mode) -> &'a [f32] {
        let Self { tensors, stages, gradient, spare, partials } = self;
        Pass { samples, mode, tensors, gradient, spare, partials }.forward(stages, images)
    }

    /// Fills `tensors.gradients` from the last forward pass, and returns its loss.
    pub fn backward(&mut self, images: &Buffer, labels: &[u32], smoothing: f32, mode: Mode) -> f32 {
        let Self { tensors, stages, gradient, spare, partials } = self;
        let logits = last_output(stages, images);
        gradient.set_len(logits.len());
        let loss = cross_entropy(logits, labels, smoothing, gradient);
        Pass { samples: labels.len(), mode, tensors, gradient, spare, partials }
            .backward(stages, images, false);
        loss
    }
}

fn stages(nodes: &[Node], batch_size: usize) -> Vec<Stage> {
    let stage = |node: &Node| Stage {
        node: node.clone(),
        output: Buffer::zeros(node.output.len() * batch_size),
        inner: if let Op::Residual(nodes) = &node.op { stages(nodes, batch_size) } else { Vec::new() },
        batch_norm: matches!(node.op, Op::BatchNorm { .. }).then(|| BatchNorm::new(node.input.channels)),
    };
    nodes.iter().map(stage).collect()
}

fn last_output<'a>(stages: &'a [Stage], input: &'a Buffer) -> &'a Buffer {
    stages.last().map_or(input, |stage| &stage.output)
}

fn pair(buffers: &mut [Buffer], indices: [usize; 2]) -> [&mut [f32]; 2] {
    buffers.get_disjoint_mut(indices).expect("a layer's tensors are distinct").map(|buffer| &mut buffer[..])
}

impl Pass<'_> {
    fn forward<'a>(&mut self, stages: &'a mut [Stage], mut x: &'a Buffer) -> &'a Buffer {
        for stage in stages {
            self.forward_stage(stage, x);
            x = &stage.output;
        }
        x
    }

    fn forward_stage(&mut self, Stage { node, output: y, inner, batch_norm }: &mut Stage, x: &Buffer) {
        let (input, output, values) = (node.input, node.output, &mut self.tensors.values);
        y.set_len(self.samples * output.len());
        match node.op {
            Op::Conv { kernel, stride, pad, weight, bias } => {
                Conv { input, output, kernel, stride, pad }.fastest().forward(
                    x,
                    &values[weight],
                    &values[bias],
                    y,
                );
            }
            Op::Linear { weight, bias } => {
                let linear = Linear { inputs: input.len(), outputs: output.len() };
                linear.forward(x, &values[weight], &values[bias], y, self.partials);
            }
            Op::Relu => pointwise::relu(x, y),
            Op::Gelu => gelu::forward(x, y),
            Op::Scale { factor } => {
                pointwise::copy(x, y);
                pointwise::scale(y, factor);
            }
            Op::MaxPool { size } => Pool { input, output, size }.max(x, y),
            Op::AvgPool { size } => Pool { input, output, size }.average(x, y),
            Op::BatchNorm { weight, bias, running_mean, running_var, momentum } => {
                let batch_norm = batch_norm.as_mut().expect("made with the stage");
                match self.mode {
                    Mode::Train { .. } => {
                        batch_norm.measure(x, momentum, pair(values, [running_mean, running_var]))
                    }
                    Mode::Evaluate => batch_norm.recall(&values[running_mean], &values[running_var]),
                }
                batch_norm.forward(x, &values[weight], &values[bias], y);
            }
            Op::Dropout { probability, layer } => {
                pointwise::copy(x, y);
                if let Mode::Train { dropout_key } = self.mode {
                    pointwise::dropout(y, probability, dropout_key, layer);
                }
            }
            Op::Flatten => transpose_each(x, [input.pixels(), input.channels], y),
            Op::Residual(_) => {
                pointwise::copy(self.forward(inner, x), y);
                pointwise::add(y, x);
            }
        }
    }

    /// Carries `gradient` back through the stages. The images themselves need no gradient.
    fn backward(&mut self, stages: &mut [Stage], input: &Buffer, input_needs_gradient: bool) {
        for index in (0..stages.len()).rev() {
            let (before, rest) = stages.split_at_mut(index);
            self.backward_stage(&mut rest[0], last_output(before, input), index > 0 || input_needs_gradient);
        }
    }

    fn backward_stage(&mut self, stage: &mut Stage, x: &Buffer, needs_gradient: bool) {
        let Stage { node, output: y, inner, batch_norm } = stage;
        let (input, output) = (node.input, node.output);
        let Tensors { values, gradients } = &mut *self.tensors;
        let (dy, dx) = (&mut *self.gradient, &mut *self.spare);
        dx.set_len(x.len());
        match node.op {
            Op::Conv { kernel, stride, pad, weight, bias } => {
                let conv = Conv { input, output, kernel, stride, pad }.fastest();
                conv.weight_gradients(x, dy, pair(gradients, [weight, bias]), self.partials);
                if needs_gradient {
                    conv.input_gradient(&values[weight], dy, dx);
                }
                swap(dy, dx);
            }
            Op::Linear { weight, bias } => {
                let linear = Linear { inputs: input.len(), outputs: output.len() };
                linear.weight_gradients(x, dy, pair(gradients, [weight, bias]));
                linear.input_gradient(&values[weight], dy, dx);
                swap(dy, dx);
            }
            Op::Relu => pointwise::relu_gradient(y, dy),
            Op::Gelu => gelu::backward(x, dy),
            Op::Scale { factor } => pointwise::scale(dy, factor),
            Op::MaxPool { size } => {
                Pool { input, output, size }.max_gradient(x, y, dy, dx);
                swap(dy, dx);
            }
            Op::AvgPool { size } => {
                Pool { input, output, size }.average_gradient(dy, dx);
                swap(dy, dx);
            }
            Op::BatchNorm { weight, bias, .. } => {
                let batch_norm = batch_norm.as_ref().expect("made with the stage");
                batch_norm.backward(x, &values[weight], dy, pair(gradients, [weight, bias]));
            }
            Op::Dropout { probability, layer } => {
                if let Mode::Train { dropout_key } = self.mode {
                    pointwise::dropout(dy, probability, dropout_key, layer);
                }
            }
            Op::Flatten => {
                transpose_each(dy, [input.channels, input.pixels()], dx);
                swap(dy, dx);
            }
            Op::Residual(_) => {
                // Later layers are done with the output, so it can hold the gradient that skips the block.
                pointwise::copy(dy, y);
                self.backward(inner, x, needs_gradient);
                pointwise::add(self.gradient, y);
            }
        }
    }
}
