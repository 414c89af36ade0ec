//! An open wgpu device, and its faults. wgpu reports errors through callbacks, after the call that caused
//! them has returned, and carries on. Here the first one is stored, and fails everything that follows.

use std::sync::{Arc, OnceLock};
use std::task::{self, Poll};

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use futures::task::AtomicWaker;

use super::host::{self, QueueWatcher};
use super::plan::{Description, Limits};
use crate::config::Timing;
use crate::device::{Clock, DeviceInfo, DeviceKind};
use crate::error::{Error, Result};
use crate::platform::{self, now_ms};

pub struct Context {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: DeviceInfo,
    /// The graphics API, and the version of the driver or the browser.
    pub driver: String,
    pub limits: Limits,
    pub watcher: QueueWatcher,
    fault: Arc<Fault>,
    #[cfg(test)]
    pub buffers_created: std::cell::Cell<usize>,
}

#[derive(Default)]
struct Fault {
    error: OnceLock<Error>,
    waiter: AtomicWaker,
}

impl Fault {
    fn raise(&self, error: Error) {
        self.error.get_or_init(|| error);
        self.waiter.wake();
    }
}

/// Work that is under way, or a buffer on its way to the host. It yields the time at which that was over.
pub struct Completion(oneshot::Receiver<Option<f64>>);

impl Context {
    pub async fn open(timing: Timing, adapter: Option<&str>) -> Result<Self> {
        let adapter = host::find_adapter(adapter).await?;
        let mut extras = wgpu::Features::SHADER_F16
            | wgpu::Features::SUBGROUP
            | wgpu::Features::EXPERIMENTAL_COOPERATIVE_MATRIX;
        extras.set(wgpu::Features::TIMESTAMP_QUERY, timing == Timing::Auto);
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & extras,
            required_limits: adapter.limits(),
            // SAFETY: the one experimental feature is used only by `kernels=cooperative`, whose shader is ours.
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .map_err(|cause| Error::device(t!(gpu_open_failed, cause = cause.to_string())))?;

        let fault = Arc::new(Fault::default());
        let [on_error, on_lost, on_failed_wait] = [(); 3].map(|()| fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| on_error.raise(explain(&error))));
        device.set_device_lost_callback(move |_, detail| on_lost.raise(lost(&detail)));
        let watcher = QueueWatcher::new(&device, &queue, move || on_failed_wait.raise(lost("")))?;

        let name = host::adapter_name(&device);
        let known_software = ["swiftshader", "llvmpipe", "basic render"];
        let about = adapter.get_info();
        let software = about.device_type == wgpu::DeviceType::Cpu
            || known_software.iter().any(|known| name.to_ascii_lowercase().contains(known));
        let has = |feature| descriptor.required_features.contains(feature);
        let timing = if has(wgpu::Features::TIMESTAMP_QUERY) { Clock::Timestamps } else { Clock::Host };
        let limits = Limits::of(Description {
            kind: if software { wgpu::DeviceType::Cpu } else { about.device_type },
            features: descriptor.required_features,
            limits: device.limits(),
            subgroup_sizes: [about.subgroup_min_size, about.subgroup_max_size],
            cooperative_matrices: &adapter.cooperative_matrix_properties(),
        });
        let driver =
            [about.backend.to_str(), &about.driver, &about.driver_info, &platform::user_agent()].join(" ");
        let info = DeviceInfo {
            kind: DeviceKind::Gpu,
            name,
            software,
            timing,
            f16: has(wgpu::Features::SHADER_F16),
            usual_kernels: Some(limits.usual_kernels()),
        };
        Ok(Self {
            device,
            queue,
            info,
            driver: Vec::from_iter(driver.split_whitespace()).join(" "),
            limits,
            watcher,
            fault,
            #[cfg(test)]
            buffers_created: 0.into(),
        })
    }

    pub fn check(&self) -> Result<()> {
        self.fault.error.get().cloned().map_or(Ok(()), Err)
    }

    /// Marks the device as beyond use, and gives the first cause of that.
    pub fn fail(&self, error: Error) -> Error {
        self.fault.error.get_or_init(|| error).clone()
    }

    /// Runs `create`, and turns its errors into a result that leaves the device usable.
    pub async fn try_create<T>(&self, create: impl FnOnce() -> T) -> Result<T> {
        let (created, outcome) = self.in_error_scope(create);
        outcome.await.and(self.check()).map(|()| created)
    }

    /// Runs `create` at once. Whether it went well is known only when the device has caught up.
    pub fn in_error_scope<T>(&self, create: impl FnOnce() -> T) -> (T, LocalBoxFuture<'static, Result<()>>) {
        let filters =
            [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let created = create();
        // Running out of memory makes later calls invalid too, so it is asked about first.
        let outcomes: Vec<_> = scopes.into_iter().rev().map(wgpu::ErrorScopeGuard::pop).collect();
        let first_error = async {
            for outcome in outcomes {
                if let Some(error) = outcome.await {
                    return Err(explain(&error));
                }
            }
            Ok(())
        };
        (created, Box::pin(first_error))
    }

    /// The end of all that has been submitted. Like `map`, it needs the watcher to be told of the last submit.
    pub fn work_done(&self) -> Completion {
        let (sender, receiver) = oneshot::channel();
        self.queue.on_submitted_work_done(move || _ = sender.send(Some(now_ms())));
        Completion(receiver)
    }

    /// Asks for `buffer` once the work on it is done.
    pub fn map(&self, buffer: &wgpu::Buffer) -> Completion {
        let (sender, receiver) = oneshot::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| {
            _ = sender.send(outcome.ok().map(|()| now_ms()))
        });
        Completion(receiver)
    }

    pub fn submit_and_map(&self, commands: wgpu::CommandBuffer, buffer: &wgpu::Buffer) -> Completion {
        let submission = self.queue.submit([commands]);
        let mapping = self.map(buffer);
        self.watcher.watch(submission);
        mapping
    }

    /// A fault ends the wait, since a lost device may never answer.
    pub fn poll_completion(
        &self,
        completion: &mut Completion,
        task: &mut task::Context,
    ) -> Poll<Result<f64>> {
        self.fault.waiter.register(task.waker());
        self.check()?;
        completion.0.poll_unpin(task).map(|done_ms| done_ms.ok().flatten().ok_or_else(|| self.fail(lost(""))))
    }

    /// Looks at a mapped buffer, and unmaps it.
    pub fn take_mapped<T>(&self, buffer: &wgpu::Buffer, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let contents = read(&buffer.get_mapped_range(..).map_err(|_| self.fail(lost("")))?);
        buffer.unmap();
        Ok(contents)
    }

    /// Copies a part of a buffer to the host. It allocates, so a training step never uses it.
    pub async fn read<T: bytemuck::Pod>(
        &self,
        source: &wgpu::Buffer,
        offset: u64,
        bytes: u64,
    ) -> Result<Vec<T>> {
        let staging = self.try_create(|| self.buffer("staging", bytes, READBACK)).await?;
        let mut encoder = self.encoder();
        encoder.copy_buffer_to_buffer(source, offset, &staging, 0, bytes);
        let mut mapping = self.submit_and_map(encoder.finish(), &staging);
        std::future::poll_fn(|task| self.poll_completion(&mut mapping, task)).await?;
        self.take_mapped(&staging, bytemuck::pod_collect_to_vec)
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> OwnedBuffer {
        #[cfg(test)]
        self.buffers_created.update(|count| count + 1);
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        OwnedBuffer(self.device.create_buffer(&descriptor))
    }
}

pub const READBACK: wgpu::BufferUsages = wgpu::BufferUsages::MAP_READ.union(wgpu::BufferUsages::COPY_DST);

impl Drop for Context {
    fn drop(&mut self) {
        self.device.destroy();
    }
}

/// In a browser, dropping a buffer leaves its memory to the garbage collector. This frees it at once.
pub struct OwnedBuffer(wgpu::Buffer);

impl std::ops::Deref for OwnedBuffer {
    type Target = wgpu::Buffer;

    fn deref(&self) -> &wgpu::Buffer {
        &self.0
    }
}

impl Drop for OwnedBuffer {
    fn drop(&mut self) {
        self.0.destroy();
    }
}

fn lost(detail: &str) -> Error {
    let detail = detail.trim().trim_end_matches('.');
    Error::device(if detail.is_empty() { t!(gpu_lost) } else { t!(gpu_lost_with_detail, detail) })
}

fn explain(error: &wgpu::Error) -> Error {
    Error::device(match error {
        wgpu::Error::OutOfMemory { .. } => {
            t!(gpu_out_of_memory)
        }
        wgpu::Error::Validation { description, .. } | wgpu::Error::Internal { description, .. } => {
            t!(gpu_refused_command, description = description.trim())
        }
    })
}
