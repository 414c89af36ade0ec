//! Kept runs side by side: the settings that differ, what that changed, and their curves laid over each other.

use crate::config::{Config, SETTINGS};
use crate::view::charts::{Lines, Series, Stroke};
use crate::view::figure::Ink;
use crate::view::kept::{KeptRun, MOST_RUNS};
use crate::view::{
    Action, Block, Button, Card, Chart, Control, Dashboard, Field, FileUse, Table, Widget, format,
};

/// Settings that a run always spells out, and that say more of the machine than of the experiment.
const RESOLVED: [&str; 4] = ["model", "device", "kernels", "threads"];

impl Dashboard {
    /// Those that the user ticked, or else the latest two.
    pub(in crate::view) fn compared_runs(&self) -> Vec<&KeptRun> {
        let runs = &self.kept.runs;
        match &self.compared {
            Some(numbers) => runs.iter().filter(|run| numbers.contains(&run.number)).collect(),
            None => runs[runs.len().saturating_sub(2)..].iter().collect(),
        }
    }
}

pub fn cards(dashboard: &Dashboard) -> Vec<Card> {
    let compared = dashboard.compared_runs();
    let tick = |run: &KeptRun| Control {
        help: description(run),
        simulated: !run.config.simulated().is_empty(),
        ..Control::new(
            Field::Compare(run.number),
            name(run),
            Widget::Switch,
            compared.contains(&run).to_string(),
        )
    };
    let usual = || format!("The latest {MOST_RUNS} runs are kept on this device. Tick those to compare.");
    let forgettable = !dashboard.kept.runs.is_empty() || dashboard.storage_problem.is_some();
    let list = vec![
        Block::Note(dashboard.storage_problem.clone().unwrap_or_else(usual)),
        Block::Buttons(vec![
            Button::browse(FileUse::Report),
            Button::new("Forget all runs", Action::ForgetRuns).enabled(forgettable),
        ]),
        Block::Controls(dashboard.kept.runs.iter().rev().map(tick).collect()),
    ];
    let mut cards = vec![Card::new("Kept runs", if compared.is_empty() { 3 } else { 1 }, list)];
    if !compared.is_empty() {
        let note =
            "Figures are for the settings that each run ended with. Changes are from the first column.";
        cards.push(Card::new(
            "Differences",
            2,
            vec![Block::Table(differences(&compared)), Block::Note(note.into())],
        ));
        let whose = if compared.iter().any(|run| run.config.trainers > 1) { " of trainer 0" } else { "" };
        cards.push(overlay(&compared, &format!("Throughput{whose}"), "images/s", 0.0, |point| Some(point.1)));
        cards.push(overlay(&compared, &format!("Utilization{whose}"), "%", 100.0, |point| {
            Some(100.0 * point.2)
        }));
        cards.push(overlay(&compared, &format!("Loss{whose}"), "cross-entropy", 0.0, |point| point.3));
    }
    cards
}

fn name(run: &KeptRun) -> String {
    format!("Run {}", run.number)
}

fn description(run: &KeptRun) -> String {
    let defaults = Config::default();
    let changed = run.config.differences(&defaults).filter(|setting| !RESOLVED.contains(&setting.name));
    let mut parts = Vec::from_iter(run.file.clone());
    parts.push(format!("{} images/s", format::number(run.images_per_s)));
    parts.extend(changed.map(|setting| format!("{}={}", setting.name, setting.text(&run.config))));
    format::shortened(&parts.join(", "), 140)
}

fn differences(runs: &[&KeptRun]) -> Table {
    let mut table = Table::new("What differs between the runs", &["What"]);
    table.head.extend(runs.iter().map(|run| name(run)));
    let mut row = |label: &str, always: bool, cell: &dyn Fn(&KeptRun) -> String| {
        let cells: Vec<_> = runs.iter().map(|run| cell(run)).collect();
        if always || cells.iter().any(|cell| *cell != cells[0]) {
            table.rows.push([label.into()].into_iter().chain(cells).collect());
        }
    };
    for setting in SETTINGS {
        let simulated = if setting.group == crate::config::Group::Simulated { " (simulated)" } else { "" };
        row(&format!("{}{simulated}", setting.name), false, &|run| {
            format::shortened(&setting.text(&run.config), 40)
        });
    }
    row("Adapter", false, &|run| run.device.clone());
    row("Data set", false, &|run| run.data.clone());
    let first = runs[0];
    let with = |run: &KeptRun, value: String, change: String| match run.number == first.number {
        true => value,
        false => format!("{value} ({change})"),
    };
    row("Images/s", true, &|run| {
        with(
            run,
            format::number(run.images_per_s),
            format!("{}×", format::number(run.images_per_s / first.images_per_s)),
        )
    });
    row("Utilization", true, &|run| {
        let points = (100.0 * run.gpu_utilization).round() - (100.0 * first.gpu_utilization).round();
        with(run, format::percent(run.gpu_utilization), format!("{points:+} points"))
    });
    row("CPU cores used", true, &|run| {
        with(
            run,
            format::number(run.cpu_cores_used),
            format!("{:+.2}", run.cpu_cores_used - first.cpu_cores_used),
        )
    });
    row("Test accuracy", true, &|run| {
        run.test_accuracy.map_or(format::UNKNOWN.into(), |accuracy| format!("{:.1}%", 100.0 * accuracy))
    });
    table
}

type Pick = fn(&(f32, f32, f32, Option<f32>)) -> Option<f32>;

fn overlay(runs: &[&KeptRun], title: &str, y_title: &str, y_top: f64, pick: Pick) -> Card {
    let series = runs.iter().enumerate().map(|(place, run)| Series {
        label: name(run),
        ink: Ink::Series(place),
        stroke: if place % 2 == 0 { Stroke::Solid } else { Stroke::Dashed },
        points: run.points.iter().filter_map(|point| Some([point.0.into(), pick(point)?.into()])).collect(),
    });
    let (x_title, y_title, series) = ("step".into(), y_title.into(), series.collect());
    let lines = Lines { title: title.into(), x_title, y_title, y_top, series, ..Lines::default() };
    Card::new(title, 1, vec![Block::Chart(Chart::Lines(lines))])
}
