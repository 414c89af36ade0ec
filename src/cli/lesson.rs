//! `loaderlab lesson`: lists the lessons, or runs one.

use std::cell::RefCell;
use std::io::{IsTerminal, Write, stderr, stdin, stdout};
use std::path::Path;

use clap::{Arg, ArgMatches, Command};
use futures::channel::oneshot;

use super::context::Context;
use super::progress::Progress;
use super::{args, files, print};
use crate::config::{Config, SETTINGS};
use crate::lab::FileKind;
use crate::study::lesson::{Attempt, Lesson};
use crate::study::{Outcome, Plan, Role, StudyEvent};
use crate::train::{Halt, Outputs};

const LINE_WIDTH: usize = 96;

pub fn command() -> Command {
    // A lesson chooses every other setting itself.
    let settings = SETTINGS.iter().filter(|setting| setting.chooses_device());
    Command::new("lesson")
        .about(t!(help_lesson))
        .arg(Arg::new("name").value_name("NAME").help(t!(help_lesson_name)))
        .arg(files::flag("report", t!(help_lesson_report)).requires("name"))
        .args(settings.map(args::flag))
}

pub async fn run(matches: &ArgMatches) -> Result<(), Halt> {
    let lesson = match matches.get_one::<String>("name") {
        Some(path) if Lesson::is_path(path) => {
            files::check_spared(matches, &["report"], Some(path))?;
            Lesson::from_file(path, &files::read(Path::new(path), FileKind::Lesson)?.bytes.0)?
        }
        Some(name) => Lesson::named(name)?,
        None => {
            let list = |lesson: &Lesson| print::line(format!("{:<22}{}", lesson.name, lesson.title));
            Lesson::built_in().iter().for_each(list);
            return Ok(());
        }
    };
    let base = args::config_over(Config::default(), matches)?;
    files::check_outputs(matches, &["report"])?;
    print::line(&lesson.title);
    paragraph(&lesson.story);
    let mut context = Context::open(&base).await?;
    context.progress.talkative = false;

    let mut attempt = Attempt::new(lesson);
    let outcome = take(&mut attempt, &base, context).await;
    conclude(&attempt);
    files::worst(outcome, files::write(matches, "report", || Ok(attempt.study().to_json().into())))
}

async fn take(attempt: &mut Attempt, base: &Config, mut context: Context) -> Result<(), Halt> {
    let mut was_asked = false;
    while let Some(plan) = Plan::next_of(attempt, base) {
        if !attempt.results().is_empty() && !std::mem::replace(&mut was_asked, true) {
            context.progress.clear();
            attempt.prediction = context.commands.unless_stopped(async { Ok(ask(attempt).await) }).await?;
        }
        carry_out(&plan, &mut context, attempt).await?;
        attempt.recalibrate_if_needed();
    }
    Ok(())
}

async fn carry_out(plan: &Plan, context: &mut Context, attempt: &mut Attempt) -> Result<(), Halt> {
    let Context { lab, commands, progress } = context;
    let progress: &Progress = progress;
    let calibration = RefCell::new(None);
    let tell = |event| match event {
        StudyEvent::Next(next) => progress.label(&next.label),
        StudyEvent::Calibrated(found) => drop(calibration.replace(Some(found))),
        StudyEvent::Best(..) => {}
    };
    let show = |event| progress.show(&event);
    let (study, ending) = lab.study(plan, commands, Outputs::events_only(&show), &tell).await;
    study.runs.into_iter().for_each(|report| attempt.add(report, Role::New));
    if let Some(calibration) = calibration.take() {
        attempt.calibration = Some(calibration);
        progress.above(|| attempt.note().iter().for_each(|note| paragraph(note)));
    }
    ending
}

/// Puts the question. Only a person at a terminal is waited for.
async fn ask(attempt: &Attempt) -> Option<usize> {
    let choices = &attempt.lesson.choices;
    paragraph(&attempt.observation());
    paragraph(&attempt.question());
    (1..).zip(choices).for_each(|(number, choice)| print::line(format!("  {number}. {choice}")));
    if !(stdin().is_terminal() && stdout().is_terminal() && stderr().is_terminal()) {
        return None;
    }
    print::line(format!("\n{}", t!(cli_ask_prediction)));
    let _ = stdout().flush();
    // Read on a thread of its own, so that Ctrl-C still works.
    let (typed, answer) = oneshot::channel();
    std::thread::spawn(move || typed.send(stdin().lines().next()));
    let number: usize = answer.await.ok()??.ok()?.trim().parse().ok()?;
    number.checked_sub(1).filter(|&index| index < choices.len())
}

fn conclude(attempt: &Attempt) {
    let Some((outcome, reason)) = attempt.outcome() else { return };
    if outcome != Outcome::Unavailable {
        let (head, mut rows) = attempt.table();
        rows.insert(0, head);
        print::line("");
        print::table(&rows);
    }
    paragraph(&t!(outcome_with_reason, outcome = outcome.label(), reason));
    paragraph(&attempt.answer());
    if outcome == Outcome::Shown {
        paragraph(&attempt.explanation());
    }
    if outcome != Outcome::Unavailable {
        print::line(format!("\n{}\n", t!(cli_in_pytorch)));
        attempt.pytorch().lines().for_each(|line| print::line(format!("  {line}")));
    }
    if let Some(source) = &attempt.lesson.source {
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
