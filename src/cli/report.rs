//! `loaderlab report`: opens saved reports and studies again.

use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command, value_parser};

use super::{files, print, results, train};
use crate::error::Error;
use crate::lab::FileKind;
use crate::report::Ending;
use crate::study::Study;
use crate::train::Halt;

pub fn command() -> Command {
    Command::new("report").about(t!(help_report)).args([
        Arg::new("files")
            .value_name("FILE")
            .required(true)
            .num_args(1..)
            .value_parser(value_parser!(PathBuf)),
        files::flag("csv", t!(help_csv)),
        files::flag("trace", t!(help_trace)),
    ])
}

pub fn run(matches: &ArgMatches) -> Result<(), Halt> {
    let outputs = ["csv", "trace"];
    files::check_outputs(matches, &outputs)?;
    let mut all = Study::default();
    for path in matches.get_many::<PathBuf>("files").into_iter().flatten() {
        files::check_spared(matches, &outputs, Some(path))?;
        let file = files::read(path, FileKind::Report)?;
        let study = Study::from_any_json(&file.bytes.0).map_err(|error| error.within(file.name))?;
        if let Some(result) = &study.lesson_result {
            print::line(t!(
                cli_lesson_result,
                lesson = result.lesson,
                outcome = result.outcome.label(),
                reason = result.reason
            ));
            result.prediction.iter().for_each(|prediction| print::line(t!(cli_prediction, prediction)));
        }
        all.runs.extend(study.runs);
        all.repeats.extend(study.repeats);
    }
    if let [report] = &all.runs[..] {
        results::beginning(report);
        results::outcome(report);
        if let Some(Ending::Failed(error)) = &report.ending {
            print::line(format!("\n{}", t!(cli_run_failed, error)));
        }
        train::write_exports(matches, report)?;
    } else if matches.contains_id("csv") || matches.contains_id("trace") {
        return Err(Error::settings(t!(cli_exports_need_one_run)).into());
    } else {
        results::comparison(&all);
    }
    Ok(())
}
