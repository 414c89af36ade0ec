//! `loaderlab diagnose`, and how any diagnosis is printed.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::print::{self, line};
use super::progress::Progress;
use super::{answer, files, signals};
use crate::app::App;
use crate::data::{self, Entry};
use crate::diagnosis::DeviceKind;
use crate::error::{Error, Result};
use crate::platform;
use crate::text::{bytes, duration, percent, sentences};
use crate::trace::{self, JobRun, Opened, Request, TraceReader};
use crate::train::{Event, Halt};

pub fn command() -> Command {
    Command::new("diagnose").about(t!(help_diagnose)).args([
        Arg::new("files")
            .value_name("FILE|DIR")
            .required(true)
            .num_args(1..)
            .value_parser(value_parser!(PathBuf)),
        files::flag("report", t!(help_diagnosis_report)),
        files::flag("html", t!(help_html)),
        files::flag("csv", t!(help_causes_csv)),
        files::flag("stacks", t!(help_stacks)),
        Arg::new("rank").long("rank").value_name("N").value_parser(value_parser!(u32)).help(t!(help_rank)),
        Arg::new("brief").long("brief").action(ArgAction::SetTrue).help(t!(help_brief)),
        Arg::new("compare").long("compare").action(ArgAction::SetTrue).help(t!(help_compare)),
    ])
}

pub async fn run(matches: &ArgMatches) -> Result<(), Halt> {
    let outputs = ["report", "html", "csv", "stacks"];
    files::check_outputs(matches, &outputs)?;
    let paths = Vec::from_iter(matches.get_many::<PathBuf>("files").into_iter().flatten());
    paths.iter().try_for_each(|path| files::check_spared(matches, &outputs, Some(path)))?;
    let (mut commands, progress) = (signals::commands(), Progress::new());
    let show = |name: &str, share| {
        progress.show(&Event::Working { doing: t!(trace_reading, name), done: Some(share) })
    };
    let opened = commands.unless_stopped(TraceReader::open(Request::Files(entries(&paths)?), &show)).await?;
    drop(progress);
    files::write(matches, "report", || Ok(opened.file(opened.before.as_deref(), false)))?;
    files::write(matches, "csv", || Ok(opened.csv.0.clone()))?;
    let chosen = matches.get_one::<u32>("rank").map(|&rank| {
        let found = opened.runs.iter().position(|run| run.rank == Some(rank));
        found.ok_or_else(|| Error::settings(t!(cli_no_such_rank, rank)))
    });
    let shown = chosen.transpose()?.unwrap_or_else(|| opened.first_to_show());
    files::write(matches, "html", || {
        let mut opened = opened.clone();
        opened.choices.run = Some(shown);
        opened.choices.compares_anyway |= matches.get_flag("compare");
        Ok(html(opened))
    })?;
    if matches.get_flag("brief") {
        line(opened.briefs[shown].trim_end());
    } else {
        print_all(&opened, shown, matches.get_flag("compare"));
    }
    Ok(files::write(matches, "stacks", || opened.runs[shown].folded_stacks())?)
}

/// A file's name may tell of its owner, so the page has none.
pub fn html(mut opened: Opened) -> Vec<u8> {
    if opened.straggler.is_none() {
        opened.names.fill(t!(trace_unnamed));
    }
    App::showing_job(opened).document().into_bytes()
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
pub fn print_all(opened: &Opened, shown: usize, compares_anyway: bool) {
    let Opened { runs, names, straggler, .. } = opened;
    if let Some(straggler) = straggler {
        line(format!("{}\n", straggler.sentence));
    }
    if runs.len() > 1 {
        print::table(&trace::overview(runs, names));
    }
    if let Some((of, first)) = earlier_run(opened, shown) {
        match trace::why_unlike((&of.names[first], &of.runs[first]), (&names[shown], &runs[shown])) {
            Some(why) if !compares_anyway && !opened.choices.compares_anyway => {
                line(format!("\n{}", sentences(&[why, t!(cli_compare_anyway)])));
            }
            _ => {
                let (sentence, rows) = trace::before_and_after(&of.runs[first], &runs[shown]);
                line(format!("\n{sentence}"));
                print::table(&rows);
            }
        }
    }
    if runs.len() > 1 || opened.before.is_some() {
        line(format!("\n{}", t!(cli_in_detail, name = names[shown])));
    }
    print_run(&runs[shown]);
}

/// The run to set the shown one against, by its diagnosis and its index there.
fn earlier_run(opened: &Opened, shown: usize) -> Option<(&Opened, usize)> {
    let runs = &opened.runs;
    if runs.len() == 1 || opened.straggler.is_some() {
        return opened.before.as_deref().map(|before| (before, before.first_to_show()));
    }
    let others = || (0..runs.len()).filter(|&index| index != shown);
    let of_the_same_rank = others().find(|&index| runs[index].rank == runs[shown].rank);
    Some((opened, of_the_same_rank.or(others().next())?))
}

fn print_run(run: &JobRun) {
    answer::print(&run.summary, run.device.kind, &figures(run));
    if !run.notices.is_empty() {
        print::to_stderr("");
    }
    for notice in &run.notices {
        print::note(&notice.to_string());
    }
}

/// Loader wait is always given, if only as unknown. The rest is left out where it does not apply.
fn figures(run: &JobRun) -> Vec<Vec<String>> {
    let (summary, mut rows) = (&run.summary, Vec::new());
    if let Some(name) = &run.device.name {
        rows.push(vec![t!(row_adapter), name.clone()]);
    }
    let step =
        summary.known_step_ms().map(|ms| t!(cli_step_over, time = duration(ms), steps = summary.steps));
    rows.push(vec![t!(label_step_time), step.unwrap_or_else(|| t!(word_unknown))]);
    if run.device.kind == DeviceKind::Gpu {
        let (time, share) = (duration(summary.gpu_busy_ms), percent(summary.gpu_utilization));
        let busy = if summary.unknown.steps { share } else { t!(cli_time_and_share, time, share) };
        rows.push(vec![t!(ink_busy, device = "GPU"), busy]);
    }
    if let Some(ms) = summary.communication_ms {
        rows.push(vec![t!(label_communication), duration(ms)]);
    }
    rows.push(vec![t!(label_loader_wait), summary.wait_ms().map_or_else(|| t!(word_unknown), duration)]);
    rows.extend(answer::speed_and_load(summary, run.facts.cores));
    if let Some(held @ 1..) = summary.worker_bytes {
        rows.push(vec![t!(label_worker_memory), bytes(held)]);
    }
    rows
}
