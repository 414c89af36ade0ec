use super::*;

fn f16(model: &str) -> Spec {
    Spec { precision: Precision::F16, ..goldens::spec(model, 8) }
}

#[test]
fn f16_follows_f32_without_equalling_it_and_holds_less() {
    let mut gpu = open_with_f16();
    let cooperative = gpu.limits.cooperative_sides[1].map(|_| (Kernels::Cooperative, false));
    for (kernels, f16_products) in
        [(Kernels::Registers, false), (Kernels::Workgroup, true)].into_iter().chain(cooperative)
    {
        gpu.limits.f16_products = f16_products;
        let spec = Spec { kernels, optimizer: Optimizer::Sgd, ..f16(EVERY_LAYER) };
        let start = State { loss_scale: 1024.0, ..fresh(&spec) };
        let [mut half, mut full] = [Precision::F16, Precision::F32].map(|precision| {
            let kernels = if precision == Precision::F16 { kernels } else { Kernels::Auto };
            block_on(gpu.build(&Spec { precision, kernels, ..spec.clone() }, &start)).unwrap()
        });
        let (ours, theirs) = (losses(&mut *half, 0..6), losses(&mut *full, 0..6));
        assert_close("losses", &ours, &theirs, 2e-3, 0.0);
        assert_ne!(ours, theirs);

        let [ours, theirs] = [&mut half, &mut full].map(|device| block_on(device.state()).unwrap());
        assert_close("gradients", &ours.first_moments.concat(), &theirs.first_moments.concat(), 5e-2, 0.0);
        let [ours, theirs] =
            [&mut half, &mut full].map(|device| block_on(device.logits(&train_batch(0, 8))).unwrap());
        assert_close("logits", &ours, &theirs, 1e-2, 0.0);
        assert!(half.footprint().bytes < half.footprint().f32_bytes);
        assert_eq!(half.footprint().f32_bytes, full.footprint().bytes);
    }
}

#[test]
fn an_overflow_skips_the_step_and_halves_the_scale_until_gradients_fit() {
    let (gpu, spec) = (open_with_f16(), f16(LINEAR));
    let start = State { loss_scale: 2_f32.powi(24), steps_at_scale: 50, ..fresh(&spec) };
    let mut device = block_on(gpu.build(&spec, &start)).unwrap();
    let batch = train_batch(0, 8);

    let first = step(&mut *device, &batch);
    assert!(first.skipped && first.loss.is_finite());
    assert_eq!(first.loss_scale, Some(2_f32.powi(23)));
    let state = block_on(device.state()).unwrap();
    assert_eq!(state.weights.tensors, start.weights.tensors);
    assert!(state.first_moments.concat().iter().all(|&moment| moment == 0.0));
    assert_eq!((state.steps, state.updates, state.steps_at_scale), (1, 0, 0));

    // The largest gradient of a logit is just under 1/8, and f16 ends just under 2¹⁶.
    let applied = std::iter::repeat_with(|| step(&mut *device, &batch)).take(10).find(|step| !step.skipped);
    assert_eq!(applied.unwrap().loss_scale, Some(2_f32.powi(19)));
    // Skipped steps do not count in Adam's bias correction, so this is a first step: each weight moves by lr.
    let moved = block_on(device.state()).unwrap().weights.tensors[1][0] - start.weights.tensors[1][0];
    assert_close("the first update", &[moved.abs()], &[RATES.lr], 1e-3, 0.0);
}

#[test]
fn the_scale_doubles_after_two_thousand_steps_without_overflow() {
    let (gpu, spec) = (open_with_f16(), f16(LINEAR));
    let start = State { loss_scale: 64.0, steps_at_scale: 1998, ..fresh(&spec) };
    let mut device = block_on(gpu.build(&spec, &start)).unwrap();
    let scales = [(); 3].map(|()| step(&mut *device, &train_batch(0, 8)).loss_scale);
    assert_eq!(scales, [Some(64.0), Some(128.0), Some(128.0)]);
}

#[test]
fn f16_is_refused_where_the_adapter_lacks_it() {
    let mut gpu = open_with_f16();
    std::rc::Rc::get_mut(&mut gpu.context).unwrap().info.f16 = false;
    let refusal = gpu.check(&f16(LINEAR)).unwrap_err().to_string();
    assert!(refusal.contains("shader-f16") && refusal.contains("precision=f32"), "{refusal}");
}

#[test]
fn f16_is_refused_with_the_naive_kernels() {
    let refusal =
        open_with_f16().check(&Spec { kernels: Kernels::Naive, ..f16(LINEAR) }).unwrap_err().to_string();
    assert!(refusal.contains("kernels=naive") && refusal.contains("precision=f32"), "{refusal}");
}
