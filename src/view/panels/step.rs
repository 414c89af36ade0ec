//! How a step works: the sequence diagram of the current settings, one moment at a time.

use crate::app::{Action, App};
use crate::view::blocks::{Block, Button, Card};
use crate::view::charts::{Chart, Sequence};

pub fn cards(app: &App) -> Vec<Card> {
    let sequence = Sequence::of(&app.experiment().config, app.moment());
    let (moment, moments) = (sequence.moment, sequence.moments());
    let next = moment.map_or(0, |moment| moment + 1);
    let buttons = vec![
        Button::new(t!(button_back), Action::Moment(moment.and_then(|it| it.checked_sub(1))))
            .enabled(moment.is_some()),
        Button::new(t!(button_next_moment), Action::Moment(Some(next))).enabled(next < moments),
        Button::new(t!(button_show_all), Action::Moment(None)).enabled(moment.is_some()),
    ];
    let (caption, terms) = (sequence.caption(), sequence.terms.clone());
    let blocks = vec![
        Block::Buttons(buttons),
        Block::Chart(Chart::Sequence(sequence)),
        Block::Text(caption),
        Block::Note(terms),
    ];
    vec![Card::new(t!(tab_step), 3, blocks)]
}
