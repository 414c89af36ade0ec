//! A plan made real: its buffers allocated, and each dispatch given a pipeline and a bind group.
//! After that, running it only records commands.

use std::cell::RefCell;
use std::collections::HashMap;
use std::num::NonZero;

use super::context::{Context, OwnedBuffer};
use super::kernel::{self, Binding, Kernel};
use super::plan::{Buffer, Dispatch, View};
use crate::platform::IN_BROWSER;

const MAX_WORKGROUPS_PER_DIMENSION: u64 = 65_535;
/// A sweep over many models would otherwise hold every kernel that it ever compiled.
const MAX_CACHED_PIPELINES: usize = 512;
const LEAST_BYTES_TO_SIZE: f64 = 1e6;

#[derive(Default)]
pub struct PipelineCache(RefCell<HashMap<Kernel, Pipeline>>);

struct Pipeline {
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
    bindings: Vec<Binding>,
}

impl Pipeline {
    fn compile(device: &wgpu::Device, kernel: &Kernel) -> Self {
        let (label, wgsl) = (Some(kernel.shader.path()), kernel.wgsl());
        #[cfg(test)]
        let wgsl = super::tests::as_the_driver_reads_it(wgsl);
        let bindings = kernel::bindings(&wgsl);
        let entry = |binding: &Binding| wgpu::BindGroupLayoutEntry {
            binding: binding.number,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: binding.kind,
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        };
        let entries: Vec<_> = bindings.iter().map(entry).collect();
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&pipeline_layout),
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: None,
            // Our kernels write workgroup memory before they read it, and on Metal one thread would do all the zeroing.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        Self { pipeline, layout, bindings }
    }
}

impl PipelineCache {
    pub fn clear(&self) {
        self.0.borrow_mut().clear();
    }

    /// Compiles the dispatch's kernel unless it is cached, and returns its key.
    pub fn compile(&self, context: &Context, dispatch: &Dispatch) -> Kernel {
        let mut kernel = dispatch.kernel.clone();
        // Smaller kernels are better off sharing one pipeline.
        if IN_BROWSER && context.limits.is_narrow() && dispatch.bytes >= LEAST_BYTES_TO_SIZE {
            kernel = kernel.sized(dispatch.bindings.iter().map(|(name, view)| (*name, view.bytes)));
        }
        let mut cache = self.0.borrow_mut();
        if cache.len() >= MAX_CACHED_PIPELINES {
            cache.clear();
        }
        cache.entry(kernel.clone()).or_insert_with(|| Pipeline::compile(&context.device, &kernel));
        kernel
    }

    /// Compiles the dispatch's kernel, and binds its buffers.
    pub fn prepare(&self, context: &Context, buffers: &Buffers, dispatch: &Dispatch) -> Command {
        let kernel = self.compile(context, dispatch);
        let Pipeline { pipeline, layout, bindings } = &self.0.borrow()[&kernel];
        // A buffer that the plan forgot is left out, and wgpu then names it in an error.
        let entry = |binding: &Binding| {
            let view = dispatch.view(&binding.name)?;
            let (buffer, offset, size) = (buffers.get(view), view.offset, NonZero::new(view.bytes));
            let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size });
            Some(wgpu::BindGroupEntry { binding: binding.number, resource })
        };
        let entries: Vec<_> = bindings.iter().filter_map(entry).collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: Some(&dispatch.layer), layout, entries: &entries };
        let height = dispatch.workgroups.div_ceil(MAX_WORKGROUPS_PER_DIMENSION);
        Command {
            pipeline: pipeline.clone(),
            bind_group: context.device.create_bind_group(&descriptor),
            grid: [dispatch.workgroups.div_ceil(height) as u32, height as u32],
        }
    }
}

/// In step with the plan's list. Those that share another's memory have none.
pub struct Buffers(Vec<Option<OwnedBuffer>>);

impl Buffers {
    pub fn allocate(context: &Context, planned: &[Buffer]) -> Self {
        let allocate = |buffer: &Buffer| {
            let usage = buffer.usage | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
            let allocated = (buffer.bytes > 0).then(|| context.buffer(buffer.label, buffer.bytes, usage))?;
            if !buffer.contents.is_empty() {
                context.queue.write_buffer(&allocated, 0, &buffer.contents);
            }
            Some(allocated)
        };
        Self(planned.iter().map(allocate).collect())
    }

    pub fn get(&self, view: View) -> &wgpu::Buffer {
        self.0[view.buffer].as_ref().expect("a view is of a buffer with memory")
    }

    pub fn write<T: bytemuck::Pod>(&self, context: &Context, view: View, values: &[T]) {
        context.queue.write_buffer(self.get(view), view.offset, bytemuck::cast_slice(values));
    }
}

/// A dispatch that is ready to record.
#[derive(Clone)]
pub struct Command {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
    grid: [u32; 2],
}

/// Records commands as one compute pass. wgpu puts barriers between those that depend on each other.
pub fn record(
    encoder: &mut wgpu::CommandEncoder,
    commands: &[Command],
    timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
) {
    let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    for command in commands {
        pass.set_pipeline(&command.pipeline);
        pass.set_bind_group(0, &command.bind_group, &[]);
        pass.dispatch_workgroups(command.grid[0], command.grid[1], 1);
    }
}
