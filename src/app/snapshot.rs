//! What is on screen, in a small file that carries it over a reload or to the next window.

use serde::{Deserialize, Serialize};

use super::run::{Run, SavedCheckpoint};
use super::traces::OpenTrace;
use crate::error::Result;
use crate::report::{Ending, Report};
use crate::study::Study;
use crate::versioned::read_versioned;

const FORMAT: &str = "loaderlab-snapshot";
const VERSION: u32 = 1;
/// A browser stores about 5 MB for a tab, and a step takes up to 1 kB.
const MOST_STEPS: usize = 2000;
const MOST_DIAGNOSIS_BYTES: usize = 2_000_000;

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    format: String,
    version: u32,
    pub run: Option<StoredRun>,
    /// Without its steps.
    pub study: Option<Study>,
    /// The trace on show: the names of its runs, and its file.
    #[serde(default)]
    pub diagnosis: Option<(Vec<String>, String)>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredRun {
    /// The report's name, if the run was opened from one.
    pub file: Option<String>,
    /// In the history.
    pub number: Option<u32>,
    pub report: Report,
    /// The checkpoint is too large for this file, and another tab may have stored its own since.
    checkpoint: Option<CheckpointMark>,
}

#[derive(Serialize, Deserialize)]
struct CheckpointMark {
    step: u64,
    crc32: u32,
}

impl Snapshot {
    pub fn write(run: Option<&Run>, study: Option<&Study>, trace: Option<&OpenTrace>) -> String {
        let stored = |run: &Run| {
            let mut report = run.report().abridged(MOST_STEPS);
            report.ending.get_or_insert(Ending::Stopped);
            let mark = |it: &SavedCheckpoint| CheckpointMark {
                step: it.step,
                crc32: crc32fast::hash(&it.file.bytes.0),
            };
            let checkpoint = run.checkpoint.as_ref().map(mark);
            StoredRun { file: run.file_name().map(String::from), number: run.number, report, checkpoint }
        };
        let study = study.map(Study::without_steps);
        let opened = trace.map(|it| &it.opened).filter(|it| it.json.0.len() <= MOST_DIAGNOSIS_BYTES);
        let diagnosis = opened.map(|it| (it.names.clone(), String::from_utf8_lossy(&it.json.0).into()));
        let snapshot =
            Self { diagnosis, format: FORMAT.into(), version: VERSION, run: run.map(stored), study };
        serde_json::to_string(&snapshot).expect("a snapshot has only string keys")
    }

    pub fn read(json: &str) -> Result<Self> {
        let mut snapshot: Self = read_versioned(json.as_bytes(), FORMAT, VERSION)?;
        let of_study = snapshot.study.iter_mut().flat_map(|study| &mut study.runs);
        for report in snapshot.run.iter_mut().map(|run| &mut run.report).chain(of_study) {
            report.take_in()?;
        }
        Ok(snapshot)
    }
}

impl StoredRun {
    /// `bytes` as its checkpoint, if that is what they are.
    pub fn checkpoint(&self, bytes: Vec<u8>) -> Option<SavedCheckpoint> {
        let mark = self.checkpoint.as_ref().filter(|mark| mark.crc32 == crc32fast::hash(&bytes))?;
        Some(SavedCheckpoint::new(mark.step, bytes))
    }
}
