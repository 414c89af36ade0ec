//! How a step works: the sequence diagram of the current settings, one moment at a time.

use crate::view::charts::Sequence;
use crate::view::{Action, Block, Button, Card, Chart, Dashboard};

pub fn cards(dashboard: &Dashboard) -> Vec<Card> {
    let sequence = Sequence::of(&dashboard.config_on_show(), dashboard.moment);
    let (moment, moments) = (sequence.moment, sequence.moments());
    let next = moment.map_or(0, |moment| moment + 1);
    let buttons = vec![
        Button::new("Back", Action::Moment(moment.and_then(|it| it.checked_sub(1))))
            .enabled(moment.is_some()),
        Button::new("Next moment", Action::Moment(Some(next))).enabled(next < moments),
        Button::new("Show all", Action::Moment(None)).enabled(moment.is_some()),
    ];
    let (caption, terms) = (sequence.caption(), sequence.terms.clone());
    let blocks = vec![
        Block::Buttons(buttons),
        Block::Chart(Chart::Sequence(sequence)),
        Block::Text(caption),
        Block::Note(terms),
    ];
    vec![Card::new("How a step works", 3, blocks)]
}
