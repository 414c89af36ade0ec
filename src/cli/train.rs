//! `loaderlab train`.

use std::cell::RefCell;
use std::cmp::Ordering;

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::context::Context;
use super::{args, files, print, results};
use crate::config::{Config, Part, Recipe, SETTINGS};
use crate::error::{Error, ErrorKind, Result};
use crate::export;
use crate::lab::FileKind;
use crate::report::Report;
use crate::text::estimate;
use crate::train::{Checkpoint, Event, Halt, Outputs, Start};

/// An epoch may last milliseconds, which is less than writing a checkpoint takes.
const CHECKPOINT_EVERY_MS: f64 = 1000.0;

pub fn command() -> Command {
    let command = Command::new("train").about(t!(help_train)).args([
        files::flag("report", t!(help_train_report)),
        files::flag("csv", t!(help_csv)),
        files::flag("trace", t!(help_trace)),
        files::flag("init", t!(help_init)),
        files::flag("save", t!(help_save)),
        files::flag("checkpoint", t!(help_checkpoint)),
        files::flag("resume", t!(help_resume)).conflicts_with("init"),
        Arg::new("kernel-times").long("kernel-times").action(ArgAction::SetTrue).help(t!(help_kernel_times)),
    ]);
    args::with_settings(command)
}

pub async fn run(matches: &ArgMatches) -> Result<(), Halt> {
    let read = |flag, kind| files::path(matches, flag).map(|path| files::read(path, kind)).transpose();
    let resumed = read("resume", FileKind::Checkpoint)?.map(|file| file.checkpoint()).transpose()?;
    let config = resumed.as_ref().map_or_else(|| args::config(matches), |it| resumed_config(it, matches))?;
    let saves = ["save", "checkpoint"].iter().any(|flag| files::path(matches, flag).is_some());
    if saves {
        check_savable(&config)?;
    }
    // Weights that are saved or resumed must not depend on how fast the machine is.
    let config = if saves || resumed.is_some() {
        config
    } else {
        config.long_enough_to_watch(|name| args::is_given(matches, name))
    };
    check_files(matches, &config)?;
    let initial_weights = read("init", FileKind::Weights)?;

    let Context { mut lab, mut commands, progress } = Context::open(&config).await?;
    let start = match (resumed, initial_weights) {
        (Some(checkpoint), _) => Start::Checkpoint(Box::new(checkpoint)),
        (None, Some(file)) => Start::Weights(lab.weights(&config, &file).await?),
        (None, None) => Start::Fresh,
    };
    if config.recipe != Recipe::None && !config.dry_run && !matches!(start, Start::Checkpoint(_)) {
        progress.show(&Event::Working { doing: t!(working_timing_step), done: None });
        let seconds = commands.unless_stopped(lab.estimate_seconds(&config)).await?;
        progress.above(|| print::line(estimate(seconds)));
        if config.data.is_none() {
            progress.above(|| print::note(&t!(cli_recipe_on_sample)));
        }
    }
    let latest = RefCell::new(None);
    let save = |checkpoint: Checkpoint| {
        let written = files::write(matches, "checkpoint", || checkpoint.to_bytes());
        latest.replace(Some(checkpoint));
        written
    };
    let show = |event| progress.show(&event);
    let outputs = Outputs {
        save: saves.then_some(&save),
        save_every_ms: if files::path(matches, "checkpoint").is_some() {
            CHECKPOINT_EVERY_MS
        } else {
            f64::INFINITY
        },
        ..Outputs::events_only(&show)
    };
    let (report, mut outcome) = lab.record(&config, start, &mut commands, outputs).await;
    drop(progress);
    let Some(mut report) = report else { return outcome };
    if matches.get_flag("kernel-times") && outcome.is_ok() {
        outcome = commands
            .unless_stopped(lab.time_kernels(&config))
            .await
            .map(|it| report.kernel_profile = Some(it));
    }
    results::outcome(&report);

    // An earlier epoch's weights are no result of a run that diverged, and `--save` may name its `--init`.
    let diverged = matches!(&outcome, Err(Halt::Failed(error)) if error.kind() == ErrorKind::Diverged);
    let saved = latest
        .take()
        .filter(|_| !diverged)
        .map_or(Ok(()), |it| files::write(matches, "save", || it.weights_file()));
    files::worst(outcome, saved.and(write_report(matches, &report)))
}

/// The checkpoint's settings, changed by the flags. A length that they give replaces the checkpoint's.
fn resumed_config(checkpoint: &Checkpoint, matches: &ArgMatches) -> Result<Config> {
    let gives_length =
        SETTINGS.iter().any(|setting| setting.builds(Part::Length) && args::is_given(matches, setting.name));
    let base = checkpoint
        .config
        .taking(&checkpoint.config.defaults(), |setting| gives_length && setting.builds(Part::Length));
    let config = args::config_over(base, matches)?;
    config.check()?;
    match checkpoint.progress.against(config.length()) {
        Ordering::Less => {}
        Ordering::Greater if gives_length => return Err(checkpoint.progress.nothing_left(config.length())),
        // What was asked for is done, and a job that is requeued must not fail for that.
        _ => print::note(&checkpoint.progress.nothing_left(config.length()).to_string()),
    }
    Ok(config)
}

/// Weights may replace the weights that they came from, and a checkpoint its checkpoint.
fn check_files(matches: &ArgMatches, config: &Config) -> Result<()> {
    let outputs = ["report", "csv", "trace", "save", "checkpoint"];
    files::check_outputs(matches, &outputs)?;
    files::check_spared(matches, &outputs, config.data.as_ref())?;
    let all_but = |kind| Vec::from_iter(outputs.into_iter().filter(|&name| name != kind));
    files::check_spared(matches, &all_but("save"), files::path(matches, "init"))?;
    files::check_spared(matches, &all_but("checkpoint"), files::path(matches, "resume"))
}

fn check_savable(config: &Config) -> Result<()> {
    if config.dry_run {
        Err(Error::settings(t!(cli_dry_run_saves_nothing)))
    } else {
        Checkpoint::check_single(config)
    }
}

/// One file that cannot be written does not stop the others from being.
fn write_report(matches: &ArgMatches, report: &Report) -> Result<()> {
    files::write(matches, "report", || Ok(report.to_json().into())).and(write_exports(matches, report))
}

pub fn write_exports(matches: &ArgMatches, report: &Report) -> Result<()> {
    let csv = files::write(matches, "csv", || Ok(export::csv(report).into()));
    export::left_out_of_trace(report)
        .iter()
        .filter(|_| matches.contains_id("trace"))
        .for_each(|note| print::note(note));
    csv.and(files::write(matches, "trace", || Ok(export::trace(report).into())))
}
