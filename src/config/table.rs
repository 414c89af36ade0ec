//! The table of settings. A new setting is one row here, and its use.

use serde::{Deserialize, Serialize};

use super::choices::*;
use super::parts::{Group, Part};
use super::value::Kind::{AugmentList, Flag, Layers, Number, Text, Whole, WholeOr, Word};
use super::value::{Kind, Value};

/// One row of the table.
#[derive(Debug)]
pub struct Setting {
    pub name: &'static str,
    pub group: Group,
    pub kind: Kind,
    pub(super) help: &'static str,
    pub(super) rebuilds: &'static [Part],
    /// It is about this machine, so a checkpoint from another does not bring it along.
    pub local: bool,
    pub(super) get: fn(&Config) -> String,
    /// Fails with the reason, where there is more to say than what is allowed.
    pub(super) set: fn(&mut Config, &Kind, &str) -> Result<(), Option<String>>,
    pub(super) copy: fn(&Config, &mut Config),
}

macro_rules! settings {
    ($($group:ident { $(
        #[doc = $help:literal]
        $name:ident: $type:ty = $default:expr, $kind:expr, [$($part:ident),*] $($local:ident)?;
    )+ })+) => {
        /// Every setting of a run. Start from the default and [`set`](Self::set) what differs.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Config {
            $($(#[doc = $help] pub(crate) $name: $type,)+)+
        }

        impl Default for Config {
            fn default() -> Self {
                Self { $($($name: $default,)+)+ }
            }
        }

        pub static SETTINGS: &[Setting] = &[$($(Setting {
            name: stringify!($name),
            group: Group::$group,
            kind: $kind,
            rebuilds: &[$(Part::$part),*],
            local: matches!(stringify!($($local)?).as_bytes(), b"local"),
            help: $help.trim_ascii(),
            get: |config| config.$name.text(&$kind),
            set: |config, kind, text| Value::parse(kind, text).map(|value| config.$name = value),
            copy: |from, to| to.$name.clone_from(&from.$name),
        },)+)+];
    };
}

const BILLION: u64 = 1_000_000_000;

// A row: its help, name, type and default, what it accepts, the parts that a change rebuilds, and whether it is local.
settings! {
    // First, so that whoever goes through the table in order has its defaults before the values that replace them.
    Training {
        /// Defaults for the other settings. speedrun takes the whole CIFAR-10 to about 94% in ten epochs.
        recipe: Recipe = Recipe::None, Word(Recipe::WORDS), [Trainer];
    }
    Data {
        /// The data set: a path, or on the page a URL. Left empty, the embedded CIFAR-10 sample.
        data: Option<String> = None, Text, [Dataset] local;
        /// Where classes come from: auto, folders, subfolders, names (of the files), or a table or column to use.
        labels: String = "auto".into(), Text, [Dataset] local;
        /// Use only the first N training images.
        train_limit: Option<usize> = None, WholeOr("all", 1, BILLION), [TrainingSet, Batches, Workers];
        /// With train_limit, take as many images of each class, rather than the first ones.
        balanced: bool = false, Flag, [TrainingSet, Batches, Workers];
        /// Re-encode the images once before the run, so that each read pays for that real decode.
        encoding: Encoding = Encoding::Stored, Word(Encoding::WORDS), [TrainingSet, Batches, Workers];
        /// With png or jpeg, store images this many pixels wide: each read pays for a decode and a resize.
        stored_size: usize = 32, Whole(32, 512), [TrainingSet, Batches, Workers];
        /// Random changes to each training image.
        augment: Augments = Augments::default(), AugmentList, [Batches, Workers];
        /// With gpu, upload bytes, then augment and normalise them in a shader.
        augment_on: AugmentOn = AugmentOn::Loader, Word(AugmentOn::WORDS), [Pipelines, Workers];
        /// Read and decode only once, and keep the images in memory (TensorDataset) or on the GPU.
        cache: Cache = Cache::None, Word(Cache::WORDS), [TrainingSet, Pipelines, Workers];
    }
    Loader {
        /// Images in each training step.
        batch_size: usize = 64, Whole(1, 4096), [Pipelines, Batches, Workers];
        /// Visit the images in a new random order each epoch, rather than in file order.
        shuffle: bool = true, Flag, [Batches, Workers];
        /// Leave out an epoch's last batch if it is short.
        drop_last: bool = false, Flag, [Batches, Workers];
        /// Workers that load batches in the background. With 0, the trainer loads each one itself.
        num_workers: usize = 4, Whole(0, 64), [Workers];
        /// Batches that each worker may load ahead.
        prefetch_factor: usize = 2, Whole(1, 64), [Workers];
        /// Keep the workers between epochs. PyTorch's default is false.
        persistent_workers: bool = true, Flag, [Workers];
        /// Deliver batches in the sampler's order, even if a late one holds up the rest.
        in_order: bool = true, Flag, [Workers];
        /// Seconds to wait for a batch from the workers before giving up; 0 is no limit.
        timeout: f64 = 0.0, Number(0.0, 86_400.0), [Workers];
    }
    Simulated {
        /// Simulated slow storage: a wait for each image, paid as one sleep for the batch.
        read_latency_ms: f64 = 0.0, Number(0.0, 10_000.0), [Workers];
        /// Simulated transform: arithmetic that takes this long for each image on an idle core.
        cpu_work_ms: f64 = 0.0, Number(0.0, 10_000.0), [Workers];
        /// Simulated stragglers: every Nth batch of an epoch is slow; 0 is none.
        slow_every: usize = 0, Whole(0, 1_000_000), [Workers];
        /// How many times a slow batch pays read_latency_ms and cpu_work_ms.
        slow_factor: f64 = 5.0, Number(1.0, 10_000.0), [Workers];
        /// Simulated start-up: extra time that each new worker takes.
        worker_start_ms: f64 = 0.0, Number(0.0, 600_000.0), [Workers];
        /// Simulated host code: the loop's own work after each step, such as a metric, takes this long.
        host_work_ms: f64 = 0.0, Number(0.0, 600_000.0), [];
        /// Simulated checkpoints: after every Nth step the loop drains the device and pauses; 0 is never.
        pause_every: usize = 0, Whole(0, 1_000_000), [];
        /// How long each of those pauses lasts.
        pause_ms: f64 = 0.0, Number(0.0, 600_000.0), [];
        /// Simulated GPU: with dry_run, each step takes this long, beside the host; 0 is off.
        gpu_step_ms: f64 = 0.0, Number(0.0, 600_000.0), [Backend];
    }
    Training {
        /// A preset or a layer list. auto is classic, or tiny on a software adapter or the browser's CPU.
        model: String = "auto".into(), Layers, [Weights];
        /// Where to train. auto takes the GPU if there is one.
        device: DeviceChoice = DeviceChoice::Auto, Word(DeviceChoice::WORDS), [Backend] local;
        /// Part of the name of the GPU to use, where there are several. A browser chooses by itself.
        adapter: Option<String> = None, Text, [Backend] local;
        /// The rule that updates the weights.
        optimizer: Optimizer = Optimizer::Adam, Word(Optimizer::WORDS), [Weights];
        /// The learning rate; with a schedule, its peak.
        lr: f64 = 0.001, Number(0.0, 1e30), [];
        /// SGD's momentum.
        momentum: f64 = 0.9, Number(0.0, 1.0), [Trainer];
        /// With sgd, use Nesterov's momentum.
        nesterov: bool = false, Flag, [Trainer];
        /// The L2 penalty that is added to each gradient.
        weight_decay: f64 = 0.0, Number(0.0, 1e3), [Trainer];
        /// Batch norm's biases get this many times the learning rate, and as many times less weight_decay.
        bias_lr_scale: f64 = 1.0, Number(0.001, 1e3), [Trainer];
        /// The share of each label that is spread evenly over all classes.
        label_smoothing: f64 = 0.0, Number(0.0, 1.0), [Trainer];
        /// Every fifth step, pull the weights back towards their moving average, more strongly as the run ends.
        lookahead: bool = false, Flag, [Trainer];
        /// Start each convolution's first filters as the identity (nn.init.dirac_).
        dirac_init: bool = false, Flag, [Weights];
        /// How the learning rate moves over the run's steps, seconds or epochs.
        schedule: Schedule = Schedule::Constant, Word(Schedule::WORDS), [Trainer];
        /// Passes over the training images.
        epochs: u32 = 5, Whole(1, Config::MOST_EPOCHS as u64), [Length];
        /// Run exactly this many steps, over as many epochs as it takes.
        steps: Option<u64> = None, WholeOr("none", 1, BILLION), [Length];
        /// Run for about this many seconds instead of a number of epochs; 0 is off.
        seconds: f64 = 0.0, Number(0.0, 1e6), [Length];
        /// Go on past steps, or for more whole epochs, until the run has lasted this long. With no length given, 10.
        min_seconds: f64 = 0.0, Number(0.0, 1e6), [Length];
        /// Fixes the initial weights, the order of the images and their augmentation.
        seed: u64 = 0, Whole(0, (1 << 53) - 1), [Weights];
        /// Measure test accuracy after each epoch (past 20 epochs, once a second at most) and at the end. No step counts it.
        evaluate: bool = true, Flag, [];
        /// Test-time augmentation: the last evaluation averages six flipped and shifted views of each image.
        tta: bool = false, Flag, [];
        /// Steps that may be queued on the GPU. 1 waits for each step's loss, as loss.item() does.
        steps_in_flight: usize = 3, Whole(1, 8), [];
        /// Run the planned step in one submit, like JIT. Otherwise each operation is submitted alone.
        fuse: bool = true, Flag, [Pipelines];
        /// f16 is mixed precision, with f32 master weights and dynamic loss scaling.
        precision: Precision = Precision::F32, Word(Precision::WORDS), [Pipelines];
        /// Independent models trained at once, each with its own seed and loader.
        trainers: usize = 1, Whole(1, 16), [Trainer];
        /// Compute threads of the native CPU device (torch.set_num_threads).
        threads: Option<usize> = None, WholeOr("all", 1, 1024), [Trainer] local;
        /// How matmuls are tiled. tuned times the candidates on this GPU, and auto uses what it found. naive is the one to read.
        kernels: Kernels = Kernels::Auto, Word(Kernels::WORDS), [Trainer] local;
        /// With host, ignore timestamp queries and estimate GPU time, as on an adapter that has none.
        timing: Timing = Timing::Auto, Word(Timing::WORDS), [Backend] local;
        /// Load batches without training on them, to time the loader alone.
        dry_run: bool = false, Flag, [Backend];
    }
}
