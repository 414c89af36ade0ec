//! Choosing between the GPU and the CPU, and settling what `auto` means on the one chosen.

use futures::future::LocalBoxFuture;

use crate::config::{AugmentOn, Cache, Config, DeviceChoice, Kernels, Length};
use crate::data::Source;
use crate::device::gpu::Gpu;
use crate::device::{Clock, Device, DeviceInfo, DeviceKind, DryRun, Feed, Spec, State, cpu};
use crate::error::Result;
use crate::loader::TrainingSet;
use crate::model::Network;
use crate::on_demand::Chunk;
use crate::platform::{self, IN_BROWSER};

/// Tuning takes about five seconds, which a gain of a tenth repays in a minute: at two TFLOP/s, this much arithmetic.
const LONG_RUN_SECONDS: f64 = 60.0;
const LONG_RUN_FLOPS: f64 = 120e12;

type Work<'a> = LocalBoxFuture<'a, Result<()>>;

on_demand! {
    pub(super) TuneKernels in Tasks: for<'a> fn(&'a Gpu, &'a Spec, &'a dyn Fn(f64)) -> Work<'a> =
        |gpu, spec, progress| Box::pin(gpu.tune(spec, progress));
    pub(super) VerifyKernels in Tasks: for<'a> fn(&'a Gpu, &'a Spec) -> Work<'a> =
        |gpu, spec| Box::pin(gpu.verify_for_training(spec));
}

pub enum Backend {
    Gpu(Box<Gpu>),
    /// With the reason, when `device=auto` found no GPU.
    Cpu(Option<String>),
    DryRun,
    SimulatedGpu,
}

impl Backend {
    pub async fn open(config: &Config) -> Result<Self> {
        if config.dry_run {
            return Ok(if config.simulates_gpu() { Self::SimulatedGpu } else { Self::DryRun });
        }
        if config.device == DeviceChoice::Cpu {
            return Self::cpu(None).await;
        }
        match Gpu::open(config.timing, config.adapter.as_deref()).await {
            Ok(gpu) => Ok(Self::Gpu(Box::new(gpu))),
            Err(error) if config.device == DeviceChoice::Auto && config.adapter.is_none() => {
                Self::cpu(Some(error.to_string())).await
            }
            Err(error) => Err(error),
        }
    }

    async fn cpu(no_gpu: Option<String>) -> Result<Self> {
        Chunk::Cpu.load().await?;
        Ok(Self::Cpu(no_gpu))
    }

    pub fn is_lost(&self) -> bool {
        matches!(self, Self::Gpu(gpu) if gpu.is_lost())
    }

    pub fn info(&self) -> DeviceInfo {
        match self {
            Self::Gpu(gpu) => gpu.info(),
            Self::Cpu(_) => cpu::info(),
            Self::DryRun => DeviceInfo { name: "none".into(), ..cpu::info() },
            Self::SimulatedGpu => DeviceInfo {
                kind: DeviceKind::Gpu,
                name: "simulated".into(),
                software: false,
                timing: Clock::Timestamps,
                f16: true,
                usual_kernels: None,
            },
        }
    }

    pub fn no_gpu(&self) -> Option<String> {
        if let Self::Cpu(reason) = self { reason.clone() } else { None }
    }

    pub fn network(&self, config: &Config, classes: usize) -> Result<Network> {
        Network::new(&self.resolve(config).model, classes)
    }

    /// The config with every `auto` replaced by what it means here.
    pub fn resolve(&self, config: &Config) -> Config {
        config.resolved_for(&self.info(), platform::cores())
    }

    /// The settings that a run takes on this device, where a recipe's default does not suit it.
    pub fn adapt(&self, config: Config) -> Config {
        if matches!(self, Self::Cpu(_)) { config.for_cpu() } else { config }
    }

    pub fn spec(&self, config: &Config, network: &Network, feed: Feed) -> Spec {
        // On a GPU, `auto` is more than the family that it resolves to: it takes the tiles that were tuned.
        Spec { kernels: config.kernels, ..self.resolve(config).spec(network, feed) }
    }

    fn threads(&self, config: &Config) -> usize {
        self.resolve(config).threads.unwrap_or(1)
    }

    /// Has a browser compile a run's kernels while its data arrives and the user reads the page, if they
    /// can be known without the data. Natively, compiling would hold up this thread.
    pub fn compile_ahead(&self, config: &Config) {
        if let Self::Gpu(gpu) = self
            && IN_BROWSER
            && !config.holds_data_on_device()
            && let Some(classes) = Source::from_setting(config.data.as_deref()).known_classes()
            && let Ok(network) = self.network(config, classes)
        {
            gpu.compile_ahead(&self.spec(config, &network, config.batch_feed()));
        }
    }

    /// Refuses a model that is too large before its weights are made.
    pub fn check(&self, config: &Config, spec: &Spec) -> Result<()> {
        match self {
            Self::Gpu(gpu) => gpu.check(spec),
            Self::Cpu(_) => cpu::CheckCpu::get()?(spec, self.threads(config)).map(drop),
            Self::DryRun | Self::SimulatedGpu => Ok(()),
        }
    }

    /// Tunes the kernels if the settings ask for it, or leave it open and the run is long enough to repay it.
    /// A family that they name has its result checked instead.
    pub async fn prepare_kernels(
        &self,
        config: &Config,
        spec: &Spec,
        samples: usize,
        progress: &dyn Fn(f64),
    ) -> Result<()> {
        match self {
            Self::Gpu(gpu) if config.wants_tuning(&gpu.info(), &spec.network, samples) => {
                TuneKernels::load().await?(gpu, spec, progress).await
            }
            Self::Gpu(gpu) if !matches!(config.kernels, Kernels::Auto | Kernels::Tuned) => {
                VerifyKernels::load().await?(gpu, spec).await
            }
            _ => Ok(()),
        }
    }

    pub async fn build(&self, config: &Config, spec: &Spec, state: &State) -> Result<Box<dyn Device>> {
        match self {
            Self::Gpu(gpu) => gpu.build(spec, state).await,
            Self::Cpu(_) => cpu::BuildCpu::get()?(spec, state, self.threads(config)),
            Self::DryRun | Self::SimulatedGpu => Ok(Box::new(DryRun::new(state.clone(), config.gpu_step_ms))),
        }
    }
}

impl Config {
    /// `samples` is the length of an epoch.
    pub(super) fn wants_tuning(&self, device: &DeviceInfo, network: &Network, samples: usize) -> bool {
        let is_long = match self.length() {
            Length::Seconds(seconds) => seconds >= LONG_RUN_SECONDS,
            Length::Steps(steps) => steps as f64 * network.step_flops(self.batch_size) >= LONG_RUN_FLOPS,
            Length::Epochs(epochs) => f64::from(epochs) * network.step_flops(samples) >= LONG_RUN_FLOPS,
        };
        self.kernels == Kernels::Tuned || (self.kernels == Kernels::Auto && !device.software && is_long)
    }

    pub(crate) fn holds_data_on_device(&self) -> bool {
        self.cache == Cache::Gpu
    }

    pub(super) fn feed(&self, set: &TrainingSet) -> Feed {
        match &set.decoded {
            Some(pixels) if self.holds_data_on_device() => Feed::Resident(pixels.clone()),
            _ => self.batch_feed(),
        }
    }

    /// How batches reach a device that does not hold the data itself.
    pub(crate) fn batch_feed(&self) -> Feed {
        if self.augment_on == AugmentOn::Gpu { Feed::Bytes } else { Feed::Normalized }
    }

    pub(crate) fn spec(&self, network: &Network, feed: Feed) -> Spec {
        Spec {
            network: network.clone(),
            batch_size: self.batch_size,
            optimizer: self.optimizer,
            nesterov: self.nesterov,
            weight_decay: self.weight_decay as f32,
            bias_lr_scale: self.bias_lr_scale as f32,
            label_smoothing: self.label_smoothing as f32,
            lookahead: self.lookahead,
            seed: self.seed,
            fuse: self.fuse,
            precision: self.precision,
            kernels: self.kernels,
            feed,
        }
    }

    pub(crate) fn resolved_for(&self, device: &DeviceInfo, cores: usize) -> Self {
        let mut config = self.clone();
        let on_gpu = device.kind == DeviceKind::Gpu;
        config.device = if on_gpu { DeviceChoice::Gpu } else { DeviceChoice::Cpu };
        if config.model == "auto" {
            let slow = if on_gpu { device.software } else { IN_BROWSER };
            config.model = if slow { "tiny" } else { "classic" }.into();
        }
        if config.kernels == Kernels::Auto {
            let otherwise = if on_gpu && !device.software { Kernels::Workgroup } else { Kernels::Registers };
            config.kernels = device.usual_kernels.unwrap_or(otherwise);
        }
        config.threads = Some(if IN_BROWSER { 1 } else { config.threads.unwrap_or(cores) });
        config
    }
}
