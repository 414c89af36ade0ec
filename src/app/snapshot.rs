//! What was stored before there were visits: the run, the study and the trace on show, and one checkpoint.

use serde::Deserialize;

use super::run::Origin;
use super::visit::{Contents, Files, KeptRun, KeptStudy, KeptTraces, Visit, to_json};
use crate::error::Result;
use crate::report::Report;
use crate::study::Study;
use crate::trace::Choices;
use crate::versioned::read_versioned;

const FORMAT: &str = "loaderlab-snapshot";
const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Snapshot {
    run: Option<StoredRun>,
    study: Option<Study>,
    /// The names of its runs, and its file.
    #[serde(default)]
    diagnosis: Option<(Vec<String>, String)>,
}

#[derive(Deserialize)]
struct StoredRun {
    /// The report's name, if the run was opened from one.
    file: Option<String>,
    number: Option<u32>,
    report: Report,
    checkpoint: Option<CheckpointMark>,
}

/// All tabs shared one checkpoint, so it may be another's.
#[derive(Deserialize)]
struct CheckpointMark {
    step: u64,
    crc32: u32,
}

pub fn migrate(mut parts: Files) -> Result<Visit> {
    let Snapshot { run, study, diagnosis } = read_versioned(&parts[Visit::SNAPSHOT_FILE], FORMAT, VERSION)?;
    let checkpoint_crc32 = parts.get(Visit::SNAPSHOT_CHECKPOINT_FILE).map(|bytes| crc32fast::hash(bytes));
    let mut add = |name: &str, bytes| {
        parts.insert(name.into(), bytes);
        name.to_owned()
    };
    let mut contents = Contents::default();
    if let Some(StoredRun { file, number, report, checkpoint }) = run {
        let checkpoint = checkpoint.filter(|mark| Some(mark.crc32) == checkpoint_crc32);
        contents.runs.push(KeptRun {
            origin: file.map_or(Origin::Playground, Origin::File),
            number,
            is_selected: true,
            is_pinned: false,
            report_part: add("run", report.to_json().into()),
            pictures_part: None,
            checkpoint_part: checkpoint.map(|mark| (Visit::SNAPSHOT_CHECKPOINT_FILE.into(), mark.step)),
        });
    }
    if let Some(study) = study {
        contents.study =
            Some(KeptStudy { part: add("study", study.to_json().into()), file: None, is_of_this_data: None });
    }
    if let Some((names, json)) = diagnosis {
        let fields = json.strip_prefix('{').unwrap_or_default().as_bytes();
        let file = [br#"{"names":"#, &to_json(&names)[..], b",", fields].concat();
        contents.traces = Some(KeptTraces { part: add("traces", file), choices: Choices::default() });
    }
    Ok(Visit { contents, parts })
}
