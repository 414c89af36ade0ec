//! Finding an adapter, and learning when it has finished something.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use super::choose_adapter;
use crate::error::{Error, Result};
use crate::platform::{JoinOnDrop, now_ms};

/// Best first: discrete, integrated, then whatever else, with software last.
async fn adapters() -> Vec<wgpu::Adapter> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    // Debug builds would otherwise load the driver's validation layers, which skews every timing.
    descriptor.flags = wgpu::InstanceFlags::empty();
    let instance = wgpu::Instance::new(descriptor.with_env());
    let mut adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    adapters
}

/// One card may appear under several graphics APIs, and a machine may have two of a kind.
fn names(adapters: &[wgpu::Adapter]) -> Vec<String> {
    let infos = adapters.iter().map(wgpu::Adapter::get_info);
    let plain: Vec<_> = infos.map(|info| format!("{} ({:?})", info.name, info.backend)).collect();
    let numbered =
        |(index, name): (usize, &String)| match plain[..index].iter().filter(|it| *it == name).count() {
            0 => name.clone(),
            twins => format!("{name} #{}", twins + 1),
        };
    plain.iter().enumerate().map(numbered).collect()
}

/// What the `adapter` setting can choose from, the best first.
pub async fn adapter_names() -> Vec<String> {
    names(&adapters().await)
}

/// The best adapter whose name contains `wanted`.
pub async fn find_adapter(wanted: Option<&str>) -> Result<wgpu::Adapter> {
    let adapters = adapters().await;
    if adapters.is_empty() {
        return Err(Error::device(t!(gpu_none_found)));
    }
    let (wanted, names) = (wanted.unwrap_or_default(), names(&adapters));
    let found = choose_adapter(&names, wanted).map(|index| adapters[index].clone());
    found.ok_or_else(|| Error::settings(t!(gpu_no_such_adapter, wanted, names = names.join("; "))))
}

pub fn adapter_name(device: &wgpu::Device) -> String {
    device.adapter_info().name
}

/// wgpu runs callbacks only while it is polled. A thread does that, so they come on time even when
/// the trainer is busy loading, and waiting for the GPU is an ordinary future.
pub struct QueueWatcher {
    // Dropped first, which ends the thread.
    submissions: mpsc::Sender<Option<wgpu::SubmissionIndex>>,
    _thread: JoinOnDrop,
    device: wgpu::Device,
    queues_one_submit: bool,
}

impl QueueWatcher {
    pub fn new(device: &wgpu::Device, _: &wgpu::Queue, on_lost: impl Fn() + Send + 'static) -> Result<Self> {
        let (sender, submissions) = mpsc::channel();
        let watched = device.clone();
        let watch = move || {
            for submission in submissions {
                if !wait(&watched, submission) {
                    on_lost();
                }
            }
        };
        match std::thread::Builder::new().name("gpu watcher".into()).spawn(watch) {
            Ok(thread) => Ok(Self {
                submissions: sender,
                _thread: JoinOnDrop(Some(thread)),
                device: device.clone(),
                queues_one_submit: adapter_name(device).contains("llvmpipe"),
            }),
            Err(cause) => Err(Error::device(t!(gpu_watcher_failed, cause))),
        }
    }

    /// Lavapipe's submit blocks until the one before has finished. Waiting here first, and saying for
    /// how many milliseconds, stops that wait from counting as the cost of submitting.
    pub fn wait_for_queue(&self) -> f64 {
        if !self.queues_one_submit {
            return 0.0;
        }
        let started_ms = now_ms();
        // The thread reports a wait that fails.
        wait(&self.device, None);
        now_ms() - started_ms
    }

    /// Has the callbacks that wait on `submission` run as soon as it finishes.
    pub fn watch(&self, submission: Option<wgpu::SubmissionIndex>) {
        // The thread ends only when this sender is dropped.
        _ = self.submissions.send(submission);
    }

    /// Whether a callback that ran at this time marks when the work really ended.
    pub fn was_on_time(&self, _callback_ms: f64) -> bool {
        true
    }
}

/// Waits for `submission`, or else for the latest, and says whether the device survived.
fn wait(device: &wgpu::Device, submission: Option<wgpu::SubmissionIndex>) -> bool {
    let wait = wgpu::PollType::Wait { submission_index: submission, timeout: None };
    // `poll` panics when the driver loses the device during the wait.
    matches!(catch_unwind(AssertUnwindSafe(|| device.poll(wait))), Ok(Ok(_)))
}
