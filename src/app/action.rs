//! What a user can do, and what a front end must do in turn.

use serde::{Deserialize, Serialize};

use super::charted::Focus;
use super::link::Mode;
use super::run::RunId;
use crate::data::{Entry, Source};
use crate::lab::{Asked, NamedFile, Request, Sample};
use crate::study::lesson::challenge::Change;
use crate::{classroom, trace};

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Begins a run, or carries on with a paused one.
    Start,
    Pause,
    Stop,
    /// Trains on from the selected run's checkpoint, with the form's settings.
    CarryOn,
    /// Repeats the request that failed.
    Retry,
    /// Text that is still being typed. It takes effect after a pause.
    Type(Field, String),
    Fill(Field, String),
    /// Changes settings, and starts a run if none is under way.
    Try(Vec<(&'static str, String)>),
    /// Takes the settings of a link's query, as after Back.
    Visit(String),
    Switch(Mode),
    /// Makes the lesson's later runs, with a prediction or without. In the challenge, it names the cause.
    TryChange,
    /// In the challenge, once the cause has been named: makes one more run with this change, or ends it.
    Change(Change),
    EndChallenge,
    /// Leaves a lesson for the playground, with the settings of its latest run.
    Explore,
    /// Draws the sequence diagram up to this moment, or all of it.
    Moment(Option<usize>),
    Show(Tab),
    Reveal(Anchor),
    Select(RunId),
    /// Looks elsewhere in the selected run.
    Focus(Focus),
    Sweep,
    Tune,
    TimeKernels,
    Benchmark,
    /// How long the next run will take.
    Estimate,
    Copy(String),
    OpenData(Source),
    /// The same, with this `labels` setting.
    OpenLabelled(Source, String),
    /// Files that were picked or dropped. They go through the door, which says what they are.
    Choose(Choice),
    /// Yes to the question about a link's data.
    AllowData,
    ForgetDownload,
    OpenTraces(trace::Request),
    /// Makes the trace that was open before the later one.
    SwapTraces,
    CompareTracesAnyway,
    ForgetEarlierTrace,
    CloseMarks,
    /// Puts the question, or takes it back.
    AskToForgetProgress(bool),
    ForgetProgress,
    UndoForgetProgress,
    ForgetWeights,
    ForgetHistory,
    UndoForgetHistory,
    Download(Download),
    /// The tab went out of sight, or came back, at this time.
    Hide(bool, f64),
    Dismiss,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// `None` for a drop, which asks for whatever is on show.
    pub asked: Option<Asked>,
    pub entries: Vec<Entry>,
    /// The path of the one file or folder, where there are paths.
    pub location: Option<String>,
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
    /// The most that tune may try.
    MostWorkers,
    /// Whether the past run of this number is compared.
    Compare(u32),
    /// Which of a trace's ranks or runs is on show, by the name that the menu has for it.
    TracedRun,
    /// A setting to replay a recorded job with.
    Knob(&'static str),
    /// The lesson's name.
    Lesson,
    /// The choice's index.
    Prediction,
    /// The name to hand in under.
    Student,
    /// Whose hand-in is shown in full.
    MarkedStudent,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tab {
    #[default]
    Overview,
    Timeline,
    Step,
    Model,
    Data,
    Sweep,
    Compare,
    PyTorch,
    Files,
    Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Download {
    Report,
    Csv,
    Trace,
    Study,
    Script,
    /// A diagnosis in a few lines.
    Brief,
    /// Its sampled stacks, for speedscope.
    Stacks,
    Weights,
    Checkpoint,
    HandIn,
    Marks,
    /// Pictures, which the view draws.
    Chart,
    Timeline,
}

/// A card that can be scrolled to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Timeline,
    Picture,
    Lesson,
    HandIn,
    Marks,
    Recording,
}

/// What is stored between visits, under one name each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stored {
    History,
    Progress,
}

impl Stored {
    pub const ALL: [Self; 2] = [Self::History, Self::Progress];
}

#[derive(Debug)]
pub enum Effect {
    /// Starts the lab first if there is none.
    Send(Request),
    /// The lab has failed, and must be dropped.
    CloseLab,
    /// Starts a trace reader in place of any other. Its replies go to `App::trace_replied`, with this number.
    ReadTraces(u32, trace::Request),
    CloseTraceReader,
    /// The same for a marker, and `App::marker_replied`.
    Mark(u32, classroom::Request),
    CloseMarker,
    /// The same for a door, and `App::door_replied`.
    Recognise(u32, Sample),
    CloseDoor,
    Save(NamedFile),
    /// To the clipboard.
    Copy(String),
    /// Draw this picture of the selected run, and save it.
    SavePicture(Download),
    /// Tell `App::download_found` how much of the full CIFAR-10 is stored, after clearing it if `forget`.
    CheckDownload {
        forget: bool,
    },
    /// The lesson file at this relative path, for `App::lesson_fetched`.
    Fetch(String),
    /// Bring this card into sight, once it is drawn.
    Reveal(Anchor),
    /// The query that now stands for the settings: a new entry in the browser's history, unless `replace`.
    Address {
        query: String,
        replace: bool,
    },
    /// To hand to `App::restore_stored` next time.
    Store(Stored, String),
}
