//! How a recording ended, as `probe/loaderlab_probe/launcher/outcome.py` tells it, and the words for that.

use std::path::PathBuf;

use serde::Deserialize;

use crate::cli::print;
use crate::diagnosis::Place;
use crate::error::Error;
use crate::trace::Hang;

#[derive(Deserialize)]
pub struct Outcome {
    pub ending: Ending,
    /// Negative for a signal.
    status: Option<i64>,
    pub has_torch: bool,
    /// Those that have a trace.
    pub ranks: Vec<u32>,
    /// Files that another `record`, with other ranks of the job, has been told to write too.
    pub shared_outputs: Vec<PathBuf>,
    /// The sampled lines of the user's own code, with their source.
    pub lines: Vec<Place>,
    hang: Option<Hang>,
    refusal: Option<Refusal>,
    pub restored: Option<Restored>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Enough,
    Ended,
    Stopped,
    Hung,
    Refused,
    Failed,
}

#[derive(Deserialize)]
struct Refusal {
    reason: Reason,
    subject: String,
    cause: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reason {
    NoRoom,
    CannotKeep,
    Database,
    OwnStore,
    Container,
    Gateway,
    Unguarded,
    CannotStart,
}

#[derive(Deserialize)]
pub struct Restored {
    put_back: usize,
    removed: usize,
    example: Option<String>,
    shared: usize,
    /// Each with where its original is now.
    set_aside: Vec<(String, String)>,
    /// Each with the cause.
    failed: Vec<(String, String)>,
}

impl Outcome {
    pub fn error(&self) -> Option<Error> {
        if let Some(refusal) = &self.refusal {
            return Some(refusal.error());
        }
        if let Some(hang) = &self.hang {
            let mut lines = vec![t!(record_hung, time = hang.time())];
            lines.extend(hang.lines());
            if !self.has_torch {
                lines.push(t!(record_no_torch));
            }
            return Some(Error::worker(lines.join("\n")));
        }
        if self.ending == Ending::Failed {
            return Some(Error::worker(t!(record_probe_failed)));
        }
        let status = match self.status? {
            0 => return None,
            signal @ ..0 => format!("signal: {}", -signal),
            code => format!("exit status: {code}"),
        };
        Some(Error::worker(if self.has_torch {
            t!(record_script_failed, status)
        } else {
            t!(record_failed_before_torch, status)
        }))
    }
}

impl Refusal {
    fn error(&self) -> Error {
        let (path, program, cause) = (&self.subject, &self.subject, &self.cause);
        match self.reason {
            Reason::NoRoom => Error::file(t!(guard_no_room, path)),
            Reason::CannotKeep => Error::file(t!(guard_cannot_keep, path, cause)),
            Reason::Database => Error::file(t!(guard_database, path)),
            Reason::OwnStore => Error::file(t!(guard_own_store, path)),
            Reason::Container => Error::file(t!(guard_container, path)),
            Reason::Gateway => Error::settings(t!(guard_gateway, program)),
            Reason::Unguarded => Error::settings(t!(guard_unguarded, program)),
            Reason::CannotStart => Error::file(t!(record_cannot_start, program, cause)),
        }
    }
}

impl Restored {
    pub fn is_nothing(&self) -> bool {
        self.example.is_none() && self.shared == 0 && self.set_aside.is_empty() && self.failed.is_empty()
    }

    pub fn print(&self) {
        if let Some(example) = &self.example {
            print::to_stderr(&t!(guard_undone, put_back = self.put_back, removed = self.removed, example));
        }
        if self.is_nothing() {
            print::to_stderr(&t!(guard_nothing_changed));
        }
        if self.shared > 0 {
            print::note(&t!(guard_shared, files = self.shared));
        }
        for (path, place) in &self.set_aside {
            print::note(&t!(guard_set_aside, path, place));
        }
        for (path, cause) in &self.failed {
            print::note(&t!(guard_not_put_back, path, cause));
        }
    }
}
