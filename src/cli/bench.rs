//! `loaderlab bench`: what this GPU can do, and how much of that a step uses.

use clap::{ArgMatches, Command};

use super::progress::Progress;
use super::{args, files, print, signals};
use crate::config::Setting;
use crate::lab::Lab;
use crate::train::Halt;

pub fn command() -> Command {
    let settings =
        ["adapter", "timing"].map(|name| args::flag(Setting::named(name).expect("it is a setting")));
    Command::new("bench")
        .about(t!(help_bench))
        .arg(files::flag("report", t!(help_bench_report)))
        .args(settings)
}

pub async fn run(matches: &ArgMatches) -> Result<(), Halt> {
    let config = args::config(matches)?;
    files::check_outputs(matches, &["report"])?;
    let (mut lab, progress) = (Lab::default(), Progress::new());
    let benchmark =
        signals::commands().unless_stopped(lab.benchmark(&config, &|event| progress.show(&event))).await?;
    drop(progress);
    benchmark.lines().iter().for_each(print::line);
    let json = || Ok(serde_json::to_vec_pretty(&benchmark).expect("a benchmark is plain data"));
    Ok(files::write(matches, "report", json)?)
}
