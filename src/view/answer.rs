//! A summary as the page and the window show it, whichever source it is of.

use super::blocks::{Block, Button, Card, Stat};
use super::charts::{Bar, Bars, Chart, Lines, Series, Stroke};
use super::figure::Ink;
use super::format;
use crate::app::{Action, Field};
use crate::diagnosis::{CpuSource, DeviceKind, Finding, Knobs, Prediction, Source, Summary, Trial, Verdict};
use crate::text::sentences;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Headline {
    /// With its label.
    pub verdict: Option<(Verdict, String)>,
    pub sentence: String,
    /// What the latest change did, or else the cause.
    pub detail: String,
    pub suggestion: Option<Button>,
}

impl Headline {
    pub fn of(summary: &Summary, device: DeviceKind) -> Self {
        let detail = match (summary.wording.leading.first(), summary.findings().first()) {
            // Its own card follows, with the remedy.
            (None, Some(largest)) if summary.source == Source::Profiler => {
                t!(job_largest_loss, cause = largest.name, time = format::ms(largest.ms))
            }
            (None, Some(Finding { location: Some(place), share, kind, .. })) if kind != "loader_settings" => {
                t!(job_largest_line, share = format::percent(*share), place)
            }
            (None, Some(largest)) if largest.best_case().is_some() => largest.remedy.to_string(),
            _ => summary.all_advice().first().map(ToString::to_string).unwrap_or_default(),
        };
        let detail = summary.ceiling().map_or(detail.clone(), |ceiling| sentences(&[ceiling, detail]));
        let verdict = Some((summary.verdict, summary.verdict_label(device)));
        Self { verdict, sentence: summary.wording.headline.to_string(), detail, suggestion: None }
    }
}

/// The figures that every run has. There is no summary before its first step.
pub fn stats(summary: Option<&Summary>, device: DeviceKind) -> Vec<Stat> {
    let is_ours = summary.is_none_or(|it| it.source == Source::Trainer);
    let stat = |label, unit, value: fn(&Summary) -> Option<String>| match summary {
        Some(summary) => Stat::if_known(label, value(summary), unit),
        None => Stat::new(label, format::UNKNOWN),
    };
    let utilization = if is_ours || device == DeviceKind::Gpu {
        let label = t!(label_device_utilization, device = device.name());
        stat(label, "%".into(), |it| Some(format::fixed(100.0 * it.gpu_utilization, 0)))
    } else {
        Stat::new(t!(label_device_utilization, device = "GPU"), t!(word_unknown))
    };
    let is_from_spans = summary.is_some_and(|it| it.cpu_source == CpuSource::Spans && !it.unknown.cpu);
    let cpu_load = if is_from_spans { t!(label_cpu_load_from_spans) } else { t!(label_cpu_load) };
    let speed_unit = summary.map(Summary::speed_unit).unwrap_or_default();
    vec![
        utilization,
        stat(t!(label_throughput), speed_unit, |it| it.speed().map(format::number)),
        stat(t!(label_loader_wait), t!(unit_ms_a_step), |it| it.wait_ms().map(format::number)),
        stat(cpu_load, t!(unit_cores), |it| it.cores_used().map(format::number)),
    ]
}

pub fn finding_card(finding: &Finding) -> Card {
    let (mut blocks, mut buttons) = (Vec::new(), Vec::new());
    blocks.extend(finding.location.iter().map(|location| Block::Text(location.to_string())));
    blocks.extend(finding.source().map(Block::code));
    blocks.push(Block::Text(finding.remedy.to_string()));
    if !finding.sites.is_empty() {
        blocks.push(Block::List(finding.site_labels()));
    }
    if let Some(code) = &finding.code {
        blocks.push(Block::code(code));
        buttons.push(Button::copy(code));
    }
    for note in finding.best_case().iter().chain(&finding.alternatives) {
        blocks.push(Block::Note(note.to_string()));
    }
    if let Some(name) = &finding.lesson {
        buttons.push(Button::new(t!(button_take_lesson), Action::Fill(Field::Lesson, name.clone())));
    }
    if !buttons.is_empty() {
        blocks.push(Block::Buttons(buttons));
    }
    Card::new(finding.title(), 3, blocks)
}

/// What a batch costs, part by part.
pub fn loading(summary: &Summary) -> Vec<Block> {
    let mut bars = Vec::new();
    for part in &summary.load_parts {
        let ink = part.stage.map_or(Ink::Series(0), Ink::Loading);
        bars.push(Bar { label: part.name.to_string(), ink, value: part.ms, text: format::ms(part.ms) });
    }
    let full = bars.iter().fold(0.0, |sum, bar| sum + bar.value);
    let note = t!(overview_load_total, load = format::ms(full), train = format::ms(summary.gpu_busy_ms));
    vec![Block::Chart(Chart::Bars(Bars { title: t!(chart_stages), full, bars })), Block::Note(note)]
}

/// The predicted speed for each number of workers, and the measured ones: of trials, or else for `workers`.
pub fn what_if(rows: &[Prediction], summary: &Summary, workers: usize) -> Lines {
    let predicted = (0..).zip(rows).map(|(x, row)| [f64::from(x), row.images_per_s]).collect();
    let mut series = vec![Series {
        label: t!(line_predicted),
        ink: Ink::Series(0),
        stroke: Stroke::Dotted,
        points: predicted,
    }];
    let measured = |row: &Prediction| {
        let is_it = |(knobs, trial): (Knobs, &Trial)| {
            knobs.num_workers == row.num_workers && trial.images_per_s == row.images_per_s
        };
        if summary.trials.of_settings().any(is_it) {
            Some(row.images_per_s)
        } else {
            (row.num_workers == workers && summary.trials.is_empty()).then_some(summary.images_per_s)
        }
    };
    let points = Vec::from_iter((0..).zip(rows).filter_map(|(x, row)| Some([f64::from(x), measured(row)?])));
    if !points.is_empty() {
        series.push(Series { label: t!(line_measured), ink: Ink::Text, stroke: Stroke::Solid, points });
    }
    Lines {
        title: t!(chart_what_if),
        x_title: t!(axis_workers),
        y_title: summary.speed_unit(),
        x_labels: rows.iter().map(|row| row.num_workers.to_string()).collect(),
        series,
        ..Lines::default()
    }
}
