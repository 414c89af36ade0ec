//! What a front end asks of the lab, and what it hears back.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::data::{Entry, Overview, Source};
use crate::device::{DeviceInfo, KernelProfile};
use crate::error::Result;
use crate::platform::Bulk;
use crate::profile::Machine;
use crate::study::{Plan, StudyNews};
use crate::train::{Checkpoint, Command, Event};

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Goes to the task under way at once. `Stop` cancels any task, and those that wait behind it.
    Command(Command),
    /// Tasks are done one at a time, in order, and each ends with one `News::Done`.
    Task(Box<Task>),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Task {
    /// Opens the device that these settings ask for, to say what it is. A browser starts on their kernels.
    Probe(Config),
    /// Replaces the open data set, or on failure leaves it open. Until then the sample is used.
    Open(Source),
    Train(Config, Origin),
    Study(Plan),
    /// Times each kernel of one step, and the adapter's peak.
    TimeKernels(Config),
    /// Classifies a picture of any size with a checkpoint's weights.
    Classify(NamedFile, Entry),
    /// Takes the weights out of a checkpoint.
    SaveWeights(NamedFile),
}

/// What a run starts from.
#[derive(Debug, Serialize, Deserialize)]
pub enum Origin {
    /// The seed's initial weights.
    Fresh,
    Weights(NamedFile),
    /// A checkpoint's own settings replace the given ones; `Event::Began` has them.
    Checkpoint(NamedFile),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct NamedFile {
    pub name: String,
    pub bytes: Bulk<u8>,
}

impl NamedFile {
    pub fn checkpoint(&self) -> Result<Checkpoint> {
        Checkpoint::from_bytes(&self.bytes.0).map_err(|error| error.within(&self.name))
    }
}

/// A run's latest checkpoint. The front end holds it, so that it outlives a lab that dies.
#[derive(Debug, Serialize, Deserialize)]
pub struct Kept {
    pub step: u64,
    pub config: Config,
    pub bytes: Bulk<u8>,
}

impl Kept {
    pub fn file(&self) -> NamedFile {
        NamedFile { name: "loaderlab-checkpoint.safetensors".into(), bytes: self.bytes.clone() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Classified {
    pub name: String,
    /// The picture as the network got it.
    pub pixels: Bytes,
    /// Class names with their probabilities, the likeliest first.
    pub classes: Vec<(String, f32)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum News {
    /// `no_gpu` says why `device=auto` took the CPU, and how to get a GPU.
    Probed {
        device: DeviceInfo,
        no_gpu: Option<String>,
        machine: Machine,
        adapters: Vec<String>,
    },
    Opened(Overview),
    /// An event of the run under way, a study's runs too. `Event::Working` also tells of other tasks.
    Run(Event),
    Kept(Box<Kept>),
    Study(StudyNews),
    KernelTimes(KernelProfile),
    Classified(Classified),
    File(NamedFile),
    /// A run that fails after it began has the same error in its `Event::Ended`.
    Done(Result<()>),
}
