//! How much memory a model and batch size need, worked out before any of it is allocated.

use loaderlab_cpu::conv::{Conv, Convolution};
use loaderlab_cpu::linear::Linear;
use loaderlab_cpu::threads::MAX_PARTS;

use crate::config::Optimizer;
use crate::device::Spec;
use crate::error::{Error, Result};
use crate::model::{IMAGE_LEN, Network, Node, Op};

const MIB: u64 = 1 << 20;
/// WebAssembly has 4 GiB in all, which the data set shares.
const BUDGET_BYTES: u64 = if usize::BITS == 32 { 2048 * MIB } else { 8192 * MIB };

/// The bytes that `spec` needs, if they are within the budget.
pub fn check(spec: &Spec, threads: usize) -> Result<u64> {
    let need = bytes(spec, spec.batch_size, threads);
    if need <= BUDGET_BYTES {
        return Ok(need);
    }
    let smaller: Vec<usize> = (1..spec.batch_size).collect();
    let fitting = smaller.partition_point(|&batch_size| bytes(spec, batch_size, threads) <= BUDGET_BYTES);
    let (need_mib, budget_mib) = (need.div_ceil(MIB), BUDGET_BYTES / MIB);
    Err(Error::settings(t!(cpu_model_too_large, need_mib, batch_size = spec.batch_size, budget_mib, fitting)))
}

fn bytes(spec: &Spec, batch_size: usize, threads: usize) -> u64 {
    let (network, nodes) = (&spec.network, spec.network.walk());
    // A weight, its gradient and the optimizer's moments.
    let copies = if spec.optimizer == Optimizer::Adam { 4 } else { 3 } + u64::from(spec.lookahead);
    let outputs: u64 = nodes.iter().map(|(_, node)| node.output.len() as u64).sum();
    let per_sample = outputs + (IMAGE_LEN + 2 * widest(network)) as u64;
    let scratch =
        nodes.iter().filter_map(|(_, node)| conv(node)).map(|conv| conv.scratch_len()).max().unwrap_or(0);
    let values = copies * network.parameters()
        + per_sample * batch_size as u64
        + partials_len(network, batch_size)
        + scratch * threads.min(MAX_PARTS).min(batch_size) as u64;
    values * size_of::<f32>() as u64
}

/// The most values that one sample has between two layers.
pub fn widest(network: &Network) -> usize {
    network.walk().iter().map(|(_, node)| node.output.len()).fold(IMAGE_LEN, usize::max)
}

/// The most room that any layer needs for the parts of a sum.
pub fn partials_len(network: &Network, batch_size: usize) -> u64 {
    let len = |node: &Node| match node.op {
        Op::Linear { .. } => {
            Linear { inputs: node.input.len(), outputs: node.output.len() }.partials_len(batch_size)
        }
        _ => conv(node).map_or(0, |conv| conv.partials_len(batch_size)),
    };
    network.walk().iter().map(|(_, node)| len(node)).max().unwrap_or(0)
}

fn conv(node: &Node) -> Option<Box<dyn Convolution>> {
    let Op::Conv { kernel, stride, pad, .. } = node.op else { return None };
    Some(Conv { input: node.input, output: node.output, kernel, stride, pad }.fastest())
}
