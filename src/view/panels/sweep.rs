//! Sweep and tune: their form, and throughput and utilization against the settings that differ.

use crate::config::{SETTINGS, Setting};
use crate::profile::{Report, Summary};
use crate::view::charts::{Lines, Series, Stroke};
use crate::view::figure::Ink;
use crate::view::sweep::NOTHING;
use crate::view::{
    Action, Block, Button, Card, Chart, Control, Dashboard, Download, Field, Table, Widget, format,
};

type Measured<'a> = (&'a Report, &'a Summary);

pub fn cards(dashboard: &Dashboard) -> Vec<Card> {
    let mut cards = vec![Card::new("Sweep", 2, form(dashboard)), Card::new("Tune", 1, tune(dashboard))];
    let runs = dashboard.sweep.study.runs.iter();
    let runs: Vec<_> = runs.filter_map(|report| Some((report, report.summary()?))).collect();
    if runs.is_empty() {
        return cards;
    }
    let varied = varied(&runs);
    let plot = |title: &str, y_title: &str, y_top, figure| {
        let lines =
            Lines { title: title.into(), y_title: y_title.into(), y_top, ..lines(&runs, &varied, figure) };
        Card::new(title, 1, vec![Block::Chart(Chart::Lines(lines))])
    };
    cards.push(plot("Throughput", "images/s", 0.0, |summary| summary.images_per_s));
    cards.push(plot("Utilization", "%", 100.0, |summary| 100.0 * summary.gpu_utilization));
    cards.push(plot("CPU load", "cores", 0.0, |summary| summary.cpu_cores_used));

    let mut table =
        Table::new("The study's runs", &["Settings", "Images/s", "Utilization", "Cores", "Verdict"]);
    for (report, summary) in &runs {
        table.rows.push(vec![
            label(report, &varied),
            format::number(summary.images_per_s),
            format::percent(summary.gpu_utilization),
            format::number(summary.cpu_cores_used),
            summary.verdict.word().into(),
        ]);
    }
    let mut blocks = vec![Block::Table(table)];
    if runs.iter().any(|(report, _)| !report.config.simulated().is_empty()) {
        blocks.push(Block::Note("These runs pay simulated costs.".into()));
    }
    blocks.push(Block::Buttons(vec![Button::download("study", Download::Study)]));
    cards.push(Card::new("Measured runs", 3, blocks));
    cards
}

fn form(dashboard: &Dashboard) -> Vec<Block> {
    let mut controls = Vec::new();
    let labels = [("Vary", "Over"), ("Also vary", "Also over")];
    for (axis, ((name, values), (vary, over))) in dashboard.sweep.axes.iter().zip(labels).enumerate() {
        let names = SETTINGS.iter().map(|setting| setting.name).filter(|&name| name != "data");
        let menu = (axis > 0).then_some(NOTHING).into_iter().chain(names).map(String::from).collect();
        controls.push(Control::new(Field::SweepSetting(axis), vary, Widget::Menu(menu), name));
        if name != NOTHING {
            controls.push(Control::new(Field::SweepValues(axis), over, Widget::Value, values));
        }
    }
    vec![
        Block::Note(
            "One run for each combination. It lasts a few seconds, unless steps, epochs or seconds is set."
                .into(),
        ),
        Block::Controls(controls),
        Block::Buttons(vec![Button::new("Run sweep", Action::Sweep).enabled(!dashboard.is_training())]),
    ]
}

fn tune(dashboard: &Dashboard) -> Vec<Block> {
    let mut buttons = vec![Button::new("Tune", Action::Tune).enabled(!dashboard.is_training())];
    let mut words =
        Block::Note("Finds the fewest workers and least prefetch within 5% of the best throughput.".into());
    if let Some(best) = &dashboard.sweep.study.best {
        let settings = [("num_workers", best.num_workers), ("prefetch_factor", best.prefetch_factor)];
        let action = Action::Try(settings.map(|(name, value)| (name.into(), value.to_string())).into());
        buttons.push(Button::new("Run with these", action).primary());
        let plain = || {
            format!("The best is num_workers={} prefetch_factor={}.", best.num_workers, best.prefetch_factor)
        };
        words = Block::Text(dashboard.sweep.conclusion.clone().unwrap_or_else(plain));
    }
    vec![words, Block::Buttons(buttons)]
}

/// The settings that are not the same in all runs, the one with the most values first.
fn varied(runs: &[Measured]) -> Vec<&'static Setting> {
    let mut varied: Vec<(usize, &Setting)> = Vec::new();
    for setting in SETTINGS {
        let count = values(runs, setting).len();
        if count > 1 {
            varied.insert(varied.partition_point(|(other, _)| *other >= count), (count, setting));
        }
    }
    varied.into_iter().map(|(_, setting)| setting).collect()
}

/// Numbers in rising order, and words in the order in which they ran.
fn values(runs: &[Measured], setting: &Setting) -> Vec<String> {
    let mut values: Vec<String> = Vec::new();
    for value in runs.iter().map(|(report, _)| setting.text(&report.config)) {
        let number = |text: &str| text.parse().unwrap_or(f64::INFINITY);
        if !values.contains(&value) {
            values.insert(values.partition_point(|other| number(other) <= number(&value)), value);
        }
    }
    values
}

fn label(report: &Report, settings: &[&Setting]) -> String {
    let pairs: Vec<_> =
        settings.iter().map(|setting| format!("{}={}", setting.name, setting.text(&report.config))).collect();
    if pairs.is_empty() { "measured".into() } else { pairs.join(" ") }
}

/// The first setting runs along the x axis, and each combination of the others is a line.
fn lines(runs: &[Measured], varied: &[&Setting], figure: fn(&Summary) -> f64) -> Lines {
    let (x_title, x_labels) = varied.first().map_or(("run", vec!["1".into()]), |x| (x.name, values(runs, x)));
    let mut series: Vec<Series> = Vec::new();
    for (report, summary) in runs {
        let label = label(report, varied.get(1..).unwrap_or_default());
        let line = series.iter().position(|series| series.label == label).unwrap_or(series.len());
        if line == series.len() {
            series.push(Series { label, ink: Ink::Series(line), stroke: Stroke::Dotted, points: Vec::new() });
        }
        let x =
            varied.first().and_then(|x| x_labels.iter().position(|value| *value == x.text(&report.config)));
        let (x, points) = (x.unwrap_or(0) as f64, &mut series[line].points);
        points.insert(points.partition_point(|point| point[0] <= x), [x, figure(summary)]);
    }
    Lines { x_title: x_title.into(), x_labels, series, ..Lines::default() }
}
