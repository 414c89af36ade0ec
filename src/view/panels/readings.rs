//! A watched job from its start to its end: its speed, its use of the machine, and the state of its GPU.

use crate::diagnosis::{Reading, WallClock};
use crate::text::unit_for;
use crate::view::charts::{Lines, Series, Stroke};
use crate::view::figure::Ink;
use crate::view::{Block, Card, Chart};

/// A line's label and its values.
type Line = (String, fn(&Reading) -> Option<f64>);

/// What is unknown gets no line, and no card.
pub fn cards(wall_clock: &WallClock) -> Vec<Card> {
    let speed: Line = if wall_clock.readings.iter().any(|it| it.samples_per_s.is_some()) {
        (t!(unit_samples_per_s), |it| it.samples_per_s)
    } else {
        (t!(unit_steps_per_s), |it| it.steps_per_s)
    };
    let memory: Vec<Line> = vec![
        (t!(line_loop_memory), |it| Some(it.memory_bytes? / 1e6)),
        (t!(line_worker_memory), |it| Some(it.worker_bytes? / 1e6)),
    ];
    let gpu: Vec<Line> = vec![
        (t!(label_utilization), |it| Some(100.0 * it.gpu_utilization?)),
        (t!(line_throttled), |it| Some(100.0 * it.gpu_throttled_share?)),
    ];
    let charts: [(String, String, Vec<Line>); 5] = [
        (t!(label_throughput), speed.0.clone(), vec![speed]),
        (t!(label_cpu_load), t!(unit_cores), vec![(t!(label_cpu_load), |it| it.cores)]),
        (t!(card_host_memory), "MB".into(), memory),
        (t!(card_gpu_by_nvml), "%".into(), gpu),
        (
            t!(card_gpu_memory),
            "MB".into(),
            vec![(t!(card_gpu_memory), |it| Some(it.gpu_memory_bytes? / 1e6))],
        ),
    ];
    let mut cards = Vec::new();
    for (title, y_title, lines) in charts {
        let series = series_of(wall_clock, lines);
        if !series.is_empty() {
            let x_title = unit_for(wall_clock.seconds).1.into();
            let chart = Lines { title: title.clone(), x_title, y_title, series, ..Lines::default() };
            cards.push(Card::new(title, 1, vec![Block::Chart(Chart::Lines(chart))]));
        }
    }
    // The card of the parts comes before these, and the last fills its row.
    let columns_left = 3 - cards.len() % 3;
    if let Some(last) = cards.last_mut() {
        last.columns = columns_left;
    }
    cards
}

fn series_of(wall_clock: &WallClock, lines: Vec<Line>) -> Vec<Series> {
    let (unit_seconds, _) = unit_for(wall_clock.seconds);
    let mut series = Vec::new();
    for (label, value) in lines {
        let point = |reading: &Reading| Some([reading.until_s / unit_seconds, value(reading)?]);
        let points = Vec::from_iter(wall_clock.readings.iter().filter_map(point));
        if !points.is_empty() {
            series.push(Series { label, ink: Ink::Series(series.len()), stroke: Stroke::Solid, points });
        }
    }
    series
}
