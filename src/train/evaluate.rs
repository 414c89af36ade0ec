//! Running the network in evaluation mode: test accuracy, and which classes it confuses.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::data::{Record, Split};
use crate::device::Device;
use crate::error::Result;
use crate::loader::Order;
use crate::loader::augment::Draw;
use crate::platform::Yielder;
use crate::report::Accuracy;

const EXAMPLES: usize = 24;

/// How an image is shifted along its diagonal, whether it is flipped, and that view's share of the logits.
pub type Views = &'static [(i32, bool, f32)];
pub const PLAIN: Views = &[(0, false, 1.0)];
/// airbench's test-time augmentation.
pub(super) const AUGMENTED: Views = &[
    (0, false, 0.25),
    (0, true, 0.25),
    (-1, false, 0.125),
    (-1, true, 0.125),
    (1, false, 0.125),
    (1, true, 0.125),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    pub accuracy: Accuracy,
    /// Test images by true and predicted class. Pairs that never occur are left out.
    #[serde(with = "as_list")]
    pub confusion: BTreeMap<(u32, u32), u32>,
    /// Test images from all over the set.
    pub examples: Vec<Example>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// 32 × 32 bytes of red, green and blue, `[row][column][channel]`.
    pub pixels: Bytes,
    pub label: u32,
    pub predicted: u32,
    pub probability: f32,
}

/// JSON has only strings for keys.
mod as_list {
    use super::*;

    type Counts = BTreeMap<(u32, u32), u32>;

    pub fn serialize<S: serde::Serializer>(counts: &Counts, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(counts)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Counts, D::Error> {
        let mut counts = Counts::new();
        counts.extend(Vec::<((u32, u32), u32)>::deserialize(deserializer)?);
        Ok(counts)
    }
}

/// `at` says whose evaluation this is, and when; its accuracy is filled in. `test` must not be empty.
pub(super) async fn evaluate(
    device: &mut dyn Device,
    test: &Split,
    batch_size: usize,
    views: Views,
    at: Accuracy,
    progress: &dyn Fn(f64),
) -> Result<Evaluation> {
    let mut evaluation = Evaluation { accuracy: at, confusion: BTreeMap::new(), examples: Vec::new() };
    // An odd stride, so that it does not fall in step with ten interleaved classes.
    let example_every = (test.len() / EXAMPLES).saturating_sub(1) / 10 * 10 + 1;
    let (mut done, mut correct, mut yielder) = (0, 0, Yielder::start());
    for records in test.records.chunks(batch_size) {
        for (record, probabilities) in records.iter().zip(classify(device, records, views).await?) {
            let best =
                (0..).zip(probabilities).reduce(|best, next| if next.1 > best.1 { next } else { best });
            let (label, (predicted, probability)) = (test.labels[done], best.unwrap_or_default());
            *evaluation.confusion.entry((label, predicted)).or_default() += 1;
            correct += usize::from(predicted == label && probability.is_finite());
            if done % example_every == 0 && evaluation.examples.len() < EXAMPLES {
                let pixels = record.pixels()?.to_vec().into();
                evaluation.examples.push(Example { pixels, label, predicted, probability });
            }
            done += 1;
        }
        if yielder.yield_if_due().await {
            progress(done as f64 / test.len() as f64);
        }
    }
    evaluation.accuracy.accuracy = correct as f64 / test.len() as f64;
    Ok(evaluation)
}

/// Each class's probability, for each of at most one batch of images.
pub async fn classify(device: &mut dyn Device, records: &[Record], views: Views) -> Result<Vec<Vec<f32>>> {
    let mut logits = Vec::new();
    for &(shift, flip, share) in views {
        let reflect = u32::from(shift != 0);
        let draw = Draw { crop_x: shift, crop_y: shift, reflect, flip: flip.into(), ..Draw::IDENTITY };
        let order =
            Order { draws: vec![draw; records.len()], ..Order::plain(records, &vec![0; records.len()]) };
        let of_view = device.logits(&order.run().await?.0).await?;
        logits.resize(of_view.len(), 0.0);
        logits.iter_mut().zip(of_view).for_each(|(sum, logit)| *sum += share * logit);
    }
    Ok(logits.chunks(logits.len() / records.len()).map(softmax).collect())
}

fn softmax(logits: &[f32]) -> Vec<f32> {
    let largest = logits.iter().copied().fold(f32::MIN, f32::max);
    let sum: f32 = logits.iter().map(|logit| (logit - largest).exp()).sum();
    logits.iter().map(|logit| (logit - largest).exp() / sum).collect()
}
