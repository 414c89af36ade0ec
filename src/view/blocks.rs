//! The parts that panels are made of. A front end that can draw each block can draw every panel.

use bytes::Bytes;

use super::{Action, Chart, Control, Download, FileUse};
use crate::platform::IN_BROWSER;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    pub title: String,
    /// How many of three columns it takes, where there is room for columns.
    pub columns: usize,
    pub blocks: Vec<Block>,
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
    pub unit: &'static str,
}

/// The first column names the rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub caption: String,
    pub head: Vec<String>,
    pub rows: Vec<Vec<String>>,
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
    /// Asks for a file, which comes back as [`Action::Open`].
    Browse(FileUse),
    Pick(Pick),
}

/// Files that stay where they are. A picture comes back as [`super::DataAction::Classify`], the rest as
/// [`Action::OpenData`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Files,
    Folder,
    Picture,
}

impl Pick {
    pub fn label(self) -> &'static str {
        match self {
            Self::Files => "Open data",
            Self::Folder => "Open folder",
            Self::Picture => "Classify a picture",
        }
    }
}

impl Card {
    pub fn new(title: impl Into<String>, columns: usize, blocks: Vec<Block>) -> Self {
        Self { title: title.into(), columns, blocks }
    }
}

impl Stat {
    pub fn new(label: impl Into<String>, value: impl Into<String>) -> Self {
        Self { label: label.into(), value: value.into(), unit: "" }
    }
}

impl Table {
    pub fn new(caption: &str, head: &[&str]) -> Self {
        Self {
            caption: caption.into(),
            head: head.iter().map(|&name| name.into()).collect(),
            rows: Vec::new(),
        }
    }
}

impl Button {
    pub fn new(label: impl Into<String>, action: Action) -> Self {
        Self { label: label.into(), press: Press::Act(action), enabled: true, primary: false }
    }

    /// A page downloads what a window saves.
    pub fn download(what: &str, download: Download) -> Self {
        Self::new(
            format!("{} {what}", if IN_BROWSER { "Download" } else { "Save" }),
            Action::Download(download),
        )
    }

    pub fn browse(file: FileUse) -> Self {
        Self { label: file.label().into(), press: Press::Browse(file), enabled: true, primary: false }
    }

    pub fn pick(pick: Pick) -> Self {
        Self { label: pick.label().into(), press: Press::Pick(pick), enabled: true, primary: false }
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    pub fn primary(self) -> Self {
        Self { primary: true, ..self }
    }
}
