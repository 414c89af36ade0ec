//! Checks any device against what PyTorch computed from the same weights on the same real batches.
//! `tests/goldens/make_goldens.py` writes the files, and the formulas here mirror its own.

use std::sync::LazyLock;

use futures::executor::block_on;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::dropout::mix;
use super::schedule::{lookahead, rates};
use super::{Device, Feed, Rates, Spec, State};
use crate::config::{Kernels, Optimizer, Precision, Schedule};
use crate::data::{self, Dataset, Split};
use crate::loader::augment::Draw;
use crate::loader::{Batch, Images};
use crate::model::{IMAGE_LEN, Initial, Network, Weights};
use crate::platform::Bulk;

/// Every case but the large `classic`, `resnet9` and `airbench`.
pub const SMALL_CASES: [&str; 11] = [
    "tiny",
    "odd-shapes",
    "pooling",
    "batch-norm",
    "residual",
    "dropout",
    "sgd",
    "sgd-one-cycle",
    "adam-one-cycle",
    "speedrun-options",
    "wide-odd-sides",
];

const LOSS_TOLERANCE: f64 = 2e-4;
const UPDATE_TOLERANCE: f64 = 2e-2;
/// Logits after training inherit the error of the updates; those before it have only rounding.
const FIRST_LOGITS_TOLERANCE: f64 = 2e-5;
const LAST_LOGITS_TOLERANCE: f64 = 2e-3;
const CLASSES: usize = 10;

static SAMPLE: LazyLock<Dataset> = LazyLock::new(|| block_on(data::sample()).unwrap());

#[derive(Deserialize)]
struct Golden {
    model: String,
    batch_sizes: Vec<usize>,
    optimizer: Optimizer,
    lr: f64,
    momentum: f64,
    weight_decay: f32,
    schedule: Schedule,
    nesterov: bool,
    bias_lr_scale: f32,
    label_smoothing: f32,
    lookahead: bool,
    before: Evaluation,
    losses: Vec<f64>,
    after: Evaluation,
    updates: Vec<Update>,
}

#[derive(Deserialize)]
struct Evaluation {
    loss: f64,
    logits: Vec<f64>,
}

#[derive(Deserialize)]
struct Update {
    shape: Vec<usize>,
    norm: f64,
    sample: Vec<f64>,
}

/// Panics unless the device that `build` makes trains and evaluates as PyTorch did in `case`.
pub fn check(case: &str, build: impl FnOnce(&Spec, &State) -> Box<dyn Device>) {
    let golden: Golden = read(case);
    let batch_size = golden.batch_sizes[0];
    let spec = Spec {
        optimizer: golden.optimizer,
        nesterov: golden.nesterov,
        weight_decay: golden.weight_decay,
        bias_lr_scale: golden.bias_lr_scale,
        label_smoothing: golden.label_smoothing,
        lookahead: golden.lookahead,
        ..spec(&golden.model, batch_size)
    };
    let initial = State::new(formula_weights(&spec.network));
    let mut device = build(&spec, &initial);
    let compare = |what: &str, ours: &[f64], theirs: &[f64], tolerance: f64| {
        assert_eq!(ours.len(), theirs.len(), "{case}: {what}");
        let error = norm(ours.iter().zip(theirs).map(|(a, b)| a - b)) / norm(theirs.iter().copied());
        println!("{case}: {what} is off by {error:.1e}");
        assert!(error <= tolerance, "{case}: {what} is off by {error:.1e}, more than {tolerance:e}");
    };
    let evaluate = |device: &mut dyn Device, when: &str, expected: &Evaluation, tolerance: f64| {
        let batch = batch(&SAMPLE.test, 0, expected.logits.len() / CLASSES);
        let logits: Vec<f64> = block_on(device.logits(&batch)).unwrap().into_iter().map(f64::from).collect();
        compare(&format!("logits {when}"), &logits, &expected.logits, tolerance);
        compare(
            &format!("loss {when}"),
            &[cross_entropy(&logits, &batch.labels)],
            &[expected.loss],
            LOSS_TOLERANCE,
        );
    };

    evaluate(&mut *device, "before training", &golden.before, FIRST_LOGITS_TOLERANCE);
    let (mut start, steps) = (0, golden.losses.len() as u64);
    for (step, (&size, &expected)) in (0..).zip(golden.batch_sizes.iter().zip(&golden.losses)) {
        device.upload(&train_batch(start, size)).unwrap();
        let rates = rates(golden.schedule, golden.optimizer, golden.lr, golden.momentum, step, steps);
        let share = lookahead(step + 1, (step + 1) as f64 / steps as f64);
        device.submit(Rates { lookahead: if golden.lookahead { share } else { 0.0 }, ..rates }).unwrap();
        let loss = block_on(device.collect()).unwrap().loss;
        compare(&format!("loss {step}"), &[loss.into()], &[expected], LOSS_TOLERANCE);
        start += size;
    }
    evaluate(&mut *device, "after training", &golden.after, LAST_LOGITS_TOLERANCE);

    let trained = block_on(device.state()).unwrap().weights;
    assert_eq!((trained.batches_tracked, trained.tensors.len()), (steps, golden.updates.len()), "{case}");
    for (number, (tensor, expected)) in spec.network.tensors.iter().zip(&golden.updates).enumerate() {
        assert_eq!(tensor.shape, expected.shape, "{case}: {}", tensor.name);
        let update =
            |index: usize| f64::from(trained.tensors[number][index] - initial.weights.tensors[number][index]);
        let (len, sampled) = (tensor.len(), expected.sample.len());
        let index = |pick: usize| if sampled == len { pick } else { noise(number, pick) as usize % len };
        if expected.norm == 0.0 {
            assert!((0..len).all(|index| update(index) == 0.0), "{case}: {} is frozen", tensor.name);
            continue;
        }
        let sample: Vec<f64> = (0..sampled).map(index).map(update).collect();
        compare(&format!("update of {}", tensor.name), &sample, &expected.sample, UPDATE_TOLERANCE);
        let whole = norm((0..len).map(update));
        compare(&format!("update's norm in {}", tensor.name), &[whole], &[expected.norm], UPDATE_TOLERANCE);
    }
}

pub fn read<T: DeserializeOwned>(name: &str) -> T {
    let path = format!("{}/tests/goldens/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// Adam in f32 on normalised batches of the sample's ten classes.
pub fn spec(model: &str, batch_size: usize) -> Spec {
    Spec {
        network: Network::new(model, CLASSES).unwrap(),
        batch_size,
        optimizer: Optimizer::Adam,
        nesterov: false,
        weight_decay: 0.0,
        bias_lr_scale: 1.0,
        label_smoothing: 0.0,
        lookahead: false,
        seed: 0,
        fuse: true,
        precision: Precision::F32,
        kernels: Kernels::Auto,
        feed: Feed::Normalized,
    }
}

/// Training images of the embedded sample, in file order.
pub fn train_batch(start: usize, size: usize) -> Batch {
    batch(&SAMPLE.train, start, size)
}

fn batch(split: &Split, start: usize, size: usize) -> Batch {
    let mut pixels = vec![0.0; size * IMAGE_LEN];
    for (record, out) in split.records[start..].iter().zip(pixels.as_chunks_mut().0) {
        Draw::IDENTITY.apply(&record.pixels().unwrap(), out);
    }
    Batch { images: Images::Normalized(Bulk(pixels)), labels: split.labels[start..][..size].to_vec() }
}

fn noise(tensor_number: usize, index: usize) -> u32 {
    mix(mix(tensor_number as u32 + 1).wrapping_add(index as u32))
}

fn formula_weights(network: &Network) -> Weights {
    let tensors = network.tensors.iter().enumerate().map(|(number, tensor)| {
        let (centre, spread) = match tensor.initial {
            Initial::Constant(value) => (value.into(), 0.25),
            Initial::Uniform { fan_in } => (0.0, (fan_in as f64).sqrt().recip()),
        };
        let value = |index| centre + spread * (f64::from(noise(number, index)) / 2_f64.powi(31) - 1.0);
        (0..tensor.len()).map(|index| value(index) as f32).collect()
    });
    Weights { tensors: tensors.collect(), batches_tracked: 0 }
}

fn cross_entropy(logits: &[f64], labels: &[u32]) -> f64 {
    let loss = |(logits, &label): (&[f64], &u32)| {
        logits.iter().map(|logit| logit.exp()).sum::<f64>().ln() - logits[label as usize]
    };
    logits.chunks(CLASSES).zip(labels).map(loss).sum::<f64>() / labels.len() as f64
}

fn norm(values: impl Iterator<Item = f64>) -> f64 {
    values.map(|value| value * value).sum::<f64>().sqrt()
}
