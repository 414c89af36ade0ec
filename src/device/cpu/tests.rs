//! The CPU device against PyTorch, against itself, and against the slope of its own loss.

use futures::executor::block_on;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::config::Optimizer;
use crate::device::goldens::{self, SMALL_CASES, spec, train_batch};
use crate::error::ErrorKind;
use crate::model::Network;

const EVERY_LAYER: &str = "conv:6:3:2,batchnorm,relu,residual(conv:6,dropout:0.2),maxpool:2,avgpool:1,conv:20,flatten,linear:9,linear";
const RATES: Rates = Rates { lr: 0.01, momentum: 0.9, lookahead: 0.0 };

fn fresh(spec: &Spec) -> State {
    State::new(Weights::initial(&spec.network, 1))
}

/// Trains on the batches numbered `steps`.
fn train(spec: &Spec, state: &State, threads: usize, steps: std::ops::Range<usize>) -> (Vec<f32>, State) {
    let mut device = build(spec, state, threads).unwrap();
    let step = |step| {
        device.upload(&train_batch(step * spec.batch_size, spec.batch_size)).unwrap();
        device.submit(RATES).unwrap();
        block_on(device.collect()).unwrap().loss
    };
    (steps.map(step).collect(), block_on(device.state()).unwrap())
}

fn refusal(spec: &Spec) -> String {
    let no_weights = State::new(Weights { tensors: Vec::new(), batches_tracked: 0 });
    let error = build(spec, &no_weights, 2).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Settings);
    error.to_string()
}

fn matches_pytorch(case: &str) {
    goldens::check(case, |spec, state| build(spec, state, 2).unwrap());
}

#[test]
fn every_layer_and_optimizer_matches_pytorch() {
    SMALL_CASES.into_iter().for_each(matches_pytorch);
}

#[test]
fn classic_matches_pytorch() {
    matches_pytorch("classic");
}

#[test]
fn resnet9_and_airbench_match_pytorch() {
    matches_pytorch("resnet9");
    matches_pytorch("airbench");
}

#[test]
fn results_repeat_bit_for_bit_on_any_number_of_threads() {
    for spec in [spec(EVERY_LAYER, 37), spec("avgpool:2,flatten,linear:600,relu,linear", 70)] {
        let alone = train(&spec, &fresh(&spec), 1, 0..3);
        for threads in [2, 5] {
            assert!(train(&spec, &fresh(&spec), threads, 0..3) == alone, "{threads} threads");
        }
    }
}

#[test]
fn a_device_built_from_a_state_carries_on_bit_for_bit() {
    for optimizer in [Optimizer::Adam, Optimizer::Sgd] {
        let spec = Spec { optimizer, weight_decay: 0.01, ..spec(EVERY_LAYER, 5) };
        let (losses, end) = train(&spec, &fresh(&spec), 2, 0..6);
        let (_, halfway) = train(&spec, &fresh(&spec), 2, 0..3);
        assert!(train(&spec, &halfway, 2, 3..6) == (losses[3..].to_vec(), end));
    }
}

#[test]
fn evaluating_changes_nothing_and_treats_each_image_alone() {
    let spec = spec(EVERY_LAYER, 4);
    let (_, state) = train(&spec, &fresh(&spec), 2, 0..2);
    let mut device = build(&spec, &state, 2).unwrap();
    let together = block_on(device.logits(&train_batch(0, 9))).unwrap();
    assert_eq!(together.len(), 90);
    for (image, expected) in together.chunks(10).enumerate() {
        let alone = block_on(device.logits(&train_batch(image, 1))).unwrap();
        assert!(alone.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5));
    }
    assert!(block_on(device.state()).unwrap() == state);
}

#[test]
fn a_nan_in_the_first_layer_reaches_the_loss() {
    let spec = spec("conv:2,relu,maxpool:2,flatten,linear", 2);
    let mut state = fresh(&spec);
    state.weights.tensors[0][0] = f32::NAN;
    assert!(train(&spec, &state, 1, 0..1).0[0].is_nan());
}

#[test]
fn a_dead_units_moments_reach_zero_without_turning_subnormal() {
    let spec = spec("avgpool:8,flatten,linear:2,relu,linear", 2);
    let (_, mut state) = train(&spec, &fresh(&spec), 1, 0..1);
    state.weights.tensors[1].fill(-100.0);
    state.first_moments[0].fill(f32::MIN_POSITIVE);
    state.second_moments[0].fill(f32::MIN_POSITIVE);
    let (_, state) = train(&spec, &state, 1, 1..2);
    assert!(state.first_moments[0].iter().chain(&state.second_moments[0]).all(|&moment| moment == 0.0));
}

#[test]
fn settings_that_need_a_gpu_are_refused_by_name() {
    assert!(refusal(&Spec { precision: Precision::F16, ..spec("tiny", 4) }).contains("precision=f32"));
    assert!(refusal(&Spec { feed: Feed::Bytes, ..spec("tiny", 4) }).contains("augment_on=loader"));
    assert!(
        refusal(&Spec { feed: Feed::Resident(Default::default()), ..spec("tiny", 4) })
            .contains("cache=memory")
    );
}

#[test]
fn too_large_a_batch_is_refused_with_the_largest_that_fits() {
    let message = refusal(&spec("resnet9", 4096));
    assert!(message.contains("at batch_size=4096") && message.contains("8192 MiB"), "{message}");
    let largest: usize = message.rsplit('=').next().unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!(memory::check(&spec("resnet9", largest), 2).is_ok());
    assert!(memory::check(&spec("resnet9", largest + 1), 2).is_err());
    assert!(refusal(&spec("conv:4096,conv:1:32,flatten,linear", 1)).contains("smaller model"));
}

#[test]
fn batch_norm_refuses_a_batch_with_one_value_per_channel() {
    let spec = spec("flatten,linear:4,batchnorm,linear", 2);
    let error = build(&spec, &fresh(&spec), 1).unwrap().upload(&train_batch(0, 1)).unwrap_err().to_string();
    assert!(error.contains("bn1") && error.contains("drop_last"), "{error}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Without ReLU the loss is smooth, so a central difference pins the gradient of any geometry.
    #[test]
    fn a_convolutions_gradients_are_the_slope_of_the_loss(
        (channels, kernel, stride, pad) in (1..6_usize, 1..8_usize, 1..5_usize, 0..7_usize),
        (pool, batch_size) in (2..5_usize, 1..40_usize),
    ) {
        let model = format!("avgpool:{pool},conv:3,conv:{channels}:{kernel}:{stride}:{pad},flatten,linear");
        let network = Network::new(&model, 10).unwrap();
        let spec = Spec { network, optimizer: Optimizer::Sgd, ..spec("tiny", batch_size) };
        // After one step, SGD's momentum buffer is the gradient.
        let gradients = train(&spec, &fresh(&spec), 1, 0..1).1.first_moments;
        for (number, gradient) in gradients.iter().enumerate() {
            let length = gradient.iter().map(|value| value * value).sum::<f32>().sqrt();
            let loss_at = |distance: f32| {
                let mut state = fresh(&spec);
                for (weight, value) in state.weights.tensors[number].iter_mut().zip(gradient) {
                    *weight += distance * value / length;
                }
                train(&spec, &state, 1, 0..1).0[0]
            };
            let slope = (loss_at(0.02) - loss_at(-0.02)) / 0.04;
            prop_assert!((slope - length).abs() <= 0.01 * length + 2e-5, "tensor {number}: {slope}, not {length}");
        }
    }
}
