//! How long a run will take, from a few steps on its own device.

use super::backend::Backend;
use super::evaluate::AUGMENTED;
use crate::config::{Config, Length};
use crate::data::Dataset;
use crate::device::{Device, Feed, Rates, State, noise};
use crate::error::Result;
use crate::model::Weights;
use crate::{loader, platform};

/// On a slow device a part of a batch is timed: enough of one for the costs of any step to be small beside it.
const ENOUGH_MS: f64 = 400.0;
const FEWEST_SAMPLES: usize = 4;
/// A forward pass is about this much of a step.
const FORWARD_SHARE: f64 = 1.0 / 3.0;

/// Of training and evaluating, if the loader keeps up.
pub async fn estimate_seconds(backend: &Backend, dataset: &Dataset, config: &Config) -> Result<f64> {
    config.check()?;
    let epoch_images = loader::samples_in_use(config, dataset.train.len());
    let epoch_images = epoch_images - if config.drop_last { epoch_images % config.batch_size } else { 0 };
    let images = match config.length() {
        Length::Seconds(seconds) => return Ok(seconds),
        Length::Steps(steps) => steps as f64 * config.batch_size as f64,
        Length::Epochs(epochs) => f64::from(epochs) * epoch_images as f64,
    };
    let extra_views = if config.tta { AUGMENTED.len() - 1 } else { 0 };
    let passes = (images / epoch_images.max(1) as f64).ceil() + extra_views as f64;
    let evaluated = if config.evaluate { passes * dataset.test.len() as f64 } else { 0.0 };

    let network = backend.network(config, dataset.classes.len())?;
    let spec = backend.spec(config, &network, Feed::Normalized);
    backend.check(config, &spec)?;
    let mut device =
        backend.build(config, &spec, &State::new(Weights::initial(&network, config.seed))).await?;
    let mut samples = FEWEST_SAMPLES.min(config.batch_size);
    let mut ms = step_ms(&mut *device, samples).await?;
    while samples < config.batch_size && ms < ENOUGH_MS {
        samples = config.batch_size.min(4 * samples);
        ms = step_ms(&mut *device, samples).await?;
    }
    // The first step of a size also finds its memory.
    let image_ms = ms.min(step_ms(&mut *device, samples).await?) / samples as f64;
    Ok((image_ms * (images + FORWARD_SHARE * evaluated) / 1e3).max(config.min_seconds))
}

async fn step_ms(device: &mut dyn Device, samples: usize) -> Result<f64> {
    platform::yield_now().await;
    device.upload(&noise::batch(samples))?;
    device.submit(Rates::default())?;
    Ok(device.collect().await?.span_ms)
}
