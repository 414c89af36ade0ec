//! Finding and running other programs, from the repository's root and with chosen tools first on PATH.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Result;

/// The repository's root.
pub fn root() -> PathBuf {
    // Cargo's value at run time stays right when the checkout has moved since xtask was compiled.
    let xtask = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    Path::new(&xtask).parent().expect("xtask is inside the repository").to_owned()
}

/// The environment that commands run in: this process's, plus the tools that were set up.
pub struct Shell {
    path: Vec<PathBuf>,
    variables: Vec<(&'static str, OsString)>,
}

impl Shell {
    pub fn new() -> Self {
        let path = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        Self { path, variables: Vec::new() }
    }

    /// Puts the programs of an installed package ahead of all others.
    pub fn use_prefix(&mut self, prefix: &Path) {
        // On Windows, conda and venv spread programs over several folders.
        let folders: &[&str] = if cfg!(windows) { &["", "Library/bin", "Scripts", "bin"] } else { &["bin"] };
        self.path.splice(0..0, folders.iter().map(|folder| prefix.join(folder)));
    }

    pub fn set(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.variables.push((name, value.into()));
    }

    pub fn find(&self, program: &str) -> Option<PathBuf> {
        let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ".bat"] } else { &[""] };
        self.path
            .iter()
            .flat_map(|folder| endings.iter().map(move |ending| folder.join(format!("{program}{ending}"))))
            .find(|path| path.is_file())
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.find(program).unwrap_or_else(|| program.into()));
        command.current_dir(root());
        // `cargo run` describes xtask in these. Some build scripts watch them, and would run again.
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            if text == "CARGO" || text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
                command.env_remove(&name);
            }
        }
        if let Ok(path) = env::join_paths(&self.path) {
            command.env("PATH", path);
        }
        command.envs(self.variables.iter().cloned());
        command
    }

    /// Runs a line such as `cargo fmt --check`, split at spaces.
    pub fn run(&self, line: &str) -> Result {
        run(&mut self.line(line))
    }

    /// What such a line prints, if its program exists and succeeds.
    pub fn read(&self, line: &str) -> Option<String> {
        let output = self.line(line).stdin(Stdio::null()).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    pub fn line(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = self.command(words.next().unwrap_or_default());
        command.args(words);
        command
    }
}

/// Shows the command, runs it, and fails if it does.
pub fn run(command: &mut Command) -> Result {
    let program = Path::new(command.get_program()).file_stem().unwrap_or_default();
    let words: Vec<_> = [program].into_iter().chain(command.get_args()).map(OsStr::to_string_lossy).collect();
    let line = words.join(" ");
    eprintln!("$ {line}");
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`{line}` failed ({status})").into()),
        Err(error) => Err(format!("could not start `{line}`: {error}").into()),
    }
}
