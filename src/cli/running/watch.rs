//! `loaderlab watch`: runs a job to its end, and speaks when it has found something new.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use clap::{Arg, ArgMatches, Command, value_parser};
use futures::executor::block_on;

use super::gpus::Gpus;
use super::historian::Historian;
use super::job::{self, Job};
use super::outputs;
use crate::cli::script::{self, python};
use crate::cli::{files, print};
use crate::diagnosis::{Finding, Source};
use crate::error::{Error, Result};
use crate::trace::Opened;
use crate::train::Halt;

const LOOK_EVERY: Duration = Duration::from_millis(50);
const READ_GPUS_EVERY: Duration = Duration::from_secs(1);
/// Before this, a job's shares are mostly those of its start.
const LEAST_TELLING_SECONDS: f64 = 10.0;

pub fn command() -> Command {
    let command = Arg::new("command").value_name("COMMAND").last(true).num_args(1..).help(t!(help_command));
    // `import loaderlab` watches its own process, and has this program do the rest.
    let for_python =
        Arg::new("for-python").long("for-python").hide(true).value_parser(value_parser!(PathBuf));
    Command::new("watch").about(t!(help_watch)).after_help(t!(help_watch_after)).args(outputs::flags()).args(
        [command.value_parser(value_parser!(OsString)).required_unless_present("for-python"), for_python],
    )
}

pub async fn watch(matches: &ArgMatches) -> Result<(), Halt> {
    print::leave_stdout_to_the_job();
    if let Some(python) = files::path(matches, "for-python") {
        return Ok(watch_for_python(matches, python).await?);
    }
    let (words, program) = script::checked_command(matches, &outputs::FLAGS)?;
    let started = python::find(python::near(&program)).and_then(|python| start_historian(matches, &python));
    let mut historian = started.inspect_err(|error| print::note(&t!(watch_goes_without, error))).ok();
    let mut job = Job::start(&words, historian.as_ref())
        .map_err(|cause| Error::file(t!(record_cannot_start, program = program.display(), cause)))?;

    let status = thread::scope(|scope| {
        let (_going_on, is_over) = mpsc::channel();
        // A slow drive or a long diagnosis must not hold a signal up.
        if let Some(historian) = &historian {
            scope.spawn(move || keep_up(matches, historian, &is_over, Some(News::default())));
        }
        loop {
            job.pass_signals_on(historian.as_ref());
            match job.ending() {
                Some(status) => break status,
                None => thread::sleep(LOOK_EVERY),
            }
        }
    });
    if let Some(mut historian) = historian.take()
        && let Err(error) = outputs::conclude(matches, &mut historian).await
    {
        print::to_stderr(&format!("loaderlab: {error}"));
    }
    job::end_with(status)
}

fn start_historian(matches: &ArgMatches, python: &Path) -> Result<Historian> {
    Historian::start(python, Source::Watch, matches.get_flag("with-source"))
}

/// Names the folder for the pieces on stdout, and ends at the first line on stdin.
async fn watch_for_python(matches: &ArgMatches, python: &Path) -> Result<()> {
    let mut historian = start_historian(matches, python)?;
    _ = writeln!(io::stdout(), "{}", historian.folder().display());
    thread::scope(|scope| {
        let ((_going_on, is_over), historian) = (mpsc::channel(), &historian);
        scope.spawn(move || keep_up(matches, historian, &is_over, None));
        _ = io::stdin().read_line(&mut String::new());
    });
    outputs::conclude(matches, &mut historian).await
}

/// Reads the GPUs. If there is somebody to tell news to, it also keeps the files fresh.
fn keep_up(matches: &ArgMatches, historian: &Historian, is_over: &Receiver<()>, mut news: Option<News>) {
    let (gpus, mut seen, mut has_warned) = (Gpus::find(), 0, false);
    loop {
        let began = Instant::now();
        if let Some(gpus) = &gpus {
            _ = historian.give("gpus.json", &gpus.read());
        }
        if let Some(news) = &mut news
            && let Some(edition) = historian.edition().filter(|it| it.number > seen && !it.ranks.is_empty())
            && let Ok(opened) = block_on(outputs::open(historian, &edition))
        {
            seen = edition.number;
            // Until all ranks have been heard of, the files' names are unknown.
            if news.tell(&opened) || edition.world_size == 1 {
                match outputs::save(matches, historian, &edition, &opened) {
                    Err(error) if !std::mem::replace(&mut has_warned, true) => {
                        print::note(&t!(watch_cannot_save, error));
                    }
                    _ => {}
                }
            }
        }
        if is_over.recv_timeout(READ_GPUS_EVERY.saturating_sub(began.elapsed()))
            != Err(RecvTimeoutError::Timeout)
        {
            return;
        }
    }
}

/// A finding is told once, when two diagnoses in a row have had it. Each is known by its kind and its line.
#[derive(Default)]
struct News {
    last_time: BTreeSet<String>,
    told: BTreeSet<String>,
}

impl News {
    /// Says whether the job has run for long enough to tell anything.
    fn tell(&mut self, opened: &Opened) -> bool {
        let (shown, mut found) = (opened.first_to_show(), Vec::new());
        let summary = &opened.runs[shown].summary;
        if summary.wall_clock.as_ref().is_none_or(|it| it.seconds < LEAST_TELLING_SECONDS) {
            return false;
        }
        if let Some(straggler) = opened.straggler.as_ref().filter(|it| it.is_clear) {
            found.push((format!("straggler {shown}"), straggler.sentence.clone()));
        }
        let rank = if opened.runs.len() > 1 { Some(opened.names[shown].as_str()) } else { None };
        let mut places = BTreeSet::new();
        for finding in summary.findings() {
            let place = finding.place.as_ref().map(|it| (&it.file, it.line));
            // One cause is one piece of news, though it may have several cures.
            let is_a_second_cure = finding.kind == "loader_settings" && !places.is_empty();
            if is_a_second_cure || place.is_some_and(|place| !places.insert(place)) {
                continue;
            }
            found.push((format!("{} {place:?}", finding.kind), in_a_line(finding, rank)));
        }
        for (key, line) in &found {
            if self.last_time.contains(key) && self.told.insert(key.clone()) {
                // The job may be in the middle of a line, as with a progress bar.
                print::to_stderr(&format!("\nloaderlab: {line}"));
            }
        }
        self.last_time = found.into_iter().map(|(key, _)| key).collect();
        true
    }
}

fn in_a_line(finding: &Finding, rank: Option<&str>) -> String {
    let whereabouts =
        rank.map(String::from).into_iter().chain(finding.location.as_ref().map(ToString::to_string));
    match Vec::from_iter(whereabouts).join(", ") {
        place if place.is_empty() => finding.title(),
        place => format!("{} ({place})", finding.title()),
    }
}
