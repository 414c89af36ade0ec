//! Past runs side by side: the settings that differ, what that changed, and their curves laid over each other.

use crate::app::{Action, App, Field, MOST_PAST_RUNS, PastRun};
use crate::config::{Config, Group, SETTINGS};
use crate::lab::FileKind;
use crate::view::charts::{Lines, Series, Stroke};
use crate::view::figure::Ink;
use crate::view::{Block, Button, Card, Chart, Control, Table, Widget, format};

pub fn cards(app: &App) -> Vec<Card> {
    let (history, compared) = (&app.history, app.history.compared());
    let tick = |run: &PastRun| Control {
        help: description(run),
        simulated: !run.config.simulated().is_empty(),
        ..Control::new(
            Field::Compare(run.number),
            name(run),
            Widget::Switch,
            compared.contains(&run).to_string(),
        )
    };
    let problem = history.storage_problem();
    let forgettable = !history.runs().is_empty() || problem.is_some();
    let mut buttons = vec![
        Button::browse(FileKind::Report),
        Button::new(t!(button_forget_runs), Action::ForgetHistory).enabled(forgettable),
    ];
    buttons.extend(
        history.can_undo_forget().then(|| Button::new(t!(button_undo_forget), Action::UndoForgetHistory)),
    );
    let list = vec![
        Block::Note(problem.unwrap_or_else(|| t!(compare_stored, most = MOST_PAST_RUNS))),
        Block::Buttons(buttons),
        Block::Controls(history.runs().iter().rev().map(tick).collect()),
    ];
    let mut cards = vec![Card::new(t!(card_past_runs), if compared.is_empty() { 3 } else { 1 }, list)];
    if !compared.is_empty() {
        let blocks = vec![Block::Table(differences(&compared)), Block::Note(t!(compare_note))];
        cards.push(Card::new(t!(card_differences), 2, blocks));
        cards.push(overlay(&compared, t!(label_throughput), t!(unit_images_per_s), 0.0, |point| {
            Some(point.1)
        }));
        cards.push(overlay(&compared, t!(label_utilization), "%".into(), 100.0, |point| {
            Some(100.0 * point.2)
        }));
        cards.push(overlay(&compared, t!(label_loss), t!(unit_cross_entropy), 0.0, |point| point.3));
    }
    cards
}

fn name(run: &PastRun) -> String {
    t!(run_numbered, number = run.number)
}

fn description(run: &PastRun) -> String {
    let defaults = Config::default();
    // A run spells out what `auto` meant, which says more of the machine than of the experiment.
    let changed =
        run.config.differences(&defaults).filter(|it| !it.chooses_device() && it.text(&defaults) != "auto");
    let mut parts = Vec::from_iter(run.file.clone());
    parts.push(t!(images_per_second, speed = format::number(run.images_per_s)));
    parts.extend(changed.map(|setting| format!("{}={}", setting.name, setting.text(&run.config))));
    format::shortened(&parts.join(", "), 140)
}

fn differences(runs: &[&PastRun]) -> Table {
    let mut table = Table::new(t!(table_differences), vec![t!(column_what)]);
    table.head.extend(runs.iter().map(|run| name(run)));
    let mut row = |label: String, always: bool, cell: &dyn Fn(&PastRun) -> String| {
        let cells: Vec<_> = runs.iter().map(|run| cell(run)).collect();
        if always || cells.iter().any(|cell| *cell != cells[0]) {
            table.rows.push([label].into_iter().chain(cells).collect());
        }
    };
    for setting in SETTINGS {
        let name = setting.name;
        row(
            if setting.group == Group::Simulated { t!(row_simulated, name) } else { name.into() },
            false,
            &|run| format::shortened(&setting.text(&run.config), 40),
        );
    }
    row(t!(row_adapter), false, &|run| run.device.clone());
    row(t!(row_data_set), false, &|run| run.data.clone());
    let first = runs[0];
    let with = |run: &PastRun, value: String, change: String| match run.number == first.number {
        true => value,
        false => format!("{value} ({change})"),
    };
    row(t!(column_images_per_s), true, &|run| {
        with(
            run,
            format::number(run.images_per_s),
            format!("{}×", format::number(run.images_per_s / first.images_per_s)),
        )
    });
    row(t!(label_utilization), true, &|run| {
        let points = (100.0 * run.gpu_utilization).round() - (100.0 * first.gpu_utilization).round();
        with(run, format::percent(run.gpu_utilization), t!(compare_points, points = format!("{points:+}")))
    });
    row(t!(row_cores_used), true, &|run| {
        with(
            run,
            format::number(run.cpu_cores_used),
            format!("{:+.2}", run.cpu_cores_used - first.cpu_cores_used),
        )
    });
    row(t!(label_test_accuracy), true, &|run| {
        run.test_accuracy.map_or(format::UNKNOWN.into(), |accuracy| format!("{:.1}%", 100.0 * accuracy))
    });
    table
}

type Pick = fn(&(f32, f32, f32, Option<f32>)) -> Option<f32>;

fn overlay(runs: &[&PastRun], title: String, y_title: String, y_top: f64, pick: Pick) -> Card {
    let series = runs.iter().enumerate().map(|(index, run)| Series {
        label: name(run),
        ink: Ink::Series(index),
        stroke: if index % 2 == 0 { Stroke::Solid } else { Stroke::Dashed },
        points: run.points.iter().filter_map(|point| Some([point.0.into(), pick(point)?.into()])).collect(),
    });
    let title = if runs.iter().any(|run| run.config.trainers > 1) {
        t!(compare_of_first_trainer, title)
    } else {
        title
    };
    let (x_title, series) = (t!(axis_step), series.collect());
    let lines = Lines { title: title.clone(), x_title, y_title, y_top, series, ..Lines::default() };
    Card::new(title, 1, vec![Block::Chart(Chart::Lines(lines))])
}
