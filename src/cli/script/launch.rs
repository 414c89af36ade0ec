//! Has the probe's launcher run a user's command. This is the front of `probe/loaderlab_probe/protocol.py`.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{io, thread};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tempfile::TempDir;

use super::outcome::Outcome;
use super::{python, recovery};
use crate::cli::print;
use crate::error::{Error, Result};

const LOOK_EVERY: Duration = Duration::from_millis(20);
const PROGRESS_EVERY: Duration = Duration::from_secs(5);
const SLOW_START: Duration = Duration::from_secs(30);

pub struct Launched {
    folder: TempDir,
    pub outcome: Outcome,
}

#[derive(Deserialize)]
struct Progress {
    batches: u64,
    /// How long the launcher waits for the first steps, in seconds.
    patience: f64,
}

impl Launched {
    /// Returns once the command has been ended and its files put back. `stop` asks for that at once.
    pub fn run(python: &Path, command: &[OsString], options: &Value, stop: &AtomicBool) -> Result<Self> {
        let failed = |cause: io::Error| Error::file(t!(record_cannot_prepare, cause));
        let (folder, mut launcher) = python::probe_for("--launch-in", python).map_err(failed)?;
        let path = |name: &str| folder.path().join(name);
        fs::write(path("options.json"), options.to_string()).map_err(failed)?;
        let lifeline = File::create(path("front")).map_err(failed)?;
        lifeline.lock().map_err(failed)?;

        let mut launcher = launcher.args(command).spawn().map_err(failed)?;
        let mut teller = Teller::new();
        while launcher.try_wait().map_err(failed)?.is_none() {
            if stop.load(Ordering::Relaxed) {
                // On a full disk, letting go of the lock has to say it.
                _ = File::create(path("stop")).map(drop).or_else(|_| lifeline.unlock());
            } else {
                teller.tell(&path("progress"));
            }
            thread::sleep(LOOK_EVERY);
        }
        match read_json(&path("outcome.json")) {
            Some(outcome) => Ok(Self { folder, outcome }),
            None => {
                recovery::put_right();
                Err(Error::worker(t!(record_launcher_failed)))
            }
        }
    }

    pub fn trace(&self, rank: u32) -> PathBuf {
        self.folder.path().join(format!("trace-{rank}.json"))
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Tells of progress only when there is some, since the terminal is the script's.
struct Teller {
    began: Instant,
    looked: Instant,
    told: Option<u64>,
}

impl Teller {
    fn new() -> Self {
        Self { began: Instant::now(), looked: Instant::now(), told: None }
    }

    fn tell(&mut self, file: &Path) {
        if self.looked.elapsed() < PROGRESS_EVERY {
            return;
        }
        self.looked = Instant::now();
        let Some(Progress { batches, patience }) = read_json(file) else { return };
        if self.told == Some(batches) || (batches == 0 && self.began.elapsed() < SLOW_START) {
            return;
        }
        self.told = Some(batches);
        let text = match batches {
            0 => t!(record_waiting, time = format!("{patience} s")),
            _ => t!(record_progress, batches),
        };
        // The script may be in the middle of a line, as with a progress bar.
        print::to_stderr(&format!("\n{text}"));
    }
}
