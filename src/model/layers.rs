//! The layer list: its grammar, its presets and the range of each number in it.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::text::shortened;

/// Each preset's name and layer list.
pub const PRESETS: [(&str, &str); 4] = [
    ("classic", "conv:16,relu,conv:32,relu,flatten,linear:256,relu,linear"),
    ("tiny", "conv:16:3:2,relu,conv:32:3:2,relu,flatten,linear"),
    (
        "resnet9",
        "conv:64,batchnorm,relu,conv:128,batchnorm,relu,maxpool:2,\
         residual(conv:128,batchnorm,relu,conv:128,batchnorm,relu),\
         conv:256,batchnorm,relu,maxpool:2,conv:512,batchnorm,relu,maxpool:2,\
         residual(conv:512,batchnorm,relu,conv:512,batchnorm,relu),maxpool:4,flatten,linear",
    ),
    (
        "airbench",
        "whiten,gelu,\
         conv:64,maxpool:2,batchnorm:0.4:fixed,gelu,conv:64,batchnorm:0.4:fixed,gelu,\
         conv:256,maxpool:2,batchnorm:0.4:fixed,gelu,conv:256,batchnorm:0.4:fixed,gelu,\
         conv:256,maxpool:2,batchnorm:0.4:fixed,gelu,conv:256,batchnorm:0.4:fixed,gelu,\
         maxpool:3,flatten,linear,scale:0.111",
    ),
];

const MAX_LAYERS: usize = 256;
const MAX_NESTING: usize = 4;
const MAX_CHANNELS: usize = 4096;
const MAX_FEATURES: usize = 65_536;
const MAX_WINDOW: usize = 32;
const SCALES: RangeInclusive<f32> = 0.001..=1000.0;
/// `BatchNorm2d`'s default.
const BATCH_NORM_MOMENTUM: f32 = 0.1;

/// One entry of a layer list, with its defaults filled in.
#[derive(Clone, Debug, PartialEq)]
pub enum Layer {
    Conv {
        channels: usize,
        kernel: usize,
        stride: usize,
        pad: usize,
    },
    /// With no size, one output per class.
    Linear(Option<usize>),
    /// A convolution whose weights are worked out from the training images, and never trained.
    Whiten,
    Relu,
    Gelu,
    Scale(f32),
    MaxPool(usize),
    AvgPool(usize),
    BatchNorm {
        momentum: f32,
        /// Its weight stays at 1, and only its bias is trained.
        fixed: bool,
    },
    Dropout(f32),
    Flatten,
    Residual(Vec<Layer>),
}

/// Reads a preset's name or a layer list. Whether the layers fit together is `Network::new`'s question.
pub fn parse(text: &str) -> Result<Vec<Layer>> {
    let text = text.trim().to_ascii_lowercase();
    let list = PRESETS.iter().find(|(name, _)| *name == text).map_or(text.as_str(), |(_, list)| list);
    parse_list(list, 0, &mut 0)
}

/// `count` numbers the layers in reading order, nested ones included.
fn parse_list(list: &str, depth: usize, count: &mut usize) -> Result<Vec<Layer>> {
    let mut layers = Vec::new();
    for item in split_outside_brackets(list)? {
        *count += 1;
        if *count > MAX_LAYERS {
            return Err(Error::settings(t!(model_too_many_layers, most = MAX_LAYERS)));
        }
        let inner = item.strip_prefix("residual").and_then(|rest| rest.trim_start().strip_prefix('('));
        layers.push(match inner.and_then(|inner| inner.strip_suffix(')')) {
            Some(_) if depth == MAX_NESTING => {
                return Err(at_layer(*count, item, t!(layer_nested_too_deep, most = MAX_NESTING)));
            }
            Some(inner) => Layer::Residual(parse_list(inner, depth + 1, count)?),
            None => parse_layer(item).map_err(|cause| at_layer(*count, item, cause))?,
        });
    }
    Ok(layers)
}

fn split_outside_brackets(list: &str) -> Result<Vec<&str>> {
    let (mut items, mut start, mut open) = (Vec::new(), 0, 0_usize);
    for (index, character) in list.char_indices() {
        match character {
            '(' => open += 1,
            ')' if open == 0 => return Err(Error::settings(t!(model_unopened_bracket))),
            ')' => open -= 1,
            ',' if open == 0 => {
                items.push(list[start..index].trim());
                start = index + 1;
            }
            _ => {}
        }
    }
    if open > 0 {
        return Err(Error::settings(t!(model_unclosed_bracket)));
    }
    // A last comma is allowed, as in Python.
    let last = list[start..].trim();
    if !last.is_empty() || items.is_empty() {
        items.push(last);
    }
    Ok(items)
}

fn parse_layer(item: &str) -> Result<Layer, String> {
    let parts: Vec<&str> = item.split(':').map(str::trim).collect();
    match parts[..] {
        ["conv", channels, ref rest @ ..] if rest.len() <= 3 => {
            let optional = |index: usize, name, range, default| {
                rest.get(index).map_or(Ok(default), |text| whole(text, name, range))
            };
            let channels = whole(channels, "OUT", 1..=MAX_CHANNELS)?;
            let kernel = optional(0, "KERNEL", 1..=MAX_WINDOW, 3)?;
            let stride = optional(1, "STRIDE", 1..=MAX_WINDOW, 1)?;
            let pad = optional(2, "PAD", 0..=MAX_WINDOW, kernel / 2)?;
            Ok(Layer::Conv { channels, kernel, stride, pad })
        }
        ["linear"] => Ok(Layer::Linear(None)),
        ["linear", features] => Ok(Layer::Linear(Some(whole(features, "OUT", 1..=MAX_FEATURES)?))),
        ["whiten"] => Ok(Layer::Whiten),
        ["relu"] => Ok(Layer::Relu),
        ["gelu"] => Ok(Layer::Gelu),
        ["scale", factor] => within(factor, SCALES).map(Layer::Scale).ok_or_else(|| t!(layer_form_scale)),
        ["maxpool", size] => Ok(Layer::MaxPool(whole(size, "K", 1..=MAX_WINDOW)?)),
        ["avgpool", size] => Ok(Layer::AvgPool(whole(size, "K", 1..=MAX_WINDOW)?)),
        ["batchnorm"] => Ok(Layer::BatchNorm { momentum: BATCH_NORM_MOMENTUM, fixed: false }),
        ["batchnorm", momentum] | ["batchnorm", momentum, "fixed"] => match within(momentum, 0.0..=1.0) {
            Some(momentum) => Ok(Layer::BatchNorm { momentum, fixed: parts.len() == 3 }),
            None => Err(t!(layer_form_batch_norm)),
        },
        ["dropout", probability] => match probability.parse() {
            Ok(probability) if (0.0..1.0).contains(&probability) => Ok(Layer::Dropout(probability)),
            _ => Err(t!(layer_bad_probability)),
        },
        ["flatten"] => Ok(Layer::Flatten),
        ["conv", ..] => Err(t!(layer_form_conv)),
        ["linear", ..] => Err(t!(layer_form_linear)),
        [name @ ("maxpool" | "avgpool"), ..] => Err(t!(layer_form_pool, name)),
        ["dropout", ..] => Err(t!(layer_form_dropout)),
        ["residual", ..] => Err(t!(layer_form_residual)),
        ["scale", ..] => Err(t!(layer_form_scale)),
        ["batchnorm", ..] => Err(t!(layer_form_batch_norm)),
        [name @ ("whiten" | "relu" | "gelu" | "flatten"), ..] => Err(t!(layer_form_bare, name)),
        _ => {
            let presets = PRESETS.map(|(name, _)| name).join(", ");
            Err(t!(layer_unknown, found = if item.is_empty() { "nothing" } else { "word" }, presets))
        }
    }
}

fn whole(text: &str, name: &str, range: RangeInclusive<usize>) -> Result<usize, String> {
    let (least, most) = (*range.start(), *range.end());
    within(text, range).ok_or_else(|| t!(layer_bad_number, name, least, most))
}

fn within<T: FromStr + PartialOrd>(text: &str, range: RangeInclusive<T>) -> Option<T> {
    text.parse().ok().filter(|number| range.contains(number))
}

/// An error about the `number`th layer, which is quoted only as far as a message can bear.
pub(super) fn at_layer(number: usize, layer: impl fmt::Display, cause: String) -> Error {
    Error::settings(t!(layer_error, number, layer = shortened(&layer.to_string(), 48), cause))
}

/// The shortest spelling that `parse` reads back as the same layer.
impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Conv { channels, kernel: 3, stride: 1, pad: 1 } => write!(f, "conv:{channels}"),
            Self::Conv { channels, kernel, stride, pad } => match (stride == 1, pad == kernel / 2) {
                (true, true) => write!(f, "conv:{channels}:{kernel}"),
                (false, true) => write!(f, "conv:{channels}:{kernel}:{stride}"),
                (_, false) => write!(f, "conv:{channels}:{kernel}:{stride}:{pad}"),
            },
            Self::Linear(None) => write!(f, "linear"),
            Self::Linear(Some(features)) => write!(f, "linear:{features}"),
            Self::Whiten => write!(f, "whiten"),
            Self::Relu => write!(f, "relu"),
            Self::Gelu => write!(f, "gelu"),
            Self::Scale(factor) => write!(f, "scale:{factor}"),
            Self::MaxPool(size) => write!(f, "maxpool:{size}"),
            Self::AvgPool(size) => write!(f, "avgpool:{size}"),
            Self::BatchNorm { momentum: BATCH_NORM_MOMENTUM, fixed: false } => write!(f, "batchnorm"),
            Self::BatchNorm { momentum, fixed: false } => write!(f, "batchnorm:{momentum}"),
            Self::BatchNorm { momentum, fixed: true } => write!(f, "batchnorm:{momentum}:fixed"),
            Self::Dropout(probability) => write!(f, "dropout:{probability}"),
            Self::Flatten => write!(f, "flatten"),
            Self::Residual(ref layers) => {
                let layers: Vec<String> = layers.iter().map(Self::to_string).collect();
                write!(f, "residual({})", layers.join(","))
            }
        }
    }
}
