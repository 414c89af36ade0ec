//! Has the probe's launcher run a user's command. This is the front of `probe/loaderlab_probe/protocol.py`.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{io, thread};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::outcome::Outcome;
use super::{python, recovery};
use crate::cli::print;
use crate::diagnosis::Knobs;
use crate::error::{Error, Result};
use crate::platform;

const LOOK_EVERY: Duration = Duration::from_millis(30);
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
    is_trying: bool,
}

impl Launched {
    /// Returns once the command has been ended and its files put back. `stop` asks for that at once.
    /// `plan` is given the trace so far whenever the script asks what to try next.
    pub async fn run(
        python: &Path,
        command: &[OsString],
        options: &Value,
        stop: &AtomicBool,
        mut plan: impl AsyncFnMut(PathBuf) -> Vec<Knobs>,
    ) -> Result<Self> {
        let failed = |cause: io::Error| Error::file(t!(record_cannot_prepare, cause));
        let (folder, mut launcher) = python::probe_for("--launch-in", python).map_err(failed)?;
        let path = |name: &str| folder.path().join(name);
        fs::write(path("options.json"), options.to_string()).map_err(failed)?;
        let lifeline = File::create(path("front")).map_err(failed)?;
        lifeline.lock().map_err(failed)?;

        let mut launcher = launcher.args(command).spawn().map_err(failed)?;
        let (mut teller, mut next_plan) = (Teller::new(), 1);
        while launcher.try_wait().map_err(failed)?.is_none() {
            if stop.load(Ordering::Relaxed) {
                // On a full disk, letting go of the lock has to say it.
                _ = File::create(path("stop")).map(drop).or_else(|_| lifeline.unlock());
            } else if path(&format!("request-{next_plan}")).exists() {
                let settings = json!(plan(path("trace-0.json")).await).to_string();
                // If this fails, the launcher ends the script after a while, with what has been measured.
                _ = platform::write_atomically(&path(&format!("plan-{next_plan}.json")), settings.as_bytes());
                next_plan += 1;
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
    has_told_of_trials: bool,
}

impl Teller {
    fn new() -> Self {
        Self { began: Instant::now(), looked: Instant::now(), told: None, has_told_of_trials: false }
    }

    fn tell(&mut self, file: &Path) {
        let Some(Progress { batches, patience, is_trying }) = read_json(file) else { return };
        if is_trying && !self.has_told_of_trials {
            self.has_told_of_trials = true;
            print::to_stderr(&format!("\n{}", t!(record_trying)));
        }
        if is_trying || self.looked.elapsed() < PROGRESS_EVERY {
            return;
        }
        self.looked = Instant::now();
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
