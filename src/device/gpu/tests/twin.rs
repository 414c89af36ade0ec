use rand::seq::IndexedRandom;

use super::*;
use crate::device::cpu;
use crate::model::Network;

/// A full batch and a short one under SGD, whose momentum buffers are sums of plain gradients.
fn assert_agrees_with_cpu(gpu: &Gpu, model: &str, classes: usize, settings: &Spec, rng: &mut Pcg32) {
    let network = Network::new(model, classes).unwrap();
    let spec = Spec { network, optimizer: Optimizer::Sgd, weight_decay: 0.01, seed: 7, ..settings.clone() };
    let case = format!(
        "{model}, {classes} classes, batch {}, {:?}, fuse {}",
        spec.batch_size, spec.kernels, spec.fuse
    );
    let mut devices = [build(gpu, &spec), cpu::build(&spec, &fresh(&spec), 1).unwrap()];

    for samples in [spec.batch_size, rng.random_range(spec.batch_size.min(3)..=spec.batch_size)] {
        let batch = noise_batch(rng, samples, classes);
        let [ours, theirs] = devices.each_mut().map(|device| step(&mut **device, &batch).loss);
        assert_close(&format!("{case}: loss"), &[ours], &[theirs], 2e-5, 1e-7);
    }
    let batch = noise_batch(rng, spec.batch_size + 1, classes);
    let [ours, theirs] = devices.each_mut().map(|device| block_on(device.logits(&batch)).unwrap());
    assert_close(&format!("{case}: logits"), &ours, &theirs, 1e-4, 0.0);

    let [ours, theirs] = devices.each_mut().map(|device| block_on(device.state()).unwrap());
    for (number, tensor) in spec.network.tensors.iter().enumerate() {
        let what = format!("{case}: {}", tensor.name);
        assert_close(&what, &ours.weights.tensors[number], &theirs.weights.tensors[number], 1e-4, 1e-7);
        let what = format!("{what}'s gradient");
        assert_close(&what, &ours.first_moments[number], &theirs.first_moments[number], 1e-3, 1e-5);
    }
}

fn settings(batch_size: usize, kernels: Kernels, fuse: bool) -> Spec {
    Spec { kernels, fuse, ..goldens::spec(LINEAR, batch_size) }
}

fn random_model(rng: &mut Pcg32) -> String {
    let mut layers = Vec::new();
    let simple =
        |rng: &mut Pcg32| ["relu", "relu", "batchnorm", "dropout:0.3"].choose(rng).unwrap().to_string();
    for _ in 0..rng.random_range(2..=4) {
        let (channels, size) = (rng.random_range(1..=13), rng.random_range(1..=5));
        layers.push(match rng.random_range(0..8) {
            0..4 => format!("conv:{channels}:{size}:{}:{}", rng.random_range(1..=4), rng.random_range(0..=3)),
            4 => format!("{}:{size}", ["maxpool", "avgpool"].choose(rng).unwrap()),
            5 => format!("residual({})", simple(rng)),
            _ => simple(rng),
        });
    }
    layers.push("flatten".into());
    if rng.random() {
        layers.extend([format!("linear:{}", rng.random_range(1..=70)), simple(rng)]);
    }
    layers.join(",") + ",linear"
}

#[test]
fn random_models_agree_with_the_cpu() {
    let cases = std::env::var("PROPTEST_CASES").map_or(8, |cases| cases.parse().unwrap());
    let gpus = [open(), open_with_bindings_of(512 << 10)];
    for seed in 0..cases {
        let rng = &mut Pcg32::seed_from_u64(seed);
        let model = std::iter::repeat_with(|| random_model(rng))
            .find(|model| Network::new(model, 2).is_ok())
            .unwrap();
        let (batch_size, fuse) = (rng.random_range(4..=40), rng.random_ratio(3, 4));
        let (gpu, classes) = (gpus.choose(rng).unwrap(), rng.random_range(2..=21));
        for kernels in [[Kernels::Registers, Kernels::Workgroup][seed as usize % 2], Kernels::Naive] {
            assert_agrees_with_cpu(
                gpu,
                &model,
                classes,
                &settings(batch_size, kernels, fuse),
                &mut rng.clone(),
            );
        }
    }
}

#[test]
fn unusual_orders_of_layers_agree_with_the_cpu() {
    let (gpu, rng) = (open(), &mut Pcg32::seed_from_u64(0));
    for (model, classes, batch_size) in [
        // The logits lie as an image does, and the gradient meets a ReLU first.
        ("relu,conv:3:16:16:0,relu,relu,flatten,relu", 12, 1),
        (
            "conv:2:9:8:0,flatten,batchnorm,dropout:0.5,residual(linear:5,residual(relu),linear:18,relu),relu,linear",
            3,
            6,
        ),
        // Strides longer than the kernel, padding wider than it, and pixels that nothing covers.
        ("conv:5:2:3:0,conv:3:1:2:2,maxpool:3,relu,flatten,linear", 1000, 3),
    ] {
        assert_agrees_with_cpu(
            &gpu,
            model,
            classes,
            &settings(batch_size, Kernels::Naive, true),
            &mut rng.clone(),
        );
        assert_agrees_with_cpu(&gpu, model, classes, &settings(batch_size, Kernels::Auto, true), rng);
    }
}

#[test]
fn cutting_the_batch_into_chunks_and_the_weights_into_shards_changes_nothing() {
    let model = "conv:24:4:4:0,batchnorm,relu,conv:30:5:2:2,dropout:0.2,flatten,linear:41,relu,linear";
    let gpu = open_with_bindings_of(48 << 10);
    for kernels in FAMILIES {
        assert_agrees_with_cpu(&gpu, model, 10, &settings(8, kernels, true), &mut Pcg32::seed_from_u64(3));
    }
}

#[test]
fn a_weight_matrix_larger_than_a_binding_agrees_with_the_cpu() {
    // 134 MB of weights, whose update also passes 65,535 workgroups.
    for kernels in [Kernels::Auto, Kernels::Naive] {
        let (settings, rng) = (settings(2, kernels, true), &mut Pcg32::seed_from_u64(0));
        assert_agrees_with_cpu(&open(), "flatten,linear:8200,linear", 10, &settings, rng);
    }
}

#[test]
fn the_largest_batch_agrees_with_the_cpu() {
    // Its weight gradient sums a million rows, far more than one loop on lavapipe can.
    let (gpu, model) = (open_with_bindings_of(48 << 20), "conv:2:1:2:0,avgpool:8,flatten,linear");
    for kernels in [Kernels::Auto, Kernels::Naive] {
        assert_agrees_with_cpu(&gpu, model, 10, &settings(4096, kernels, true), &mut Pcg32::seed_from_u64(0));
    }
}

#[test]
fn naive_sums_longer_than_a_loop_on_lavapipe_agree_with_the_cpu() {
    // The last layer's output and the middle one's input gradient are both sums of 65,536 terms.
    let (gpu, rng) = (open(), &mut Pcg32::seed_from_u64(0));
    let model = "avgpool:16,flatten,linear:3,linear:65536,linear";
    assert_agrees_with_cpu(&gpu, model, 3, &settings(2, Kernels::Naive, true), rng);
}

#[test]
fn an_adapter_with_only_what_webgpu_promises_agrees_with_the_cpu() {
    let gpu = Gpu { limits: Limits::DEFAULT, ..open() };
    let (settings, rng) = (settings(70, Kernels::Workgroup, true), &mut Pcg32::seed_from_u64(0));
    assert_agrees_with_cpu(
        &gpu,
        "conv:5:3:2,batchnorm,avgpool:4,flatten,batchnorm,linear",
        10,
        &settings,
        rng,
    );
}
