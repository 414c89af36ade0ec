//! The files and the answer that come of a historian's traces.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches};

use super::historian::{Edition, Historian};
use crate::cli::{diagnose, files, print, script};
use crate::error::Result;
use crate::platform;
use crate::trace::Opened;

pub const FLAGS: [&str; 3] = ["report", "html", "trace"];

pub fn flags() -> [Arg; 4] {
    [
        files::flag("report", t!(help_diagnosis_report)),
        files::flag("html", t!(help_html)),
        files::flag("trace", t!(help_history_trace)),
        script::source_flag(),
    ]
}

pub async fn open(historian: &Historian, edition: &Edition) -> Result<Opened> {
    script::open_traces(&Vec::from_iter(edition.ranks.iter().map(|&rank| historian.trace(rank)))).await
}

/// One that cannot be written does not keep the others from it.
pub fn save(matches: &ArgMatches, historian: &Historian, edition: &Edition, opened: &Opened) -> Result<()> {
    // Under `srun` and `mpirun`, each rank's loaderlab has the same command line.
    let of_these_ranks = |path: &Path| {
        let are_others_elsewhere = edition.ranks.len() < edition.world_size;
        if are_others_elsewhere { script::of_rank(path, edition.ranks[0]) } else { PathBuf::from(path) }
    };
    let mut outcomes = Vec::new();
    if let Some(path) = files::path(matches, "report") {
        outcomes.push(platform::write_atomically(&of_these_ranks(path), &opened.json.0));
    }
    if let Some(path) = files::path(matches, "html") {
        outcomes.push(platform::write_atomically(&of_these_ranks(path), &diagnose::html(opened.clone())));
    }
    if let Some(path) = files::path(matches, "trace") {
        for &rank in &edition.ranks {
            let target = if edition.world_size > 1 { script::of_rank(path, rank) } else { path.into() };
            let trace = platform::read_whole(&historian.trace(rank));
            outcomes.push(trace.and_then(|trace| platform::write_atomically(&target, &trace)));
        }
    }
    outcomes.into_iter().collect()
}

/// Ends the historian, and gives the answer.
pub async fn conclude(matches: &ArgMatches, historian: &mut Historian) -> Result<()> {
    let edition = historian.finish()?;
    let mut opened = open(historian, &edition).await?;
    let saved = save(matches, historian, &edition, &opened);
    for run in &mut opened.runs {
        run.summary.add_source(&edition.lines);
    }
    print::line("");
    diagnose::print_all(&opened, opened.first_to_show(), false);
    saved
}
