//! The layer list with its shapes and costs as it is typed, and where a step's GPU time goes.

use crate::config::{Config, Precision};
use crate::data::CIFAR10_CLASSES;
use crate::device::{Clock, Feed, KernelProfile, KernelTime, gpu};
use crate::model::{Network, Op, PRESETS};
use crate::view::charts::{Bar, Bars};
use crate::view::figure::Ink;
use crate::view::form::layer_list;
use crate::view::{
    Action, Block, Button, Card, Chart, Control, Dashboard, Field, Stat, Table, Widget, format,
};

pub fn cards(dashboard: &Dashboard) -> Vec<Card> {
    let config = dashboard.resolved_config();
    let preset = PRESETS.iter().find(|(name, _)| *name == config.model);
    let spelt_out = preset.map_or(config.model.as_str(), |(_, layers)| layers).replace(',', "\n");
    let text = dashboard.form.draft("model").map_or(spelt_out, String::from);
    let network = Network::new(&layer_list(&text), dashboard.classes().unwrap_or(CIFAR10_CLASSES.len()));

    let editor = Control {
        help: "One to a line: conv:OUT[:KERNEL[:STRIDE[:PAD]]], relu, maxpool:K, avgpool:K, batchnorm, dropout:P, \
               flatten, linear:OUT, residual(LIST)."
            .into(),
        refused: network.is_err(),
        caveat: dashboard.is_training().then_some("A change applies from the next run."),
        ..Control::new(Field::Layers, "Layer list", Widget::Lines, text)
    };
    let presets = PRESETS.map(|(name, _)| Button::new(name, Action::Fill(Field::Layers, name.into())));
    let costs = match network {
        Ok(network) => vec![Block::Stats(totals(&config, &network)), Block::Table(layers(&network))],
        Err(error) => vec![Block::Text(error.to_string())],
    };
    vec![
        Card::new("Layers", 1, vec![Block::Buttons(presets.into()), Block::Controls(vec![editor])]),
        Card::new(format!("Shapes and costs, at a batch of {}", config.batch_size), 2, costs),
        Card::new("Where GPU time goes", 3, kernel_times(dashboard)),
    ]
}

fn totals(config: &Config, network: &Network) -> Vec<Stat> {
    let footprint = gpu::footprint(&config.spec(network, Feed::Normalized));
    let mut stats = vec![
        Stat::new("Parameters", format::count(network.parameters())),
        Stat::new("Work a step", format::flops(network.step_flops(config.batch_size))),
        Stat::new("GPU memory", format::bytes(footprint.bytes)),
        Stat::new("Dispatches a step", footprint.dispatches.to_string()),
    ];
    if config.precision == Precision::F16 {
        stats.push(Stat::new(
            "Saved by f16",
            format::bytes(footprint.f32_bytes.saturating_sub(footprint.bytes)),
        ));
    }
    stats
}

fn layers(network: &Network) -> Table {
    let mut table = Table::new("Layers", &["Layer", "Output", "Parameters", "Forward, an image"]);
    for (depth, node) in network.walk() {
        // A residual's costs are in the rows inside it.
        let own = !matches!(node.op, Op::Residual(_)) && node.parameters() > 0;
        table.rows.push(vec![
            format!("{}{}", "· ".repeat(depth), node.name),
            node.output.to_string(),
            if own { format::count(node.parameters()) } else { String::new() },
            if own && node.flops() > 0.0 { format::flops(node.flops()) } else { String::new() },
        ]);
    }
    table
}

fn kernel_times(dashboard: &Dashboard) -> Vec<Block> {
    let idle = dashboard.jobs.is_empty();
    let mut blocks = vec![
        Block::Note("A GPU that is always busy can still be badly used. This times each kernel of one step, between runs.".into()),
        Block::Buttons(vec![Button::new("Time the kernels", Action::TimeKernels).enabled(idle)]),
    ];
    let opened = dashboard.run.as_ref().map(|run| run.report());
    let opened = opened.and_then(|report| Some((&report.config, report.kernel_profile.as_ref()?)));
    if let Some((config, profile)) =
        opened.or(dashboard.kernel_times.as_ref().map(|(config, profile)| (config, profile)))
    {
        blocks.extend(profile_blocks(config, profile));
    }
    blocks
}

fn profile_blocks(config: &Config, profile: &KernelProfile) -> [Block; 3] {
    let per_s = |amount: f64, ms: f64| amount / (ms * 1e6);
    let total = |part: fn(&KernelTime) -> f64| profile.kernels.iter().map(part).sum::<f64>();
    let (total_ms, peak) = (total(|kernel| kernel.ms), profile.peak_gflops);
    let achieved = per_s(total(|kernel| kernel.flops), total_ms);
    let sentence = format!(
        "A step of {} at a batch of {} takes {}{}. It reaches {} GFLOP/s, {} of this adapter's measured peak of {}.",
        format::shortened(&config.model, 40),
        config.batch_size,
        format::ms(total_ms),
        if profile.timing == Clock::Host { ", estimated without timestamps" } else { "" },
        format::number(achieved),
        format::percent(achieved / peak),
        format::number(peak),
    );
    let name = |kernel: &KernelTime| format!("{} {}", kernel.layer, kernel.kernel).trim().to_owned();
    let mut layers: Vec<(&str, f64)> = Vec::new();
    let mut table = Table::new("Kernels", &["Kernel", "ms", "Share", "GFLOP/s", "Of peak", "GB/s"]);
    for kernel in &profile.kernels {
        match layers.iter_mut().find(|(layer, _)| *layer == kernel.layer) {
            Some((_, ms)) => *ms += kernel.ms,
            None => layers.push((&kernel.layer, kernel.ms)),
        }
        let gflops = Some(per_s(kernel.flops, kernel.ms)).filter(|gflops| gflops.is_normal());
        table.rows.push(vec![
            name(kernel),
            format::number(kernel.ms),
            format::percent(kernel.ms / total_ms),
            gflops.map(format::number).unwrap_or_default(),
            gflops.map(|gflops| format::percent(gflops / peak)).unwrap_or_default(),
            format::number(per_s(kernel.bytes, kernel.ms)),
        ]);
    }
    let bars = layers.iter().map(|&(layer, ms)| Bar {
        label: layer.into(),
        ink: Ink::Busy,
        value: ms,
        text: format::ms(ms),
    });
    let chart = Bars { title: "GPU time of each layer".into(), full: total_ms, bars: bars.collect() };
    [Block::Text(sentence), Block::Chart(Chart::Bars(chart)), Block::Table(table)]
}
