use super::*;
use crate::error::ErrorKind;

#[test]
fn an_adapter_is_chosen_by_part_of_its_name_and_a_wrong_name_lists_the_choices() {
    let name = block_on(adapter_names()).remove(0);
    let gpu = block_on(Gpu::open(Timing::Auto, Some(&name[1..].to_uppercase()))).unwrap();
    assert!(name.starts_with(&gpu.info().name));
    let refusal = block_on(Gpu::open(Timing::Auto, Some("abacus"))).err().unwrap().to_string();
    assert!(refusal.contains("`abacus`") && refusal.contains(&name), "{refusal}");
}

#[test]
fn a_batch_too_large_is_refused_before_anything_is_allocated() {
    let (gpu, spec) = (open(), goldens::spec("resnet9", 4096));
    let refusal = block_on(gpu.build(&spec, &fresh(&spec))).err().unwrap();
    assert_eq!((refusal.kind(), gpu.context.buffers_created.get()), (ErrorKind::Settings, 0));
    assert!(!gpu.is_lost());
}

#[test]
fn a_lost_device_fails_every_call_and_a_new_one_carries_on() {
    let (gpu, spec) = (open(), goldens::spec(LINEAR, 8));
    let mut device = build(&gpu, &spec);
    losses(&mut *device, 0..2);
    let state = block_on(device.state()).unwrap();
    let expected = losses(&mut *device, 2..4);

    device.upload(&train_batch(0, 8)).unwrap();
    gpu.context.device.destroy();
    let error = device.submit(RATES).and_then(|()| block_on(device.collect())).unwrap_err();
    assert!(error.kind() == ErrorKind::Device && error.to_string().contains("lost"), "{error}");
    assert!(gpu.is_lost());
    assert!(device.upload(&train_batch(0, 8)).is_err() && device.try_collect().is_err());
    assert!(block_on(device.state()).is_err() && block_on(device.logits(&train_batch(0, 8))).is_err());
    assert!(block_on(gpu.build(&spec, &state)).is_err() && block_on(gpu.profile(&spec)).is_err());

    let mut device = block_on(open().build(&spec, &state)).unwrap();
    assert_eq!(losses(&mut *device, 2..4), expected);
}

#[test]
fn a_command_that_the_gpu_refuses_is_an_error_and_not_a_stale_loss() {
    let (gpu, spec) = (open(), goldens::spec(LINEAR, 8));
    let mut model = block_on(gpu.build_model(&spec, &fresh(&spec))).unwrap();
    losses(&mut model, 0..9);
    model.upload(&train_batch(0, 8)).unwrap();
    model.buffers.get(model.plan.io.labels).destroy();
    let error = model.submit(RATES).and_then(|()| block_on(model.collect())).unwrap_err();
    assert!(error.to_string().contains("labels") && gpu.is_lost(), "{error}");
}

#[test]
fn a_step_that_silently_did_not_run_is_noticed_by_its_number() {
    let (gpu, spec) = (open(), goldens::spec(LINEAR, 8));
    let mut model = block_on(gpu.build_model(&spec, &fresh(&spec))).unwrap();
    losses(&mut model, 0..2);
    model.plan.submits[0] = 0..0;
    model.upload(&train_batch(0, 8)).unwrap();
    model.submit(RATES).unwrap();
    assert_eq!(block_on(model.collect()).unwrap_err().to_string(), "the GPU did not run step 2");
}

#[test]
fn a_failed_allocation_is_an_error_that_leaves_the_gpu_usable() {
    let gpu = open();
    let impossible = || gpu.context.buffer("impossible", 1 << 50, wgpu::BufferUsages::STORAGE);
    assert_eq!(block_on(gpu.context.try_create(impossible)).err().unwrap().kind(), ErrorKind::Device);
    assert!(losses(&mut *build(&gpu, &goldens::spec(LINEAR, 8)), 0..1)[0].is_finite());
}

#[test]
fn a_nan_weight_reaches_the_loss_through_relu_and_pooling() {
    let (gpu, spec) = (open(), goldens::spec(EVERY_LAYER, 8));
    for tensor in [0, spec.network.tensors.len() - 1] {
        let mut state = fresh(&spec);
        state.weights.tensors[tensor][1] = f32::NAN;
        assert!(losses(&mut *block_on(gpu.build(&spec, &state)).unwrap(), 0..1)[0].is_nan());
    }
}
