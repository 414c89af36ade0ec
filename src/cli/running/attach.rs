//! `loaderlab attach`: samples a running job and all Pythons below it for some seconds.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use clap::{Arg, ArgMatches, Command};

use super::family::Family;
use super::gpus::Gpus;
use super::historian::Historian;
use super::outputs;
use crate::cli::script::python;
use crate::cli::{files, print, signals};
use crate::diagnosis::Source;
use crate::error::{Error, Result};
use crate::train::Halt;

const USUAL_SECONDS: f64 = 6.0;
const MOST_SECONDS: f64 = 600.0;

pub fn command() -> Command {
    Command::new("attach")
        .about(t!(help_attach))
        .after_help(t!(help_attach_after))
        .arg(Arg::new("pid").value_name("PID").required(true).help(t!(help_pid)))
        .arg(Arg::new("seconds").long("seconds").value_name("N").help(t!(help_attach_seconds)))
        .args(outputs::flags())
}

pub async fn attach(matches: &ArgMatches) -> Result<(), Halt> {
    let given = matches.get_one::<String>("pid").expect("it is required");
    let pid = given.trim().parse().map_err(|_| Error::settings(t!(attach_bad_pid, given)))?;
    let seconds = seconds(matches)?;
    files::check_outputs(matches, &outputs::FLAGS)?;
    let mut family = Family::of(pid)?;
    let mut historian =
        Historian::start(&python::find(Vec::new())?, Source::Attach, matches.get_flag("with-source"))?;
    let stop = Arc::<AtomicBool>::default();
    let stopper = stop.clone();
    signals::on_stop(move || stopper.store(true, Ordering::Relaxed));

    print::to_stderr(&t!(attach_reading, pid = pid.to_string(), time = format!("{seconds} s")));
    let gpus = Gpus::find();
    family.began = Instant::now();
    while family.now_s() < seconds && family.is_alive() && !stop.load(Ordering::Relaxed) {
        family.sample_until(seconds.min(family.now_s() + 1.0));
        family.end_a_second(gpus.as_ref().map(Gpus::read));
    }
    for (number, piece) in family.pieces()?.iter().enumerate() {
        let given = historian.give(&format!("pieces/{number:09}.json"), piece);
        given.map_err(|cause| Error::file(t!(record_cannot_prepare, cause)))?;
    }
    Ok(outputs::conclude(matches, &mut historian).await?)
}

fn seconds(matches: &ArgMatches) -> Result<f64> {
    let Some(given) = matches.get_one::<String>("seconds") else { return Ok(USUAL_SECONDS) };
    let seconds = given.trim().parse().ok().filter(|seconds| (1.0..=MOST_SECONDS).contains(seconds));
    seconds.ok_or_else(|| Error::settings(t!(attach_bad_seconds, given, most = MOST_SECONDS as u32)))
}
