//! `loaderlab record` and `loaderlab probe`, and `sweep` and `tune` when they are given a command.

mod launch;
mod outcome;
mod plans;
pub mod python;
mod recovery;
mod relaunch;
mod study;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use serde_json::{Value, json};

use self::launch::Launched;
use self::outcome::Ending;
use self::plans::{Aim, Planner};
pub use self::recovery::put_right;
pub use self::study::{sweep, tune};
use super::{args, diagnose, files, print, signals};
use crate::config::{Config, SETTINGS};
use crate::error::{Error, Result};
use crate::platform;
use crate::trace::{Opened, Request, TraceReader};
use crate::train::Halt;

/// The Python file that records a script. The page has it beside its code.
const PROBE: &str = include_str!(concat!(env!("OUT_DIR"), "/loaderlab_probe.py"));
pub const LENGTHS: [&str; 2] = ["steps", "seconds"];

/// All that follows `--`, and how it is run.
pub fn command_args() -> [Arg; 4] {
    let keep_writes = Arg::new("keep-writes").long("keep-writes").action(ArgAction::SetTrue);
    let no_trials = Arg::new("no-trials").long("no-trials").action(ArgAction::SetTrue);
    let patience = Arg::new("patience").long("patience").value_name("SECONDS");
    let command = Arg::new("command").value_name("COMMAND").last(true).num_args(1..);
    [
        keep_writes.requires("command").help(t!(help_keep_writes)),
        no_trials.requires("command").help(t!(help_no_trials)),
        patience.requires("command").help(t!(help_patience)),
        command.value_parser(value_parser!(OsString)).help(t!(help_command)),
    ]
}

pub fn source_flag() -> Arg {
    Arg::new("with-source").long("with-source").action(ArgAction::SetTrue).help(t!(help_with_source))
}

pub fn record_command() -> Command {
    let flags = [
        files::flag("report", t!(help_diagnosis_report)),
        files::flag("html", t!(help_html)),
        files::flag("trace", t!(help_record_trace)),
        files::flag("stacks", t!(help_stacks)),
        source_flag(),
        Arg::new("steps").long("steps").value_name("N").help(t!(help_record_steps)),
        Arg::new("seconds").long("seconds").value_name("X").help(t!(help_record_seconds)),
    ];
    let record = Command::new("record").about(t!(help_record)).after_help(t!(help_record_after));
    record.args(flags).args(command_args()).mut_arg("command", |command| command.required(true))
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
    let script = Script::new(matches, &["report", "html", "trace", "stacks"])?;
    let launched = script.launch(json!({"with_source": matches.get_flag("with-source")}), Aim::Check).await?;
    let saved = files::path(matches, "trace").map_or(Ok(()), |path| save_traces(&launched, path));
    let (opened, outcome) = script.read(&launched).await;
    let outcome = files::worst(outcome, saved);
    let Some(mut opened) = opened else { return outcome };
    let html = save(matches, &launched, "html", || Ok(diagnose::html(opened.clone())));
    // The report's JSON is made already, so this reaches only the terminal.
    for run in &mut opened.runs {
        run.summary.add_source(&launched.outcome.lines);
    }
    print::line("");
    let shown = opened.first_to_show();
    diagnose::print_all(&opened, shown, false);
    let report = save(matches, &launched, "report", || Ok(opened.json.0.clone()));
    let stacks = save(matches, &launched, "stacks", || opened.runs[shown].folded_stacks());
    files::worst(outcome, report.and(html).and(stacks))
}

fn save(
    matches: &ArgMatches,
    launched: &Launched,
    flag: &str,
    content: impl Fn() -> Result<Vec<u8>>,
) -> Result<()> {
    let Some(path) = files::path(matches, flag) else { return Ok(()) };
    let path = match launched.outcome.ranks[..] {
        [rank, ..] if is_shared(launched, path) => of_rank(path, rank),
        _ => path.into(),
    };
    platform::write_atomically(&path, &content()?)
}

fn save_traces(launched: &Launched, path: &Path) -> Result<()> {
    let ranks = &launched.outcome.ranks;
    for &rank in ranks {
        let is_one_of_several = ranks.len() > 1 || is_shared(launched, path);
        let target = if is_one_of_several { of_rank(path, rank) } else { path.into() };
        platform::write_atomically(&target, &platform::read_whole(&launched.trace(rank))?)?;
    }
    Ok(())
}

/// Under `srun` and `mpirun`, each rank's `record` has the same command line.
fn is_shared(launched: &Launched, output: &Path) -> bool {
    std::path::absolute(output).is_ok_and(|path| launched.outcome.shared_outputs.contains(&path))
}

pub fn of_rank(path: &Path, rank: u32) -> PathBuf {
    let extension = path.extension().map_or("json".into(), |it| it.to_string_lossy());
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    path.with_file_name(format!("{stem}-rank-{rank}.{extension}"))
}

struct Script {
    command: Vec<OsString>,
    python: PathBuf,
    /// For the launcher, as `probe/loaderlab_probe/protocol.py` lists them.
    options: Value,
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
        let (command, program) = checked_command(matches, outputs)?;
        let length = args::config_over(Config::default(), matches)?;
        let paths = outputs.iter().filter_map(|flag| std::path::absolute(files::path(matches, flag)?).ok());
        let options = json!({
            "steps": length.steps,
            "seconds": length.seconds,
            "patience": patience(matches)?,
            "keep_writes": matches.get_flag("keep-writes"),
            "no_trials": matches.get_flag("no-trials"),
            "has_a_planner": true,
            "outputs": Vec::from_iter(paths.map(|path| path.to_string_lossy().into_owned())),
        });
        let python = python::find(python::near(&program))?;
        let stop = Arc::<AtomicBool>::default();
        let stopper = stop.clone();
        signals::on_stop(move || stopper.store(true, Ordering::Relaxed));
        Ok(Self { command, python, options, stop })
    }

    fn keeps_writes(&self) -> bool {
        self.options["keep_writes"] == true
    }

    /// `more` has further options for this run.
    async fn launch(&self, mut more: Value, aim: Aim<'_>) -> Result<Launched, Halt> {
        for (name, value) in self.options.as_object().into_iter().flatten() {
            if more[name].is_null() {
                more[name] = value.clone();
            }
        }
        let mut planner = Planner::new(aim);
        let plan =
            async |trace| open_traces(&[trace]).await.map_or(Vec::new(), |it| planner.next(&it.runs[0]));
        let launched = match Launched::run(&self.python, &self.command, &more, &self.stop, plan).await {
            // Ctrl-C ends a launcher that has not yet begun.
            Err(_) if self.stop.load(Ordering::Relaxed) => return Err(Halt::Stopped),
            launched => launched?,
        };
        if let Some(restored) = &launched.outcome.restored {
            restored.print();
        }
        Ok(launched)
    }

    /// Gives whatever was measured, however the script ended.
    async fn read(&self, launched: &Launched) -> (Option<Opened>, Result<(), Halt>) {
        let opened = open(launched).await;
        let outcome = if self.stop.load(Ordering::Relaxed) || launched.outcome.ending == Ending::Stopped {
            Err(Halt::Stopped)
        } else {
            launched
                .outcome
                .error()
                .or(opened.as_ref().err().cloned())
                .map_or(Ok(()), |error| Err(error.into()))
        };
        (opened.ok(), outcome)
    }

    /// For a study, which has no use for a run that failed.
    async fn measure(&self, more: Value, aim: Aim<'_>) -> Result<Option<Opened>, Halt> {
        let (opened, outcome) = self.read(&self.launch(more, aim).await?).await;
        outcome.map(|()| opened)
    }
}

/// The words after `--`, and the program that the first names. No output may replace a file among them.
pub fn checked_command(matches: &ArgMatches, outputs: &[&str]) -> Result<(Vec<OsString>, PathBuf)> {
    let command = Vec::from_iter(matches.get_many::<OsString>("command").into_iter().flatten().cloned());
    files::check_outputs(matches, outputs)?;
    for input in command.iter().filter(|word| Path::new(word).is_file()) {
        files::check_spared(matches, outputs, Some(input))?;
    }
    let program = which::which(&command[0]).map_err(|_| {
        let program = command[0].to_string_lossy();
        Error::file(t!(record_cannot_start, program, cause = t!(record_no_such_program)))
    })?;
    Ok((command, program))
}

fn patience(matches: &ArgMatches) -> Result<Option<f64>> {
    let Some(given) = matches.get_one::<String>("patience") else { return Ok(None) };
    let seconds = given.trim().parse().ok().filter(|seconds: &f64| seconds.is_finite() && *seconds > 0.0);
    seconds.map(Some).ok_or_else(|| Error::settings(t!(record_bad_patience, given)))
}

async fn open(launched: &Launched) -> Result<Opened> {
    let traces = Vec::from_iter(launched.outcome.ranks.iter().map(|&rank| launched.trace(rank)));
    if traces.is_empty() {
        let has_torch = launched.outcome.has_torch;
        return Err(Error::file(if has_torch { t!(record_no_steps) } else { t!(record_no_torch) }));
    }
    open_traces(&traces).await
}

pub async fn open_traces(traces: &[PathBuf]) -> Result<Opened> {
    let mut entries = diagnose::entries(traces)?;
    for entry in &mut entries {
        entry.path = t!(record_name);
    }
    TraceReader::open(Request::Files(entries), &|_, _| ()).await
}
