//! `loaderlab sweep` and `loaderlab tune`.

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::context::Context;
use super::{args, files, print, results, script};
use crate::config::{Config, Setting};
use crate::error::{Error, Result};
use crate::study::{Axis, Plan, StudyEvent};
use crate::train::{Halt, Outputs};

pub fn sweep_command() -> Command {
    let vary = Arg::new("vary").long("vary").value_name("NAME=A,B,C").required(true);
    let vary = vary.action(ArgAction::Append).num_args(1..).help(t!(help_vary));
    study_command(Command::new("sweep").about(t!(help_sweep)).arg(vary))
}

pub fn tune_command() -> Command {
    let most = Arg::new("max-workers").long("max-workers").value_name("N").help(t!(help_max_workers));
    study_command(Command::new("tune").about(t!(help_tune)).arg(most))
}

fn study_command(command: Command) -> Command {
    let command = command.after_help(t!(help_study_length));
    let command = command.arg(files::flag("report", t!(help_study_report))).args(script::command_args());
    // Whoever tunes a script has no use for the settings of our own model, which `train --help` lists.
    let is_of_the_model = |arg: &Arg| {
        Setting::named(arg.get_id().as_str()).is_ok() && !script::LENGTHS.contains(&arg.get_id().as_str())
    };
    args::with_settings(command).mut_args(|arg| if is_of_the_model(&arg) { arg.hide(true) } else { arg })
}

pub async fn sweep(matches: &ArgMatches) -> Result<(), Halt> {
    let axis = |text: &String| match text.split_once('=') {
        Some((name, values)) => Axis::new(name, values),
        None => Err(Error::settings(t!(cli_vary_without_values, text))),
    };
    let axes: Vec<_> = matches.get_many("vary").into_iter().flatten().map(axis).collect::<Result<_>>()?;
    if matches.contains_id("command") {
        return script::sweep(matches, &axes).await;
    }
    let config = args::config_over(Config::default(), matches)?;
    run(matches, &config, Plan::sweep(&config, |name| args::is_given(matches, name), &axes)?).await
}

pub async fn tune(matches: &ArgMatches) -> Result<(), Halt> {
    let config = args::config(matches)?;
    let most_workers = matches.get_one::<String>("max-workers").map(String::as_str);
    if matches.contains_id("command") {
        let mut capped = Config::default();
        capped
            .set("num_workers", most_workers.unwrap_or("64"))
            .map_err(|error| error.within("--max-workers"))?;
        return script::tune(matches, capped.num_workers).await;
    }
    run(matches, &config, Plan::tune(&config, |name| args::is_given(matches, name), most_workers)?).await
}

async fn run(matches: &ArgMatches, config: &Config, plan: Plan) -> Result<(), Halt> {
    files::check_outputs(matches, &["report"])?;
    files::check_spared(matches, &["report"], config.data.as_ref())?;
    let Context { mut lab, mut commands, mut progress } = Context::open(config).await?;
    progress.talkative = false;
    let label = |event| {
        if let StudyEvent::Next(next) = event {
            progress.label(&next.label);
        }
    };
    let show = |event| progress.show(&event);
    let (study, outcome) = lab.study(&plan, &mut commands, Outputs::events_only(&show), &label).await;
    drop(progress);
    if study.runs.is_empty() {
        return outcome;
    }
    results::comparison(&study);
    if outcome.is_ok() {
        print::line("");
        study.conclusion().into_iter().for_each(print::line);
    } else {
        print::paragraph(&t!(study_cut_short));
    }
    files::worst(outcome, files::write(matches, "report", || Ok(study.to_json().into())))
}
