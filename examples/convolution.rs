//! One convolution on plain wgpu, using nothing of loaderlab but a shader, checked against the CPU.
//! Run it with `cargo run --example convolution`.

use std::error::Error;

use futures::executor::block_on;
use wgpu::BufferUsages as Usages;
use wgpu::util::DeviceExt;

const SAMPLES: usize = 2;
const SIDE: usize = 8;
const IN_CHANNELS: usize = 3;
const OUT_CHANNELS: usize = 5;
/// With a padding of 1 and a stride of 1, the output has the input's side.
const KERNEL_SIZE: usize = 3;
const PADDING: usize = 1;
const BIAS_ROW: usize = KERNEL_SIZE * KERNEL_SIZE * IN_CHANNELS;
const OUTPUT_LEN: usize = SAMPLES * SIDE * SIDE * OUT_CHANNELS;

fn main() -> Result<(), Box<dyn Error>> {
    // Small whole numbers add up exactly in any order, so the results must be equal.
    let numbers = |len: usize, period: usize| Vec::from_iter((0..len).map(|i| (i % period) as f32 - 5.0));
    let input = numbers(SAMPLES * SIDE * SIDE * IN_CHANNELS, 11);
    let weights = numbers((BIAS_ROW + 1) * OUT_CHANNELS, 13);

    if on_gpu(&input, &weights)? != on_cpu(&input, &weights) {
        return Err("the GPU and the CPU disagree".into());
    }
    println!("All {OUTPUT_LEN} values equal the CPU's.");
    Ok(())
}

fn on_gpu(input: &[f32], weights: &[f32]) -> Result<Vec<f32>, Box<dyn Error>> {
    // 1. Open a device.
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle().with_env());
    let adapter = block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = block_on(adapter.request_device(&Default::default()))?;
    println!("Running on {}.", adapter.get_info().name);

    // 2. Compile the shader into a pipeline. With no layout given, wgpu derives one from the WGSL.
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::include_wgsl!("../shaders/naive/forward.wgsl")),
        entry_point: Some("main"),
        compilation_options: Default::default(),
        cache: None,
    });

    // 3. Make a buffer for each of the shader's bindings, and gather them in a bind group.
    let buffer = |usage, contents: &[u8]| {
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    };
    let conv = [
        SIDE,         // in_side
        IN_CHANNELS,  // in_channels
        SIDE,         // out_side
        OUT_CHANNELS, // out_channels
        KERNEL_SIZE,  // kernel_size
        1,            // stride
        PADDING,      // padding
        0,            // first_column
        OUT_CHANNELS, // columns
        0,            // start
        IN_CHANNELS,  // end
        0,            // accumulate
    ];
    let zeros = [0; OUTPUT_LEN * size_of::<f32>()];
    let output = buffer(Usages::STORAGE | Usages::COPY_SRC, &zeros);
    let bindings = [
        &buffer(Usages::UNIFORM, bytemuck::bytes_of(&(SAMPLES as u32))),
        &buffer(Usages::UNIFORM, bytemuck::bytes_of(&conv.map(|size| size as u32))),
        &buffer(Usages::STORAGE, bytemuck::cast_slice(input)),
        &buffer(Usages::STORAGE, bytemuck::cast_slice(weights)),
        &output,
    ];
    let entries: Vec<_> = (0..)
        .zip(bindings)
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        .collect();
    let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    });

    // 4. Record an invocation for each output value, 64 to a workgroup, then a copy to a buffer
    //    that the host may read. Nothing runs until the submit.
    let readback = buffer(Usages::MAP_READ | Usages::COPY_DST, &zeros);
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bind_group, &[]);
    pass.dispatch_workgroups(OUTPUT_LEN.div_ceil(64) as u32, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&output, 0, &readback, 0, output.size());
    queue.submit([encoder.finish()]);

    // 5. Wait for the GPU, as `loss.item()` does, and read the result.
    let (sender, mapped) = std::sync::mpsc::channel();
    readback.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
    device.poll(wgpu::PollType::wait_indefinitely())?;
    mapped.recv()??;
    let bytes = readback.get_mapped_range(..)?;
    Ok(bytemuck::pod_collect_to_vec(&bytes))
}

fn on_cpu(input: &[f32], weights: &[f32]) -> Vec<f32> {
    let value = |index: usize| {
        let (pixel, o) = (index / OUT_CHANNELS, index % OUT_CHANNELS);
        let (n, y, x) = (pixel / (SIDE * SIDE), pixel / SIDE % SIDE, pixel % SIDE);
        let mut sum = weights[BIAS_ROW * OUT_CHANNELS + o];
        for row in 0..BIAS_ROW {
            let (tap, c) = (row / IN_CHANNELS, row % IN_CHANNELS);
            let inside = |padded: usize| padded.checked_sub(PADDING).filter(|&position| position < SIDE);
            if let (Some(y), Some(x)) = (inside(y + tap / KERNEL_SIZE), inside(x + tap % KERNEL_SIZE)) {
                sum += input[((n * SIDE + y) * SIDE + x) * IN_CHANNELS + c] * weights[row * OUT_CHANNELS + o];
            }
        }
        sum
    };
    (0..OUTPUT_LEN).map(value).collect()
}

#[test]
fn the_example_runs_and_agrees_with_the_cpu() {
    main().unwrap();
}
