//! A visit as it is stored: a small table of contents, and a file for each large part. A part's name changes
//! whenever its content does, so only what is new is written. The page and the window store the same files.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::action::Tab;
use super::run::Origin;
use super::snapshot;
use crate::config::Config;
use crate::device::KernelProfile;
use crate::device::benchmark::Benchmark;
use crate::error::{Error, Result};
use crate::lab::Classified;
use crate::trace::Choices;
use crate::train::{Evaluation, Preview};
use crate::versioned::read_versioned;

const FORMAT: &str = "loaderlab-visit";
const VERSION: u32 = 1;

/// By their names.
pub type Files = BTreeMap<String, Vec<u8>>;

/// All that was stored for a page or a window that opens.
#[derive(Default)]
pub struct Kept {
    /// These two are shared by all tabs.
    pub history: Option<String>,
    pub progress: Option<String>,
    pub visit: Option<Visit>,
}

pub struct Visit {
    pub(super) contents: Contents,
    pub(super) parts: Files,
}

/// A field called `part` has the name of a file.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Contents {
    /// The oldest first.
    pub runs: Vec<KeptRun>,
    pub study: Option<KeptStudy>,
    pub traces: Option<KeptTraces>,
    pub marks: Option<KeptMarks>,
    pub attempt: Option<KeptAttempt>,
    pub left_case: Option<KeptAttempt>,
    pub lesson_files: Vec<KeptFile>,
    pub initial_weights: Option<KeptFile>,
    /// The name of the data that the user picked.
    pub data: Option<String>,
    pub tab: Option<Tab>,
    pub sweep_axes: Option<[(String, String); 2]>,
    pub most_workers: String,
    pub kernel_times: Option<(Config, KernelProfile)>,
    pub benchmark: Option<Box<Benchmark>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct KeptRun {
    pub origin: Origin,
    /// In the history.
    pub number: Option<u32>,
    pub is_selected: bool,
    pub is_pinned: bool,
    pub report_part: String,
    pub pictures_part: Option<String>,
    /// With its step.
    pub checkpoint_part: Option<(String, u64)>,
}

/// What a run shows besides its report.
#[derive(Serialize, Deserialize)]
pub(super) struct Pictures {
    pub preview: Option<Preview>,
    pub evaluation: Option<Box<Evaluation>>,
    pub classified: Option<Classified>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct KeptStudy {
    pub part: String,
    /// The name of the file that it was opened from.
    pub file: Option<String>,
    /// Whether it ran on the data that the visit has, if that is known.
    pub is_of_this_data: Option<bool>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct KeptTraces {
    pub part: String,
    pub choices: Choices,
}

#[derive(Serialize, Deserialize)]
pub(super) struct KeptMarks {
    pub part: String,
    pub student: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct KeptAttempt {
    pub part: String,
    /// As the address has it.
    pub lesson: String,
    pub prediction: Option<usize>,
    pub is_over: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct KeptFile {
    pub part: String,
    pub name: String,
}

#[derive(Serialize, Deserialize)]
struct ContentsFile {
    format: String,
    version: u32,
    contents: Contents,
}

impl Visit {
    /// A front end keeps this many, and none for longer than this.
    pub const MOST_KEPT: usize = 12;
    pub const MOST_AGE: Duration = Duration::from_secs(30 * 24 * 3600);

    pub const CONTENTS_FILE: &str = "visit.json";
    pub const SNAPSHOT_FILE: &str = "snapshot.json";
    pub const SNAPSHOT_CHECKPOINT_FILE: &str = "snapshot.safetensors";

    /// Also takes the files of a snapshot, which is what was stored before there were visits.
    pub fn read(mut parts: Files) -> Result<Self> {
        match parts.remove(Self::CONTENTS_FILE) {
            Some(json) => {
                Ok(Self { contents: read_versioned::<ContentsFile>(&json, FORMAT, VERSION)?.contents, parts })
            }
            None if parts.contains_key(Self::SNAPSHOT_FILE) => snapshot::migrate(parts),
            None => Err(Error::file(t!(visit_is_gone))),
        }
    }

    /// A new window is a new start, with the last one's work at hand.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn for_a_new_start(mut self) -> Self {
        for run in &mut self.contents.runs {
            run.is_selected = false;
        }
        self.contents.attempt.take_if(|attempt| attempt.is_over);
        self.contents.tab = None;
        self.contents.data = None;
        self
    }
}

/// What a front end has to do to bring the stored visit up to date, all of it or none.
#[derive(Debug)]
pub struct Changes {
    pub written: Files,
    /// The names of all the visit's files. Any other is to be removed.
    pub names: BTreeSet<String>,
}

/// Knows what the front end has been given.
#[derive(Default)]
pub(super) struct Keeper {
    names: BTreeSet<String>,
    contents: Vec<u8>,
    /// Storage has refused the files of `names`.
    pub is_failing: bool,
}

/// Collects a visit's parts. Their bytes are made only if they are new.
#[derive(Default)]
pub(super) struct Parts<'a>(Vec<(String, Maker<'a>)>);

type Maker<'a> = Box<dyn FnOnce() -> Vec<u8> + 'a>;

impl<'a> Parts<'a> {
    pub fn add(&mut self, name: String, bytes: impl FnOnce() -> Vec<u8> + 'a) -> String {
        self.0.push((name.clone(), Box::new(bytes)));
        name
    }
}

impl Keeper {
    pub fn changes(&mut self, contents: Contents, Parts(parts): Parts) -> Option<Changes> {
        // A visit in which nothing was done must not push another out of storage.
        let has_work = !parts.is_empty()
            || contents.data.is_some()
            || contents.benchmark.is_some()
            || contents.kernel_times.is_some();
        if self.names.is_empty() && !has_work {
            return None;
        }
        let json = to_json(&ContentsFile { format: FORMAT.into(), version: VERSION, contents });
        // Storage that has failed is tried again, with all the parts, whenever there is a new one.
        let has_new_part = parts.iter().any(|(name, _)| !self.names.contains(name));
        if json == self.contents || (self.is_failing && !has_new_part) {
            return None;
        }
        let mut changes = Changes { written: Files::new(), names: BTreeSet::new() };
        for (name, bytes) in parts {
            if self.is_failing || !self.names.contains(&name) {
                changes.written.insert(name.clone(), bytes());
            }
            changes.names.insert(name);
        }
        changes.written.insert(Visit::CONTENTS_FILE.into(), json.clone());
        changes.names.insert(Visit::CONTENTS_FILE.into());
        *self = Self { names: changes.names.clone(), contents: json, is_failing: false };
        Some(changes)
    }
}

pub(super) fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("what is stored has only string keys")
}
