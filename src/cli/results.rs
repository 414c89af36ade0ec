//! Reports as text: one in full, or several side by side.

use indicatif::BinaryBytes;

use super::answer::{self, Row};
use super::print::{self, line, table};
use crate::device::KernelProfile;
use crate::report::{Accuracy, Ending, Report, Summary};
use crate::study::Study;
use crate::text::{duration, fixed, percent, shortened};

pub fn beginning(report: &Report) {
    let Report { config, device, data, .. } = report;
    let [model, adapter, name] = [&config.model, &device.name, &data.name].map(|text| shortened(text, 200));
    line(t!(cli_beginning, model, device = device.kind.name(), adapter, data = name, images = data.train));
    for notice in &report.notices {
        print::note(&notice.sentence.to_string());
    }
}

pub fn accuracy(at: &Accuracy) {
    let after = at.trained_ms.map(|ms| format!(" ({})", duration(ms))).unwrap_or_default();
    line(
        t!(cli_accuracy, steps = at.step, trainer = at.trainer, accuracy = fixed(100.0 * at.accuracy, 1))
            + &after,
    );
}

pub fn outcome(report: &Report) {
    for change in &report.changes {
        line(t!(cli_change, step = change.step, change = change.label()));
    }
    if report.ending == Some(Ending::Stopped) {
        line(t!(cli_stopped));
    }
    let Some(summary) = &report.summary else { return };
    line("");
    answer::print(summary, report.device.kind, &figures(report, summary));
    if let Some(ceiling) = summary.gpu_ceiling_images_per_s {
        line(format!("  {}", t!(cli_device_ceiling, speed = fixed(ceiling, 0))));
    }
    if let Some(ceiling) = summary.loader_ceiling_images_per_s {
        line(format!("  {}", t!(cli_loader_ceiling, speed = fixed(ceiling, 0))));
    }
    heading(&t!(cli_average_step, steps = summary.steps, warmup = summary.warmup_steps));
    lanes(summary, report.device.kind.name());
    if let Some(profile) = &report.kernel_profile {
        kernel_times(profile);
    }
}

fn heading(text: &str) {
    line(format!("\n{text}"));
}

fn lanes(summary: &Summary, device: &str) {
    let share = |lane, part, share: f64| vec![lane, part, duration(share * summary.step_ms), percent(share)];
    let time = |lane, part, ms: f64| vec![lane, part, duration(ms)];
    let mut rows = vec![
        share(device.into(), t!(cli_busy), summary.gpu_utilization),
        share(String::new(), t!(cli_starved), summary.gpu_starved_share),
        share(String::new(), t!(ink_idle), summary.gpu_idle_share),
    ];
    for (part, of_idle) in
        [(t!(ink_host_work), summary.host_work_share), (t!(ink_pause), summary.pause_share)]
    {
        rows.extend((of_idle > 0.0).then(|| share(String::new(), format!("  {part}"), of_idle)));
    }
    rows.extend([
        time(t!(lane_trainer), t!(ink_loader_wait), summary.loader_wait_ms),
        time(String::new(), t!(cli_own_time), summary.trainer_ms),
        time(String::new(), t!(cli_device_wait, device), summary.gpu_wait_ms),
    ]);
    print::columns(&rows, 2);
}

fn figures(report: &Report, summary: &Summary) -> Vec<Vec<String>> {
    let footprint = report.footprint;
    let mut rows = answer::speed_and_load(summary, Some(report.machine.cores));
    for workers in summary.worker_busy.iter().filter(|workers| !workers.is_empty()) {
        let shares: Vec<_> = workers.iter().copied().map(percent).collect();
        rows.extend(shares.chunks(16).map(|shares| vec![t!(cli_workers_busy), shares.join(" ")]));
    }
    let [on_device, prefetched] =
        [summary.gpu_bytes, summary.prefetch_bytes].map(|bytes| BinaryBytes(bytes).to_string());
    rows.push(vec![t!(cli_memory), t!(cli_memory_use, on_device, prefetched)]);
    if footprint.f32_bytes > footprint.bytes {
        let saved = BinaryBytes(footprint.f32_bytes - footprint.bytes).to_string();
        rows.push(vec!["f16".into(), t!(cli_f16, saved, steps = summary.skipped_steps)]);
    }
    if footprint.dispatches > 0 {
        rows.push(vec![
            t!(cli_launches),
            t!(cli_launch_counts, dispatches = footprint.dispatches, submits = footprint.submits),
        ]);
    }
    if footprint.tuned_matmuls > 0 {
        rows.push(vec![t!(label_tuned_matmuls), footprint.tuned_matmuls.to_string()]);
    }
    rows.extend(
        summary.test_accuracy.map(|accuracy| vec![t!(label_test_accuracy), fixed(100.0 * accuracy, 1) + "%"]),
    );
    if let Some(share) = summary.evaluation_share.map(percent) {
        rows.push(vec![t!(label_evaluation), t!(cli_share_of_wall_clock, share)]);
    }
    rows
}

fn kernel_times(profile: &KernelProfile) {
    let peak = profile.peak_gflops;
    heading(&t!(cli_kernel_times, peak = fixed(peak, 1), bandwidth = fixed(profile.peak_gb_per_s, 1)));
    let total_ms: f64 = profile.kernels.iter().map(|kernel| kernel.ms).sum();
    let mut rows =
        vec![vec![String::new(), t!(cli_time), t!(column_share), t!(column_gflops), t!(column_of_peak)]];
    for kernel in &profile.kernels {
        let mut row = vec![format!("{} {}", kernel.layer, kernel.kernel), duration(kernel.ms)];
        // A kernel can be shorter than one tick of the clock.
        if kernel.ms > 0.0 {
            let gflops = kernel.flops / kernel.ms / 1e6;
            row.extend([percent(kernel.ms / total_ms), fixed(gflops, 1), percent(gflops / peak)]);
        }
        rows.push(row);
    }
    table(&rows);
}

/// Runs side by side, each named by the settings in which they are not all alike.
pub fn comparison(study: &Study) {
    let (reports, varied) = (&study.runs, study.varied());
    let mut rows = Vec::new();
    for (number, report) in (1..).zip(reports) {
        let label = format!("{number}. {}", report.latest_config().describe(varied.iter().copied()));
        match report.summary().zip(study.speed(report)) {
            Some((summary, speed)) => rows.push(Row { label, summary, device: report.device.kind, speed }),
            None => print::note(&t!(error_within, subject = label, error = t!(headline_no_steps))),
        }
    }
    answer::print_side_by_side(&rows);
    let mut said = Vec::new();
    for notice in reports.iter().flat_map(|report| &report.notices) {
        if !said.contains(&notice.kind) {
            said.push(notice.kind);
            print::note(&notice.sentence.to_string());
        }
    }
}
