//! A Python for the probe's launcher, and the temporary folder in which it works.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use tempfile::TempDir;

use super::PROBE;
use crate::error::{Error, Result};

const USUAL_NAMES: [&str; 2] = ["python3", "python"];

/// The command's own, or the one beside it, as in an environment that has not been activated.
pub fn near(program: &Path) -> Vec<PathBuf> {
    let is_python = program.file_name().and_then(OsStr::to_str).is_some_and(|it| it.starts_with("python"));
    let mut found = if is_python { vec![program.to_owned()] } else { Vec::new() };
    found.extend(USUAL_NAMES.map(|name| program.with_file_name(name)));
    found
}

/// The first of these that is new enough, or else the one that loaderlab was installed with, or one on the PATH.
pub fn find(mut candidates: Vec<PathBuf>) -> Result<PathBuf> {
    if let Ok(own) = env::current_exe() {
        candidates.extend(near(&own));
    }
    candidates.extend(USUAL_NAMES.iter().filter_map(|name| which::which_all(name).ok()).flatten());
    candidates.into_iter().find(|it| is_new_enough(it)).ok_or_else(|| Error::file(t!(record_no_python)))
}

fn is_new_enough(python: &Path) -> bool {
    let mut check = Command::new(python);
    check.args(["-I", "-S", "-c", "import sys; sys.exit(sys.version_info < (3, 9))"]);
    check.stdin(Stdio::null()).output().is_ok_and(|output| output.status.success())
}

/// A new folder with the probe in it, and the command that has the probe do `task` there.
pub fn probe_for(task: &str, python: &Path) -> io::Result<(TempDir, Command)> {
    let folder = TempDir::with_prefix("loaderlab-")?;
    let file = folder.path().join("probe.py");
    fs::write(&file, PROBE)?;
    let mut command = Command::new(python);
    // Without -I, a module of the user's could take the place of one from the standard library.
    command.arg("-I").arg(file).arg(task).arg(folder.path());
    Ok((folder, command))
}
