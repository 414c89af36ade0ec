//! What a front end asks of the lab, and what it gets back.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::data::{Entry, Overview, Source};
use crate::device::benchmark::Benchmark;
use crate::device::{DeviceInfo, KernelProfile};
use crate::error::Result;
use crate::platform::Bulk;
use crate::report::Machine;
use crate::study::lesson::Stage;
use crate::study::{Plan, StudyEvent};
use crate::train::{Checkpoint, Command, Event, Halt};

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Goes to the task under way at once. `Stop` cancels any task.
    Command(Command),
    /// Each ends with one `Reply::Done`. The front end has the queue, and sends the next task only after that.
    Task(Box<Task>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// Opens the device that these settings ask for, to say what it is. A browser starts on their kernels.
    FindHardware(Config),
    /// Replaces the open data set, or on failure leaves it open. Until then the sample is used.
    /// The text is the `labels` setting.
    Open(Source, String),
    Train(Config, StartFrom),
    Study(Plan),
    Lesson(Stage),
    /// Times each kernel of one step, and the adapter's peak.
    TimeKernels(Config),
    /// Of the adapter that these settings ask for.
    Benchmark(Config),
    /// How long a run with these settings will take.
    Estimate(Config),
    /// Classifies a picture of any size with a checkpoint's weights.
    Classify(NamedFile, Entry),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StartFrom {
    /// The seed's initial weights.
    Fresh,
    Weights(NamedFile),
    Checkpoint(NamedFile),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamedFile {
    pub name: String,
    pub bytes: Bulk<u8>,
}

impl NamedFile {
    pub fn new(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), bytes: Bulk(bytes) }
    }

    pub fn checkpoint(&self) -> Result<Checkpoint> {
        Checkpoint::from_bytes(&self.bytes.0).map_err(|error| error.within(&self.name))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classified {
    pub name: String,
    /// The picture as the network got it.
    pub pixels: Bytes,
    /// Class names with their probabilities, the likeliest first.
    pub classes: Vec<(String, f32)>,
}

/// The device that a run would get.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hardware {
    pub device: DeviceInfo,
    /// Why `device=auto` took the CPU, and how to get a GPU.
    pub no_gpu: Option<String>,
    pub machine: Machine,
    /// What the `adapter` setting can choose from.
    pub adapters: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Hardware(Hardware),
    Opened(Overview),
    /// An event of the run under way, a study's runs too. `Event::Working` also tells of other tasks.
    Run(Event),
    /// The run's latest checkpoint. The front end holds it, so that it outlives a lab that dies.
    Checkpoint {
        step: u64,
        bytes: Bulk<u8>,
    },
    Study(StudyEvent),
    KernelTimes(KernelProfile),
    Benchmarked(Box<Benchmark>),
    /// In seconds.
    Estimated(f64),
    Classified(Classified),
    /// A run that fails after it began has the same error in its `Event::Ended`.
    Done(Result<(), Halt>),
}
