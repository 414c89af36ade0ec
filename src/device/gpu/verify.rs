//! Whether a family of kernels computes the right thing on this adapter. Some lean on what WGSL does not promise, such as
//! which lanes are neighbours. So one step's gradients are held to the CPU's.

use super::adapter::Gpu;
use super::yardstick::spec_of;
use crate::config::{Choice, Optimizer, Precision};
use crate::device::cpu::{BuildCpu, CheckCpu};
use crate::device::{Device, Feed, Rates, Spec, State, noise};
use crate::error::{Error, Result};
use crate::model::Weights;
use crate::text::percent;

/// A short batch runs the very kernels that a whole one does.
const SAMPLES: usize = 16;
/// Rounding flips a few ReLUs and maxima, and more in f16. A wrong kernel is off by about the whole value.
const F32_TOLERANCE: f64 = 0.1;
const F16_TOLERANCE: f64 = 0.35;
/// Large enough that gradients do not vanish in f16, and small enough that they do not overflow.
const LOSS_SCALE: f32 = 128.0;

impl Gpu {
    /// Refuses a family that fails to compile or is wrong.
    pub async fn verify_for_training(&self, spec: &Spec) -> Result<()> {
        let Some(fault) = self.fault_of(spec).await? else { return Ok(()) };
        Err(Error::settings(t!(kernels_refused, kernels = spec.kernels.word(), fault)))
    }

    /// What is wrong with the kernels of `spec`. It fails only if the adapter is of no more use.
    pub(super) async fn fault_of(&self, spec: &Spec) -> Result<Option<String>> {
        let mut spec =
            Spec { optimizer: Optimizer::Sgd, weight_decay: 0.0, feed: Feed::Normalized, ..spec.clone() };
        if CheckCpu::load().await?(&on_the_cpu(&spec), 1).is_err() {
            spec.network = spec_of("classic", spec.batch_size, spec.kernels)?.network;
        }
        let state = State { loss_scale: LOSS_SCALE, ..State::new(Weights::initial(&spec.network, 0)) };
        let expected = gradients(BuildCpu::get()?(&on_the_cpu(&spec), &state, 1)?, &spec).await?;
        let found = match self.build(&spec, &state).await {
            Ok(model) => gradients(model, &spec).await?,
            Err(error) => return self.context.check().map(|()| Some(t!(kernels_do_not_build, error))),
        };
        let tolerance = if spec.precision == Precision::F16 { F16_TOLERANCE } else { F32_TOLERANCE };
        for ((tensor, expected), found) in spec.network.tensors.iter().zip(&expected).zip(&found) {
            // A bias before batch norm has a gradient of zero, and what is computed for it is only rounding.
            let error = if tensor.trainable && tensor.shape.len() > 1 {
                relative_error(expected, found)
            } else {
                0.0
            };
            if error.is_nan() || error > tolerance {
                let error = if error.is_finite() { percent(error) } else { "NaN".into() };
                return Ok(Some(t!(kernels_are_wrong, tensor = tensor.name, error)));
            }
        }
        Ok(None)
    }
}

fn on_the_cpu(spec: &Spec) -> Spec {
    Spec { precision: Precision::F32, batch_size: spec.batch_size.min(SAMPLES), ..spec.clone() }
}

/// After its first step, SGD's momentum buffer is the gradient.
async fn gradients(mut device: Box<dyn Device>, spec: &Spec) -> Result<Vec<Vec<f32>>> {
    device.upload(&noise::batch(spec.batch_size.min(SAMPLES)))?;
    device.submit(Rates { lr: 0.0, momentum: 0.9, lookahead: 0.0 })?;
    device.collect().await?;
    Ok(device.state().await?.first_moments)
}

fn relative_error(expected: &[f32], found: &[f32]) -> f64 {
    let (mut difference, mut size) = (0.0, f64::MIN_POSITIVE);
    for (&expected, &found) in expected.iter().zip(found) {
        difference += f64::from(expected - found).powi(2);
        size += f64::from(expected).powi(2);
    }
    (difference / size).sqrt()
}
