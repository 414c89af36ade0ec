//! The one way in for files that the user picks or drops. They are read and recognised here, on a worker and with no
//! effect on the app. Our own files open as what they are at any door. Others open only where they were asked for.

use std::cell::RefCell;
use std::ops::ControlFlow;

use futures::StreamExt;
use serde::{Deserialize, Serialize};

use super::protocol::NamedFile;
use crate::error::{Error, Result};
use crate::kind::{Kind, is_named_as_json, is_named_as_picture};
use crate::platform::{Entry, File, Inbox, Service};
use crate::text::{sentences, shortened};
use crate::trace::{Input, each_member};

/// Of many files, the beginnings of this many are read, and in an archive the names of this many.
const MOST_READ: usize = 32;
const MOST_NAMES: usize = 2000;
/// The page and the trainer each hold a copy, in an address space of 4 GB.
const MOST_WHOLE_BYTES: u64 = 1_000_000_000;

/// One of loaderlab's own files that is opened whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileKind {
    Lesson,
    /// Or a study, which is several.
    Report,
    Weights,
    Checkpoint,
}

/// What the button was for, or the place where the files were dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Asked {
    File(FileKind),
    Traces,
    HandIns,
    Data,
    /// One to classify.
    Picture,
    /// A picture to classify, or else data.
    Anything,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Recognised {
    File(FileKind, NamedFile),
    Traces,
    HandIns,
    Picture,
    Data,
}

/// Enough of some files to tell what they are together. A folder may have a million.
#[derive(Debug, Serialize, Deserialize)]
pub struct Sample {
    asked: Asked,
    /// Of the first file, or of their folder.
    name: String,
    is_one_file: bool,
    files: Vec<(String, File)>,
    names: Names,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Names {
    pictures: usize,
    json: usize,
    others: usize,
}

pub struct Door;

impl Service for Door {
    const NAME: &'static str = "door";
    #[cfg(target_arch = "wasm32")]
    const BINARY: Option<&'static str> = Some("traces");
    type Request = Sample;
    type Reply = Result<Recognised>;

    async fn serve(mut requests: Inbox<Sample>, reply: impl Fn(Result<Recognised>) + 'static) {
        while let Some(sample) = requests.next().await {
            reply(sample.recognise().await);
        }
    }
}

impl FileKind {
    pub fn of(kind: Kind) -> Option<Self> {
        match kind {
            Kind::Lesson => Some(Self::Lesson),
            Kind::Report | Kind::LessonReport | Kind::HandIn => Some(Self::Report),
            Kind::Weights => Some(Self::Weights),
            Kind::Checkpoint => Some(Self::Checkpoint),
            _ => None,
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

impl Names {
    /// Says whether the file is worth reading.
    fn count(&mut self, path: &str) -> bool {
        if is_named_as_picture(path) {
            self.pictures += 1;
            false
        } else if is_named_as_json(path) {
            self.json += 1;
            self.json <= MOST_READ
        } else {
            self.others += 1;
            self.others <= MOST_READ
        }
    }
}

impl Sample {
    pub fn of(asked: Asked, entries: &[Entry]) -> Self {
        let name = entries.first().and_then(|entry| entry.path.split('/').next()).unwrap_or_default().into();
        let is_one_file = matches!(entries, [Entry { file: Some(_), path }] if !path.contains('/'));
        let mut sample = Self { asked, name, is_one_file, files: Vec::new(), names: Names::default() };
        for Entry { path, file } in entries {
            if let Some(file) = file
                && (sample.names.count(path) || is_one_file)
            {
                sample.files.push((path.clone(), file.clone()));
            }
        }
        sample
    }

    pub async fn recognise(mut self) -> Result<Recognised> {
        let kind_of = |(path, file): &(String, File)| Input::of_file(file.clone())?.kind(path);
        if !self.is_one_file {
            let kinds = Vec::from_iter(self.files.iter().filter_map(|file| kind_of(file).ok()));
            return self.several(&kinds);
        }
        match kind_of(&self.files[0]) {
            Ok(Kind::Zip | Kind::Tar) => {
                let kinds = self.look_inside().await;
                self.several(&kinds)
            }
            Ok(kind) => self.one(kind),
            // The reader of data has its own limits, and its own words for a file that it cannot unpack.
            Err(_) if matches!(self.asked, Asked::Data | Asked::Anything) => Ok(Recognised::Data),
            Err(error) => Err(error.within(&self.name)),
        }
    }

    /// Damage is left for whichever reader then gets the archive to explain.
    async fn look_inside(&mut self) -> Vec<Kind> {
        let (names, mut kinds) = (RefCell::new(Names::default()), Vec::new());
        let mut is_wanted = |path: &str| match &mut *names.borrow_mut() {
            names if names.pictures + names.json + names.others == MOST_NAMES => ControlFlow::Break(()),
            names => ControlFlow::Continue(names.count(path)),
        };
        let mut take = async |path: &str, member: Result<Input<'_>>| {
            kinds.extend(member.and_then(|mut member| member.kind(path)));
        };
        _ = each_member(&self.name, &self.files[0].1, &mut is_wanted, &mut take).await;
        self.names = names.into_inner();
        kinds
    }

    fn one(&self, kind: Kind) -> Result<Recognised> {
        let is_for_data = matches!(self.asked, Asked::Data | Asked::Anything);
        Ok(match (kind, self.asked) {
            (Kind::HandIn, _) | (Kind::LessonReport, Asked::HandIns) => Recognised::HandIns,
            _ if let Some(ours) = FileKind::of(kind) => Recognised::File(ours, self.whole()?),
            // The reader of traces knows best what to say of other profilers' files.
            _ if is_of_a_profiler(kind) => Recognised::Traces,
            (Kind::OtherJson | Kind::Pickle | Kind::Utf16, Asked::Traces) => Recognised::Traces,
            (Kind::Empty, Asked::Traces) => Recognised::Traces,
            (Kind::Text, Asked::File(FileKind::Lesson)) => Recognised::File(FileKind::Lesson, self.whole()?),
            (Kind::Picture, Asked::Picture | Asked::Anything) | (Kind::Unknown, Asked::Picture) => {
                Recognised::Picture
            }
            (Kind::OtherJson, _) => return Err(self.refusal("json")),
            (_, Asked::Data) => Recognised::Data,
            (Kind::Picture, _) => return Err(self.refusal("picture")),
            (Kind::Document, _) => return Err(self.refusal("document")),
            (Kind::Text | Kind::Utf16, _) => return Err(self.refusal("text")),
            (Kind::Empty, _) => return Err(self.refusal("empty")),
            _ if is_for_data => Recognised::Data,
            _ => return Err(self.refusal("other")),
        })
    }

    /// `kinds` are of the files that were read, loose or in an archive.
    fn several(&self, kinds: &[Kind]) -> Result<Recognised> {
        let Names { pictures, json, others } = self.names;
        // A class may send a few screenshots, and a data set may have a stray file of ours.
        let are_pictures = pictures > 0 && pictures >= 2 * json;
        let has_hand_ins = kinds.iter().any(|kind| matches!(kind, Kind::HandIn | Kind::LessonReport));
        let has_traces = kinds.iter().copied().any(is_of_a_profiler);
        let is_only_json = json > 0 && pictures + others == 0;
        Ok(match self.asked {
            Asked::HandIns if has_hand_ins || kinds.contains(&Kind::Zip) => Recognised::HandIns,
            Asked::Traces if has_traces => Recognised::Traces,
            _ if has_hand_ins && !are_pictures => Recognised::HandIns,
            _ if has_traces && !are_pictures => Recognised::Traces,
            _ if is_only_json && kinds.contains(&Kind::Report) => return Err(self.refusal("reports")),
            Asked::Data | Asked::Anything if is_only_json => return Err(self.refusal("several")),
            Asked::Data | Asked::Anything => Recognised::Data,
            _ if are_pictures => return Err(self.refusal("pictures")),
            Asked::Traces => Recognised::Traces,
            Asked::HandIns => Recognised::HandIns,
            Asked::File(_) | Asked::Picture => return Err(self.refusal("several")),
        })
    }

    fn whole(&self) -> Result<NamedFile> {
        let file = &self.files[0].1;
        let read = || match file.size()? {
            size @ ..=MOST_WHOLE_BYTES => file.read(0, size as usize),
            _ => Err(Error::file(t!(page_file_too_large))),
        };
        Ok(NamedFile::new(&self.name, read().map_err(|error| error.within(&self.name))?.into()))
    }

    fn refusal(&self, found: &str) -> Error {
        let asked = match self.asked {
            Asked::File(FileKind::Lesson) => "lesson",
            Asked::File(FileKind::Report) => "report",
            Asked::File(FileKind::Weights | FileKind::Checkpoint) => "weights",
            Asked::Traces => "traces",
            Asked::HandIns => "hand_ins",
            Asked::Picture => "picture",
            Asked::Data | Asked::Anything => "data",
        };
        Error::file(sentences(&[
            t!(door_found, name = shortened(&self.name, 80), found),
            t!(door_asked, asked),
        ]))
    }
}

fn is_of_a_profiler(kind: Kind) -> bool {
    matches!(kind, Kind::Trace | Kind::Diagnosis | Kind::Nsight | Kind::TensorBoard | Kind::MemorySnapshot)
}
