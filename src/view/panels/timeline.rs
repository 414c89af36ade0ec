//! The timeline with its buttons, and the chosen batch's journey in words.

use crate::app::{Anchor, App};
use crate::view::blocks::{Block, Button, Card, Press};
use crate::view::charts::{Chart, Gesture, journey};

pub fn cards(app: &App) -> Vec<Card> {
    let card = |blocks| vec![Card::new(t!(card_timeline), 3, blocks).anchored(Anchor::Timeline)];
    let Some(run) = app.charted() else {
        return card(vec![Block::Note(t!(timeline_empty, device = app.device_kind().name()))]);
    };
    let moves = [
        (t!(button_earlier), Gesture::Move(-2)),
        (t!(button_later), Gesture::Move(2)),
        (t!(button_zoom_in), Gesture::Zoom(2.0, None)),
        (t!(button_zoom_out), Gesture::Zoom(0.5, None)),
        (if run.job.is_some() { t!(button_reset_view) } else { t!(button_follow) }, Gesture::Release),
    ];
    let buttons = moves.map(|(label, gesture)| Button {
        label,
        press: Press::MoveTimeline(gesture),
        enabled: true,
        primary: false,
    });
    let words = match run.chosen_step() {
        Some(step) => Block::Text(journey(&run, step)),
        None if run.job.is_some() => Block::Note(t!(job_timeline_hint)),
        None => Block::Note(t!(timeline_hint)),
    };
    card(vec![Block::Chart(Chart::Timeline), words, Block::Buttons(buttons.into())])
}
