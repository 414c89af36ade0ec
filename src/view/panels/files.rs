//! What can be saved and opened: measurements, weights and checkpoints, and the runs that they can be taken from.

use crate::app::{Action, App, Download, MOST_OF_AN_ORIGIN, Run};
use crate::export::left_out_of_trace;
use crate::lab::FileKind;
use crate::text::sentences;
use crate::view::blocks::{Block, Button, Card};

pub fn cards(app: &App) -> Vec<Card> {
    let report = app.run().map(Run::report);
    let has_steps = report.is_some_and(|report| !report.steps.is_empty());
    let exports = [Download::Csv, Download::Trace, Download::Chart, Download::Timeline];
    let mut exports: Vec<_> = exports.map(|file| Button::download(file).enabled(has_steps)).into();
    exports.push(Button::browse(FileKind::Report));
    let about_exports = match report.filter(|report| report.omitted_steps > 0) {
        Some(report) => t!(files_exports_abridged, steps = report.steps.len()),
        None => t!(files_exports),
    };

    let left_out = report.and_then(left_out_of_trace).filter(|_| has_steps);
    let about_exports = sentences(&[about_exports, left_out.unwrap_or_default()]);

    let saved = app.trained_run().map(|run| run.checkpoint.as_ref().map_or(0, |saved| saved.step));
    let can_save = saved.is_ok();
    let when =
        Block::Note(saved.map_or_else(|reason| reason.to_string(), |steps| t!(files_saved_state, steps)));
    let mut weights =
        vec![Button::download(Download::Weights).enabled(can_save), Button::browse(FileKind::Weights)];
    let about_weights = match app.form.initial_weights() {
        Some(file) => {
            weights.push(Button::new(t!(button_forget_weights), Action::ForgetWeights));
            Block::Text(t!(files_initial_weights, name = file.name))
        }
        None => Block::Note(t!(files_weights)),
    };
    let checkpoints = vec![
        Button::download(Download::Checkpoint).enabled(can_save),
        Button::browse(FileKind::Checkpoint),
        Button::new(t!(button_carry_on), Action::CarryOn).enabled(can_save),
    ];
    let mut cards = vec![
        Card::new(t!(card_measurements), 1, vec![Block::Note(about_exports), Block::Buttons(exports)]),
        Card::new(t!(card_weights), 1, vec![about_weights, Block::Buttons(weights), when]),
        Card::new(
            t!(card_checkpoint),
            1,
            vec![Block::Note(t!(files_checkpoint)), Block::Buttons(checkpoints)],
        ),
    ];
    cards.extend(app.runs.all().iter().any(|run| !is_selected(app, run)).then(|| runs(app)));
    cards
}

fn is_selected(app: &App, run: &Run) -> bool {
    app.run().is_some_and(|selected| selected.id == run.id)
}

fn runs(app: &App) -> Card {
    let button = |run: &Run| {
        let button = Button::new(run.name(), Action::Select(run.id)).enabled(!app.queue.is_training());
        Button { primary: is_selected(app, run), ..button }
    };
    let note = Block::Note(t!(files_runs, most = MOST_OF_AN_ORIGIN));
    Card::new(
        t!(card_run_on_show),
        3,
        vec![note, Block::Buttons(app.runs.all().iter().map(button).collect())],
    )
}
