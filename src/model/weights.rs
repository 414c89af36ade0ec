//! A network's values, and how they start.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::{Initial, Network, Op, TensorSpec};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    /// In step with `Network::tensors`, each in PyTorch's layout.
    pub tensors: Vec<Vec<f32>>,
    /// Every batch norm's `num_batches_tracked`: the training steps that these weights have seen.
    pub batches_tracked: u64,
}

impl Weights {
    /// Drawn from the distributions that PyTorch starts with, though not from its random stream.
    pub fn initial(network: &Network, seed: u64) -> Self {
        let mut rng = Pcg32::seed_from_u64(seed);
        let fill = |tensor: &TensorSpec| match tensor.initial {
            Initial::Constant(value) => vec![value; tensor.len()],
            Initial::Uniform { fan_in } => {
                let bound = (fan_in as f32).sqrt().recip();
                (0..tensor.len()).map(|_| (2.0 * rng.random::<f32>() - 1.0) * bound).collect()
            }
        };
        Self { tensors: network.tensors.iter().map(fill).collect(), batches_tracked: 0 }
    }

    /// As `nn.init.dirac_` on each convolution's first filters, which then pass their input on unchanged.
    pub fn start_as_identity(&mut self, network: &Network) {
        for (_, node) in network.walk() {
            let Op::Conv { kernel, weight, bias, .. } = node.op else { continue };
            let (inputs, taps) = (node.input.channels, kernel * kernel);
            for (channel, filter) in self.tensors[weight].chunks_mut(inputs * taps).take(inputs).enumerate() {
                filter.fill(0.0);
                filter[channel * taps + kernel / 2 * kernel + kernel / 2] = 1.0;
            }
            self.tensors[bias].fill(0.0);
        }
    }
}
