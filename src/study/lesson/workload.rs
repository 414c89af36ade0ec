//! Networks and batch sizes from light to heavy, so that a step can take a like time on any device.

use crate::config::Config;
use crate::data::CIFAR10_CLASSES;
use crate::model::Network;

/// Batches stay small and the network grows instead, which keeps the sample's epochs long.
const BATCH_SIZE: usize = 16;
/// A first visit waits while each matmul is compiled, and this network has only five.
const LIGHTEST: &str = "conv:16:3:2,relu,flatten,linear";
const CHANNELS: [usize; 12] = [8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384];

#[derive(Clone, Debug, PartialEq)]
pub struct Workload {
    pub model: String,
    pub batch_size: usize,
}

impl Workload {
    pub fn ladder() -> Vec<Self> {
        let light = [4, 8, BATCH_SIZE].map(|batch_size| Self { model: LIGHTEST.into(), batch_size });
        let wide = CHANNELS.map(|channels| Self {
            model: format!("conv:{channels},relu,conv:{channels},relu,avgpool:4,flatten,linear"),
            batch_size: BATCH_SIZE,
        });
        light.into_iter().chain([Self { model: "tiny".into(), batch_size: BATCH_SIZE }]).chain(wide).collect()
    }

    /// Light enough for the slowest device, and on most software adapters the one that stays.
    pub fn first_try() -> Self {
        Self { model: LIGHTEST.into(), batch_size: 8 }
    }

    pub fn of(config: &Config) -> Self {
        Self { model: config.model.clone(), batch_size: config.batch_size }
    }

    /// NaN for a model that does not fit the images, which the run itself will refuse.
    pub fn flops(&self) -> f64 {
        Network::new(&self.model, CIFAR10_CLASSES.len())
            .map_or(f64::NAN, |network| network.step_flops(self.batch_size))
    }
}
