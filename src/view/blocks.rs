//! The parts that panels are made of. A front end that can draw each block can draw every panel.

use bytes::Bytes;

use super::charts::{Chart, Gesture};
use super::controls::Control;
use super::table::Table;
use crate::app::{Action, Anchor, Download};
use crate::data::Source;
use crate::lab::{Asked, FileKind};
use crate::platform::IN_BROWSER;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    pub title: String,
    /// How many of three columns it takes, where there is room for columns.
    pub columns: usize,
    pub blocks: Vec<Block>,
    pub anchor: Option<Anchor>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Text(String),
    /// Small print.
    Note(String),
    List(Vec<String>),
    /// To a web page.
    Link {
        text: String,
        url: String,
    },
    Stats(Vec<Stat>),
    Table(Table),
    Chart(Chart),
    Images(Vec<Thumbnail>),
    Code(Vec<CodeLine>),
    Controls(Vec<Control>),
    Buttons(Vec<Button>),
}

/// One figure, such as "GPU utilization", "96", "%".
#[derive(Clone, Debug, PartialEq)]
pub struct Stat {
    pub label: String,
    pub value: String,
    pub unit: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Thumbnail {
    /// 32 × 32 bytes of red, green and blue, `[row][column][channel]`.
    pub pixels: Bytes,
    pub caption: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CodeLine {
    pub text: String,
    pub highlighted: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Button {
    pub label: String,
    pub press: Press,
    pub enabled: bool,
    /// The obvious thing to do next.
    pub primary: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Press {
    Act(Action),
    /// Asks for a file, which comes back as [`Action::Choose`].
    Browse(FileKind),
    Pick(Pick),
    /// A gesture that is not in pixels, so that any width will do.
    MoveTimeline(Gesture),
}

/// Files or a folder, which come back as [`Action::Choose`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Files,
    Folder,
    Picture,
    Traces,
    TraceFolder,
    HandIns,
    HandInFolder,
}

impl Pick {
    pub fn label(self) -> String {
        match self {
            Self::Files => t!(button_open_data),
            Self::Folder => t!(button_open_folder),
            Self::Picture => t!(button_classify),
            Self::Traces => t!(button_open_trace),
            Self::TraceFolder => t!(button_open_ranks),
            Self::HandIns => t!(button_open_hand_ins),
            Self::HandInFolder => t!(button_open_hand_in_folder),
        }
    }

    pub fn asks_for(self) -> Asked {
        match self {
            Self::Files | Self::Folder => Asked::Data,
            Self::Picture => Asked::Picture,
            Self::Traces | Self::TraceFolder => Asked::Traces,
            Self::HandIns | Self::HandInFolder => Asked::HandIns,
        }
    }
}

impl Card {
    pub fn new(title: impl Into<String>, columns: usize, blocks: Vec<Block>) -> Self {
        Self { title: title.into(), columns, blocks, anchor: None }
    }

    pub fn anchored(self, anchor: Anchor) -> Self {
        Self { anchor: Some(anchor), ..self }
    }
}

impl Block {
    pub fn code(text: &str) -> Self {
        Self::Code(text.lines().map(|line| CodeLine { text: line.into(), highlighted: false }).collect())
    }
}

impl Stat {
    pub fn if_known(label: String, value: Option<String>, unit: String) -> Self {
        match value {
            Some(value) => Self { label, value, unit },
            None => Self::new(label, t!(word_unknown)),
        }
    }

    pub fn new(label: impl Into<String>, value: impl Into<String>) -> Self {
        Self { label: label.into(), value: value.into(), unit: String::new() }
    }
}

impl Button {
    pub fn new(label: impl Into<String>, action: Action) -> Self {
        Self { label: label.into(), press: Press::Act(action), enabled: true, primary: false }
    }

    /// A page downloads what a window saves.
    pub fn download(download: Download) -> Self {
        let verb = if IN_BROWSER { "download" } else { "save" };
        let label = match download {
            Download::Report => t!(button_save_report, verb),
            Download::Csv => t!(button_save_csv, verb),
            Download::Trace => t!(button_save_trace, verb),
            Download::Chart => t!(button_save_chart, verb),
            Download::Timeline => t!(button_save_timeline, verb),
            Download::Study => t!(button_save_study, verb),
            Download::Script => t!(button_save_script, verb),
            Download::Brief => t!(button_save_brief, verb),
            Download::Stacks => t!(button_save_stacks, verb),
            Download::HandIn => t!(button_save_hand_in, verb),
            Download::Marks => t!(button_save_marks, verb),
            Download::Weights => t!(button_save_weights),
            Download::Checkpoint => t!(button_save_checkpoint),
        };
        Self::new(label, Action::Download(download))
    }

    pub fn copy(code: &str) -> Self {
        Self::new(t!(button_copy_code), Action::Copy(code.into()))
    }

    pub fn use_sample() -> Self {
        Self::new(t!(button_use_sample), Action::OpenData(Source::Sample))
    }

    pub fn browse(kind: FileKind) -> Self {
        let label = match kind {
            FileKind::Lesson => t!(button_open_lesson),
            FileKind::Report => t!(button_open_report),
            FileKind::Weights => t!(button_open_weights),
            FileKind::Checkpoint => t!(button_open_checkpoint),
        };
        Self { label, press: Press::Browse(kind), enabled: true, primary: false }
    }

    pub fn pick(pick: Pick) -> Self {
        Self { label: pick.label(), press: Press::Pick(pick), enabled: true, primary: false }
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    pub fn primary(self) -> Self {
        Self { primary: true, ..self }
    }
}
