//! Putting a user's files back after a recording that was killed along with its guard.
//! The probe does the work. This only sees whether there may be any, since every start of loaderlab asks.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, io};

use serde::Deserialize;

use super::outcome::Restored;
use super::python;
use crate::cli::print;
use crate::error::{Error, Result};

#[derive(Deserialize)]
struct Recording {
    python: PathBuf,
}

pub fn put_right() {
    let killed = killed_recordings();
    if killed.is_empty() && !is_below_a_store() {
        return;
    }
    let read = |file: &PathBuf| serde_json::from_slice::<Recording>(&fs::read(file).ok()?).ok();
    match restore(killed.iter().filter_map(read).map(|it| it.python).collect()) {
        Ok(restored) if restored.is_nothing() => {}
        Ok(restored) => {
            print::to_stderr(&t!(guard_put_right));
            restored.print();
        }
        Err(error) => print::note(&t!(guard_not_put_right, error)),
    }
}

fn restore(pythons: Vec<PathBuf>) -> Result<Restored> {
    let failed = |cause: io::Error| Error::file(t!(record_cannot_prepare, cause));
    let (_folder, mut probe) =
        python::probe_for("--put-right-in", &python::find(pythons)?).map_err(failed)?;
    let output = probe.stderr(Stdio::inherit()).output().map_err(failed)?;
    serde_json::from_slice(&output.stdout).map_err(|_| Error::worker(t!(record_launcher_failed)))
}

/// A recording holds the lock on its file for as long as it runs.
fn killed_recordings() -> Vec<PathBuf> {
    let state = env::var_os("XDG_STATE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let Some(state) = state.or_else(|| Some(dirs::home_dir()?.join(".local/state"))) else {
        return Vec::new();
    };
    let files = fs::read_dir(state.join("loaderlab/recordings")).into_iter().flatten().flatten();
    files.map(|entry| entry.path()).filter(|file| !is_locked(file)).collect()
}

fn is_locked(file: &Path) -> bool {
    File::open(file).is_ok_and(|file| matches!(file.try_lock_shared(), Err(fs::TryLockError::WouldBlock)))
}

/// A container's home folder dies with it, while the store on its volume is still there.
fn is_below_a_store() -> bool {
    #[cfg(unix)]
    // SAFETY: this only reads a number, and cannot fail.
    let user = unsafe { libc::getuid() };
    #[cfg(not(unix))]
    let user = 0;
    let name = format!(".loaderlab-guard-{user}");
    env::current_dir().is_ok_and(|here| here.ancestors().any(|folder| folder.join(&name).is_dir()))
}
