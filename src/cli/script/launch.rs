//! Running a user's command with the probe in it. The other side is in `probe/loaderlab_probe.py`, whose own
//! launcher does the same.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use serde_json::Value;
use tempfile::TempDir;

use crate::error::{Error, Result};
use crate::trace::PROBE;

const SITECUSTOMIZE: &str = "import loaderlab_probe\nloaderlab_probe.install()\n";
const LOOK_EVERY: Duration = Duration::from_millis(20);
const PROGRESS_EVERY: Duration = Duration::from_secs(5);
/// For the script's processes to write what they have, and exit.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Launched {
    folder: TempDir,
    /// `None` if it was stopped.
    pub status: Option<ExitStatus>,
}

impl Launched {
    /// Returns once the recording is whole, the script has ended, or `stop` is set. `progress` gets the steps so far.
    pub fn run(
        command: &[OsString],
        options: &Value,
        stop: &AtomicBool,
        progress: impl Fn(u64),
    ) -> Result<Self> {
        let failed = |cause: io::Error| Error::file(t!(record_cannot_prepare, cause));
        let mut launched = Self { folder: TempDir::with_prefix("loaderlab-").map_err(failed)?, status: None };
        let (launcher, running) = launched.prepare(options).map_err(failed)?;
        let mut script = launched.start(command)?;
        let mut told = Instant::now();
        while !launched.is_whole() && !stop.load(Ordering::Relaxed) {
            launched.status = script.try_wait().map_err(failed)?;
            if launched.status.is_some() {
                break;
            }
            if told.elapsed() >= PROGRESS_EVERY {
                told = Instant::now();
                progress(
                    fs::read_to_string(launched.path("progress"))
                        .ok()
                        .and_then(|it| it.parse().ok())
                        .unwrap_or(0),
                );
            }
            thread::sleep(LOOK_EVERY);
        }
        // A shell or torchrun would go on, or start the script again.
        if launched.is_whole() {
            _ = script.kill();
        }
        // Every Python that the command started now exits, and lets go of `running`.
        drop(launcher);
        let since = Instant::now();
        while running.try_lock().is_err() && since.elapsed() < PATIENCE {
            thread::sleep(LOOK_EVERY);
        }
        _ = script.kill().and_then(|()| script.wait());
        Ok(launched)
    }

    fn prepare(&self, options: &Value) -> io::Result<(File, File)> {
        fs::write(self.path("loaderlab_probe.py"), PROBE)?;
        fs::write(self.path("sitecustomize.py"), SITECUSTOMIZE)?;
        fs::write(self.path("options.json"), options.to_string())?;
        let launcher = File::create(self.path("launcher"))?;
        launcher.lock()?;
        Ok((launcher, File::create(self.path("running"))?))
    }

    fn start(&self, command: &[OsString]) -> Result<Child> {
        let own_paths = env::var_os("PYTHONPATH").filter(|paths| !paths.is_empty());
        let paths =
            [self.folder.path().into()].into_iter().chain(own_paths.iter().flat_map(env::split_paths));
        let mut script = Command::new(&command[0]);
        script.args(&command[1..]).env("LOADERLAB_PROBE", self.folder.path());
        script.envs(env::join_paths(paths).map(|paths| ("PYTHONPATH", paths)));
        script.spawn().map_err(|cause| {
            Error::file(t!(record_cannot_start, program = command[0].to_string_lossy(), cause))
        })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Each with its rank and the number of ranks on this machine, from names like `trace-0-of-2.json`.
    pub fn traces(&self) -> Vec<(u32, usize, PathBuf)> {
        let read = |path: &Path| {
            let (rank, ranks) = path.file_stem()?.to_str()?.strip_prefix("trace-")?.split_once("-of-")?;
            Some((rank.parse().ok()?, ranks.parse().ok()?, path.to_owned()))
        };
        fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| read(&entry.path()))
            .collect()
    }

    fn is_whole(&self) -> bool {
        let has_all =
            |traces: Vec<(_, usize, _)>| traces.first().is_some_and(|first| traces.len() >= first.1);
        self.path("enough").exists() && has_all(self.traces())
    }

    pub fn had_torch(&self) -> bool {
        self.path("has-torch").exists()
    }
}
