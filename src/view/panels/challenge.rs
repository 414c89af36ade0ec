//! The challenge on screen, between its first run and its end: naming the cause, and then the changes.

use super::timeline;
use crate::app::{Action, Anchor, App};
use crate::study::lesson::Attempt;
use crate::study::lesson::challenge::{Change, MOST_CHANGES};
use crate::view::blocks::{Block, Button, Card};
use crate::view::table::Table;

pub fn cards(app: &App) -> Vec<Card> {
    let attempt = app.course.attempt().filter(|attempt| attempt.is_secret() && !attempt.results().is_empty());
    let Some(attempt) = attempt else { return app.lesson_cards() };
    let mut story = vec![Block::Text(attempt.lesson.story.clone())];
    let turn = if attempt.can_predict() {
        naming(app, attempt)
    } else {
        let named =
            attempt.prediction.map(|index| t!(answer_chosen, prediction = attempt.lesson.choices[index]));
        story.extend(named.map(Block::Text));
        story.push(Block::Table(Table::of(t!(table_lesson_runs), attempt.table())));
        changing(app, attempt)
    };
    story.push(Block::Note(attempt.note().unwrap_or_default()));
    let mut cards = vec![Card::new(app.lesson_title(attempt), 2, story), turn.anchored(Anchor::Lesson)];
    // A frame has no tabs.
    if app.page().embed {
        cards.extend(timeline::cards(app));
    }
    cards
}

fn naming(app: &App, attempt: &Attempt) -> Card {
    let question = app.prediction_control(attempt);
    let answer = Button::new(t!(button_name_the_cause), Action::TryChange).primary();
    let answer = answer.enabled(attempt.prediction.is_some() && !app.queue.is_training());
    Card::new(t!(card_name_the_cause), 1, vec![Block::Controls(vec![question]), Block::Buttons(vec![answer])])
}

fn changing(app: &App, attempt: &Attempt) -> Card {
    let (made, is_open) = (&attempt.turns.changes, attempt.can_change() && !app.queue.is_training());
    let button = |change: Change| {
        Button::new(change.label(), Action::Change(change)).enabled(is_open && !made.contains(&change))
    };
    let end = Button::new(t!(button_end_challenge), Action::EndChallenge).enabled(is_open);
    let blocks = vec![
        Block::Text(t!(mystery_changes_left, left = MOST_CHANGES.saturating_sub(made.len()))),
        Block::Buttons(Change::ALL.map(button).into()),
        Block::Buttons(vec![Button { primary: !made.is_empty(), ..end }]),
    ];
    Card::new(t!(card_changes), 1, blocks)
}
