//! `loaderlab record` and `loaderlab probe`, and `sweep` and `tune` when they are given a command.

mod launch;
mod study;

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{Arg, ArgMatches, Command, value_parser};
use serde_json::{Value, json};

use self::launch::Launched;
pub use self::study::{sweep, tune};
use super::{args, diagnose, files, print, signals};
use crate::config::{Config, SETTINGS};
use crate::error::{Error, Result};
use crate::platform;
use crate::trace::{Opened, PROBE, Request, TraceReader};
use crate::train::Halt;

const LENGTHS: [&str; 2] = ["steps", "seconds"];

/// All that follows `--`.
pub fn command_arg() -> Arg {
    Arg::new("command")
        .value_name("COMMAND")
        .last(true)
        .num_args(1..)
        .value_parser(value_parser!(OsString))
        .help(t!(help_command))
}

pub fn record_command() -> Command {
    Command::new("record").about(t!(help_record)).after_help(t!(help_record_after)).args([
        files::flag("report", t!(help_diagnosis_report)),
        files::flag("trace", t!(help_record_trace)),
        Arg::new("steps").long("steps").value_name("N").help(t!(help_record_steps)),
        Arg::new("seconds").long("seconds").value_name("X").help(t!(help_record_seconds)),
        command_arg().required(true),
    ])
}

pub fn probe_command() -> Command {
    Command::new("probe").about(t!(help_probe)).arg(files::flag("output", t!(help_output)))
}

pub fn probe(matches: &ArgMatches) -> Result<(), Halt> {
    match files::path(matches, "output") {
        Some(path) => Ok(platform::write_atomically(path, PROBE.as_bytes())?),
        None => print::script(PROBE.as_bytes()),
    }
}

pub async fn record(matches: &ArgMatches) -> Result<(), Halt> {
    let script = Script::new(matches, &["report", "trace"])?;
    let (opened, outcome) = script.record(json!({}), files::path(matches, "trace")).await;
    let Some(opened) = opened else { return outcome };
    print::line("");
    diagnose::print_all(&opened, None);
    files::worst(outcome, files::write(matches, "report", || Ok(opened.json.0)))
}

struct Script {
    command: Vec<OsString>,
    length: Config,
    stop: Arc<AtomicBool>,
}

impl Script {
    fn new(matches: &ArgMatches, outputs: &[&str]) -> Result<Self> {
        let is_given = |name: &&str| matches.try_contains_id(name).unwrap_or(false);
        if let Some(name) =
            SETTINGS.iter().map(|it| it.name).filter(is_given).find(|name| !LENGTHS.contains(name))
        {
            return Err(Error::settings(t!(record_own_setting, flag = name.replace('_', "-"))));
        }
        let command = Vec::from_iter(matches.get_many::<OsString>("command").into_iter().flatten().cloned());
        files::check_outputs(matches, outputs)?;
        let mut inputs = command.iter().filter(|word| Path::new(word).is_file());
        inputs.try_for_each(|input| files::check_spared(matches, outputs, Some(input)))?;
        let (length, stop) = (args::config_over(Config::default(), matches)?, Arc::<AtomicBool>::default());
        let stopper = stop.clone();
        signals::on_stop(move || stopper.store(true, Ordering::Relaxed));
        Ok(Self { command, length, stop })
    }

    /// Gives whatever was measured, however the script ended.
    async fn record(&self, mut options: Value, copy_to: Option<&Path>) -> (Option<Opened>, Result<(), Halt>) {
        (options["steps"], options["seconds"]) = (self.length.steps.into(), self.length.seconds.into());
        let progress = |steps| print::to_stderr(&t!(record_progress, steps));
        let launched = match Launched::run(&self.command, &options, &self.stop, progress) {
            Ok(launched) => launched,
            Err(error) => return (None, Err(error.into())),
        };
        let opened = read(&launched, copy_to).await;
        let outcome = match (launched.status.filter(|status| !status.success()), &opened) {
            _ if self.stop.load(Ordering::Relaxed) => Err(Halt::Stopped),
            (Some(status), _) if launched.had_torch() => {
                Err(Error::worker(t!(record_script_failed, status = status.to_string())).into())
            }
            (Some(status), _) => {
                Err(Error::worker(t!(record_failed_before_torch, status = status.to_string())).into())
            }
            (None, Err(error)) => Err(error.clone().into()),
            (None, Ok(_)) => Ok(()),
        };
        (opened.ok(), outcome)
    }
}

async fn read(launched: &Launched, copy_to: Option<&Path>) -> Result<Opened> {
    let traces = launched.traces();
    if traces.is_empty() {
        return Err(Error::file(if launched.had_torch() {
            t!(record_no_loader)
        } else {
            t!(record_no_torch)
        }));
    }
    for (target, (rank, _, path)) in
        copy_to.into_iter().flat_map(|target| traces.iter().map(move |trace| (target, trace)))
    {
        let of_rank =
            format!("{}-rank-{rank}.json", target.file_stem().unwrap_or_default().to_string_lossy());
        let target = if traces.len() > 1 { target.with_file_name(of_rank) } else { target.into() };
        platform::write_atomically(&target, &platform::read_whole(path)?)?;
    }
    let mut entries = diagnose::entries(&Vec::from_iter(traces.iter().map(|trace| &trace.2)))?;
    entries.iter_mut().for_each(|entry| entry.path = t!(record_name));
    TraceReader::open(Request::Files(entries), &|_, _| ()).await
}
