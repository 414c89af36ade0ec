//! `loaderlab lesson`: lists the lessons, or runs one.

use std::cell::RefCell;
use std::io::{IsTerminal, Write, stderr, stdin, stdout};
use std::path::Path;

use clap::{Arg, ArgMatches, Command};
use futures::channel::oneshot;

use super::args::{self, file_flag};
use super::print;
use super::progress::Progress;
use super::session::Session;
use crate::config::{Config, Setting};
use crate::error::Result;
use crate::profile::Ending;
use crate::study::lesson::{Lesson, Outcome, Sitting};
use crate::study::{Plan, StudyNews};
use crate::train::Outputs;

/// A lesson chooses every other setting itself.
const DEVICE_SETTINGS: [&str; 4] = ["device", "adapter", "kernels", "timing"];
const LINE_WIDTH: usize = 96;

pub fn command() -> Command {
    let settings = DEVICE_SETTINGS.iter().filter_map(|name| Setting::named(name).ok());
    Command::new("lesson")
        .about("List the lessons, or run one")
        .arg(Arg::new("name").value_name("NAME").help("A lesson's name, or a .toml file of your own"))
        .arg(file_flag("report", "Write the outcome, with every run's report, as JSON").requires("name"))
        .args(settings.map(args::flag))
}

pub async fn run(matches: &ArgMatches) -> Result<Ending> {
    let lesson = match matches.get_one::<String>("name") {
        Some(path) if path.ends_with(".toml") => {
            args::check_spared(matches, &["report"], Some(path))?;
            Lesson::from_file(path, &args::read(Path::new(path))?.bytes.0)?
        }
        Some(name) => Lesson::named(name)?,
        None => {
            let list = |lesson: &Lesson| print::line(format!("{:<22}{}", lesson.name, lesson.title));
            Lesson::built_in().iter().for_each(list);
            return Ok(Ending::Finished);
        }
    };
    let mut base = Config::default();
    for name in DEVICE_SETTINGS {
        matches.get_one::<String>(name).map_or(Ok(()), |value| base.set(name, value))?;
    }
    args::check_outputs(matches, &["report"])?;
    print::line(&lesson.title);
    paragraph(&lesson.story);
    let Some(mut session) = Session::open(&base).await? else { return Ok(Ending::Stopped) };
    session.progress.talkative = false;

    let (mut sitting, mut prediction) = (Sitting::new(lesson), None);
    let mut ending = Ok(Ending::Finished);
    while let (Some(plan), Ok(Ending::Finished)) = (sitting.next_plan(&base), &ending) {
        if !sitting.results().is_empty() {
            session.progress.clear();
            match session.commands.unless_stopped(ask(&sitting)).await {
                Some(choice) => prediction = choice,
                None => {
                    ending = Ok(Ending::Stopped);
                    break;
                }
            }
        }
        ending = carry_out(&plan, &mut session, &mut sitting).await;
    }
    drop(session);
    conclude(&sitting, prediction.as_deref());
    let written =
        args::write(matches, "report", || Ok(sitting.study(prediction.as_deref()).to_json().into()));
    ending.and_then(|ending| written.map(|()| ending))
}

async fn carry_out(plan: &Plan, session: &mut Session, sitting: &mut Sitting) -> Result<Ending> {
    let Session { lab, commands, progress } = session;
    let progress: &Progress = progress;
    let calibration = RefCell::new(None);
    let tell = |news| match news {
        StudyNews::Next { label, .. } => progress.label(&label),
        StudyNews::Calibrated(found) => drop(calibration.replace(Some(found))),
        StudyNews::Best(..) => {}
    };
    let show = |event| progress.show(&event);
    let (study, ending) = lab.study(plan, commands, Outputs::events_only(&show), &tell).await;
    study.runs.into_iter().for_each(|report| sitting.add(report));
    if let Some(calibration) = calibration.take() {
        sitting.calibration = Some(calibration);
        progress.above(|| sitting.note().into_iter().for_each(paragraph));
    }
    ending
}

/// Puts the question. Only a person at a terminal is waited for.
async fn ask(sitting: &Sitting) -> Option<String> {
    let choices = &sitting.lesson.choices;
    paragraph(&sitting.observation());
    paragraph(&sitting.question());
    (1..).zip(choices).for_each(|(number, choice)| print::line(format!("  {number}. {choice}")));
    if !(stdin().is_terminal() && stdout().is_terminal() && stderr().is_terminal()) {
        return None;
    }
    print::line("\nType your prediction's number, or nothing, and press Enter.");
    let _ = stdout().flush();
    // Read on a thread of its own, so that Ctrl-C is still heard.
    let (typed, answer) = oneshot::channel();
    std::thread::spawn(move || typed.send(stdin().lines().next()));
    let number: usize = answer.await.ok()??.ok()?.trim().parse().ok()?;
    choices.get(number.checked_sub(1)?).cloned()
}

fn conclude(sitting: &Sitting, prediction: Option<&str>) {
    let Some((outcome, reason)) = sitting.outcome() else { return };
    if outcome != Outcome::Unavailable {
        let metrics = sitting.metrics();
        let mut rows =
            vec![[""].into_iter().chain(metrics.iter().map(|it| it.label)).map(String::from).collect()];
        for (label, summary) in sitting.results() {
            rows.push([label.into()].into_iter().chain(metrics.iter().map(|it| it.text(summary))).collect());
        }
        print::line("");
        print::table(&rows);
    }
    paragraph(&format!("{}. {reason}", outcome.label()));
    paragraph(&sitting.answer(prediction));
    if outcome == Outcome::Shown {
        paragraph(&sitting.explanation());
    }
    if outcome != Outcome::Unavailable {
        print::line("\nIn PyTorch:\n");
        sitting.pytorch().lines().for_each(|line| print::line(format!("  {line}")));
    }
    if let Some(source) = &sitting.lesson.source {
        paragraph(&source.says);
        print::line(&source.url);
    }
}

fn paragraph(text: &str) {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < LINE_WIDTH => line.extend([" ", word]),
            _ => lines.push(word.into()),
        }
    }
    print::line(format!("\n{}", lines.join("\n")));
}
