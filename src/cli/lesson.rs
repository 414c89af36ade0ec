//! `loaderlab lesson`: lists the lessons, or runs one.

use std::cell::RefCell;
use std::io::{IsTerminal, Write, stderr, stdin, stdout};
use std::path::Path;

use clap::{Arg, ArgMatches, Command, value_parser};
use futures::channel::oneshot;

use super::context::Context;
use super::print::paragraph;
use super::progress::Progress;
use super::{args, challenge, files, mark, print};
use crate::classroom::HandIn;
use crate::config::{Config, SETTINGS};
use crate::error::{Error, Result};
use crate::lab::FileKind;
use crate::platform;
use crate::study::lesson::{Attempt, Lesson, Stage};
use crate::study::{Outcome, Role, StudyEvent};
use crate::train::{Halt, Outputs};

const OUTPUTS: [&str; 2] = ["report", "hand-in"];

pub fn command() -> Command {
    // A lesson chooses every other setting itself.
    let settings = SETTINGS.iter().filter(|setting| setting.chooses_device());
    Command::new("lesson")
        .about(t!(help_lesson))
        .arg(Arg::new("name").value_name("NAME").help(t!(help_lesson_name)))
        .arg(files::flag("report", t!(help_lesson_report)).requires("name"))
        .arg(files::flag("hand-in", t!(help_lesson_hand_in)).requires("name"))
        .arg(
            Arg::new("student")
                .long("student")
                .value_name("TEXT")
                .allow_hyphen_values(true)
                .requires("name")
                .help(t!(help_student)),
        )
        .arg(
            Arg::new("predict")
                .long("predict")
                .value_name("N")
                .value_parser(value_parser!(usize))
                .requires("name")
                .help(t!(help_predict)),
        )
        .args(challenge::flags())
        .args(settings.map(args::flag))
}

/// By a built-in lesson's name, or a file's path.
pub fn open(name: &str) -> Result<Lesson> {
    match Lesson::is_path(name) {
        true => Lesson::from_file(name, &files::read(Path::new(name), FileKind::Lesson)?.bytes.0),
        false => Lesson::named(name),
    }
}

pub async fn run(matches: &ArgMatches) -> Result<(), Halt> {
    let Some(name) = matches.get_one::<String>("name") else {
        let list = |lesson: &Lesson| print::line(format!("{:<22}{}", lesson.name, lesson.title));
        Lesson::syllabus().iter().for_each(list);
        return Ok(());
    };
    files::check_spared(matches, &OUTPUTS, Some(name).filter(|name| Lesson::is_path(name)))?;
    let mut base = args::config_over(Config::default(), matches)?;
    let mut attempt = Attempt::new(challenge::with_seed(open(name)?, base.seed, matches)?);
    let changes = challenge::changes(matches)?;
    if let Some((data, labels)) = attempt.lesson.data() {
        (base.data, base.labels) = (Some(data), labels);
    }
    files::check_spared(matches, &OUTPUTS, base.data.as_ref())?;
    files::check_outputs(matches, &OUTPUTS)?;
    let mut hand_in = hand_in_so_far(matches)?;
    hand_in.inform(&mut attempt);
    predict(&mut attempt, matches.get_one("predict").copied())?;

    print::line(attempt.lesson.whole_title());
    paragraph(&attempt.lesson.story);
    for line in &attempt.lesson.exhibit {
        print::indented(2, line);
    }
    if hand_in.student.is_empty() && OUTPUTS.iter().any(|flag| matches.contains_id(flag)) {
        hand_in.student = typed(&t!(cli_ask_name)).await.unwrap_or_default();
    }
    let mut context = Context::open(&base).await?;
    context.progress.talkative = false;
    let outcome = if attempt.is_secret() {
        challenge::take(&mut attempt, &base, context, changes).await
    } else {
        take(&mut attempt, &base, context).await
    };
    conclude(&attempt);
    attempt.record().into_iter().for_each(|record| hand_in.add(record));
    let report = files::write(matches, "report", || Ok(attempt.study(&hand_in.student).to_json().into()));
    files::worst(outcome, files::write(matches, "hand-in", || Ok(hand_in.to_json().into())).and(report))
}

/// What the file of `--hand-in` holds, under the name of `--student`.
fn hand_in_so_far(matches: &ArgMatches) -> Result<HandIn> {
    let mut hand_in = match files::path(matches, "hand-in").filter(|path| path.is_file()) {
        Some(path) => {
            HandIn::from_json(&platform::read_whole(path)?).map_err(|error| error.within(path.display()))?
        }
        None => HandIn::default(),
    };
    if let Some(student) = matches.get_one::<String>("student").map(|name| name.trim()) {
        if !hand_in.student.is_empty() && hand_in.student != student {
            return Err(Error::settings(t!(cli_other_student, student = hand_in.student)));
        }
        hand_in.student = student.into();
    }
    Ok(hand_in)
}

fn predict(attempt: &mut Attempt, number: Option<usize>) -> Result<()> {
    let choices = attempt.lesson.choices.len();
    match number {
        Some(number) if !(1..=choices).contains(&number) => {
            return Err(Error::settings(t!(cli_no_such_choice, choices)));
        }
        Some(number) if attempt.can_predict() => attempt.prediction = Some(number - 1),
        _ if !attempt.can_predict() => print::note(&t!(lesson_prediction_stands)),
        _ => {}
    }
    Ok(())
}

async fn take(attempt: &mut Attempt, base: &Config, mut context: Context) -> Result<(), Halt> {
    let mut was_asked = false;
    while let Some(stage) = Stage::next_of(attempt, base) {
        if !attempt.results().is_empty() && !std::mem::replace(&mut was_asked, true) {
            context.progress.clear();
            attempt.prediction = context.commands.unless_stopped(async { Ok(ask(attempt).await) }).await?;
        }
        carry_out(&stage, &mut context, attempt).await?;
        attempt.recalibrate_if_needed();
    }
    Ok(())
}

pub(super) async fn carry_out(
    stage: &Stage,
    context: &mut Context,
    attempt: &mut Attempt,
) -> Result<(), Halt> {
    let Context { lab, commands, progress } = context;
    let progress: &Progress = progress;
    let calibration = RefCell::new(None);
    let tell = |event| match event {
        StudyEvent::Next(next) => progress.label(&next.label),
        StudyEvent::Calibrated(found) => drop(calibration.replace(Some(found))),
        StudyEvent::Best(..) => {}
    };
    let show = |event| progress.show(&event);
    let (study, ending) = lab.lesson(stage, commands, Outputs::events_only(&show), &tell).await;
    study.runs.into_iter().for_each(|report| attempt.add(report, Role::New));
    if let Some(calibration) = calibration.take() {
        attempt.calibration = Some(calibration);
        progress.above(|| attempt.note().iter().for_each(|note| paragraph(note)));
    }
    ending
}

pub(super) async fn ask(attempt: &Attempt) -> Option<usize> {
    let choices = &attempt.lesson.choices;
    if !attempt.is_secret() {
        paragraph(&attempt.observation());
    }
    paragraph(&attempt.question());
    (1..).zip(choices).for_each(|(number, choice)| print::line(format!("  {number}. {choice}")));
    if attempt.prediction.is_some() || attempt.is_settled {
        return attempt.prediction;
    }
    loop {
        let text = typed(&t!(cli_ask_prediction)).await.filter(|text| !text.is_empty())?;
        match text.trim_end_matches('.').parse::<usize>() {
            Ok(number) if (1..=choices.len()).contains(&number) => return Some(number - 1),
            _ => print::line(t!(cli_no_such_choice, choices = choices.len())),
        }
    }
}

/// Only a person at a terminal is waited for.
pub(super) async fn typed(question: &str) -> Option<String> {
    if !(stdin().is_terminal() && stdout().is_terminal() && stderr().is_terminal()) {
        return None;
    }
    print::line(format!("\n{question}"));
    let _ = stdout().flush();
    // Read on a thread of its own, so that Ctrl-C still works.
    let (typed, answer) = oneshot::channel();
    std::thread::spawn(move || typed.send(stdin().lines().next()));
    Some(answer.await.ok()??.ok()?.trim().into())
}

fn conclude(attempt: &Attempt) {
    let Some(record) = attempt.record() else { return };
    mark::show_outcome(&record);
    if record.outcome == Outcome::Shown {
        paragraph(&record.explanation);
    }
    if record.outcome != Outcome::Unavailable {
        print::line(format!("\n{}\n", t!(cli_in_pytorch)));
        record.pytorch.lines().for_each(|line| print::line(format!("  {line}")));
    }
    if let Some(source) = &attempt.lesson.source {
        paragraph(&source.says);
        print::line(&source.url);
    }
}
