//! `loaderlab train`.

use std::cell::RefCell;

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::args::{self, file_flag};
use super::print;
use super::session::Session;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::export;
use crate::profile::{Ending, Report};
use crate::train::{Checkpoint, Outputs, Start};

pub fn command() -> Command {
    let command = Command::new("train").about("Train, and say where the time went").args([
        file_flag("report", "Write the report, with every step, as JSON"),
        file_flag("csv", "Write the steps as CSV"),
        file_flag("trace", "Write the timeline as a trace for Perfetto"),
        file_flag("init", "Start from these weights (a state_dict as safetensors)"),
        file_flag("save", "Write the weights at the end, as safetensors"),
        file_flag("checkpoint", "Write the whole run at each epoch's end, at the end and on Ctrl-C"),
        file_flag("resume", "Go on from a checkpoint, with its settings unless flags say otherwise")
            .conflicts_with("init"),
        Arg::new("kernel-times")
            .long("kernel-times")
            .action(ArgAction::SetTrue)
            .help("After the run, time each kernel against the adapter's measured peak"),
    ]);
    args::with_settings(command)
}

pub async fn run(matches: &ArgMatches) -> Result<Ending> {
    let resumed = args::path(matches, "resume").map(|path| args::read(path)?.checkpoint()).transpose()?;
    let base = resumed.as_ref().map(|checkpoint| checkpoint.config.clone()).unwrap_or_default();
    let config = args::config_over(base, matches)?;
    config.check()?;
    let saves = ["save", "checkpoint"].iter().any(|name| args::path(matches, name).is_some());
    if saves {
        check_savable(&config)?;
    }
    check_files(matches, &config)?;

    let Some(Session { mut lab, mut commands, progress }) = Session::open(&config).await? else {
        return Ok(Ending::Stopped);
    };
    let start = match (resumed, args::path(matches, "init")) {
        (Some(checkpoint), _) => Start::Checkpoint(Box::new(checkpoint)),
        (None, Some(path)) => Start::Weights(lab.weights(&config, &args::read(path)?).await?),
        (None, None) => Start::Fresh,
    };
    let latest = RefCell::new(None);
    let keep = |checkpoint: Checkpoint| {
        let written = args::write(matches, "checkpoint", || checkpoint.to_bytes());
        latest.replace(Some(checkpoint));
        written
    };
    let outputs = Outputs {
        emit: &|event| progress.show(&event),
        previews: false,
        keep: saves.then_some(&keep),
        keep_every_ms: if args::path(matches, "checkpoint").is_some() { 0.0 } else { f64::INFINITY },
    };
    let (report, mut outcome) = lab.record(&config, start, &mut commands, outputs).await;
    drop(progress);
    let Some(mut report) = report else { return outcome };
    if matches.get_flag("kernel-times") && outcome == Ok(Ending::Finished) {
        match commands.unless_stopped(lab.time_kernels(&config)).await {
            Some(Ok(profile)) => report.kernel_profile = Some(profile),
            Some(Err(error)) => outcome = Err(error),
            None => outcome = Ok(Ending::Stopped),
        }
    }
    print::outcome(&report);

    let saved = latest.take().map_or(Ok(()), |trained| {
        args::write(matches, "save", || Ok(trained.state.weights.to_safetensors(&trained.network()?)))
    });
    let written = saved.and(write_report(matches, &report));
    outcome.and_then(|ending| written.map(|()| ending))
}

/// Weights may replace the weights that they came from, and a checkpoint its checkpoint.
fn check_files(matches: &ArgMatches, config: &Config) -> Result<()> {
    let outputs = ["report", "csv", "trace", "save", "checkpoint"];
    args::check_outputs(matches, &outputs)?;
    args::check_spared(matches, &outputs, config.data.as_ref())?;
    let all_but = |kind| Vec::from_iter(outputs.into_iter().filter(|&name| name != kind));
    args::check_spared(matches, &all_but("save"), args::path(matches, "init"))?;
    args::check_spared(matches, &all_but("checkpoint"), args::path(matches, "resume"))
}

fn check_savable(config: &Config) -> Result<()> {
    if config.dry_run {
        return Err(Error::settings(
            "A dry run trains nothing, so there is nothing to save. Set dry_run=false.",
        ));
    }
    Checkpoint::check_single(config)
}

/// One file that cannot be written does not keep the others from being.
fn write_report(matches: &ArgMatches, report: &Report) -> Result<()> {
    args::write(matches, "report", || Ok(report.to_json().into())).and(write_exports(matches, report))
}

pub fn write_exports(matches: &ArgMatches, report: &Report) -> Result<()> {
    let csv = args::write(matches, "csv", || Ok(export::csv(report).into()));
    csv.and(args::write(matches, "trace", || Ok(export::trace(report).into())))
}
