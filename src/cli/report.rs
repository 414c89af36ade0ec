//! `loaderlab report`: opens saved reports, studies and hand-ins again.

use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command, value_parser};

use super::{files, mark, print, results, train};
use crate::app::App;
use crate::classroom::{HandIn, Marker, Request};
use crate::error::Error;
use crate::lab::FileKind;
use crate::report::Ending;
use crate::study::Study;
use crate::train::Halt;
use crate::versioned::format_of;

pub fn command() -> Command {
    Command::new("report").about(t!(help_report)).args([
        Arg::new("files")
            .value_name("FILE")
            .required(true)
            .num_args(1..)
            .value_parser(value_parser!(PathBuf)),
        files::flag("html", t!(help_html)),
        files::flag("csv", t!(help_csv)),
        files::flag("trace", t!(help_trace)),
    ])
}

pub fn run(matches: &ArgMatches) -> Result<(), Halt> {
    let outputs = ["html", "csv", "trace"];
    files::check_outputs(matches, &outputs)?;
    let mut all = Study::default();
    for path in matches.get_many::<PathBuf>("files").into_iter().flatten() {
        files::check_spared(matches, &outputs, Some(path))?;
        let file = files::read(path, FileKind::Report)?;
        let lessons = || Marker::mark(Request::Read(file.name.clone(), file.bytes.clone()));
        if format_of(&file.bytes.0).as_deref() == Some(HandIn::FORMAT) {
            mark::show_lessons(&lessons()?);
            continue;
        }
        let study = Study::from_any_json(&file.bytes.0).map_err(|error| error.within(&file.name))?;
        match study.lesson_result.as_ref().map(|result| (result, lessons())) {
            Some((_, Ok(marks))) => mark::show_lessons(&marks),
            Some((result, Err(_))) => {
                print::line(t!(error_within, subject = result.lesson, error = result.reason))
            }
            None => {}
        }
        all.runs.extend(study.runs);
        all.repeats.extend(study.repeats);
    }
    files::write(matches, "html", || {
        if all.runs.is_empty() {
            return Err(Error::settings(t!(cli_html_needs_a_run)));
        }
        Ok(App::showing_study(t!(trace_unnamed), all.clone())?.document().into_bytes())
    })?;
    if let [report] = &all.runs[..] {
        results::beginning(report);
        results::outcome(report);
        if let Some(Ending::Failed(error)) = &report.ending {
            print::line(format!("\n{}", t!(cli_run_failed, error)));
        }
        train::write_exports(matches, report)?;
    } else if matches.contains_id("csv") || matches.contains_id("trace") {
        return Err(Error::settings(t!(cli_exports_need_one_run)).into());
    } else if !all.runs.is_empty() {
        results::comparison(&all);
    }
    Ok(())
}
