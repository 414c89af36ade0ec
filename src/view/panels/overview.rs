//! The run explained: advice, predictions, learning, and what loading costs in time, cores and memory.

use crate::profile::{CpuSource, Summary};
use crate::view::charts::{Bar, Bars, Lines, Series, Stroke};
use crate::view::figure::Ink;
use crate::view::run::Run;
use crate::view::{Block, Card, Chart, Dashboard, Stat, Thumbnail, format};

const MOST_WORKER_BARS: usize = 16;

pub fn cards(dashboard: &Dashboard) -> Vec<Card> {
    let Some(run) = &dashboard.run else {
        let text =
            "Once a run has begun, this says what holds it back, what to change, and what that would gain.";
        return vec![Card::new("Advice", 3, vec![Block::Note(text.into())])];
    };
    // Cards stay in place while a change is being measured.
    let measured = |blocks: &dyn Fn(&Summary) -> Vec<Block>| {
        run.summary().map_or_else(|| vec![Block::Note("Not measured yet.".into())], blocks)
    };
    let mut cards = vec![
        Card::new("Advice", 1, measured(&|summary| vec![Block::List(summary.advice.clone())])),
        Card::new("What if", 1, measured(&|summary| what_if(run, summary))),
        Card::new("Loss", 1, loss(run)),
        Card::new("Loading one batch", 1, measured(&stages)),
        Card::new("CPU load", 1, measured(&|summary| cpu_load(run, summary))),
        Card::new("Memory and launches", 1, measured(&|summary| memory(run, summary))),
    ];
    if let Some(preview) = &run.preview {
        let name = |label: &u32| run.report().data.classes.get(*label as usize).cloned().unwrap_or_default();
        let images = preview.images.iter().zip(&preview.labels);
        let images = images.map(|(pixels, label)| Thumbnail { pixels: pixels.clone(), caption: name(label) });
        let note =
            format!("The first images of step {}, as the network got them.", format::count(preview.step));
        cards.push(Card::new("A recent batch", 3, vec![Block::Images(images.collect()), Block::Note(note)]));
    }
    cards
}

fn what_if(run: &Run, summary: &Summary) -> Vec<Block> {
    let workers = run.report().latest_config().workers();
    let place = summary.what_if.iter().position(|prediction| prediction.num_workers == workers);
    let predictions =
        (0..).map(f64::from).zip(&summary.what_if).map(|(x, prediction)| [x, prediction.images_per_s]);
    let (device, last) = (run.device_word(), summary.what_if.len().saturating_sub(1) as f64);
    let series = |label: &str, ink, stroke, points| Series { label: label.into(), ink, stroke, points };
    let mut lines = vec![series("predicted", Ink::Series(0), Stroke::Dotted, predictions.collect())];
    lines.extend(
        place.map(|x| series("measured", Ink::Text, Stroke::Solid, vec![[x as f64, summary.images_per_s]])),
    );
    // A ceiling far above the rest would flatten it, so that one is given only in words.
    let highest = summary.what_if.iter().map(|prediction| prediction.images_per_s).fold(0.0, f64::max);
    let ceilings = [
        (format!("{device} alone"), Ink::Busy, summary.gpu_ceiling_images_per_s),
        (
            "loader alone".into(),
            Ink::LoaderWait,
            summary.loader_ceiling_images_per_s.unwrap_or(f64::INFINITY),
        ),
    ];
    for (label, ink, speed) in ceilings.iter().filter(|(.., speed)| *speed <= 2.0 * highest) {
        lines.push(series(label, *ink, Stroke::Dashed, vec![[0.0, *speed], [last, *speed]]));
    }
    let chart = Lines {
        title: "Predicted throughput for other numbers of workers".into(),
        x_title: "workers".into(),
        y_title: "images/s".into(),
        x_labels: summary.what_if.iter().map(|prediction| prediction.num_workers.to_string()).collect(),
        series: lines,
        ..Lines::default()
    };
    let gpu = format::number(summary.gpu_ceiling_images_per_s);
    let loader = match summary.loader_ceiling_images_per_s {
        Some(speed) => format!("{} for this loader with no {device}", format::number(speed)),
        None => "and none for the loader, which has nothing to do".into(),
    };
    let note = format!("Predicted ceilings, in images/s: {gpu} for the {device} with no loader, {loader}.");
    vec![Block::Chart(Chart::Lines(chart)), Block::Note(note)]
}

fn loss(run: &Run) -> Vec<Block> {
    let series = run.trends.iter().enumerate().map(|(trainer, trend)| Series {
        label: format!("trainer {trainer}"),
        ink: Ink::Series(trainer + 1),
        stroke: Stroke::Solid,
        points: trend
            .stretches()
            .iter()
            .filter_map(|stretch| Some([stretch.middle_step(), stretch.mean_loss()?]))
            .collect(),
    });
    let chart = Lines {
        title: "Training loss".into(),
        x_title: "step".into(),
        y_title: "cross-entropy".into(),
        series: series.collect(),
        ..Lines::default()
    };
    let tests =
        run.report().evaluations.iter().rev().filter(|test| test.trainer == run.focus.trainer).take(5);
    let mut tests: Vec<_> =
        tests.map(|test| format!("{:.1}% at step {}", 100.0 * test.accuracy, test.step)).collect();
    tests.reverse();
    let note = (!tests.is_empty()).then(|| Block::Note(format!("Test accuracy: {}.", tests.join(", "))));
    [Block::Chart(Chart::Lines(chart))].into_iter().chain(note).collect()
}

fn stages(summary: &Summary) -> Vec<Block> {
    let bar = |(&stage, &ms): (&crate::span::Stage, &f64)| Bar {
        label: stage.label().into(),
        ink: Ink::Loading(stage),
        value: ms,
        text: format::ms(ms),
    };
    let full = summary.load_ms.values().sum();
    let chart = Bars {
        title: "Mean time of each stage of loading".into(),
        full,
        bars: summary.load_ms.iter().map(bar).collect(),
    };
    let note =
        format!("{} in all, against {} to train on it.", format::ms(full), format::ms(summary.gpu_busy_ms));
    vec![Block::Chart(Chart::Bars(chart)), Block::Note(note)]
}

fn cpu_load(run: &Run, summary: &Summary) -> Vec<Block> {
    let cores = run.report().machine.cores;
    let used = summary.cpu_cores_used;
    let text = format!("{} of {cores}", format::number(used));
    let mut bars =
        vec![Bar { label: "cores used".into(), ink: Ink::Trainer, value: used / cores as f64, text }];
    let workers = summary.worker_busy.get(run.focus.trainer).map_or(&[][..], Vec::as_slice);
    let each = workers.len().div_ceil(MOST_WORKER_BARS).max(1);
    for (group, shares) in workers.chunks(each).enumerate() {
        let (first, share) = (group * each, shares.iter().sum::<f64>() / shares.len() as f64);
        let label = match shares.len() {
            1 => format!("worker {first}"),
            count => format!("workers {first} to {}", first + count - 1),
        };
        bars.push(Bar { label, ink: Ink::Series(0), value: share, text: format::percent(share) });
    }
    let source = match summary.cpu_source {
        CpuSource::Process => "Cores used is this process's CPU time.",
        CpuSource::Spans => {
            "Cores used is derived from timed spans, as a browser tells no CPU time. It leaves out a software adapter."
        }
    };
    let chart = Bars { title: "Cores used, and how busy each worker is".into(), full: 1.0, bars };
    vec![
        Block::Chart(Chart::Bars(chart)),
        Block::Note(format!("A worker is busy while it has a job. {source}")),
    ]
}

fn memory(run: &Run, summary: &Summary) -> Vec<Block> {
    let footprint = run.report().footprint;
    let mut stats = vec![
        Stat::new("In prefetched batches", format::bytes(summary.prefetch_bytes)),
        Stat::new("Their limit", format::bytes(summary.prefetch_limit_bytes)),
        Stat::new(format!("On the {}", run.device_word()), format::bytes(summary.gpu_bytes)),
    ];
    if footprint.dispatches > 0 {
        stats.push(Stat::new("Dispatches a step", footprint.dispatches.to_string()));
        stats.push(Stat::new("Submits a step", footprint.submits.to_string()));
    }
    if let Some(scale) = run.latest_steps().next().and_then(|step| step.loss_scale) {
        let saved = footprint.f32_bytes.saturating_sub(footprint.bytes) * run.trends.len() as u64;
        stats.push(Stat::new("Saved by f16", format::bytes(saved)));
        stats.push(Stat::new("Loss scale", format::number(scale.into())));
        stats.push(Stat::new("Skipped on overflow", summary.skipped_steps.to_string()));
    }
    vec![Block::Stats(stats)]
}
