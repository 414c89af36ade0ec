//! The timeline with its buttons, and the chosen batch's journey in words.

use crate::view::charts::journey;
use crate::view::{Action, Block, Button, Card, Chart, Dashboard, Gesture};

pub fn cards(dashboard: &Dashboard) -> Vec<Card> {
    const TITLE: &str = "Who does what, and when";
    let Some(run) = dashboard.run.as_ref().filter(|run| !run.trend().steps().is_empty()) else {
        let text = "Once a run has begun, this shows each worker, the trainer and the GPU on one clock.";
        return vec![Card::new(TITLE, 3, vec![Block::Note(text.into())])];
    };
    let moves = [
        ("Earlier", Gesture::Move(-2)),
        ("Later", Gesture::Move(2)),
        ("Zoom in", Gesture::Zoom(2.0, None)),
        ("Zoom out", Gesture::Zoom(0.5, None)),
        ("Follow the run", Gesture::Release),
    ];
    // None of these gestures is in pixels, so any width will do.
    let buttons =
        moves.map(|(label, gesture)| Button::new(label, Action::Gesture(Chart::Timeline, 0.0, gesture)));
    let words = match run.chosen_step() {
        Some(step) => Block::Text(journey(step, run.device_word())),
        None => Block::Note(
            "Choose a step here or above to follow its batch. Drag to pan; Ctrl and the wheel zoom.".into(),
        ),
    };
    vec![Card::new(TITLE, 3, vec![Block::Chart(Chart::Timeline), words, Block::Buttons(buttons.into())])]
}
