//! An experiment as PyTorch code: a complete script, and the short version that the page shows.
//! The Python is in `templates/`; this module only supplies its values.

mod net;
mod template;
#[cfg(test)]
mod tests;

use self::net::Net;
use self::template::{Variable, render};
use crate::config::{Augment, AugmentOn, Cache, Choice, Config, Encoding, Kind, SETTINGS};
use crate::data::{CIFAR10_CLASSES, Format};
use crate::error::Result;
use crate::model::{IMAGE_LEN, Network};

const SCRIPT: &str = concat!(
    include_str!("templates/header.py.in"),
    include_str!("templates/reading.py.in"),
    include_str!("templates/dataset.py.in"),
    include_str!("templates/training.py.in"),
);
const SNIPPET: &str = include_str!("templates/snippet.py.in");

/// What was found at the path in the `data` setting.
#[derive(Clone, Copy, Debug)]
pub struct Data<'a> {
    pub format: Format,
    pub classes: &'a [String],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub text: String,
    /// The settings that change this line, or decide that it is there.
    pub settings: Vec<&'static str>,
}

/// With no `data`, the script trains on torchvision's CIFAR-10. `model=auto` stands for `classic`.
pub fn script(config: &Config, data: Option<Data>) -> Result<String> {
    let data = data.filter(|data| config.data.is_some() && data.format != Format::Sample);
    let config = Config { data: data.and(config.data.clone()), ..config.clone() };
    let classes = data.map_or(CIFAR10_CLASSES.len(), |data| data.classes.len());
    let network = Network::new(if config.model == "auto" { "classic" } else { &config.model }, classes)?;
    let net = Net::new(&network);

    let format = data.map_or(Format::Sample, |data| data.format);
    let opens_pictures = !matches!(format, Format::Sample | Format::CifarBinary | Format::CifarPython)
        || matches!(config.encoding, Encoding::Png | Encoding::Jpeg);
    // CIFAR-100 puts a coarse label before the fine one.
    let label_bytes = if classes > CIFAR10_CLASSES.len() { 2 } else { 1 };
    let names = data.iter().flat_map(|data| data.classes).map(|name| format!("    {},\n", string(name)));
    let mut variables = variables(&config);
    variables.extend([
        variable("modules", &[], net.modules.join("\n")),
        variable("forward", &[], net.forward.join("\n")),
        variable("format", &[], string(&format!("{format:?}"))),
        variable("record_bytes", &[], (label_bytes + IMAGE_LEN).to_string()),
        variable("class_names", &[], format!("[\n{}]", names.collect::<String>())),
        variable("who", &[], if config.trainers > 1 { "trainer {trainer}: " } else { "" }.into()),
        flag(
            "fill_in",
            &[],
            matches!(format, Format::Idx | Format::IrregularImages | Format::IrregularParquet),
        ),
        flag("whitens", &[], network.whitening().is_some()),
        flag("opens_pictures", &[], opens_pictures),
    ]);
    Ok(render(SCRIPT, &variables).into_iter().map(|line| line.text + "\n").collect())
}

/// The gist of the script: real PyTorch calls, with the reading of files left to the imagination.
pub fn snippet(config: &Config) -> Vec<Line> {
    render(SNIPPET, &variables(config))
}

/// Every setting under its own name, and what follows from several of them.
fn variables(config: &Config) -> Vec<Variable> {
    let settings = SETTINGS.iter().map(|setting| {
        let text = setting.text(config);
        let python = match setting.kind {
            Kind::Flag => boolean(text == "true"),
            Kind::WholeOr(word, ..) if text == word => "None".into(),
            Kind::Text if text.is_empty() => "None".into(),
            Kind::Whole(..) | Kind::WholeOr(..) | Kind::Number(..) => text,
            _ => string(&text),
        };
        variable(setting.name, &[setting.name], python)
    });
    let augments = Augment::VALUES
        .iter()
        .map(|augment| flag(augment.word(), &["augment"], config.augment.contains(augment)));
    let resident = config.cache == Cache::Gpu;
    let pays_latency = config.read_latency_ms > 0.0 && config.cache == Cache::None;
    let pays_cpu_work = config.cpu_work_ms > 0.0 && !resident;
    let pays_costs = pays_latency || pays_cpu_work;
    let pays_start = config.worker_start_ms > 0.0 && config.workers() > 0;
    let parameters =
        if config.bias_lr_scale == 1.0 { "model.parameters()" } else { "parameter_groups(model)" };
    let argument = |wanted: bool, text: &str| if wanted { format!(", {text}") } else { String::new() };
    let smoothing = format!("label_smoothing={}", config.label_smoothing);
    let alternates = config.augment.contains(&Augment::AlternateFlip);
    let derived = [
        variable("parameters", &["bias_lr_scale"], parameters.into()),
        variable("smoothing", &["label_smoothing"], argument(config.label_smoothing > 0.0, &smoothing)),
        variable("flips", &[], argument(alternates && !resident, "flips")),
        flag("draws", &["augment"], config.augment.len() > usize::from(alternates)),
        variable("workers", &["num_workers", "cache"], config.workers().to_string()),
        flag("gpu_transform", &["augment_on", "cache"], resident || config.augment_on == AugmentOn::Gpu),
        flag("pays_latency", &["read_latency_ms"], pays_latency),
        flag("pays_cpu_work", &["cpu_work_ms"], pays_cpu_work),
        flag("pays_costs", &["read_latency_ms", "cpu_work_ms"], pays_costs),
        flag("pays_start", &["worker_start_ms"], pays_start),
        flag("pauses", &["pause_every", "pause_ms"], config.interludes().has_pauses()),
        flag("stragglers", &["slow_every"], pays_costs && config.slow_every > 0),
        flag("timed", &["seconds", "steps"], config.seconds > 0.0 && config.steps.is_none()),
        flag("queued", &["steps_in_flight"], config.steps_in_flight > 1 && !config.dry_run),
    ];
    settings.chain(augments).chain(derived).collect()
}

fn variable(name: &'static str, settings: &[&'static str], python: String) -> Variable {
    Variable { name, settings: settings.to_vec(), python }
}

fn flag(name: &'static str, settings: &[&'static str], value: bool) -> Variable {
    variable(name, settings, boolean(value))
}

fn boolean(value: bool) -> String {
    if value { "True" } else { "False" }.into()
}

/// A Python string literal in plain ASCII, on one line, whatever `text` holds.
fn string(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' => format!("\\{character}"),
        ' '..='~' => character.into(),
        '\0'..='\u{ffff}' => format!("\\u{:04x}", u32::from(character)),
        _ => format!("\\U{:08x}", u32::from(character)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
