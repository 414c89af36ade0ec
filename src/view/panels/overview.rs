//! The run explained: advice, predictions, learning, and what loading costs in time, cores and memory.

use crate::app::{App, Run};
use crate::diagnosis::CpuSource;
use crate::report::Summary;
use crate::view::charts::{Bar, Bars, Lines, Series, Stroke};
use crate::view::figure::Ink;
use crate::view::{Block, Card, Chart, Stat, Thumbnail, answer, format};

const MOST_WORKER_BARS: usize = 16;

pub fn cards(app: &App) -> Vec<Card> {
    [super::speedrun::cards(app), of_any_run(app)].concat()
}

fn of_any_run(app: &App) -> Vec<Card> {
    let Some(run) = app.run() else {
        let text = t!(overview_empty);
        return vec![Card::new(t!(card_advice), 3, vec![Block::Note(text)])];
    };
    // Cards stay where they are while a change is being measured.
    let measured = |blocks: &dyn Fn(&Summary) -> Vec<Block>| {
        run.summary().map_or_else(|| vec![Block::Note(t!(overview_unmeasured))], blocks)
    };
    let is_secret = app.course.attempt().is_some_and(|attempt| attempt.outcome().is_none());
    let telling = |blocks: &dyn Fn(&Summary) -> Vec<Block>| {
        if is_secret { vec![Block::Note(t!(overview_after_the_lesson))] } else { measured(blocks) }
    };
    let advice = |summary: &Summary| summary.all_advice().iter().map(ToString::to_string).collect();
    let mut cards = vec![
        Card::new(t!(card_advice), 1, telling(&|summary| vec![Block::List(advice(summary))])),
        Card::new(t!(card_what_if), 1, telling(&|summary| what_if(run, summary))),
        Card::new(t!(label_loss), 1, loss(run)),
        Card::new(t!(card_loading), 1, measured(&answer::loading)),
        Card::new(t!(label_cpu_load), 1, measured(&|summary| cpu_load(run, summary))),
        Card::new(t!(card_memory), 1, measured(&|summary| memory(run, summary))),
        Card::new(t!(card_wall_clock), 3, measured(&|summary| wall_clock(run, summary))),
    ];
    if let Some(preview) = &run.preview {
        let name = |label: &u32| run.report().data.classes.get(*label as usize).cloned().unwrap_or_default();
        let images = preview.images.iter().zip(&preview.labels);
        let images = images.map(|(pixels, label)| Thumbnail { pixels: pixels.clone(), caption: name(label) });
        let note = t!(overview_preview, step = preview.step);
        cards.push(Card::new(
            t!(card_recent_batch),
            3,
            vec![Block::Images(images.collect()), Block::Note(note)],
        ));
    }
    cards
}

fn what_if(run: &Run, summary: &Summary) -> Vec<Block> {
    let Some(device_ceiling) = summary.gpu_ceiling_images_per_s else {
        return vec![Block::Note(t!(overview_withheld))];
    };
    let mut chart = answer::what_if(&summary.what_if, summary, run.config().workers());
    let (device, last) = (run.device_name(), summary.what_if.len().saturating_sub(1) as f64);
    // A ceiling far above the rest would flatten it, so that one is given only in words.
    let highest = summary.what_if.iter().map(|prediction| prediction.images_per_s).fold(0.0, f64::max);
    let ceilings = [
        (t!(line_device_alone, device), Ink::Busy, device_ceiling),
        (
            t!(line_loader_alone),
            Ink::LoaderWait,
            summary.loader_ceiling_images_per_s.unwrap_or(f64::INFINITY),
        ),
    ];
    for (label, ink, speed) in ceilings {
        if speed <= 2.0 * highest {
            let points = vec![[0.0, speed], [last, speed]];
            chart.series.push(Series { label, ink, stroke: Stroke::Dashed, points });
        }
    }
    let gpu = format::number(device_ceiling);
    let note = match summary.loader_ceiling_images_per_s {
        Some(speed) => t!(overview_ceilings, alone = gpu, device, loader = format::number(speed)),
        None => t!(overview_ceiling_without_loader, alone = gpu, device),
    };
    vec![Block::Chart(Chart::Lines(chart)), Block::Note(note)]
}

fn loss(run: &Run) -> Vec<Block> {
    let series = run.index.trends.iter().enumerate().map(|(trainer, trend)| Series {
        label: t!(line_trainer, trainer),
        ink: Ink::Series(trainer + 1),
        stroke: Stroke::Solid,
        points: trend
            .stretches()
            .iter()
            .filter_map(|stretch| Some([stretch.middle_step(), stretch.mean_loss()?]))
            .collect(),
    });
    let chart = Lines {
        title: t!(chart_loss),
        x_title: t!(axis_step),
        y_title: t!(unit_cross_entropy),
        series: series.collect(),
        ..Lines::default()
    };
    let tests =
        run.report().evaluations.iter().rev().filter(|test| test.trainer == run.focus.trainer).take(5);
    let mut tests: Vec<_> = tests
        .map(|test| {
            t!(overview_accuracy_at, accuracy = format::fixed(100.0 * test.accuracy, 1), step = test.step)
        })
        .collect();
    tests.reverse();
    let note = (!tests.is_empty()).then(|| Block::Note(t!(overview_accuracies, list = tests.join(", "))));
    [Block::Chart(Chart::Lines(chart))].into_iter().chain(note).collect()
}

fn wall_clock(run: &Run, summary: &Summary) -> Vec<Block> {
    let evaluating = summary.evaluation_share.unwrap_or(0.0);
    let launching = summary.gpu_idle_share - summary.host_work_share - summary.pause_share;
    let of_steps = [
        (t!(ink_busy, device = run.device_name()), Ink::Busy, summary.gpu_utilization),
        (t!(ink_starved), Ink::Starved, summary.gpu_starved_share),
        (t!(ink_host_work), Ink::HostWork, summary.host_work_share),
        (t!(ink_pause), Ink::Pause, summary.pause_share),
        (t!(ink_idle), Ink::Idle, launching.max(0.0)),
    ];
    let parts = of_steps.into_iter().map(|(label, ink, share)| (label, ink, share * (1.0 - evaluating)));
    let mut bars = Vec::new();
    for (label, ink, value) in parts.chain([(t!(label_evaluation), Ink::Series(1), evaluating)]) {
        if value > 0.0 || matches!(ink, Ink::Busy | Ink::Starved | Ink::Idle) {
            bars.push(Bar { label, ink, value, text: format::percent(value) });
        }
    }
    let note =
        summary.evaluation_share.map(|share| t!(overview_evaluation_share, share = format::percent(share)));
    let chart = Block::Chart(Chart::Bars(Bars { title: t!(card_wall_clock), full: 1.0, bars }));
    [chart].into_iter().chain(note.map(Block::Note)).collect()
}

fn cpu_load(run: &Run, summary: &Summary) -> Vec<Block> {
    let cores = run.report().machine.cores;
    let used = summary.cpu_cores_used;
    let text = t!(overview_cores_of, used = format::number(used), cores);
    let mut bars =
        vec![Bar { label: t!(bar_cores_used), ink: Ink::Trainer, value: used / cores as f64, text }];
    let workers = summary.worker_busy.get(run.focus.trainer).map_or(&[][..], Vec::as_slice);
    let each = workers.len().div_ceil(MOST_WORKER_BARS).max(1);
    for (group, shares) in workers.chunks(each).enumerate() {
        let (first, share) = (group * each, shares.iter().sum::<f64>() / shares.len() as f64);
        let label = match shares.len() {
            1 => t!(lane_worker, worker = first),
            count => t!(bar_workers, first, last = first + count - 1),
        };
        bars.push(Bar { label, ink: Ink::Series(0), value: share, text: format::percent(share) });
    }
    let note = match summary.cpu_source {
        CpuSource::Process => t!(overview_cpu_from_process),
        CpuSource::Spans => t!(overview_cpu_from_spans),
    };
    let chart = Bars { title: t!(chart_cpu_load), full: 1.0, bars };
    vec![Block::Chart(Chart::Bars(chart)), Block::Note(note)]
}

fn memory(run: &Run, summary: &Summary) -> Vec<Block> {
    let footprint = run.report().footprint;
    let mut stats = vec![
        Stat::new(t!(label_prefetched), format::bytes(summary.prefetch_bytes)),
        Stat::new(t!(label_prefetch_limit), format::bytes(summary.prefetch_limit_bytes)),
        Stat::new(t!(label_on_device, device = run.device_name()), format::bytes(summary.gpu_bytes)),
    ];
    if footprint.dispatches > 0 {
        stats.push(Stat::new(t!(label_dispatches), footprint.dispatches.to_string()));
        stats.push(Stat::new(t!(label_submits), footprint.submits.to_string()));
    }
    if footprint.tuned_matmuls > 0 {
        stats.push(Stat::new(t!(label_tuned_matmuls), footprint.tuned_matmuls.to_string()));
    }
    if let Some(scale) = run.latest_step().and_then(|step| step.loss_scale) {
        let saved = footprint.f32_bytes.saturating_sub(footprint.bytes) * run.index.trends.len() as u64;
        stats.push(Stat::new(t!(label_saved_by_f16), format::bytes(saved)));
        stats.push(Stat::new(t!(label_loss_scale), format::number(scale.into())));
        stats.push(Stat::new(t!(label_skipped), summary.skipped_steps.to_string()));
    }
    vec![Block::Stats(stats)]
}
