//! The layer list with its shapes and costs as it is typed, and where a step's GPU time goes.

use crate::app::{Action, App, Field, layer_list};
use crate::config::{Config, DeviceChoice, Precision};
use crate::data::CIFAR10_CLASSES;
use crate::device::{Clock, Feed, KernelProfile, KernelTime, gpu};
use crate::model::{Network, Op, PRESETS};
use crate::view::charts::{Bar, Bars};
use crate::view::figure::Ink;
use crate::view::{Block, Button, Card, Chart, Control, Stat, Table, Widget, format};

pub fn cards(app: &App) -> Vec<Card> {
    let config = app.resolved_config();
    let preset = PRESETS.iter().find(|(name, _)| *name == config.model);
    let spelt_out = preset.map_or(config.model.as_str(), |(_, layers)| layers).replace(',', "\n");
    let text = app.form.draft("model").map_or(spelt_out, String::from);
    let network = Network::new(&layer_list(&text), app.data.classes().unwrap_or(CIFAR10_CLASSES.len()));

    let editor = Control {
        help: t!(layers_help),
        enabled: app.check_editable().is_ok(),
        refused: network.is_err(),
        caveat: app.queue.is_training().then(|| t!(caveat_layers)),
        ..Control::new(Field::Layers, t!(label_layer_list), Widget::Lines, text)
    };
    let presets = PRESETS.map(|(name, _)| Button::new(name, Action::Fill(Field::Layers, name.into())));
    let costs = match network {
        Ok(network) => vec![Block::Stats(totals(&config, &network)), Block::Table(layers(&network))],
        Err(error) => vec![Block::Text(error.to_string())],
    };
    let editor =
        Card::new(t!(card_layers), 1, vec![Block::Buttons(presets.into()), Block::Controls(vec![editor])]);
    let costs = Card::new(t!(card_costs, batch_size = config.batch_size), 2, costs);
    [editor, costs]
        .into_iter()
        .chain(kernel_times(app, &config))
        .chain(super::benchmark::cards(app))
        .collect()
}

fn totals(config: &Config, network: &Network) -> Vec<Stat> {
    let mut stats = vec![
        Stat::new(t!(label_parameters), format::count(network.parameters())),
        Stat::new(t!(label_work), format::flops(network.step_flops(config.batch_size))),
    ];
    if config.device != DeviceChoice::Cpu {
        let footprint = gpu::footprint(&config.spec(network, Feed::Normalized));
        stats.push(Stat::new(t!(label_gpu_memory), format::bytes(footprint.bytes)));
        stats.push(Stat::new(t!(label_dispatches), footprint.dispatches.to_string()));
        let saved = format::bytes(footprint.f32_bytes.saturating_sub(footprint.bytes));
        stats.extend((config.precision == Precision::F16).then(|| Stat::new(t!(label_saved_by_f16), saved)));
    }
    stats
}

fn layers(network: &Network) -> Table {
    let mut table = Table::new(
        t!(card_layers),
        vec![t!(column_layer), t!(column_output), t!(label_parameters), t!(column_forward)],
    );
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

/// There is nothing to time on the CPU.
fn kernel_times(app: &App, config: &Config) -> Option<Card> {
    let times = app.kernel_times();
    if config.device == DeviceChoice::Cpu && times.is_none() {
        return None;
    }
    let button =
        Button::new(t!(button_time_kernels), Action::TimeKernels).enabled(app.queue.current().is_none());
    let mut blocks = vec![Block::Note(t!(kernel_times_help)), Block::Buttons(vec![button])];
    blocks.extend(times.into_iter().flat_map(|(config, profile)| profile_blocks(&config, profile)));
    Some(Card::new(t!(card_kernel_times), 3, blocks))
}

fn profile_blocks(config: &Config, profile: &KernelProfile) -> [Block; 3] {
    let per_s = |amount: f64, ms: f64| amount / (ms * 1e6);
    let total = |part: fn(&KernelTime) -> f64| profile.kernels.iter().map(part).sum::<f64>();
    let (total_ms, peak) = (total(|kernel| kernel.ms), profile.peak_gflops);
    let achieved = per_s(total(|kernel| kernel.flops), total_ms);
    let sentence = t!(
        kernel_times_total,
        model = format::shortened(&config.model, 40),
        batch_size = config.batch_size,
        time = format::ms(total_ms),
        clock = if profile.timing == Clock::Host { "host" } else { "timestamps" },
        achieved = format::number(achieved),
        share = format::percent(achieved / peak),
        peak = format::number(peak),
    );
    let name = |kernel: &KernelTime| format!("{} {}", kernel.layer, kernel.kernel).trim().to_owned();
    let mut layers: Vec<(&str, f64)> = Vec::new();
    let mut table = Table::new(
        t!(table_kernels),
        vec![
            t!(column_kernel_name),
            t!(column_ms),
            t!(column_share),
            t!(column_gflops),
            t!(column_of_peak),
            t!(column_bandwidth),
        ],
    );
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
    let chart = Bars { title: t!(chart_layer_times), full: total_ms, bars: bars.collect() };
    [Block::Text(sentence), Block::Chart(Chart::Bars(chart)), Block::Table(table)]
}
