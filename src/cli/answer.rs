//! A summary as the terminal shows it, whichever source it is of: the answer first, and then what it rests on.

use super::print::{self, line};
use crate::diagnosis::{CpuSource, DeviceKind, Finding, Part, Summary};
use crate::study::Speed;
use crate::text::{duration, fixed, percent, shortened};

const BAR_WIDTH: usize = 20;
const MOST_SOURCE_CHARACTERS: usize = 200;
const MOST_LINES: usize = 5;

/// Each source has its own rows of `figures`.
pub fn print(summary: &Summary, device: DeviceKind, figures: &[Vec<String>]) {
    line(t!(cli_verdict, verdict = summary.verdict_label(device), headline = summary.wording.headline));
    if let Some(ceiling) = summary.ceiling() {
        line(ceiling);
    }
    for finding in summary.findings() {
        print_finding(finding);
    }
    let remarks = summary.remarks();
    if !remarks.is_empty() {
        line("");
    }
    for remark in remarks {
        line(format!("  - {remark}"));
    }
    line("");
    print::columns(figures, 2);
    print_tables(summary);
}

fn print_finding(finding: &Finding) {
    line(format!("\n  {}", finding.title()));
    if let Some(location) = &finding.location {
        line(format!("    {location}"));
    }
    if let Some(source) = finding.source() {
        line(format!("        {}", shortened(source, MOST_SOURCE_CHARACTERS)));
    }
    for site in finding.site_labels() {
        line(format!("    · {site}"));
    }
    print::indented(4, &finding.remedy.to_string());
    for code in finding.code.iter().flat_map(|code| code.lines()) {
        line(format!("        {code}"));
    }
    for sentence in finding.best_case().iter().chain(&finding.alternatives) {
        print::indented(4, &sentence.to_string());
    }
    if let Some(name) = &finding.lesson {
        print::indented(4, &t!(cli_take_lesson, name));
    }
}

/// The rows for throughput and CPU load, as far as they are known.
pub fn speed_and_load(summary: &Summary, cores: Option<usize>) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    if let Some(speed) = summary.speed() {
        rows.push(vec![t!(label_throughput), format!("{} {}", fixed(speed, 0), summary.speed_unit())]);
    }
    if let (Some(used), Some(cores)) = (summary.cores_used(), cores) {
        let source = if summary.cpu_source == CpuSource::Process { "process" } else { "spans" };
        rows.push(vec![t!(label_cpu_load), t!(cli_cores_used, used = fixed(used, 1), cores, source)]);
    }
    rows
}

fn print_tables(summary: &Summary) {
    if let (Some(time), Some(wall_clock)) = (summary.time, &summary.wall_clock) {
        let seen = Part::ALL.into_iter().filter(|&part| time.get(part) > 0.0);
        let rows = seen.map(|part| vec![part.label().to_string(), percent(time.get(part))]);
        section(t!(card_wall_clock), &Vec::from_iter(rows));
        let lines = wall_clock.lines.iter().take(MOST_LINES);
        let rows = Vec::from_iter(lines.map(|it| vec![it.location.to_string(), percent(it.share)]));
        // A single line is the finding over again.
        if rows.len() > 1 {
            section(t!(card_costly_lines), &rows);
        }
    }
    let mut causes = Vec::new();
    for idle in summary.idle_causes.iter().filter(|idle| idle.is_worth_listing()) {
        causes.push(vec![idle.cause.label().to_string(), duration(idle.ms), percent(idle.share)]);
    }
    // A single cause is the verdict over again.
    if causes.len() > 1 {
        section(t!(card_causes), &causes);
    }
    let parts = summary.load_parts.iter().map(|part| vec![part.name.to_string(), duration(part.ms)]);
    section(t!(card_loading), &Vec::from_iter(parts));
    if summary.trials.of_settings().count() > 1 {
        section(t!(card_trials), &summary.trials.table());
    }
    if !summary.what_if.is_empty() {
        let (mut workers, mut speeds) = (vec!["num_workers".into()], vec![summary.speed_unit()]);
        for row in &summary.what_if {
            workers.push(row.num_workers.to_string());
            speeds.push(fixed(row.images_per_s, 0));
        }
        let title = if summary.trials.is_empty() { t!(cli_what_if) } else { t!(cli_what_if_between_trials) };
        section(title, &[workers, speeds]);
    }
}

fn section(title: String, rows: &[Vec<String>]) {
    if !rows.is_empty() {
        line(format!("\n{title}"));
        print::table(rows);
    }
}

/// One of several runs that are printed side by side.
pub struct Row<'a> {
    pub label: String,
    pub summary: &'a Summary,
    pub device: DeviceKind,
    pub speed: Speed,
}

pub fn print_side_by_side(runs: &[Row]) {
    let fastest = runs.iter().map(|run| run.speed.mean).fold(1.0, f64::max);
    let mut rows = vec![vec![
        String::new(),
        runs.first().map(|run| run.summary.speed_unit()).unwrap_or_default(),
        String::new(),
        t!(label_utilization),
        t!(key_starved_name),
        t!(column_cores),
        t!(column_verdict),
    ]];
    for Row { label, summary, device, speed } in runs {
        let filled = (speed.mean / fastest * BAR_WIDTH as f64).round() as usize;
        rows.push(vec![
            label.clone(),
            speed.text(),
            format!("{:<BAR_WIDTH$}", "█".repeat(filled)),
            percent(summary.gpu_utilization),
            summary.starved_share().map_or_else(|| t!(word_unknown), percent),
            summary.cores_used().map_or_else(|| t!(word_unknown), |cores| fixed(cores, 1)),
            summary.verdict_label(*device),
        ]);
    }
    print::table(&rows);
}
