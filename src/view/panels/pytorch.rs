//! The experiment as PyTorch code, and where the likeness ends.

use crate::config::Config;
use crate::export::pytorch;
use crate::view::{Block, Button, Card, CodeLine, Dashboard, Download};

const DIFFERENCES: [&str; 4] = [
    "PyTorch's workers are processes, which start slowly and may each copy the data set. These are threads or \
     Web Workers, and get only the records of their batch.",
    "The GIL lets one Python thread compute at a time, which is why PyTorch needs processes. There is no such \
     lock here.",
    "pin_memory=True puts batches where the GPU can fetch them directly. WebGPU has no such switch: it always \
     stages the copy itself.",
    "non_blocking=True lets the copy from pinned memory overlap with computing. Here an upload is always queued, \
     and never waits for the GPU.",
];

impl Dashboard {
    /// The form's settings with the model that `auto` means here. The script chooses its own device.
    pub(in crate::view) fn script_config(&self) -> Config {
        let config = self.config_on_show();
        let model = if config.model == "auto" { self.resolved_config().model } else { config.model.clone() };
        Config { model, ..config }
    }
}

pub fn cards(dashboard: &Dashboard) -> Vec<Card> {
    let changed = dashboard.form.last_changed;
    let lines = pytorch::snippet(&dashboard.script_config()).into_iter();
    let lines = lines.map(|line| CodeLine {
        highlighted: changed.is_some_and(|name| line.settings.contains(&name)),
        text: line.text,
    });
    let lines: Vec<_> = lines.collect();
    let note = match changed {
        Some(name) if lines.iter().any(|line| line.highlighted) => {
            format!("The marked lines follow from {name}.")
        }
        Some(name) => format!("{name} has no line of its own here."),
        None => "Change a setting, and its lines are marked.".into(),
    };
    let script = Button::download("script", Download::Script);
    let script_note = "A complete program that trains the same network with the same loader, and prints its own loader wait.";
    vec![
        Card::new("This experiment in PyTorch", 2, vec![Block::Note(note), Block::Code(lines)]),
        Card::new(
            "Where the likeness ends",
            1,
            vec![
                Block::List(DIFFERENCES.map(String::from).into()),
                Block::Buttons(vec![script]),
                Block::Note(script_note.into()),
            ],
        ),
    ]
}
