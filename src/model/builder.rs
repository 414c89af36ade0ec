//! Laying out a layer list: whether its layers fit together, and the tensors that they need.
//! Sizes are bounded here, so that one sample's or one tensor's length fits a `usize` on any target.

use std::collections::HashMap;

use super::Shape;
use super::layers::{Layer, at_layer, parse};
use super::network::{IMAGE_SHAPE, Initial, Network, Node, Op, ParamGroup, TensorSpec};
use super::whitening;
use crate::error::{Error, Result};

const MAX_PARAMETERS: u64 = 1 << 28;
const MAX_VALUES_PER_SAMPLE: u64 = 1 << 24;

impl Network {
    /// Lays out a preset or a layer list for 32 × 32 colour images of `classes` classes.
    pub fn new(text: &str, classes: usize) -> Result<Self> {
        let mut builder = Builder {
            classes,
            shape: IMAGE_SHAPE,
            flat: false,
            tensors: Vec::new(),
            stored_values: 0,
            layers_seen: 0,
            kinds_seen: HashMap::new(),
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
}

struct Builder {
    classes: usize,
    /// What the next layer is given. A flat list and a 1 × 1 image differ to PyTorch.
    shape: Shape,
    flat: bool,
    tensors: Vec<TensorSpec>,
    stored_values: u64,
    layers_seen: usize,
    kinds_seen: HashMap<&'static str, u32>,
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
            Layer::Whiten if number > 1 => return Err(refuse(t!(layer_whiten_comes_first))),
            Layer::Whiten => {
                let (channels, kernel) = (whitening::CHANNELS, whitening::KERNEL);
                self.slide(channels, kernel, 1, 0).map_err(refuse)?;
                let shape = vec![channels, input.channels, kernel, kernel];
                let [weight, bias] = self.weight_and_bias(&name, shape).map_err(refuse)?;
                self.tensors[weight].group = ParamGroup::Frozen;
                Op::Conv { kernel, stride: 1, pad: 0, weight, bias }
            }
            Layer::Relu => Op::Relu,
            Layer::Gelu => Op::Gelu,
            Layer::Scale(factor) => Op::Scale { factor },
            Layer::MaxPool(size) => {
                self.slide(input.channels, size, size, 0).map_err(refuse)?;
                Op::MaxPool { size }
            }
            Layer::AvgPool(size) => {
                self.slide(input.channels, size, size, 0).map_err(refuse)?;
                Op::AvgPool { size }
            }
            Layer::BatchNorm { momentum, fixed } => {
                self.batch_norm(&name, momentum, fixed).map_err(refuse)?
            }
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

    fn batch_norm(&mut self, name: &str, momentum: f32, fixed: bool) -> Result<Op, String> {
        let mut add = |part, trainable, value, group| {
            let (name, shape) = (format!("{name}.{part}"), vec![self.shape.channels]);
            self.add(TensorSpec { name, shape, trainable, initial: Initial::Constant(value), group })
        };
        Ok(Op::BatchNorm {
            weight: add("weight", true, 1.0, if fixed { ParamGroup::Frozen } else { ParamGroup::Plain })?,
            bias: add("bias", true, 0.0, ParamGroup::BatchNormBias)?,
            running_mean: add("running_mean", false, 0.0, ParamGroup::Plain)?,
            running_var: add("running_var", false, 1.0, ParamGroup::Plain)?,
            momentum,
        })
    }

    fn weight_and_bias(&mut self, name: &str, shape: Vec<usize>) -> Result<[usize; 2], String> {
        let (outputs, initial) = (shape[0], Initial::Uniform { fan_in: shape[1..].iter().product() });
        let mut add = |part, shape| {
            let (name, group) = (format!("{name}.{part}"), ParamGroup::Plain);
            self.add(TensorSpec { name, shape, trainable: true, initial, group })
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
        Layer::Whiten => "whiten",
        Layer::Relu => "relu",
        Layer::Gelu => "gelu",
        Layer::Scale(_) => "scale",
        Layer::MaxPool(_) => "maxpool",
        Layer::AvgPool(_) => "avgpool",
        Layer::BatchNorm { .. } => "bn",
        Layer::Dropout(_) => "dropout",
        Layer::Flatten => "flatten",
        Layer::Residual(_) => "residual",
    }
}
