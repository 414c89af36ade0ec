//! A layer list laid out: every layer's name and shapes, and the tensors that it owns.

use super::{IMAGE_SIDE, Shape};
use crate::error::{Error, Result};

pub const IMAGE_SHAPE: Shape = Shape { channels: 3, height: IMAGE_SIDE, width: IMAGE_SIDE };

#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    pub nodes: Vec<Node>,
    /// In the order of PyTorch's `state_dict`, less `num_batches_tracked`.
    pub tensors: Vec<TensorSpec>,
    pub classes: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// Numbered by kind: `conv1`, `bn1`, `relu1`, `fc1`.
    pub name: String,
    pub op: Op,
    pub input: Shape,
    pub output: Shape,
}

/// What a node computes. `weight`, `bias` and `running_*` are indices into `Network::tensors`.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Conv { kernel: usize, stride: usize, pad: usize, weight: usize, bias: usize },
    Linear { weight: usize, bias: usize },
    Relu,
    Gelu,
    Scale { factor: f32 },
    // A pool's stride is its size; rows and columns left over are dropped.
    MaxPool { size: usize },
    AvgPool { size: usize },
    BatchNorm { weight: usize, bias: usize, running_mean: usize, running_var: usize, momentum: f32 },
    // `layer` counts the dropout layers from 0, so that each draws its own mask.
    Dropout { probability: f32, layer: u32 },
    Flatten,
    // x + nodes(x)
    Residual(Vec<Node>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TensorSpec {
    /// Its key in a `state_dict`, such as `conv1.weight`.
    pub name: String,
    /// `[out][in][row][column]` for a convolution's weight, `[out][in]` for a linear layer's.
    pub shape: Vec<usize>,
    /// False for running statistics, which the optimizer leaves alone.
    pub trainable: bool,
    pub initial: Initial,
    pub group: ParamGroup,
}

/// Which of the optimizer's learning rates a trainable tensor gets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ParamGroup {
    Plain,
    BatchNormBias,
    /// `requires_grad=False`
    Frozen,
}

/// How PyTorch first fills a tensor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Initial {
    Constant(f32),
    /// Within ±1/√`fan_in`.
    Uniform {
        fan_in: usize,
    },
}

impl TensorSpec {
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }
}

impl Network {
    /// Every node in reading order with its depth of nesting; a residual comes before those inside it.
    pub fn walk(&self) -> Vec<(usize, &Node)> {
        fn visit<'a>(nodes: &'a [Node], depth: usize, found: &mut Vec<(usize, &'a Node)>) {
            for node in nodes {
                found.push((depth, node));
                if let Op::Residual(inner) = &node.op {
                    visit(inner, depth + 1, found);
                }
            }
        }
        let mut found = Vec::new();
        visit(&self.nodes, 0, &mut found);
        found
    }

    /// The weight and bias of its `whiten` layer, if it has one.
    pub fn whitening(&self) -> Option<[usize; 2]> {
        let Op::Conv { weight, bias, .. } = self.nodes.first()?.op else { return None };
        (self.tensors[weight].group == ParamGroup::Frozen).then_some([weight, bias])
    }

    pub fn parameters(&self) -> u64 {
        self.nodes.iter().map(Node::parameters).sum()
    }

    /// Of one image's forward pass.
    pub fn flops(&self) -> f64 {
        self.nodes.iter().map(Node::flops).sum()
    }

    /// Of a training step, by the usual count: the backward pass is twice the forward pass.
    pub fn step_flops(&self, batch_size: usize) -> f64 {
        3.0 * self.flops() * batch_size as f64
    }

    /// Refuses, as PyTorch does, a training batch that leaves batch norm one value to take a variance of.
    pub fn check_batch(&self, samples: usize) -> Result<()> {
        let one_value_per_channel =
            |node: &Node| matches!(node.op, Op::BatchNorm { .. }) && node.input.pixels() == 1;
        match (samples == 1)
            .then(|| self.walk().into_iter().find(|(_, node)| one_value_per_channel(node)))
            .flatten()
        {
            None => Ok(()),
            Some((_, node)) => Err(Error::settings(t!(batch_norm_one_image, layer = node.name))),
        }
    }
}

impl Node {
    /// Trainable values; a residual's are those inside it.
    pub fn parameters(&self) -> u64 {
        let (inputs, outputs) = (self.input.channels as u64, self.output.channels as u64);
        match &self.op {
            Op::Conv { kernel, .. } => outputs * (inputs * (kernel * kernel) as u64 + 1),
            Op::Linear { .. } => outputs * (inputs + 1),
            Op::BatchNorm { .. } => 2 * outputs,
            Op::Residual(nodes) => nodes.iter().map(Self::parameters).sum(),
            _ => 0,
        }
    }

    /// Of one image's forward pass, counting the matmuls only, at two per multiply-add.
    pub fn flops(&self) -> f64 {
        let products = 2.0 * self.input.channels as f64 * self.output.len() as f64;
        match &self.op {
            Op::Conv { kernel, .. } => products * (kernel * kernel) as f64,
            Op::Linear { .. } => products,
            Op::Residual(nodes) => nodes.iter().map(Self::flops).sum(),
            _ => 0.0,
        }
    }
}
