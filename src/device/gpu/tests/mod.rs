//! The GPU device on whatever adapter the machine has, against PyTorch's goldens and the CPU device.

mod faults;
mod feeds;
mod parity;
mod precision;
mod steps;
mod tuning;
mod twin;
mod verifying;

use futures::executor::block_on;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::Gpu;
use super::plan::Limits;
use crate::config::{Kernels, Optimizer, Precision, Timing};
use crate::device::adapter_names;
use crate::device::goldens::{self, train_batch};
use crate::device::{Device, Feed, Finished, Rates, Spec, State};
use crate::loader::{Batch, Images};
use crate::model::{IMAGE_LEN, Weights};
use crate::platform::Bulk;

/// Has every kind of layer, and so every kind of state.
const EVERY_LAYER: &str = "whiten,conv:6:3:2,batchnorm,relu,maxpool:2,residual(conv:6,gelu),avgpool:2,dropout:0.25,flatten,linear,scale:0.5";
/// Compiles in no time.
const LINEAR: &str = "flatten,linear";
const FAMILIES: [Kernels; 4] = [Kernels::Registers, Kernels::Subgroup, Kernels::Workgroup, Kernels::Naive];
const RATES: Rates = Rates { lr: 0.002, momentum: 0.9, lookahead: 0.0 };

/// Each test's own, as each has a thread.
pub fn cache_folder() -> String {
    thread_local!(static FOLDER: tempfile::TempDir = tempfile::tempdir().unwrap());
    FOLDER.with(|folder| folder.path().display().to_string())
}

fn open() -> Gpu {
    block_on(Gpu::open(Timing::Auto, None)).unwrap()
}

pub use verifying::as_the_driver_reads_it;

fn open_with_f16() -> Gpu {
    let mut gpus = block_on(adapter_names())
        .into_iter()
        .map(|name| block_on(Gpu::open(Timing::Auto, Some(&name))).unwrap());
    gpus.find(|gpu| gpu.info().f16).expect("these tests need an adapter with f16, such as Mesa's lavapipe")
}

/// An adapter on which small tensors are cut up as large ones are.
fn open_with_bindings_of(binding_bytes: u64) -> Gpu {
    let gpu = open();
    Gpu { limits: Limits { binding_bytes, ..gpu.limits }, ..gpu }
}

fn fresh(spec: &Spec) -> State {
    State::new(Weights::initial(&spec.network, 1))
}

fn build(gpu: &Gpu, spec: &Spec) -> Box<dyn Device> {
    block_on(gpu.build(spec, &fresh(spec))).unwrap()
}

fn step(device: &mut dyn Device, batch: &Batch) -> Finished {
    device.upload(batch).unwrap();
    device.submit(RATES).unwrap();
    block_on(device.collect()).unwrap()
}

/// Trains on batches of eight real images.
fn losses(device: &mut dyn Device, steps: std::ops::Range<usize>) -> Vec<f32> {
    steps.map(|number| step(device, &train_batch(8 * number, 8)).loss).collect()
}

/// Unlike photographs, noise has no flat areas in which a pool's maximum would be a tie.
fn noise_batch(rng: &mut Pcg32, samples: usize, classes: usize) -> Batch {
    let pixels = (0..samples * IMAGE_LEN).map(|_| rng.random_range(-1.0..1.0)).collect();
    let labels = (0..samples).map(|_| rng.random_range(0..classes as u32)).collect();
    Batch { images: Images::Normalized(Bulk(pixels)), labels }
}

/// Compares in relative norm. A result that should be zero, and is only rounding, may be within `floor` of it.
#[track_caller]
fn assert_close(what: &str, ours: &[f32], theirs: &[f32], tolerance: f64, floor: f64) {
    assert_eq!(ours.len(), theirs.len(), "{what}");
    let norm =
        |values: &mut dyn Iterator<Item = f32>| values.map(|x| f64::from(x).powi(2)).sum::<f64>().sqrt();
    let error = norm(&mut ours.iter().zip(theirs).map(|(a, b)| a - b));
    let size = norm(&mut theirs.iter().copied());
    assert!(error <= tolerance * size + floor, "{what} is off by {error:.1e} in {size:.1e}");
}
