//! Sweep and tune: their form, and throughput and utilization against the settings that differ.

use crate::app::{Action, App, Download, Field, NOTHING, Purpose};
use crate::config::{Length, Part, SETTINGS, Setting};
use crate::report::{Report, Summary};
use crate::study::RunDefaults;
use crate::text::sentences;
use crate::view::charts::{Lines, Series, Stroke};
use crate::view::figure::Ink;
use crate::view::{Block, Button, Card, Chart, Control, Table, Widget, format};

type Measured<'a> = (&'a Report, &'a Summary);

pub fn cards(app: &App) -> Vec<Card> {
    let forms = vec![Card::new(t!(tab_sweep), 2, form(app)), Card::new(t!(button_tune), 1, tune(app))];
    [forms, result_cards(app)].concat()
}

pub fn result_cards(app: &App) -> Vec<Card> {
    let mut cards = Vec::new();
    let Some(study) = app.studies.study() else { return cards };
    let runs: Vec<_> = study.runs.iter().filter_map(|report| Some((report, report.summary()?))).collect();
    if runs.is_empty() {
        return cards;
    }
    let mut varied = study.varied();
    tiny_sort::stable::sort_by_key(&mut varied, |setting| std::cmp::Reverse(values(&runs, setting).len()));
    let plot = |title: String, y_title, y_top, figure| {
        let lines = Lines { title: title.clone(), y_title, y_top, ..lines(&runs, &varied, figure) };
        Card::new(title, 1, vec![Block::Chart(Chart::Lines(lines))])
    };
    cards.push(plot(t!(label_throughput), t!(unit_images_per_s), 0.0, |summary| summary.images_per_s));
    cards.push(plot(t!(label_utilization), "%".into(), 100.0, |summary| 100.0 * summary.gpu_utilization));
    cards.push(plot(t!(label_cpu_load), t!(unit_cores), 0.0, |summary| summary.cpu_cores_used));

    let mut table = Table::new(
        t!(table_study),
        vec![
            t!(label_settings),
            t!(column_images_per_s),
            t!(label_utilization),
            t!(column_cores),
            t!(column_verdict),
        ],
    );
    for (report, summary) in &runs {
        table.rows.push(vec![
            label(report, &varied),
            study.speed(report).map_or(format::UNKNOWN.into(), |speed| speed.text()),
            format::percent(summary.gpu_utilization),
            format::number(summary.cpu_cores_used),
            summary.verdict_label(report.device.kind),
        ]);
    }
    let mut blocks = vec![Block::Table(table), Block::Note(t!(sweep_spread))];
    if study.best.is_none() && !app.queue.has(Purpose::Sweep) {
        blocks.insert(0, Block::Text(sentences(&study.conclusion())));
    }
    if runs.iter().any(|(report, _)| !report.config.simulated().is_empty()) {
        blocks.push(Block::Note(t!(sweep_simulated)));
    }
    blocks.push(Block::Buttons(vec![Button::download(Download::Study)]));
    cards.push(Card::new(
        app.studies.file_name().map_or_else(|| t!(card_measured_runs), |name| t!(card_runs_of_file, name)),
        3,
        blocks,
    ));
    cards
}

fn form(app: &App) -> Vec<Block> {
    let mut controls = Vec::new();
    let labels = [(t!(label_vary), t!(label_over)), (t!(label_also_vary), t!(label_also_over))];
    for (axis, ((name, values), (vary, over))) in app.studies.axes().iter().zip(labels).enumerate() {
        let names =
            SETTINGS.iter().filter(|setting| !setting.builds(Part::Dataset)).map(|setting| setting.name);
        let menu = (axis > 0).then_some(NOTHING).into_iter().chain(names).map(String::from).collect();
        controls.push(Control::new(Field::SweepSetting(axis), vary, Widget::Menu(menu), name));
        if name != NOTHING {
            controls.push(Control::new(Field::SweepValues(axis), over, Widget::Value, values));
        }
    }
    let config = app.form.config();
    let note = match RunDefaults::new(config, |name| app.form.was_given(name)).applied_to(config).length() {
        _ if app.check_editable().is_err() => t!(settings_locked),
        Length::Steps(steps) => t!(sweep_of_steps, steps),
        Length::Seconds(seconds) => t!(sweep_of_seconds, seconds = seconds.to_string()),
        Length::Epochs(epochs) => t!(sweep_of_epochs, epochs),
    };
    let run = Button::new(t!(button_sweep), Action::Sweep).enabled(!app.queue.is_training());
    vec![Block::Note(note), Block::Controls(controls), Block::Buttons(vec![run])]
}

fn tune(app: &App) -> Vec<Block> {
    let mut buttons = vec![Button::new(t!(button_tune), Action::Tune).enabled(!app.queue.is_training())];
    let answer =
        app.studies.study().and_then(|study| Some((study.best.as_ref()?, sentences(&study.conclusion()))));
    let most = Block::Controls(vec![Control::new(
        Field::MostWorkers,
        t!(label_most_workers),
        Widget::Value,
        app.studies.most_workers(),
    )]);
    let Some((best, conclusion)) = answer else {
        return vec![Block::Note(t!(tune_help)), most, Block::Buttons(buttons)];
    };
    let changed = app.studies.changed_since_tune(app.form.config(), app.data.generation());
    if !changed.is_empty() {
        let stale = Block::Text(t!(tune_stale, settings = changed.join(", "), count = changed.len()));
        return vec![stale, most, Block::Buttons(buttons), Block::Note(conclusion)];
    }
    let settings = [("num_workers", best.num_workers), ("prefetch_factor", best.prefetch_factor)];
    let action = Action::Try(settings.map(|(name, value)| (name, value.to_string())).into());
    buttons.push(Button::new(t!(button_run_tuned), action).primary());
    vec![Block::Text(conclusion), most, Block::Buttons(buttons)]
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
    if settings.is_empty() { t!(line_measured) } else { report.config.describe(settings.iter().copied()) }
}

/// The first setting runs along the x axis, and each combination of the others is a line.
fn lines(runs: &[Measured], varied: &[&Setting], figure: fn(&Summary) -> f64) -> Lines {
    let (x_title, x_labels) =
        varied.first().map_or((t!(axis_run), vec!["1".into()]), |x| (x.name.into(), values(runs, x)));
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
    Lines { x_title, x_labels, series, ..Lines::default() }
}
