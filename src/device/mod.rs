//! Where a step is computed: the GPU through wgpu, or the CPU, behind one small trait.

pub mod benchmark;
mod clock;
pub mod cpu;
mod dry_run;
#[cfg(test)]
mod goldens;
pub mod gpu;
pub mod noise;
pub mod schedule;

pub use self::gpu::host::{adapter_names, choose_adapter};
pub use dry_run::DryRun;
use futures::future::LocalBoxFuture;
use loaderlab_cpu::dropout;
use serde::{Deserialize, Serialize};

use crate::config::{Kernels, Optimizer, Precision};
pub use crate::diagnosis::DeviceKind;
use crate::error::Result;
use crate::loader::Batch;
use crate::model::{Network, ParamGroup, Weights};

/// A model on a device, ready to train. Steps finish in the order in which they were submitted.
///
/// Everything from `logits` down may be called only when every step has been collected.
pub trait Device {
    /// Writes the batch of the next step, which has at most `Spec::batch_size` samples.
    fn upload(&mut self, batch: &Batch) -> Result<()>;

    /// Starts a training step on the uploaded batch, without waiting for it.
    fn submit(&mut self, rates: Rates) -> Result<()>;

    /// Waits until at most `in_flight` steps are unfinished. Their results may come back later.
    fn wait(&mut self, in_flight: usize) -> LocalBoxFuture<'_, Result<()>>;

    /// Asks for the results of the steps so far. Until then a device may gather them, to fetch many at once.
    fn request_results(&mut self) {}

    /// The oldest step's result, if it has come back.
    fn try_collect(&mut self) -> Result<Option<Finished>>;

    /// Waits for the oldest step's result.
    fn collect(&mut self) -> LocalBoxFuture<'_, Result<Finished>>;

    /// Class scores, `[sample][class]`, in evaluation mode. Takes `Images::Normalized` whatever the feed.
    fn logits<'a>(&'a mut self, batch: &'a Batch) -> LocalBoxFuture<'a, Result<Vec<f32>>>;

    fn state(&mut self) -> LocalBoxFuture<'_, Result<State>>;

    fn footprint(&self) -> Footprint;
}

/// What a device is built for.
#[derive(Clone, Debug)]
pub struct Spec {
    pub network: Network,
    pub batch_size: usize,
    pub optimizer: Optimizer,
    pub nesterov: bool,
    pub weight_decay: f32,
    pub bias_lr_scale: f32,
    pub label_smoothing: f32,
    /// It keeps slow weights, for `Rates::lookahead`.
    pub lookahead: bool,
    /// Seeds dropout.
    pub seed: u64,
    pub fuse: bool,
    pub precision: Precision,
    pub kernels: Kernels,
    pub feed: Feed,
}

impl Spec {
    pub fn group_rates(&self, tensor: usize) -> GroupRates {
        let (lr_scale, weight_decay) = match self.network.tensors[tensor].group {
            ParamGroup::Plain => (1.0, self.weight_decay),
            ParamGroup::BatchNormBias => (self.bias_lr_scale, self.weight_decay / self.bias_lr_scale),
            ParamGroup::Frozen => (0.0, 0.0),
        };
        GroupRates { lr_scale, weight_decay }
    }
}

/// What one of the optimizer's parameter groups has of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroupRates {
    pub lr_scale: f32,
    pub weight_decay: f32,
}

/// Which kind of `Images` the training batches hold.
#[derive(Clone, Debug)]
pub enum Feed {
    Normalized,
    Bytes,
    /// The decoded training set, `[sample][row][column][channel]`, to keep on the device.
    Resident(bytes::Bytes),
}

/// The optimizer's settings for one step, which a schedule may move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rates {
    pub lr: f32,
    /// SGD's momentum, or Adam's β₁.
    pub momentum: f32,
    /// After the update, the slow weights move this share of the way to the others, which then start again from
    /// there. 0 leaves both alone.
    pub lookahead: f32,
}

/// All that a device needs to carry on bit for bit, with every tensor in PyTorch's layout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub weights: Weights,
    /// Adam's `exp_avg` or SGD's momentum buffer, in step with `weights.tensors`. An empty list is all zeros.
    pub first_moments: Vec<Vec<f32>>,
    /// Adam's `exp_avg_sq`, likewise.
    pub second_moments: Vec<Vec<f32>>,
    /// Lookahead's moving average of `weights.tensors`. Empty until a run keeps one.
    pub slow_weights: Vec<Vec<f32>>,
    /// Steps run, which seeds dropout.
    pub steps: u64,
    /// Steps that changed the weights: all but those skipped on overflow.
    pub updates: u64,
    pub loss_scale: f32,
    /// Steps since the loss scale last moved.
    pub steps_at_scale: u32,
}

impl State {
    pub fn new(weights: Weights) -> Self {
        Self {
            weights,
            first_moments: Vec::new(),
            second_moments: Vec::new(),
            slow_weights: Vec::new(),
            steps: 0,
            updates: 0,
            // Where `torch.amp.GradScaler` starts.
            loss_scale: 65_536.0,
            steps_at_scale: 0,
        }
    }

    /// They start where the weights are.
    fn slow_weights(&self) -> &[Vec<f32>] {
        if self.slow_weights.is_empty() { &self.weights.tensors } else { &self.slow_weights }
    }
}

/// A step that the device has completed.
#[derive(Clone, Copy, Debug)]
pub struct Finished {
    pub loss: f32,
    /// The loss scale after this step, in mixed precision.
    pub loss_scale: Option<f32>,
    /// A gradient overflowed, so the weights were left alone.
    pub skipped: bool,
    /// When the step began, placed on the host's clock (`platform::now_ms`).
    pub begin_ms: f64,
    /// From the previous step's end to this one's beginning, on the device's own clock.
    pub gap_ms: Option<f64>,
    /// From beginning to end.
    pub span_ms: f64,
    /// The part of `span_ms` spent computing: all of it, unless the step took several submits.
    pub busy_ms: f64,
    /// How long the host took to get the step's first submit out.
    pub first_submit_ms: f64,
    /// The part of `Device::submit` spent waiting for earlier work, on a driver that queues only one submit.
    pub held_ms: f64,
    /// The times are estimated from submit and completion, as timestamps were missing or nonsense.
    pub estimated: bool,
}

impl Finished {
    /// A step in f32 that took no time to submit.
    fn at(
        clock::StepTime { begin_ms, gap_ms, span_ms, busy_ms, estimated }: clock::StepTime,
        loss: f32,
    ) -> Self {
        let (loss_scale, skipped, first_submit_ms, held_ms) = (None, false, 0.0, 0.0);
        Self {
            loss,
            loss_scale,
            skipped,
            begin_ms,
            gap_ms,
            span_ms,
            busy_ms,
            first_submit_ms,
            held_ms,
            estimated,
        }
    }
}

/// What a step costs, known before it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Footprint {
    /// Memory held on the device.
    pub bytes: u64,
    /// What the same plan would hold in f32.
    pub f32_bytes: u64,
    pub dispatches: u32,
    pub submits: u32,
    pub flops: f64,
    /// The matmuls whose tile was chosen by timing it on this adapter.
    pub tuned_matmuls: u32,
}

/// The adapter in use, as the report and the page name it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeviceInfo {
    pub kind: DeviceKind,
    pub name: String,
    /// The "GPU" is a program that shares the cores with the loader.
    pub software: bool,
    pub timing: Clock,
    pub f16: bool,
    /// The family that `kernels=auto` stands for on it. Older reports, and devices with no kernels, do not say.
    #[serde(default)]
    pub usual_kernels: Option<Kernels>,
}

/// Where device times come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Clock {
    Timestamps,
    Host,
}

/// Where one step's GPU time goes, against what the adapter can do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KernelProfile {
    pub kernels: Vec<KernelTime>,
    /// The best rate that any of our kernels reached on this adapter.
    pub peak_gflops: f64,
    pub peak_gb_per_s: f64,
    pub timing: Clock,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KernelTime {
    /// Such as `conv2`.
    pub layer: String,
    /// Such as `weight gradient`.
    pub kernel: String,
    pub ms: f64,
    pub flops: f64,
    /// The least memory traffic that the kernel needs.
    pub bytes: f64,
}
