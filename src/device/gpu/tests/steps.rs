use futures::FutureExt;

use super::*;
use crate::device::Clock;
use crate::platform::now_ms;

#[test]
fn eager_mode_gives_the_fused_losses_with_a_submit_for_each_dispatch() {
    let (gpu, spec) = (open(), goldens::spec(EVERY_LAYER, 8));
    let [mut fused, mut eager] = [true, false].map(|fuse| build(&gpu, &Spec { fuse, ..spec.clone() }));
    for (eager, fused) in losses(&mut *eager, 0..10).into_iter().zip(losses(&mut *fused, 0..10)) {
        assert!((eager - fused).abs() <= 1e-5, "{eager} and {fused}");
    }
    let (fused, eager) = (fused.footprint(), eager.footprint());
    assert_eq!((fused.submits, eager.submits), (1, eager.dispatches));
    assert!(eager.dispatches > fused.dispatches);
}

#[test]
fn a_run_rebuilt_from_its_state_carries_on_bit_for_bit() {
    let gpu = open_with_f16();
    for (optimizer, precision) in [(Optimizer::Adam, Precision::F32), (Optimizer::Sgd, Precision::F16)] {
        let spec = Spec { optimizer, precision, ..goldens::spec(EVERY_LAYER, 8) };
        let (mut unbroken, mut first_half) = (build(&gpu, &spec), build(&gpu, &spec));
        let expected = losses(&mut *unbroken, 0..8);

        assert_eq!(losses(&mut *first_half, 0..4), expected[..4]);
        // Evaluating must leave no trace either.
        block_on(first_half.logits(&train_batch(100, 5))).unwrap();
        let state = block_on(first_half.state()).unwrap();
        let mut second_half = block_on(gpu.build(&spec, &state)).unwrap();
        assert_eq!(losses(&mut *second_half, 4..8), expected[4..]);
        assert_eq!(block_on(second_half.state()).unwrap(), block_on(unbroken.state()).unwrap());
    }
}

#[test]
fn eight_steps_in_flight_come_back_in_order_and_a_ninth_is_refused() {
    let (gpu, spec) = (open(), goldens::spec(LINEAR, 8));
    let expected = losses(&mut *build(&gpu, &spec), 0..9);
    let mut device = build(&gpu, &spec);
    for number in 0..9 {
        device.upload(&train_batch(8 * number, 8)).unwrap();
        assert_eq!(device.submit(RATES).is_ok(), number < 8);
    }
    let mut seen = vec![block_on(device.collect()).unwrap().loss];
    device.submit(RATES).unwrap();
    // Waits that are given up lose nothing.
    while seen.len() < 9 {
        seen.extend(device.collect().now_or_never().map(|finished| finished.unwrap().loss));
        seen.extend(device.try_collect().unwrap().map(|finished| finished.loss));
    }
    assert_eq!(seen, expected);
    assert!(block_on(device.collect()).is_err());
}

#[test]
fn steps_allocate_no_gpu_memory_and_dropping_a_model_frees_its_own() {
    let gpu = open();
    // Vulkan and DirectX list their allocations. On Metal the count of buffers has to do.
    let buffers = || {
        gpu.context.queue.submit([]);
        gpu.context.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let report = gpu.context.device.generate_allocator_report();
        report.map(|report| (report.allocations.len(), report.total_allocated_bytes))
    };
    let before = buffers();
    let mut device = build(&gpu, &goldens::spec(LINEAR, 8));
    let (built, created) = (buffers(), gpu.context.buffers_created.get());
    losses(&mut *device, 0..20);
    assert_eq!((buffers(), gpu.context.buffers_created.get()), (built, created));
    drop(device);
    assert_eq!(buffers(), before);
}

#[test]
fn both_clocks_put_each_step_between_its_submit_and_its_collection() {
    for (timing, fuse) in [(Timing::Auto, true), (Timing::Auto, false), (Timing::Host, true)] {
        let gpu = block_on(Gpu::open(timing, None)).unwrap();
        assert!(timing == Timing::Auto || gpu.info().timing == Clock::Host);
        let mut device = build(&gpu, &Spec { fuse, ..goldens::spec(LINEAR, 8) });
        for number in 0..4 {
            let before_ms = now_ms();
            let time = step(&mut *device, &train_batch(0, 8));
            assert_eq!(time.estimated, gpu.info().timing == Clock::Host);
            assert_eq!(time.gap_ms.is_some(), number > 0);
            assert!(0.0 < time.busy_ms && time.busy_ms <= time.span_ms, "{time:?}");
            assert!(
                before_ms <= time.begin_ms && time.begin_ms + time.span_ms <= now_ms() + 1e-6,
                "{time:?}"
            );
        }
    }
}

#[test]
fn the_profile_covers_each_layer_and_all_the_arithmetic() {
    let spec = goldens::spec("tiny", 8);
    let profile = block_on(open().profile(&spec)).unwrap();
    let has = |layer, kernel| profile.kernels.iter().any(|time| time.layer == layer && time.kernel == kernel);
    assert!(has("conv2", "input gradient") && has("fc1", "forward") && has("optimizer", "Adam"));
    // Nothing needs the gradient of the images.
    assert!(!has("conv1", "input gradient"));
    let expected = spec.network.step_flops(8) - 8.0 * spec.network.nodes[0].flops();
    assert_eq!(profile.kernels.iter().map(|time| time.flops).sum::<f64>(), expected);
    assert!(profile.kernels.iter().map(|time| time.ms).sum::<f64>() > 0.0);
    assert!([profile.peak_gflops, profile.peak_gb_per_s].iter().all(|peak| peak.is_finite() && *peak > 0.0));
}

#[test]
fn waiting_for_earlier_steps_never_counts_as_the_cost_of_submitting() {
    // Some drivers block in a submit until the last one has finished. Only a long step shows that.
    const LONG_MS: f64 = 40.0;
    let gpu = open();
    let long_step = [1, 8, 64, 512].into_iter().find_map(|batch_size| {
        let spec = Spec {
            kernels: Kernels::Naive,
            ..goldens::spec("conv:64:7,conv:64:7,avgpool:32,flatten,linear", batch_size)
        };
        let (mut device, batch) =
            (build(&gpu, &spec), noise_batch(&mut Pcg32::seed_from_u64(0), batch_size, 10));
        (step(&mut *device, &batch).busy_ms >= LONG_MS).then_some((device, batch))
    });
    let (mut device, batch) = long_step.expect("some batch takes this GPU long enough");

    let calls_ms = [(); 4].map(|()| {
        device.upload(&batch).unwrap();
        let before_ms = now_ms();
        device.submit(RATES).unwrap();
        now_ms() - before_ms
    });
    let shares = calls_ms.map(|call_ms| {
        let step = block_on(device.collect()).unwrap();
        assert!(step.first_submit_ms > 0.0 && step.first_submit_ms + step.held_ms <= call_ms, "{step:?}");
        (call_ms - step.held_ms) / step.busy_ms
    });
    // All but the first found the GPU busy. A loaded machine may interrupt one of them.
    assert!(shares[1..].iter().filter(|&&share| share < 0.25).count() >= 2, "{shares:?} of a step");
}

#[test]
fn steps_that_are_read_back_in_pages_have_their_own_losses_and_timestamps() {
    let gpu = open();
    for fuse in [true, false] {
        let spec = Spec { fuse, ..goldens::spec(LINEAR, 8) };
        let expected = losses(&mut *build(&gpu, &spec), 0..200);
        let mut model = block_on(gpu.build_model(&spec, &fresh(&spec))).unwrap();
        model.ring =
            crate::device::gpu::readback::ReadbackRing::new(&gpu.context, model.plan.submits.len(), true);
        let mut finished = Vec::new();
        for number in 0..200 {
            model.upload(&train_batch(8 * number, 8)).unwrap();
            model.submit(RATES).unwrap();
            block_on(model.wait(2)).unwrap();
            assert!(
                number >= 7 || model.try_collect().unwrap().is_none(),
                "nobody has asked for results yet"
            );
            // First a long page, then more short ones than there are.
            if number > 170 {
                model.request_results();
            }
        }
        finished.resize_with(200, || block_on(model.collect()).unwrap());
        assert_eq!(Vec::from_iter(finished.iter().map(|step| step.loss)), expected);
        assert!(finished.iter().all(|step| step.estimated == (gpu.info().timing == Clock::Host)));
        assert!(finished.is_sorted_by(|step, next| step.begin_ms < next.begin_ms));
    }
}
