//! The verdict and advice in plain words. The cause is read from the measured stages, and every
//! gain that is promised comes from trying the change in the simulator.

use super::Report;
use super::predict::Costs;
use super::summary::{Suggestion, Summary, Verdict, ratio};
use crate::config::{Cache, Config};
use crate::device::DeviceKind;
use crate::order::sort_by_number;
use crate::span::Stage;

/// Throughputs within this factor of each other count as the same.
const NOTICEABLE: f64 = 1.05;

struct Remedy {
    setting: &'static str,
    value: String,
    effect: &'static str,
    /// Predicted throughput over the present one.
    gain: f64,
}

pub(super) fn add(summary: &mut Summary, report: &Report, config: &Config, costs: &Costs) {
    let device = if report.device.kind == DeviceKind::Gpu { "GPU" } else { "CPU device" };
    summary.headline = headline(summary, config, device);
    let starved = summary.gpu_starved_share >= 0.05;
    let mut advice = Vec::from_iter(starved.then(|| cause(summary, config)).flatten());

    let remedies = remedies(summary, config, costs);
    for Remedy { setting, value, effect, gain } in &remedies {
        let predicted = gain * summary.images_per_s;
        advice.push(format!(
            "Set {setting}={value} {effect}: predicted {predicted:.0} images/s, {gain:.1}× as fast."
        ));
    }
    let mut suggestion = remedies.first().map(|best| (best.setting, best.value.clone()));

    if config.cache != Cache::Gpu && remedies.iter().all(|remedy| remedy.setting != "num_workers") {
        advice
            .push(format!("More workers will not help: {}.", why_not_more(summary, report, config, device)));
        let enough = fewest_workers(summary, predicted(summary, config.num_workers));
        if !starved && enough < config.num_workers {
            advice.push(format!("You can cut to num_workers={enough} at no loss of speed."));
            suggestion.get_or_insert(("num_workers", enough.to_string()));
        }
    }
    if summary.verdict == Verdict::OverheadBound && !config.dry_run {
        let (idle_ms, submits) = (summary.gpu_idle_share * summary.step_ms, report.footprint.submits);
        let lost = format!("Launching and synchronising cost {} a step", duration(idle_ms));
        let (text, change) = if submits > 1 {
            (format!("{lost}, in {submits} submits. fuse=true needs only one."), ("fuse", "true".into()))
        } else {
            let larger = (4 * config.batch_size).min(4096).to_string();
            (format!("{lost}. A larger batch_size spreads that over more images."), ("batch_size", larger))
        };
        advice.push(text);
        suggestion = if remedies.is_empty() { Some(change) } else { suggestion };
    }
    summary.advice = advice;
    summary.suggestion = suggestion.map(|(setting, value)| Suggestion { setting: setting.into(), value });
}

fn headline(summary: &Summary, config: &Config, device: &str) -> String {
    let [busy, starved, idle] =
        [summary.gpu_utilization, summary.gpu_starved_share, summary.gpu_idle_share].map(percent);
    match summary.verdict {
        _ if config.dry_run => {
            format!("The loader alone delivers {:.0} images a second.", summary.images_per_s)
        }
        Verdict::LoaderBound => format!("The {device} is starved: it waits for data {starved} of the time."),
        Verdict::OverheadBound => {
            format!("The {device} has data, but idles {idle} of the time between launches.")
        }
        Verdict::Mixed => format!("The {device} is mostly fed, but waits for data {starved} of the time."),
        Verdict::GpuBound => {
            format!("The {device} is fed: it is busy {busy} of the time, and the loader keeps up.")
        }
    }
}

fn cause(summary: &Summary, config: &Config) -> Option<String> {
    let (stage, ms) = summary.load_ms.iter().max_by(|a, b| a.1.total_cmp(b.1))?;
    let load_ms: f64 = summary.load_ms.values().sum();
    let stage = match stage {
        Stage::Starting if config.worker_start_ms > 0.0 => "starting workers (simulated)",
        Stage::Starting => "starting workers",
        stage => stage.label(),
    };
    let training = format!(", and training on it {}", duration(summary.gpu_busy_ms));
    Some(format!(
        "Loading a batch takes {}{}. The largest part of loading is {stage}, at {}.",
        duration(load_ms),
        if config.dry_run { "" } else { &training },
        percent(ratio(*ms, load_ms)),
    ))
}

/// The changes that would be noticeably faster. The best comes first, but where more workers do
/// as well as anything else they lead, as they ask nothing of the data.
fn remedies(summary: &Summary, config: &Config, costs: &Costs) -> Vec<Remedy> {
    let present = predicted(summary, config.num_workers);
    let best = summary.what_if.iter().map(|prediction| prediction.images_per_s).fold(0.0, f64::max);
    let workers = fewest_workers(summary, best);
    let workers_effect =
        if workers > config.num_workers { "to load more batches at once" } else { "to free the cores" };
    let deeper = (4 * config.prefetch_factor).min(64);
    let candidates = [
        ("num_workers", workers.to_string(), workers_effect),
        ("persistent_workers", "true".into(), "to start the workers only once"),
        ("prefetch_factor", deeper.to_string(), "to ride out slow batches"),
        ("in_order", "false".into(), "so that a slow batch does not hold up the rest"),
        ("steps_in_flight", config.steps_in_flight.max(3).to_string(), "to go on while the GPU works"),
        ("cache", "memory".into(), "to read and decode each image only once"),
    ];
    let mut remedies = Vec::new();
    for (setting, value, effect) in candidates {
        let mut changed = config.clone();
        if changed.set(setting, &value).is_ok() && changed != *config && config.cache != Cache::Gpu {
            remedies.push(Remedy {
                setting,
                value,
                effect,
                gain: ratio(costs.images_per_s(&changed), present),
            });
        }
    }
    remedies.retain(|remedy| remedy.gain >= NOTICEABLE);
    let top = remedies.iter().map(|remedy| remedy.gain).fold(0.0, f64::max);
    // A stable sort, so that changes about as good as the best keep the order above.
    let rank = |remedy: &Remedy| (remedy.gain * NOTICEABLE.powi(3)).min(top);
    sort_by_number(&mut remedies, |remedy| -rank(remedy));
    remedies.truncate(3);
    remedies
}

fn why_not_more(summary: &Summary, report: &Report, config: &Config, device: &str) -> String {
    let cores = report.machine.cores;
    let computing_ms: f64 =
        summary.load_ms.iter().filter(|(stage, _)| stage.computes()).map(|(_, ms)| ms).sum();
    let needs_cores = computing_ms > 0.5 * summary.load_ms.values().sum::<f64>();
    if summary.gpu_starved_share < 0.05 {
        format!("the {device} is not waiting for data")
    } else if needs_cores
        && (config.workers() * config.trainers >= cores || summary.cpu_cores_used > 0.8 * cores as f64)
    {
        format!("loading is computation, and the {cores} cores are already taken")
    } else {
        "the waits are at the starts of epochs or behind single slow batches".into()
    }
}

fn predicted(summary: &Summary, num_workers: usize) -> f64 {
    let prediction = summary.what_if.iter().find(|prediction| prediction.num_workers == num_workers);
    prediction.map_or(0.0, |prediction| prediction.images_per_s)
}

/// The fewest workers that come within 2% of `images_per_s`.
fn fewest_workers(summary: &Summary, images_per_s: f64) -> usize {
    let enough = summary.what_if.iter().find(|prediction| prediction.images_per_s >= 0.98 * images_per_s);
    enough.map_or(0, |prediction| prediction.num_workers)
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// With two or three digits.
pub fn duration(ms: f64) -> String {
    match ms {
        ..0.995 => format!("{ms:.2} ms"),
        ..9.95 => format!("{ms:.1} ms"),
        ..999.5 => format!("{ms:.0} ms"),
        _ => format!("{:.1} s", ms / 1e3),
    }
}
