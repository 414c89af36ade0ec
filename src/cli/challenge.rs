//! `loaderlab lesson mystery`: the challenge in a terminal.

use clap::{Arg, ArgAction, ArgMatches, value_parser};

use super::context::Context;
use super::lesson::{ask, carry_out, typed};
use super::{args, print, sketch};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::study::lesson::challenge::{Change, MOST_CHANGES};
use crate::study::lesson::{Attempt, Lesson, Stage};
use crate::train::Halt;

pub fn flags() -> [Arg; 2] {
    let flag = |name: &'static str| Arg::new(name).long(name).value_name("N").requires("name");
    [
        flag("seed").allow_negative_numbers(true).help(t!(help_challenge_seed)),
        flag("change")
            .action(ArgAction::Append)
            .value_delimiter(',')
            .value_parser(value_parser!(usize))
            .help(t!(help_challenge_change)),
    ]
}

/// The case that `--seed` chooses, if it was given.
pub fn with_seed(lesson: Lesson, seed: u64, matches: &ArgMatches) -> Result<Lesson> {
    let has_seed = args::is_given(matches, "seed");
    if lesson.seed.is_none() && (has_seed || matches.contains_id("change")) {
        return Err(Error::settings(t!(cli_only_for_the_challenge)));
    }
    Ok(if has_seed { Lesson::challenge(seed) } else { lesson })
}

/// Those of `--change`.
pub fn changes(matches: &ArgMatches) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for &number in matches.get_many::<usize>("change").into_iter().flatten() {
        match numbered(number) {
            Some(change) if changes.len() < MOST_CHANGES && !changes.contains(&change) => {
                changes.push(change)
            }
            _ => {
                return Err(Error::settings(t!(
                    cli_bad_changes,
                    most = MOST_CHANGES,
                    changes = Change::ALL.len()
                )));
            }
        }
    }
    Ok(changes)
}

fn numbered(number: usize) -> Option<Change> {
    Change::ALL.get(number.checked_sub(1)?).copied()
}

/// Changes that are not `given` are asked for, if there is someone to ask.
pub async fn take(
    attempt: &mut Attempt,
    base: &Config,
    mut context: Context,
    given: Vec<Change>,
) -> Result<(), Halt> {
    let (asks, mut given) = (given.is_empty(), given.into_iter());
    loop {
        while let Some(stage) = Stage::next_of(attempt, base) {
            carry_out(&stage, &mut context, attempt).await?;
        }
        context.progress.clear();
        let (true, Some(latest)) = (attempt.is_secret(), attempt.runs.last()) else { return Ok(()) };
        print::line("");
        print::table(&attempt.table());
        sketch::print(latest);
        if attempt.turns.changes.is_empty() {
            let choice = context.commands.unless_stopped(async { Ok(ask(attempt).await) }).await?;
            if !attempt.is_settled {
                attempt.settle(choice.map(|index| index + 1));
            }
        }
        list_changes(attempt);
        let change = if asks {
            context.commands.unless_stopped(async { Ok(ask_for_a_change(attempt).await) }).await?
        } else {
            given.next()
        };
        match change {
            Some(change) => attempt.change(change),
            None => attempt.close(),
        }
    }
}

fn list_changes(attempt: &Attempt) {
    let made = &attempt.turns.changes;
    print::paragraph(&t!(mystery_changes_left, left = MOST_CHANGES - made.len()));
    for (number, change) in (1..).zip(Change::ALL) {
        if !made.contains(&change) {
            print::line(format!("  {number}. {}", change.label()));
        }
    }
}

async fn ask_for_a_change(attempt: &Attempt) -> Option<Change> {
    loop {
        let text = typed(&t!(cli_ask_change)).await.filter(|text| !text.is_empty())?;
        match text.trim_end_matches('.').parse().ok().and_then(numbered) {
            Some(change) if !attempt.turns.changes.contains(&change) => return Some(change),
            _ => print::line(t!(cli_no_such_change)),
        }
    }
}
