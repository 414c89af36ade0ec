//! A network as the two bodies of an `nn.Module`: the layers that `__init__` makes, and `forward`.

use crate::model::{Network, Node, Op, ParamGroup};

#[derive(Default)]
pub struct Net {
    pub modules: Vec<String>,
    pub forward: Vec<String>,
    flat: bool,
}

impl Net {
    pub fn new(network: &Network) -> Self {
        let mut net = Self::default();
        network.nodes.iter().for_each(|node| net.add(node));
        let frozen = network.tensors.iter().filter(|tensor| tensor.group == ParamGroup::Frozen);
        net.modules.extend(frozen.map(|tensor| format!("self.{}.requires_grad = False", tensor.name)));
        net
    }

    fn add(&mut self, node: &Node) {
        let (name, inputs, outputs) = (&node.name, node.input.channels, node.output.channels);
        let mut module = |constructor: String| {
            self.modules.push(format!("self.{name} = nn.{constructor}"));
            format!("self.{name}(x)")
        };
        let result = match &node.op {
            Op::Conv { kernel, stride, pad, .. } => module(format!(
                "Conv2d({inputs}, {outputs}, kernel_size={kernel}, stride={stride}, padding={pad})"
            )),
            Op::Linear { .. } => module(format!("Linear({inputs}, {outputs})")),
            &Op::BatchNorm { momentum, .. } => {
                let momentum = if momentum == 0.1 { String::new() } else { format!(", momentum={momentum}") };
                module(format!("BatchNorm{}d({inputs}{momentum})", if self.flat { 1 } else { 2 }))
            }
            Op::Dropout { probability, .. } => module(format!("Dropout({probability})")),
            Op::Relu => "x.relu()".into(),
            Op::Gelu => "nn.functional.gelu(x)".into(),
            Op::Scale { factor } => format!("x * {factor}"),
            Op::MaxPool { size } => format!("nn.functional.max_pool2d(x, {size})"),
            Op::AvgPool { size } => format!("nn.functional.avg_pool2d(x, {size})"),
            Op::Flatten => {
                self.flat = true;
                "x.flatten(1)".into()
            }
            Op::Residual(nodes) => {
                self.forward.push(format!("{name} = x"));
                nodes.iter().for_each(|node| self.add(node));
                format!("x + {name}")
            }
        };
        let shape = if node.output == node.input { String::new() } else { format!("  # {}", node.output) };
        self.forward.push(format!("x = {result}{}", shape.replace('×', " x ")));
    }
}
