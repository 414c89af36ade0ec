//! Which samples make up each batch of an epoch, as PyTorch's `BatchSampler` decides it.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg32;

use crate::config::Config;

pub struct Sampler {
    order: Vec<u32>,
    batch_size: usize,
}

impl Sampler {
    pub fn new(config: &Config, samples: usize, epoch: u32) -> Self {
        let mut order: Vec<u32> = (0..samples as u32).collect();
        if config.shuffle {
            let mut rng = Pcg32::seed_from_u64(config.seed);
            // Each epoch gets a stretch of the sequence to itself.
            rng.advance((u64::from(epoch) + 1) << 40);
            order.shuffle(&mut rng);
        }
        Self { order, batch_size: config.batch_size }
    }

    pub fn indices(&self, batch: usize) -> &[u32] {
        let rest = &self.order[batch * self.batch_size..];
        &rest[..rest.len().min(self.batch_size)]
    }
}

pub fn batches_per_epoch(config: &Config, samples: usize) -> usize {
    if config.drop_last { samples / config.batch_size } else { samples.div_ceil(config.batch_size) }
}

pub fn samples_in_use(config: &Config, samples: usize) -> usize {
    samples.min(config.train_limit.unwrap_or(usize::MAX))
}
