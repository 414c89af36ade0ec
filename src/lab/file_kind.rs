//! Telling loaderlab's own files apart by what is in them, so that one given in another's stead is
//! opened as what it is, or named as such.

use safetensors::SafeTensors;

use crate::classroom::HandIn;
use crate::report::Report;
use crate::study::Study;
use crate::study::lesson::Lesson;
use crate::train::Checkpoint;
use crate::versioned::format_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Lesson,
    /// Or a study, which is several, or a hand-in.
    Report,
    Weights,
    Checkpoint,
}

impl FileKind {
    /// `None` for anything else, and for a file too damaged to tell.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        if let Ok((_, metadata)) = SafeTensors::read_metadata(bytes) {
            return Some(if Checkpoint::header_in(&metadata).is_some() {
                Self::Checkpoint
            } else {
                Self::Weights
            });
        }
        match format_of(bytes).as_deref() {
            Some(Report::FORMAT | Study::FORMAT | HandIn::FORMAT) => Some(Self::Report),
            _ => Lesson::from_file("", bytes).is_ok().then_some(Self::Lesson),
        }
    }

    /// What a file's name suggests. Weights and checkpoints are named alike.
    pub fn by_name(name: &str) -> Option<Self> {
        let extension = name.rsplit_once('.')?.1;
        [Self::Lesson, Self::Report, Self::Weights]
            .into_iter()
            .find(|kind| kind.extension().eq_ignore_ascii_case(extension))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Lesson => "toml",
            Self::Report => "json",
            Self::Weights | Self::Checkpoint => "safetensors",
        }
    }
}
