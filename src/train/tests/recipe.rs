//! The parts of `recipe=speedrun` that lie outside a step.

use super::*;
use crate::config::{Cache, Kernels};
use crate::device::{DeviceInfo, DeviceKind, cpu};
use crate::loader::augment::Draw;
use crate::model::{IMAGE_LEN, Network};
use crate::train::initial::initial_weights;

const RECIPE: &str =
    "recipe=speedrun lr=0.05 model=whiten,gelu,maxpool:4,conv:24,batchnorm:0.4:fixed,gelu,flatten,linear";

#[test]
fn the_recipe_trains_alike_on_both_devices_and_resumes_bit_for_bit() {
    let [on_gpu, on_cpu] = ["gpu", "cpu"].map(|device| plain(&format!("{RECIPE} epochs=3 device={device}")));
    assert_eq!([&on_gpu, &on_cpu].map(|ran| ran.report.config.cache), [Cache::Gpu, Cache::Memory]);
    assert_eq!(on_gpu.losses(0).len(), 15);
    assert!(on_gpu.losses(0).iter().zip(on_cpu.losses(0)).all(|(a, b)| (a - b).abs() < 2e-4 * b));

    for (device, whole) in [("gpu", on_gpu), ("cpu", on_cpu)] {
        let start = Start::Checkpoint(Box::new(whole.checkpoints[0].clone()));
        let resumed = steered(&format!("{RECIPE} epochs=3 device={device}"), start, |_| None);
        assert_eq!(resumed.losses(0), whole.losses(0)[5..]);
        assert!(resumed.checkpoints.last().unwrap().state == whole.checkpoints.last().unwrap().state);
    }
}

#[test]
fn only_the_last_evaluation_averages_views_and_each_has_its_time() {
    let evaluations = |tta| {
        let ran = plain(&format!("device=cpu epochs=2 evaluate=true tta={tta}"));
        let of = |event| if let Event::Evaluated(it) = event { Some(it) } else { None };
        Vec::from_iter(ran.events.into_iter().filter_map(of))
    };
    let (with, without) = (evaluations(true), evaluations(false));
    assert!(with[0].examples == without[0].examples && with[1].examples != without[1].examples);
    let [first, second] = [0, 1].map(|index| with[index].accuracy.trained_ms.unwrap());
    assert!(0.0 < first && first < second);
}

#[test]
fn whitened_patches_are_uncorrelated_and_dirac_filters_copy_their_channel() {
    let train = block_on(data::sample()).unwrap().train;
    let network = Network::new("whiten,conv:30,flatten,linear", 10).unwrap();
    let weights = block_on(initial_weights(&network, &config("dirac_init=true"), &train)).unwrap().tensors;

    let (mut products, mut image) = ([[0.0; 12]; 12], [0.0; IMAGE_LEN]);
    for (index, record) in train.records.iter().enumerate() {
        Draw::IDENTITY.apply(&record.pixels().unwrap(), &mut image);
        for corner in (0..31).map(|row| 32 * row + (index + 7 * row) % 31) {
            let value = |tap: usize| image[3 * (corner + 32 * (tap / 2 % 2) + tap % 2) + tap / 4];
            let outputs: [f32; 12] =
                std::array::from_fn(|c| (0..12).map(|tap| weights[0][12 * c + tap] * value(tap)).sum());
            (0..144)
                .for_each(|at| products[at / 12][at % 12] += outputs[at / 12] * outputs[at % 12] / 62_000.0);
        }
    }
    assert!((0..144).all(|at| at / 12 == at % 12 || products[at / 12][at % 12].abs() < 0.05), "{products:?}");
    // Epsilon keeps the faintest components below unit variance.
    assert!((0..4).all(|c| (products[c][c] - 1.0).abs() < 0.1) && products[11][11] < 0.9, "{products:?}");
    assert!(weights[0][..144].iter().zip(&weights[0][144..]).all(|(a, b)| *a == -b));

    let filter = |output: usize| &weights[2][output * 24 * 9..][..24 * 9];
    assert_eq!((filter(5)[5 * 9 + 4], filter(5).iter().filter(|&&it| it != 0.0).count()), (1.0, 1));
    assert!(filter(24).iter().all(|&weight| weight != 0.0));
}

#[test]
fn auto_tunes_only_on_hardware_and_for_a_long_run() {
    let hardware = DeviceInfo { kind: DeviceKind::Gpu, ..cpu::info() };
    let software = DeviceInfo { software: true, ..hardware.clone() };
    let tunes = |words: &str, device: &DeviceInfo, images| {
        let config = Config::with(words);
        config.wants_tuning(device, &Network::new(&config.model, 10).unwrap(), images)
    };
    assert!(tunes("recipe=speedrun", &hardware, 50_000) && tunes("model=tiny seconds=90", &hardware, 100));
    assert!(!tunes("recipe=speedrun", &software, 50_000) && !tunes("model=classic", &hardware, 50_000));
    assert!(!tunes("recipe=speedrun kernels=workgroup", &hardware, 50_000));
    assert!(tunes("model=tiny steps=1 kernels=tuned", &software, 100));
    assert_eq!(Config::with("kernels=tuned").resolved_for(&hardware, 1).kernels, Kernels::Tuned);
}

#[test]
fn the_estimate_is_the_steps_time_for_each_image_that_will_be_seen() {
    let seconds = |words: &str| {
        let config = config(&format!("dry_run=true gpu_step_ms=20 drop_last=true epochs=100 {words}"));
        let (backend, dataset) =
            (block_on(Backend::open(&config)).unwrap(), block_on(data::sample()).unwrap());
        block_on(estimate_seconds(&backend, &dataset, &config)).unwrap()
    };
    // Five steps an epoch. Evaluating adds a third of a step's time for each of 500 images, and `tta` five passes more.
    let expected = [10.0, 10.0 + 105.0 * 500.0 / 3.0 * 0.02 / 8.0, 7.0];
    for (words, expected) in ["", "evaluate=true tta=true", "seconds=7"].into_iter().zip(expected) {
        assert!((seconds(words) / expected - 1.0).abs() < 1e-3, "{words}: {}", seconds(words));
    }
}
