//! `loaderlab sweep` and `loaderlab tune`.

use std::cell::RefCell;

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::args::{self, file_flag};
use super::print;
use super::session::Session;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::profile::Ending;
use crate::study::{Axis, Plan, StudyNews};
use crate::train::Outputs;

pub fn sweep_command() -> Command {
    let vary = Arg::new("vary").long("vary").value_name("NAME=A,B,C").required(true);
    let vary = vary.action(ArgAction::Append).num_args(1..).help(
        "A setting and its values; give several for every combination. Separate layer or augment lists with ;",
    );
    study_command(Command::new("sweep").about("Run once for each combination of some settings").arg(vary))
}

pub fn tune_command() -> Command {
    study_command(Command::new("tune").about("Find the cheapest loader settings that keep the GPU fed"))
}

fn study_command(command: Command) -> Command {
    let command =
        command.after_help("Each run lasts about 3 seconds, unless --steps, --seconds or --epochs is given.");
    args::with_settings(command.arg(file_flag("report", "Write the study, with every run's report, as JSON")))
}

pub async fn sweep(matches: &ArgMatches) -> Result<Ending> {
    let axis = |text: &String| match text.split_once('=') {
        Some((name, values)) => Axis::new(name, values),
        None => Err(Error::settings(format!("--vary {text} has no values. Write it as num_workers=0,2,4."))),
    };
    let axes = matches.get_many("vary").into_iter().flatten().map(axis).collect::<Result<_>>()?;
    let config = args::config_over(Config::default(), matches)?;
    run(matches, &config, Plan::Sweep(config.clone(), axes)).await
}

pub async fn tune(matches: &ArgMatches) -> Result<Ending> {
    let config = args::config(matches)?;
    run(matches, &config, Plan::Tune(config.clone())).await
}

async fn run(matches: &ArgMatches, config: &Config, plan: Plan) -> Result<Ending> {
    args::check_outputs(matches, &["report"])?;
    args::check_spared(matches, &["report"], config.data.as_ref())?;
    let Some(Session { mut lab, mut commands, mut progress }) = Session::open(config).await? else {
        return Ok(Ending::Stopped);
    };
    progress.talkative = false;
    let conclusion = RefCell::new(None);
    let tell = |news| match news {
        StudyNews::Next { label, .. } => progress.label(&label),
        StudyNews::Best(_, sentence) => drop(conclusion.replace(Some(sentence))),
        StudyNews::Calibrated(_) => {}
    };
    let show = |event| progress.show(&event);
    let (study, outcome) = lab.study(&plan, &mut commands, Outputs::events_only(&show), &tell).await;
    drop(progress);
    if study.runs.is_empty() {
        return outcome;
    }
    print::comparison(&study.runs);
    conclusion.take().into_iter().for_each(|sentence| print::line(format!("\n{sentence}")));
    let written = args::write(matches, "report", || Ok(study.to_json().into()));
    outcome.and_then(|ending| written.map(|()| ending))
}
