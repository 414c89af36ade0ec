//! "Benchmark this GPU", as a chart and as text to paste.

use crate::app::{Action, App};
use crate::config::{DeviceChoice, Kernels};
use crate::device::benchmark::{Benchmark, MatmulRate};
use crate::view::blocks::CodeLine;
use crate::view::charts::{Bar, Bars};
use crate::view::figure::Ink;
use crate::view::{Block, Button, Card, Chart};

pub fn cards(app: &App) -> Vec<Card> {
    if app.benchmark().is_none()
        && (app.resolved_config().device == DeviceChoice::Cpu || app.form.config().dry_run)
    {
        return Vec::new();
    }
    let start = Button::new(t!(button_benchmark), Action::Benchmark).enabled(app.queue.current().is_none());
    let mut blocks = vec![Block::Note(t!(benchmark_help)), Block::Buttons(vec![start])];
    let Some(benchmark) = app.benchmark() else { return vec![Card::new(t!(card_benchmark), 3, blocks)] };
    blocks.extend([Block::Text(benchmark.matmul_title()), Block::Chart(Chart::Bars(chart(benchmark)))]);
    blocks.extend(benchmark.conclusion().into_iter().map(Block::Text));

    let lines = benchmark.lines();
    let copy = Button::new(t!(button_copy_text), Action::Copy(lines.join("\n")));
    let code = lines.into_iter().map(|text| CodeLine { text, highlighted: false }).collect();
    let to_paste = vec![Block::Code(code), Block::Buttons(vec![copy])];
    vec![Card::new(t!(card_benchmark), 3, blocks), Card::new(t!(card_benchmark_text), 3, to_paste)]
}

fn chart(benchmark: &Benchmark) -> Bars {
    let bar = |rate: &MatmulRate| Bar {
        label: rate.label(),
        ink: if rate.kernels == Kernels::Tuned { Ink::Busy } else { Ink::Series(0) },
        value: rate.gflops.unwrap_or(0.0),
        text: rate.text(),
    };
    let (title, full) = (benchmark.matmul_title(), benchmark.best_gflops());
    Bars {
        title,
        full,
        bars: benchmark.matmul.iter().filter(|rate| rate.gflops.is_some()).map(bar).collect(),
    }
}
