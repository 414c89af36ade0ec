//! A watched command. It gets the signals that were meant for it, each once, and its ending becomes ours.

use std::ffi::OsString;
use std::process::{Child, Command, ExitStatus};
use std::{env, io};

use super::historian::Historian;

pub struct Job {
    process: Child,
    #[cfg(unix)]
    signals: signal_hook::iterator::Signals,
}

impl Job {
    /// With no historian, it runs unwatched.
    pub fn start(words: &[OsString], historian: Option<&Historian>) -> io::Result<Self> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        if let Some(folder) = historian.map(Historian::folder) {
            let mut paths = vec![folder.join("python")];
            paths.extend(
                env::var_os("PYTHONPATH").iter().filter(|it| !it.is_empty()).flat_map(env::split_paths),
            );
            command.env("PYTHONPATH", env::join_paths(paths).map_err(io::Error::other)?);
            command.env("LOADERLAB_WATCH", folder);
        }
        // The console gives Ctrl-C to the job too.
        #[cfg(not(unix))]
        let _ = ctrlc::set_handler(|| ());
        Ok(Self {
            #[cfg(unix)]
            signals: signal_hook::iterator::Signals::new(
                unix::PASSED_ON.into_iter().filter(unix::is_heeded),
            )?,
            process: command.spawn()?,
        })
    }

    pub fn ending(&mut self) -> Option<ExitStatus> {
        self.process.try_wait().unwrap_or_default()
    }

    #[cfg(not(unix))]
    pub fn pass_signals_on(&mut self, _: Option<&Historian>) {}
}

/// Ends this program as the job has ended.
pub fn end_with(status: ExitStatus) -> ! {
    #[cfg(unix)]
    unix::die_as(status);
    std::process::exit(status.code().unwrap_or(1))
}

#[cfg(unix)]
mod unix {
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;
    use std::time::Duration;

    use libc::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

    use super::{Historian, Job};
    pub use crate::cli::signals::is_heeded;

    pub const PASSED_ON: [i32; 7] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM];
    /// A signal to the whole group has reached the historian by then.
    const TO_HEAR: Duration = Duration::from_millis(150);

    impl Job {
        /// Ctrl-C and schedulers signal the whole process group, and a second SIGINT makes many a trainer skip
        /// its last checkpoint. The historian is in that group, so it tells whether the job has had the signal.
        pub fn pass_signals_on(&mut self, historian: Option<&Historian>) {
            let ours = Vec::from_iter(self.signals.pending());
            if ours.is_empty() {
                return;
            }
            std::thread::sleep(TO_HEAR);
            let heard = historian.and_then(|it| it.signals.lock().ok());
            let of_the_group = Vec::from_iter(heard.iter().flat_map(|it| it.try_iter()).map(i32::from));
            // One that came again meanwhile is in both lists, or in neither.
            let again = Vec::from_iter(self.signals.pending());
            for signal in ours.into_iter().chain(again).filter(|signal| !of_the_group.contains(signal)) {
                if self.ending().is_none() {
                    // SAFETY: the process has not been waited for, so its id is still its own.
                    unsafe { libc::kill(self.process.id() as libc::pid_t, signal) };
                }
            }
        }
    }

    pub fn die_as(status: ExitStatus) {
        let Some(signal) = status.signal() else { return };
        // SAFETY: these take only plain values. A core file of ours would replace the job's.
        unsafe {
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
        std::process::exit(128 + signal)
    }
}
