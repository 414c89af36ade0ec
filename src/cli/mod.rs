//! The command line: a thin front end on the lab.

mod answer;
mod args;
mod bench;
mod challenge;
mod completions;
mod context;
mod data;
mod diagnose;
mod export;
mod files;
mod kernels;
mod language;
mod lesson;
mod mark;
mod print;
mod progress;
mod report;
mod results;
mod running;
mod script;
mod signals;
mod sketch;
mod study;
mod train;
mod window;

use std::process::ExitCode;

use clap::{ArgMatches, Command};
use futures::executor::block_on;

use crate::error::{ErrorKind, Result};
use crate::train::Halt;

const BAD_SETTINGS: u8 = 2;

pub fn main() -> ExitCode {
    // Outside a desktop session, Mesa's device-select layer prints errors about not finding one.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    match matches().map_err(Halt::from).and_then(|matches| block_on(dispatch(&matches))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Halt::Stopped) => signals::INTERRUPTED.into(),
        Err(Halt::Failed(error)) => {
            print::to_stderr(&t!(cli_error, error));
            if error.kind() == ErrorKind::Settings { BAD_SETTINGS.into() } else { ExitCode::FAILURE }
        }
    }
}

fn matches() -> Result<ArgMatches> {
    let arguments = language::take_flags(std::env::args_os())?;
    script::put_right();
    let matches = language::with_headings(command()).try_get_matches_from(arguments);
    matches.map_err(|error| language::usage_error(&error).unwrap_or_else(|| error.exit()))
}

fn command() -> Command {
    args::with_settings(Command::new("loaderlab"))
        .version(env!("CARGO_PKG_VERSION"))
        .about(t!(help_loaderlab))
        .arg(window::lesson_flag())
        .args(language::flags())
        .args_conflicts_with_subcommands(true)
        .subcommand(script::record_command())
        .subcommand(running::watch_command())
        .subcommand(running::attach_command())
        .subcommand(diagnose::command())
        .subcommand(script::probe_command())
        .subcommand(train::command())
        .subcommand(study::sweep_command())
        .subcommand(study::tune_command())
        .subcommand(lesson::command())
        .subcommand(mark::command())
        .subcommand(report::command())
        .subcommand(data::data_command())
        .subcommand(data::download_command())
        .subcommand(export::command())
        .subcommand(bench::command())
        .subcommand(kernels::command())
        .subcommand(completions::command())
}

async fn dispatch(matches: &ArgMatches) -> Result<(), Halt> {
    match matches.subcommand() {
        Some(("record", matches)) => script::record(matches).await,
        Some(("watch", matches)) => running::watch(matches).await,
        Some(("attach", matches)) => running::attach(matches).await,
        Some(("diagnose", matches)) => diagnose::run(matches).await,
        Some(("probe", matches)) => script::probe(matches),
        Some(("train", matches)) => train::run(matches).await,
        Some(("sweep", matches)) => study::sweep(matches).await,
        Some(("tune", matches)) => study::tune(matches).await,
        Some(("lesson", matches)) => lesson::run(matches).await,
        Some(("mark", matches)) => mark::run(matches),
        Some(("report", matches)) => report::run(matches),
        Some(("data", matches)) => data::describe(matches).await,
        Some(("download", matches)) => data::download(matches).await,
        Some(("export", matches)) => export::run(matches).await,
        Some(("bench", matches)) => bench::run(matches).await,
        Some(("kernels", matches)) => kernels::run(matches).await,
        Some(("completions", matches)) => completions::run(matches, command()),
        _ => window::run(matches),
    }
}
