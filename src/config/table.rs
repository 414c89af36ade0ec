//! The table of settings. A new setting is one row here, and its use.

use serde::{Deserialize, Serialize};

use super::Kind::{AugmentList, Flag, Layers, Number, Text, Whole, WholeOr, Word};
use super::choices::*;
use super::value::Value;
use super::{Group, MidRun, Setting};

macro_rules! settings {
    ($($group:ident { $(
        #[doc = $help:literal]
        $name:ident: $type:ty = $default:expr, $kind:expr, $mid_run:ident;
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
            mid_run: MidRun::$mid_run,
            help: $help.trim_ascii(),
            get: |config| config.$name.text(&$kind),
            set: |config, kind, text| Value::parse(kind, text).map(|value| config.$name = value),
        },)+)+];
    };
}

const BILLION: u64 = 1_000_000_000;

settings! {
    Data {
        /// The data set: a path, or on the page a URL. Left empty, the embedded CIFAR-10 sample.
        data: Option<String> = None, Text, NextRun;
        /// Use only the first N training images.
        train_limit: Option<usize> = None, WholeOr("all", 1, BILLION), NewEpoch;
        /// Re-encode the images once before the run, so that each read pays for that real decode.
        encoding: Encoding = Encoding::Stored, Word(Encoding::WORDS), NewEpoch;
        /// With png or jpeg, store images this many pixels wide: each read pays for a decode and a resize.
        stored_size: usize = 32, Whole(32, 512), NewEpoch;
        /// Random changes to each training image.
        augment: Augments = Augments::default(), AugmentList, NewEpoch;
        /// With gpu, upload bytes, then augment and normalise them in a shader.
        augment_on: AugmentOn = AugmentOn::Loader, Word(AugmentOn::WORDS), Live;
        /// Read and decode only once, and keep the images in memory (TensorDataset) or on the GPU.
        cache: Cache = Cache::None, Word(Cache::WORDS), Live;
    }
    Loader {
        /// Images in each training step.
        batch_size: usize = 64, Whole(1, 4096), NewEpoch;
        /// Visit the images in a new random order each epoch, rather than in file order.
        shuffle: bool = true, Flag, NewEpoch;
        /// Leave out an epoch's last batch if it is short.
        drop_last: bool = false, Flag, NewEpoch;
        /// Workers that load batches in the background. With 0, the trainer loads each one itself.
        num_workers: usize = 4, Whole(0, 64), Live;
        /// Batches that each worker may load ahead.
        prefetch_factor: usize = 2, Whole(1, 64), Live;
        /// Keep the workers between epochs. PyTorch's default is false.
        persistent_workers: bool = true, Flag, Live;
        /// Deliver batches in the sampler's order, even if a late one holds up the rest.
        in_order: bool = true, Flag, Live;
        /// Seconds to wait for a batch from the workers before giving up; 0 is no limit.
        timeout: f64 = 0.0, Number(0.0, 86_400.0), Live;
    }
    Simulated {
        /// Simulated slow storage: a wait for each image, paid as one sleep for the batch.
        read_latency_ms: f64 = 0.0, Number(0.0, 10_000.0), Live;
        /// Simulated transform: arithmetic that takes this long for each image on an idle core.
        cpu_work_ms: f64 = 0.0, Number(0.0, 10_000.0), Live;
        /// Simulated stragglers: every Nth batch of an epoch is slow; 0 is none.
        slow_every: usize = 0, Whole(0, 1_000_000), Live;
        /// How many times a slow batch pays read_latency_ms and cpu_work_ms.
        slow_factor: f64 = 5.0, Number(1.0, 10_000.0), Live;
        /// Simulated start-up: extra time that each new worker takes.
        worker_start_ms: f64 = 0.0, Number(0.0, 600_000.0), Live;
    }
    Training {
        /// A preset or a layer list. auto is classic, or tiny on a software adapter or the browser's CPU.
        model: String = "auto".into(), Layers, NextRun;
        /// Where to train. auto takes the GPU if there is one.
        device: DeviceChoice = DeviceChoice::Auto, Word(DeviceChoice::WORDS), NextRun;
        /// Part of the name of the GPU to use, where there are several. A browser chooses by itself.
        adapter: Option<String> = None, Text, NextRun;
        /// The rule that updates the weights.
        optimizer: Optimizer = Optimizer::Adam, Word(Optimizer::WORDS), NextRun;
        /// The learning rate; with one-cycle, its peak.
        lr: f64 = 0.001, Number(0.0, 1e30), Live;
        /// SGD's momentum.
        momentum: f64 = 0.9, Number(0.0, 1.0), NextRun;
        /// The L2 penalty that is added to each gradient.
        weight_decay: f64 = 0.0, Number(0.0, 1e3), NextRun;
        /// How the learning rate moves over the run's steps or epochs.
        schedule: Schedule = Schedule::Constant, Word(Schedule::WORDS), NextRun;
        /// Passes over the training images.
        epochs: u32 = 5, Whole(1, 1_000_000), NextRun;
        /// Run exactly this many steps, over as many epochs as it takes.
        steps: Option<u64> = None, WholeOr("none", 1, BILLION), NextRun;
        /// Run for about this many seconds instead of a number of epochs; 0 is off.
        seconds: f64 = 0.0, Number(0.0, 1e6), NextRun;
        /// Fixes the initial weights, the order of the images and their augmentation.
        seed: u64 = 0, Whole(0, (1 << 53) - 1), NextRun;
        /// Measure test accuracy after each epoch and at the end. It is never counted in a step.
        evaluate: bool = true, Flag, Live;
        /// Steps that may be queued on the GPU. 1 waits for each step's loss, as loss.item() does.
        steps_in_flight: usize = 3, Whole(1, 8), Live;
        /// Run the planned step in one submit, like JIT. Otherwise each operation is submitted alone.
        fuse: bool = true, Flag, Live;
        /// f16 is mixed precision, with f32 master weights and dynamic loss scaling.
        precision: Precision = Precision::F32, Word(Precision::WORDS), Live;
        /// Independent models trained at once, each with its own seed and loader.
        trainers: usize = 1, Whole(1, 16), NextRun;
        /// Compute threads of the native CPU device (torch.set_num_threads).
        threads: Option<usize> = None, WholeOr("all", 1, 1024), NextRun;
        /// Matmul tiles in registers suit software adapters; in workgroup memory, real GPUs. naive has none.
        kernels: Kernels = Kernels::Auto, Word(Kernels::WORDS), NextRun;
        /// With host, ignore timestamp queries and estimate GPU time, as on an adapter that has none.
        timing: Timing = Timing::Auto, Word(Timing::WORDS), NextRun;
        /// Load batches without training on them, to time the loader alone.
        dry_run: bool = false, Flag, NextRun;
    }
}
