//! Starts the probe's historian, and reads what it writes. `probe/loaderlab_probe/historian/` is its other side.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver};
use std::{fs, thread};

use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::cli::script::python;
use crate::diagnosis::{Place, Source};
use crate::error::{Error, Result};

pub struct Historian {
    folder: TempDir,
    process: Child,
    /// The numbers of the signals that it has had.
    #[cfg_attr(not(unix), allow(dead_code, reason = "Windows has no signals to pass on"))]
    pub signals: Mutex<Receiver<u8>>,
}

/// What it has written most lately.
#[derive(Deserialize)]
pub struct Edition {
    pub number: u64,
    /// Each has a trace.
    pub ranks: Vec<u32>,
    pub world_size: usize,
    /// With their source, which is only for the terminal.
    pub lines: Vec<Place>,
}

impl Historian {
    /// Returns once it takes pieces.
    pub fn start(python: &Path, source: Source, with_source: bool) -> Result<Self> {
        let failed = |cause: io::Error| Error::file(t!(record_cannot_prepare, cause));
        let (folder, mut command) = python::probe_for("--keep-history-in", python).map_err(failed)?;
        let options = json!({"source": source, "with_source": with_source});
        fs::write(folder.path().join("options.json"), options.to_string()).map_err(failed)?;
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(failed)?;
        let mut said = process.stdout.take().expect("it was piped");
        said.read_exact(&mut [0]).map_err(failed)?;
        let (tell, signals) = mpsc::channel();
        thread::spawn(move || {
            let mut number = [0];
            while said.read_exact(&mut number).is_ok() && tell.send(number[0]).is_ok() {}
        });
        Ok(Self { folder, process, signals: Mutex::new(signals) })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn trace(&self, rank: u32) -> PathBuf {
        self.folder().join(format!("trace-{rank}.json"))
    }

    pub fn edition(&self) -> Option<Edition> {
        serde_json::from_slice(&fs::read(self.folder().join("outcome.json")).ok()?).ok()
    }

    /// It never sees half of the file.
    pub fn give(&self, name: &str, content: &Value) -> io::Result<()> {
        let unfinished = self.folder().join("given.part");
        fs::write(&unfinished, content.to_string())?;
        fs::rename(unfinished, self.folder().join(name))
    }

    /// Has it take in what is left. If it has failed, that leaves what it wrote before.
    pub fn finish(&mut self) -> Result<Edition> {
        if let Some(mut listener) = self.process.stdin.take() {
            _ = listener.write_all(b"\n");
        }
        let has_failed = !self.process.wait().is_ok_and(|status| status.success());
        match self.edition() {
            Some(edition) if !edition.ranks.is_empty() => Ok(edition),
            _ if has_failed => Err(Error::worker(t!(watch_historian_failed))),
            _ => Err(Error::file(t!(watch_no_steps))),
        }
    }
}
