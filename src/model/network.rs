//! A layer list laid out: every layer's name and shapes, and the tensors that it owns.
//! Sizes are bounded here, so that one sample's or one tensor's length fits a `usize` on any target.

use std::collections::BTreeMap;
use std::fmt;

use super::IMAGE_SIDE;
use super::layers::{Layer, at_layer, parse};
use crate::error::{Error, Result};

const MAX_PARAMETERS: u64 = 1 << 28;
const MAX_VALUES_PER_SAMPLE: u64 = 1 << 24;

/// One sample's values between two layers. After `flatten` they are all channels, in PyTorch's
/// order: `[channel][row][column]` of the image before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub channels: usize,
    pub height: usize,
    pub width: usize,
}

impl Shape {
    pub const IMAGE: Self = Self { channels: 3, height: IMAGE_SIDE, width: IMAGE_SIDE };

    fn flat(features: usize) -> Self {
        Self { channels: features, height: 1, width: 1 }
    }

    pub fn pixels(self) -> usize {
        self.height * self.width
    }

    /// Values in one sample.
    pub fn len(self) -> usize {
        self.channels * self.pixels()
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.pixels() {
            1 => write!(f, "{}", self.channels),
            _ => write!(f, "{}×{}×{}", self.channels, self.height, self.width),
        }
    }
}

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
    // A pool's stride is its size; rows and columns left over are dropped.
    MaxPool { size: usize },
    AvgPool { size: usize },
    BatchNorm { weight: usize, bias: usize, running_mean: usize, running_var: usize },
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
    /// Lays out a preset or a layer list for 32 × 32 colour images of `classes` classes.
    pub fn new(text: &str, classes: usize) -> Result<Self> {
        let mut builder = Builder {
            classes,
            shape: Shape::IMAGE,
            flat: false,
            tensors: Vec::new(),
            stored_values: 0,
            layers_seen: 0,
            kinds_seen: BTreeMap::new(),
            sized_by_classes: false,
        };
        let nodes = builder.nodes(&parse(text)?)?;
        if !builder.flat || builder.shape.channels != classes {
            let (shape, ending) = (builder.shape, if builder.flat { "linear" } else { "flatten,linear" });
            return Err(Error::settings(t!(model_wrong_ending, shape = shape.to_string(), classes, ending)));
        }
        if builder.tensors.is_empty() {
            return Err(Error::settings(t!(model_nothing_to_train)));
        }
        Ok(Self { nodes, tensors: builder.tensors, classes })
    }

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

struct Builder {
    classes: usize,
    /// What the next layer is given. A flat list and a 1 × 1 image differ to PyTorch.
    shape: Shape,
    flat: bool,
    tensors: Vec<TensorSpec>,
    stored_values: u64,
    layers_seen: usize,
    kinds_seen: BTreeMap<&'static str, u32>,
    sized_by_classes: bool,
}

impl Builder {
    fn nodes(&mut self, layers: &[Layer]) -> Result<Vec<Node>> {
        layers.iter().map(|layer| self.node(layer)).collect()
    }

    fn node(&mut self, layer: &Layer) -> Result<Node> {
        self.layers_seen += 1;
        let (number, input, was_flat) = (self.layers_seen, self.shape, self.flat);
        let refuse = |cause: String| at_layer(number, layer, cause);
        let count = *self.kinds_seen.entry(kind(layer)).and_modify(|count| *count += 1).or_insert(1);
        let name = format!("{}{count}", kind(layer));
        let op = match *layer {
            Layer::Conv { channels, kernel, stride, pad } => {
                self.slide(channels, kernel, stride, pad).map_err(refuse)?;
                let shape = vec![channels, input.channels, kernel, kernel];
                let [weight, bias] = self.weight_and_bias(&name, shape).map_err(refuse)?;
                Op::Conv { kernel, stride, pad, weight, bias }
            }
            Layer::Linear(features) => self.linear(&name, features).map_err(refuse)?,
            Layer::Relu => Op::Relu,
            Layer::MaxPool(size) => {
                self.slide(input.channels, size, size, 0).map_err(refuse)?;
                Op::MaxPool { size }
            }
            Layer::AvgPool(size) => {
                self.slide(input.channels, size, size, 0).map_err(refuse)?;
                Op::AvgPool { size }
            }
            Layer::BatchNorm => self.batch_norm(&name).map_err(refuse)?,
            Layer::Dropout(probability) => Op::Dropout { probability, layer: count - 1 },
            Layer::Flatten => {
                (self.shape, self.flat) = (Shape::flat(input.len()), true);
                Op::Flatten
            }
            Layer::Residual(ref layers) => {
                let nodes = self.nodes(layers)?;
                if self.flat != was_flat {
                    return Err(refuse(t!(layer_residual_flattens)));
                }
                if self.shape != input {
                    let output = self.shape;
                    return Err(refuse(t!(
                        layer_residual_reshapes,
                        input = input.to_string(),
                        output = output.to_string()
                    )));
                }
                Op::Residual(nodes)
            }
        };
        Ok(Node { name, op, input, output: self.shape })
    }

    /// Moves on to the shape that a window sliding over the image gives.
    fn slide(&mut self, channels: usize, window: usize, stride: usize, pad: usize) -> Result<(), String> {
        if self.flat {
            return Err(t!(layer_needs_image));
        }
        let Some(travel) = (self.shape.width + 2 * pad).checked_sub(window) else {
            let side = self.shape.width;
            return Err(t!(layer_window_too_large, window, side));
        };
        let side = travel / stride + 1;
        self.shape = Shape { channels, height: side, width: side };
        if channels as u64 * (side as u64).pow(2) > MAX_VALUES_PER_SAMPLE {
            let shape = self.shape;
            return Err(t!(layer_too_many_values, shape = shape.to_string(), most = MAX_VALUES_PER_SAMPLE));
        }
        Ok(())
    }

    fn linear(&mut self, name: &str, features: Option<usize>) -> Result<Op, String> {
        if !self.flat {
            return Err(t!(layer_needs_flatten, shape = self.shape.to_string()));
        }
        if self.sized_by_classes {
            return Err(t!(layer_needs_size));
        }
        self.sized_by_classes = features.is_none();
        let features = features.unwrap_or(self.classes);
        let [weight, bias] = self.weight_and_bias(name, vec![features, self.shape.channels])?;
        self.shape = Shape::flat(features);
        Ok(Op::Linear { weight, bias })
    }

    fn batch_norm(&mut self, name: &str) -> Result<Op, String> {
        let mut add = |part, trainable, value| {
            let (name, shape) = (format!("{name}.{part}"), vec![self.shape.channels]);
            self.add(TensorSpec { name, shape, trainable, initial: Initial::Constant(value) })
        };
        Ok(Op::BatchNorm {
            weight: add("weight", true, 1.0)?,
            bias: add("bias", true, 0.0)?,
            running_mean: add("running_mean", false, 0.0)?,
            running_var: add("running_var", false, 1.0)?,
        })
    }

    fn weight_and_bias(&mut self, name: &str, shape: Vec<usize>) -> Result<[usize; 2], String> {
        let (outputs, initial) = (shape[0], Initial::Uniform { fan_in: shape[1..].iter().product() });
        let mut add = |part, shape| {
            self.add(TensorSpec { name: format!("{name}.{part}"), shape, trainable: true, initial })
        };
        Ok([add("weight", shape)?, add("bias", vec![outputs])?])
    }

    fn add(&mut self, tensor: TensorSpec) -> Result<usize, String> {
        let len = tensor.shape.iter().fold(1_u64, |len, &side| len.saturating_mul(side as u64));
        self.stored_values = self.stored_values.saturating_add(len);
        if self.stored_values > MAX_PARAMETERS {
            return Err(t!(
                layer_too_many_parameters,
                parameters = self.stored_values,
                most = MAX_PARAMETERS
            ));
        }
        self.tensors.push(tensor);
        Ok(self.tensors.len() - 1)
    }
}

fn kind(layer: &Layer) -> &'static str {
    match layer {
        Layer::Conv { .. } => "conv",
        Layer::Linear(_) => "fc",
        Layer::Relu => "relu",
        Layer::MaxPool(_) => "maxpool",
        Layer::AvgPool(_) => "avgpool",
        Layer::BatchNorm => "bn",
        Layer::Dropout(_) => "dropout",
        Layer::Flatten => "flatten",
        Layer::Residual(_) => "residual",
    }
}
