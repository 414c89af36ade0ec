//! Results as text. Names from files reach a terminal here, so control characters are taken out.

use std::io::Write;

use indicatif::BinaryBytes;

use crate::config::{SETTINGS, Setting};
use crate::device::{DeviceKind, KernelProfile};
use crate::error::{Error, Result};
use crate::profile::{Accuracy, CpuSource, Ending, Prediction, Report, Summary, duration, percent};

/// Unlike `println!`, this does not panic when a pipe such as `| head` has closed.
pub fn line(text: impl AsRef<str>) {
    let _ = writeln!(std::io::stdout(), "{}", plain(text.as_ref()));
}

pub fn complain(kind: &str, text: &str) {
    let _ = writeln!(std::io::stderr(), "{kind}: {}", plain(text));
}

pub fn plain(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

/// Columns of text, the first aligned left and the others right.
pub fn table(rows: &[Vec<String>]) {
    let width = |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max();
    let widths: Vec<_> = (0..).map_while(width).collect();
    for row in rows {
        let cell = |(column, text): (usize, &String)| match widths[column] {
            width if column == 0 => format!("{text:<width$}"),
            width => format!("{text:>width$}"),
        };
        line(format!("  {}", row.iter().enumerate().map(cell).collect::<Vec<_>>().join("   ").trim_end()));
    }
}

pub fn beginning(report: &Report) {
    let Report { config, device, data, .. } = report;
    let kind = if device.kind == DeviceKind::Gpu { "GPU" } else { "CPU" };
    line(format!(
        "Model {} on the {kind} ({}). {}: {} training images.",
        config.model, device.name, data.name, data.train
    ));
    notices(report);
}

pub fn notices(report: &Report) {
    report.notices.iter().for_each(|notice| complain("note", &notice.text));
}

pub fn accuracy(at: &Accuracy) {
    let whose = if at.trainer > 0 { format!(" (trainer {})", at.trainer) } else { String::new() };
    line(format!("Test accuracy after {} steps{whose}: {:.1}%", at.step, 100.0 * at.accuracy));
}

pub fn outcome(report: &Report) {
    report.changes.iter().for_each(|change| line(format!("From step {}: {}", change.step, change.label())));
    if report.ending == Some(Ending::Stopped) {
        line("The run was stopped early.");
    }
    let Some(summary) = &report.summary else { return };
    line(format!(
        "\nAn average step, over {} steps after {} of warm-up:",
        summary.steps, summary.warmup_steps
    ));
    breakdown(summary);
    line("");
    figures(report, summary);
    line(format!("\n{}: {}", summary.verdict.word(), summary.headline));
    summary.advice.iter().for_each(|advice| line(format!("  - {advice}")));

    line("\nWhat if (predicted from this run's costs):");
    let row = |name: &str, cell: &dyn Fn(&Prediction) -> String| {
        std::iter::once(name.into()).chain(summary.what_if.iter().map(cell)).collect()
    };
    table(&[
        row("num_workers", &|prediction| prediction.num_workers.to_string()),
        row("images/s", &|prediction| format!("{:.0}", prediction.images_per_s)),
    ]);
    line(format!("  Ceiling with no loader: {:.0} images/s", summary.gpu_ceiling_images_per_s));
    if let Some(ceiling) = summary.loader_ceiling_images_per_s {
        line(format!("  Ceiling of this loader alone: {ceiling:.0} images/s"));
    }
    report.kernel_profile.iter().for_each(kernel_times);
}

fn breakdown(summary: &Summary) {
    let lane = |name: &str, share: f64| vec![name.into(), duration(share * summary.step_ms), percent(share)];
    let time = |name: &str, ms: f64| vec![name.into(), duration(ms)];
    let mut rows = vec![
        lane("device   busy", summary.gpu_utilization),
        lane("         starved", summary.gpu_starved_share),
        lane("         idle", summary.gpu_idle_share),
        time("trainer  loader wait", summary.loader_wait_ms),
        time("         upload, submit, other", summary.trainer_ms),
        time("         GPU wait", summary.gpu_wait_ms),
    ];
    for (place, (stage, &ms)) in summary.load_ms.iter().enumerate() {
        rows.push(time(&format!("{:9}{}", if place == 0 { "loader" } else { "" }, stage.label()), ms));
    }
    table(&rows);
}

fn figures(report: &Report, summary: &Summary) {
    let figure = |name: &str, text: String| line(format!("  {name:<15}{text}"));
    figure("Throughput", format!("{:.0} images/s", summary.images_per_s));
    let source =
        if summary.cpu_source == CpuSource::Process { "process CPU time" } else { "derived from spans" };
    figure("CPU load", format!("{:.1} of {} cores ({source})", summary.cpu_cores_used, report.machine.cores));
    for workers in summary.worker_busy.iter().filter(|workers| !workers.is_empty()) {
        figure("Workers busy", workers.iter().copied().map(percent).collect::<Vec<_>>().join(" "));
    }
    let (device, prefetched) = (BinaryBytes(summary.gpu_bytes), BinaryBytes(summary.prefetch_bytes));
    figure("Memory", format!("{device} on the device, up to {prefetched} in prefetched batches"));
    let footprint = report.footprint;
    if footprint.f32_bytes > footprint.bytes {
        let saved = BinaryBytes(footprint.f32_bytes - footprint.bytes);
        figure("f16", format!("saves {saved}; {} steps skipped on overflow", summary.skipped_steps));
    }
    if footprint.dispatches > 0 {
        figure(
            "Launches",
            format!("{} dispatches in {} submit(s) a step", footprint.dispatches, footprint.submits),
        );
    }
    if let Some(accuracy) = summary.test_accuracy {
        figure("Test accuracy", format!("{:.1}%", 100.0 * accuracy));
    }
}

fn kernel_times(profile: &KernelProfile) {
    let (peak, bandwidth) = (profile.peak_gflops, profile.peak_gb_per_s);
    line(format!("\nWhere GPU time goes (measured peaks: {peak:.1} GFLOP/s, {bandwidth:.1} GB/s):"));
    let total_ms: f64 = profile.kernels.iter().map(|kernel| kernel.ms).sum();
    let mut rows = vec![["", "time", "share", "GFLOP/s", "of peak"].map(String::from).to_vec()];
    for kernel in &profile.kernels {
        let mut row = vec![format!("{} {}", kernel.layer, kernel.kernel), duration(kernel.ms)];
        // A kernel can be shorter than one tick of the clock.
        if kernel.ms > 0.0 {
            let gflops = kernel.flops / kernel.ms / 1e6;
            row.extend([percent(kernel.ms / total_ms), format!("{gflops:.1}"), percent(gflops / peak)]);
        }
        rows.push(row);
    }
    table(&rows);
}

/// Runs side by side, each named by the settings in which they are not all alike.
pub fn comparison(reports: &[Report]) {
    let configs: Vec<_> = reports.iter().map(Report::latest_config).collect();
    let Some(first) = configs.first() else { return };
    let differs =
        |setting: &&Setting| configs.iter().any(|config| setting.text(config) != setting.text(first));
    let varied: Vec<_> = SETTINGS.iter().filter(differs).collect();
    let best =
        reports.iter().filter_map(Report::summary).map(|summary| summary.images_per_s).fold(1.0, f64::max);
    let mut rows =
        vec![["", "images/s", "", "utilization", "starved", "cores", "verdict"].map(String::from).to_vec()];
    for (number, (report, config)) in (1..).zip(reports.iter().zip(&configs)) {
        let name: Vec<_> =
            varied.iter().map(|setting| format!("{}={}", setting.name, setting.text(config))).collect();
        let mut row = vec![format!("{number}. {}", name.join(" "))];
        if let Some(summary) = report.summary() {
            row.extend([
                format!("{:.0}", summary.images_per_s),
                format!("{:<20}", "█".repeat((20.0 * summary.images_per_s / best).round() as usize)),
                percent(summary.gpu_utilization),
                percent(summary.gpu_starved_share),
                format!("{:.1}", summary.cpu_cores_used),
                summary.verdict.word().into(),
            ]);
        }
        rows.push(row);
    }
    table(&rows);
    let mut said = Vec::new();
    for notice in reports.iter().flat_map(|report| &report.notices) {
        if !said.contains(&notice.kind) {
            said.push(notice.kind);
            complain("note", &notice.text);
        }
    }
}

/// A reader that has seen enough, such as `head`, is no failure.
pub fn script(text: &[u8]) -> Result<Ending> {
    match std::io::stdout().write_all(text) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::file(format!("The script cannot be written: {error}.")))
        }
        _ => Ok(Ending::Finished),
    }
}
