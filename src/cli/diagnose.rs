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

fn print_run(run: &JobRun) {
    let summary = &run.summary;
    run.notices.iter().for_each(|notice| print::note(notice));
    let row = |label, value: Option<String>| vec![label, value.unwrap_or_else(|| t!(word_unknown))];
    let busy = t!(
        cli_time_and_share,
        time = duration(summary.gpu_busy_ms),
        share = percent(summary.gpu_utilization)
    );
    let mut rows = vec![
        row(t!(row_adapter), run.device.name.clone()),
        row(
            t!(label_step_time),
            Some(t!(cli_step_over, time = duration(summary.step_ms), steps = summary.steps)),
        ),
        row(t!(ink_busy, device = "GPU"), (run.device.kind == DeviceKind::Gpu).then_some(busy)),
        row(t!(label_loader_wait), summary.loader_wait_ms.map(duration)),
        row(t!(key_starved_name), summary.gpu_starved_share.map(percent)),
    ];
    let cores = summary.cpu_cores_used.zip(run.facts.cores);
    let known = [
        (t!(label_communication), summary.communication_ms.map(duration)),
        (
            t!(label_throughput),
            summary.images_per_s.map(|speed| t!(images_per_second, speed = fixed(speed, 0))),
        ),
        (
            t!(label_cpu_load),
            cores.map(|(used, cores)| t!(cli_cores_used, used = fixed(used, 1), cores, source = "process")),
        ),
        (t!(label_worker_memory), summary.worker_bytes.filter(|&held| held > 0).map(bytes)),
    ];
    rows.extend(known.into_iter().filter_map(|(label, value)| Some(vec![label, value?])));
    print::columns(&rows, 2);

    let mut causes = Vec::new();
    for idle in &summary.idle_causes {
        causes.push(vec![idle.cause.label(), duration(idle.ms), percent(idle.share)]);
        let places = idle.places.iter().filter(|_| idle.remedy.is_some());
        causes.extend(places.map(|place| vec![format!("  {}", place.label()), duration(place.ms)]));
    }
    section(t!(card_causes), &causes);
    section(
        t!(card_loading),
        &Vec::from_iter(summary.load_parts.iter().map(|part| vec![part.name.clone(), duration(part.ms)])),
    );
    if let Some(what_if) = &summary.what_if {
        let workers = what_if.iter().map(|row| row.num_workers.to_string());
        let speeds = what_if.iter().map(|row| fixed(row.images_per_s, 0));
        section(
            t!(cli_what_if),
            &[
                ["num_workers".into()].into_iter().chain(workers).collect(),
                [t!(unit_images_per_s)].into_iter().chain(speeds).collect(),
            ],
        );
    }
    line(format!("\n{}", t!(cli_verdict, verdict = run.verdict_label(), headline = summary.headline)));
    for advice in &summary.advice {
        line(format!("  - {advice}"));
        let remedies = summary.idle_causes.iter().filter_map(|idle| idle.remedy.as_ref());
        for remedy in remedies.filter(|it| advice.contains(&it.text) && !advice.contains(&it.pytorch)) {
            remedy.pytorch.lines().for_each(|code| line(format!("        {code}")));
            remedy.lesson.iter().for_each(|name| line(format!("    {}", t!(cli_take_lesson, name))));
        }
    }
}

fn section(title: String, rows: &[Vec<String>]) {
    if !rows.is_empty() {
        line(format!("\n{title}"));
        print::table(rows);
    }
}
