//! `loaderlab diagnose`, and how any diagnosis is printed.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::print::{self, line};
use super::progress::Progress;
use super::{files, signals};
use crate::data::{self, Entry};
use crate::diagnosis::DeviceKind;
use crate::error::{Error, Result};
use crate::platform;
use crate::text::{bytes, duration, fixed, percent, sentences};
use crate::trace::{self, Finding, IdleCause, JobRun, JobSummary, Opened, Request, TraceReader};
use crate::train::{Event, Halt};

/// Less than this would be printed as 0%.
const LEAST_LISTED_SHARE: f64 = 0.005;

pub fn command() -> Command {
    Command::new("diagnose").about(t!(help_diagnose)).args([
        Arg::new("files")
            .value_name("FILE|DIR")
            .required(true)
            .num_args(1..)
            .value_parser(value_parser!(PathBuf)),
        files::flag("report", t!(help_diagnosis_report)),
        files::flag("csv", t!(help_causes_csv)),
        Arg::new("rank").long("rank").value_name("N").value_parser(value_parser!(u32)).help(t!(help_rank)),
        Arg::new("brief").long("brief").action(ArgAction::SetTrue).help(t!(help_brief)),
        Arg::new("compare").long("compare").action(ArgAction::SetTrue).help(t!(help_compare)),
    ])
}

pub async fn run(matches: &ArgMatches) -> Result<(), Halt> {
    let outputs = ["report", "csv"];
    files::check_outputs(matches, &outputs)?;
    let paths = Vec::from_iter(matches.get_many::<PathBuf>("files").into_iter().flatten());
    paths.iter().try_for_each(|path| files::check_spared(matches, &outputs, Some(path)))?;
    let (mut commands, progress) = (signals::commands(), Progress::new());
    let show = |name: &str, share| {
        progress.show(&Event::Working { doing: t!(trace_reading, name), done: Some(share) })
    };
    let opened = commands.unless_stopped(TraceReader::open(Request::Files(entries(&paths)?), &show)).await?;
    drop(progress);
    files::write(matches, "report", || Ok(opened.json.0.clone()))?;
    files::write(matches, "csv", || Ok(opened.csv.0.clone()))?;
    let chosen = matches.get_one::<u32>("rank").map(|&rank| {
        let found = opened.runs.iter().position(|run| run.rank == Some(rank));
        found.ok_or_else(|| Error::settings(t!(cli_no_such_rank, rank)))
    });
    let shown = chosen.transpose()?.unwrap_or_else(|| opened.first_to_show());
    if matches.get_flag("brief") {
        line(opened.briefs[shown].trim_end());
    } else {
        print_all(&opened, shown, matches.get_flag("compare"));
    }
    Ok(())
}

pub fn entries(paths: &[impl AsRef<Path>]) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for path in paths {
        let listed =
            platform::walk(&path.as_ref().to_string_lossy(), data::is_clutter)?.take(data::MOST_FILES);
        entries.extend(listed.map(|(path, file)| Entry { path, file }));
    }
    Ok(entries)
}

/// Of several runs, an overview and then the one at `shown` in detail.
pub fn print_all(Opened { runs, names, of_ranks, .. }: &Opened, shown: usize, compares_anyway: bool) {
    if let Some((straggler, _)) = of_ranks {
        line(format!("{straggler}\n"));
    }
    if runs.len() > 1 {
        print::table(&trace::overview(runs, names));
    }
    if runs.len() > 1 && of_ranks.is_none() {
        let others = || (0..runs.len()).filter(|&index| index != shown);
        let first =
            others().find(|&index| runs[index].rank == runs[shown].rank).or(others().next()).unwrap_or(0);
        match trace::why_unlike((&names[first], &runs[first]), (&names[shown], &runs[shown])) {
            Some(why) if !compares_anyway => line(format!("\n{}", sentences(&[why, t!(cli_compare_anyway)]))),
            _ => {
                let (sentence, rows) = trace::before_and_after(&runs[first], &runs[shown]);
                line(format!("\n{sentence}"));
                print::table(&rows);
            }
        }
    }
    if runs.len() > 1 {
        line(format!("\n{}", t!(cli_in_detail, name = names[shown])));
    }
    print_run(&runs[shown]);
}

/// The answer comes first, and then the figures that it rests on.
fn print_run(run: &JobRun) {
    line(t!(cli_verdict, verdict = run.verdict_label(), headline = run.summary.headline));
    for finding in run.findings() {
        print_finding(&finding);
    }
    let advice = run.other_advice();
    if !advice.is_empty() {
        line("");
    }
    for sentence in advice {
        line(format!("  - {sentence}"));
    }
    line("");
    print::columns(&figures(run), 2);
    print_tables(&run.summary);
    if !run.notices.is_empty() {
        print::to_stderr("");
    }
    for notice in &run.notices {
        print::note(notice);
    }
}

fn print_finding(finding: &Finding) {
    line(format!("\n  {}", finding.title()));
    for place in finding.places() {
        line(format!("    · {place}"));
    }
    print::indented(4, &finding.remedy.text);
    for code in finding.remedy.pytorch.lines() {
        line(format!("        {code}"));
    }
    if let Some(best_case) = &finding.best_case {
        print::indented(4, best_case);
    }
    if let Some(name) = &finding.remedy.lesson {
        print::indented(4, &t!(cli_take_lesson, name));
    }
}

/// Loader wait is always given, if only as unknown. The rest is left out where it does not apply.
fn figures(run: &JobRun) -> Vec<Vec<String>> {
    let summary = &run.summary;
    let (time, share) = (duration(summary.gpu_busy_ms), percent(summary.gpu_utilization));
    let cores = summary.cpu_cores_used.zip(run.facts.cores);
    let rows = [
        (t!(row_adapter), run.device.name.clone()),
        (
            t!(label_step_time),
            Some(t!(cli_step_over, time = duration(summary.step_ms), steps = summary.steps)),
        ),
        (
            t!(ink_busy, device = "GPU"),
            (run.device.kind == DeviceKind::Gpu).then(|| t!(cli_time_and_share, time, share)),
        ),
        (t!(label_communication), summary.communication_ms.map(duration)),
        (t!(label_loader_wait), Some(summary.loader_wait_ms.map_or_else(|| t!(word_unknown), duration))),
        (
            t!(label_throughput),
            summary.images_per_s.map(|speed| t!(samples_per_second, speed = fixed(speed, 0))),
        ),
        (
            t!(label_cpu_load),
            cores.map(|(used, cores)| t!(cli_cores_used, used = fixed(used, 1), cores, source = "process")),
        ),
        (t!(label_worker_memory), summary.worker_bytes.filter(|&held| held > 0).map(bytes)),
    ];
    rows.into_iter().filter_map(|(label, value)| Some(vec![label, value?])).collect()
}

fn print_tables(summary: &JobSummary) {
    let causes = Vec::from_iter(summary.idle_causes.iter().filter(|idle| idle.share >= LEAST_LISTED_SHARE));
    // A single cause is the verdict over again.
    if causes.len() > 1 {
        let row = |idle: &&IdleCause| vec![idle.cause.label(), duration(idle.ms), percent(idle.share)];
        section(t!(card_causes), &Vec::from_iter(causes.iter().map(row)));
    }
    let parts = summary.load_parts.iter().map(|part| vec![part.name.clone(), duration(part.ms)]);
    section(t!(card_loading), &Vec::from_iter(parts));
    if let Some(what_if) = &summary.what_if {
        let (mut workers, mut speeds) = (vec!["num_workers".into()], vec![t!(unit_samples_per_s)]);
        for row in what_if {
            workers.push(row.num_workers.to_string());
            speeds.push(fixed(row.images_per_s, 0));
        }
        section(t!(cli_what_if), &[workers, speeds]);
    }
}

fn section(title: String, rows: &[Vec<String>]) {
    if !rows.is_empty() {
        line(format!("\n{title}"));
        print::table(rows);
    }
}
