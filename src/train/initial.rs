//! The weights that a fresh run starts from.

use crate::config::Config;
use crate::data::Split;
use crate::error::Result;
use crate::loader::augment::Draw;
use crate::model::{Covariance, IMAGE_LEN, Network, WHITENING_IMAGES, Weights};
use crate::platform::Yielder;

pub async fn initial_weights(network: &Network, config: &Config, train: &Split) -> Result<Weights> {
    let mut weights = Weights::initial(network, config.seed);
    if config.dirac_init {
        weights.start_as_identity(network);
    }
    if let Some([weight, bias]) = network.whitening().filter(|_| !config.dry_run) {
        let (mut covariance, mut image, mut yielder) =
            (Covariance::default(), [0.0; IMAGE_LEN], Yielder::start());
        // From all over the set, which may be sorted by class.
        for record in train.records.iter().step_by(train.len().div_ceil(WHITENING_IMAGES)) {
            Draw::IDENTITY.apply(&record.pixels()?, &mut image);
            covariance.add(&image);
            yielder.yield_if_due().await;
        }
        weights.tensors[weight] = covariance.filters();
        weights.tensors[bias].fill(0.0);
    }
    Ok(weights)
}
