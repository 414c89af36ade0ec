//! What can be saved and opened: measurements, weights and checkpoints.

use crate::view::{Action, Block, Button, Card, Dashboard, Download, FileUse, format};

pub fn cards(dashboard: &Dashboard) -> Vec<Card> {
    let download = |label, download| Button::new(label, Action::Download(download));
    let has_steps = dashboard.run.as_ref().is_some_and(|run| !run.report().steps.is_empty());
    let exports = [
        ("CSV", Download::Csv),
        ("trace", Download::Trace),
        ("chart", Download::Chart),
        ("timeline", Download::Timeline),
    ];
    let mut exports: Vec<_> =
        exports.map(|(what, file)| Button::download(what, file).enabled(has_steps)).into();
    exports.push(Button::browse(FileUse::Report));
    let mut about_exports = "Every step as CSV, a trace for Perfetto, or a chart as an SVG image.".to_owned();
    if let Some(report) =
        dashboard.run.as_ref().map(|run| run.report()).filter(|report| report.omitted_steps > 0)
    {
        about_exports +=
            &format!(" Files hold the latest {} steps.", format::count(report.steps.len() as u64));
    }

    let kept = dashboard.checkpoint_step().filter(|_| !dashboard.is_training());
    let when = match kept {
        Some(step) => format!("Saving takes the state after {} steps.", format::count(step)),
        None => "Finish or stop a run to save.".into(),
    };
    let mut weights = vec![
        download("Save weights", Download::Weights).enabled(kept.is_some()),
        Button::browse(FileUse::Weights),
    ];
    let about_weights = match &dashboard.weights {
        Some((name, _)) => {
            weights.push(Button::new("Use the seed's weights", Action::ForgetWeights));
            Block::Text(format!("Runs begin from {name}."))
        }
        None => Block::Note(format!("A state_dict as safetensors, to or from PyTorch. {when}")),
    };
    let checkpoints = vec![
        download("Save checkpoint", Download::Checkpoint).enabled(kept.is_some()),
        Button::browse(FileUse::Checkpoint),
        Button::new("Carry on", Action::Recover).enabled(kept.is_some() && !has_finished(dashboard)),
    ];
    let about_checkpoints =
        format!("The whole run, optimizer and all. Opening one carries on with it at once. {when}");
    vec![
        Card::new("Measurements", 1, vec![Block::Note(about_exports), Block::Buttons(exports)]),
        Card::new("Weights", 1, vec![about_weights, Block::Buttons(weights)]),
        Card::new("Checkpoint", 1, vec![Block::Note(about_checkpoints), Block::Buttons(checkpoints)]),
    ]
}

fn has_finished(dashboard: &Dashboard) -> bool {
    dashboard.run.as_ref().is_some_and(|run| run.report().ending == Some(crate::profile::Ending::Finished))
}
