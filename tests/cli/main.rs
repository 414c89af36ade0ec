//! The `loaderlab` program, as a user runs it.

mod checkpoints;
mod data;
mod errors;
mod files;
mod kernels;
mod language;
mod lessons;
#[cfg(target_os = "linux")]
mod limits;
mod printed;
mod reports;
mod traces;

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A network and a run small enough to take a moment.
const SMALL: &str = "--model conv:4:3:4,relu,flatten,linear --batch-size 8 --evaluate=False";

/// An empty folder to run the program in.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Makes the folders in its name too.
    fn write(&self, name: &str, content: &[u8]) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_loaderlab"));
        command.args(words.split_whitespace()).current_dir(&self.0).env("LANGUAGE", "en");
        // On Linux, what a test tunes stays out of the user's cache.
        command.env("XDG_CACHE_HOME", self.0.path().join(".cache"));
        command.env("MESA_SHADER_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"));
        command
    }

    /// What the program prints, having succeeded.
    fn run(&self, words: &str) -> String {
        let Output { status, stdout, stderr } = self.command(words).output().unwrap();
        assert!(status.success(), "{words}: {status}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// Expects the program to fail with this status, and to say all of `expected` on stderr.
    fn fails(&self, words: &str, code: i32, expected: &[&str]) {
        let Output { status, stderr, .. } = self.command(words).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert_eq!(status.code(), Some(code), "{words}: {stderr}");
        assert!(expected.iter().all(|text| stderr.contains(text)), "{words}: {stderr}");
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }
}

/// One field of each of a report's steps.
fn column(report: &Value, field: &str) -> Vec<f64> {
    report["steps"].as_array().unwrap().iter().map(|step| step[field].as_f64().unwrap()).collect()
}
