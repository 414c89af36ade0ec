//! What a user can do, and what a front end must do in turn.

use bytes::Bytes;

use super::{Chart, DataAction, Gesture, Mode, Tab};
use crate::data::Source;
use crate::lab::Request;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Begins a run, or carries on with a paused one.
    Start,
    Pause,
    Stop,
    /// Carries on from the checkpoint of the latest run.
    Recover,
    /// Text that is still being typed. It takes effect after a pause.
    Type(Field, String),
    Fill(Field, String),
    /// Changes settings by name, and starts a run if none is under way.
    Try(Vec<(String, String)>),
    /// Takes the settings of a link's query, as after Back.
    Visit(String),
    Switch(Mode),
    /// Leaves a lesson for the playground, with the settings of its latest run.
    Explore,
    /// Draws the sequence diagram up to this moment, or all of it.
    Moment(Option<usize>),
    Show(Tab),
    /// Done to a chart of this width.
    Gesture(Chart, f64, Gesture),
    Sweep,
    Tune,
    TimeKernels,
    OpenData(Source),
    Data(DataAction),
    /// A file's name and contents.
    Open(FileUse, String, Bytes),
    ForgetWeights,
    ForgetRuns,
    Download(Download),
    /// The tab went out of sight, or came back, at this time.
    Hide(bool, f64),
    Dismiss,
}

/// Something that holds a value, which is always passed as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Setting(&'static str),
    /// The `model` setting, spelt out one layer to a line.
    Layers,
    /// Whose steps the charts show.
    Trainer,
    SweepSetting(usize),
    SweepValues(usize),
    /// Whether the kept run of this number is compared.
    Compare(u32),
    Lesson,
    Prediction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileUse {
    Lesson,
    Report,
    Weights,
    Checkpoint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Download {
    Report,
    Csv,
    Trace,
    Chart,
    Timeline,
    Study,
    Script,
    Weights,
    Checkpoint,
}

#[derive(Debug)]
pub enum Effect {
    /// Starts the lab first if there is none.
    Send(Request),
    /// The lab has failed, and must be dropped.
    CloseLab,
    Save {
        name: String,
        bytes: Vec<u8>,
    },
    /// Tell [`super::Dashboard::download_kept`] what is kept of the full CIFAR-10, after clearing it if `forget`.
    Download {
        forget: bool,
    },
    /// The lesson file at this relative path, for [`super::Dashboard::lesson_fetched`].
    Fetch(String),
    /// Bring the card with this title into sight, once it is drawn.
    Reveal(&'static str),
    /// The query that now stands for the settings.
    Address(String),
    /// The kept runs, to hand to [`super::Dashboard::restore`] next time.
    Store(String),
}

impl FileUse {
    pub fn label(self) -> &'static str {
        match self {
            Self::Lesson => "Open lesson",
            Self::Report => "Open report",
            Self::Weights => "Open weights",
            Self::Checkpoint => "Open checkpoint",
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Lesson => "toml",
            Self::Report => "json",
            Self::Weights | Self::Checkpoint => "safetensors",
        }
    }
}
