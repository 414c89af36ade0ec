//! The experiment as PyTorch code, and where the likeness ends.

use crate::app::{App, Download};
use crate::view::blocks::{Block, Button, Card, CodeLine};
use crate::view::format;

pub fn cards(app: &App) -> Vec<Card> {
    let experiment = app.experiment();
    let changed =
        app.form.last_changed().filter(|_| experiment.run.is_none_or(|run| run.file_name().is_none()));
    let lines = experiment.snippet().into_iter().map(|line| CodeLine {
        highlighted: changed.is_some_and(|name| line.settings.contains(&name)),
        text: line.text,
    });
    let lines: Vec<_> = lines.collect();
    let note = match changed {
        Some(name) if lines.iter().any(|line| line.highlighted) => t!(pytorch_marked, name),
        Some(name) => t!(pytorch_no_line, name),
        None => t!(pytorch_unmarked),
    };
    let title = match experiment.run {
        Some(run) => t!(card_run_in_pytorch, run = run.name()),
        None => t!(card_settings_in_pytorch),
    };
    let differences =
        vec![t!(pytorch_workers), t!(pytorch_gil), t!(pytorch_pin_memory), t!(pytorch_non_blocking)];
    let mut script = vec![
        Block::List(differences),
        Block::Buttons(vec![Button::download(Download::Script)]),
        Block::Note(t!(pytorch_script)),
    ];
    let path = experiment.data_path().filter(|path| !path.is_empty());
    script.extend(path.map(|path| Block::Note(t!(pytorch_data_path, path = format::shortened(path, 80)))));
    vec![
        Card::new(title, 2, vec![Block::Note(note), Block::Code(lines)]),
        Card::new(t!(card_likeness), 1, script),
    ]
}
