//! `loaderlab report`: opens saved reports and studies again.

use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command, value_parser};

use super::args::{self, file_flag};
use super::{print, train};
use crate::error::{Error, Result};
use crate::profile::Ending;
use crate::study::Study;
use crate::study::lesson::Findings;

pub fn command() -> Command {
    Command::new("report").about("Show a saved report, or compare several").args([
        Arg::new("files")
            .value_name("FILE")
            .required(true)
            .num_args(1..)
            .value_parser(value_parser!(PathBuf)),
        file_flag("csv", "Write the report's steps as CSV"),
        file_flag("trace", "Write the report's timeline as a trace for Perfetto"),
    ])
}

pub fn run(matches: &ArgMatches) -> Result<Ending> {
    let outputs = ["csv", "trace"];
    args::check_outputs(matches, &outputs)?;
    let mut reports = Vec::new();
    for path in matches.get_many::<PathBuf>("files").into_iter().flatten() {
        args::check_spared(matches, &outputs, Some(path))?;
        let file = args::read(path)?;
        let study = Study::from_any_json(&file.bytes.0).map_err(|error| error.within(file.name))?;
        if let Some(Findings { lesson, outcome, reason, prediction, .. }) = &study.findings {
            print::line(format!("Lesson {lesson}. {}. {reason}", outcome.label()));
            prediction.iter().for_each(|prediction| print::line(format!("Predicted: {prediction}")));
        }
        reports.extend(study.runs);
    }
    if let [report] = &reports[..] {
        print::beginning(report);
        print::outcome(report);
        if let Some(Ending::Failed(error)) = &report.ending {
            print::line(format!("\nThe run failed: {error}"));
        }
        train::write_exports(matches, report)?;
    } else if matches.contains_id("csv") || matches.contains_id("trace") {
        return Err(Error::settings("--csv and --trace are of one run. Give a single report."));
    } else {
        print::comparison(&reports);
    }
    Ok(Ending::Finished)
}
