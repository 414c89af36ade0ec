//! `loaderlab mark`: a class's hand-ins as a table, and a student's lessons as they saw them.

use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command, value_parser};

use super::{files, print};
use crate::classroom::{Marker, Marks, Request};
use crate::data::{self, Entry};
use crate::platform;
use crate::study::{LessonRecord, Outcome};
use crate::train::Halt;

pub fn command() -> Command {
    let paths = Arg::new("files").value_name("FILE|DIR").required(true).num_args(1..);
    Command::new("mark")
        .about(t!(help_mark))
        .arg(paths.value_parser(value_parser!(PathBuf)).help(t!(help_mark_files)))
        .arg(files::flag("csv", t!(help_mark_csv)))
}

pub fn run(matches: &ArgMatches) -> Result<(), Halt> {
    files::check_outputs(matches, &["csv"])?;
    let mut entries = Vec::new();
    for path in matches.get_many::<PathBuf>("files").into_iter().flatten() {
        files::check_spared(matches, &["csv"], Some(path))?;
        // Students' files often differ only in the folders that they are in.
        let folders = path.parent().into_iter().flat_map(|it| it.iter()).map(|part| part.to_string_lossy());
        let folder = String::from_iter(folders.filter(|part| !data::is_clutter(part)).map(|part| part + "/"));
        let listed = platform::walk(&path.to_string_lossy(), data::is_clutter)?.take(data::MOST_FILES);
        entries.extend(listed.map(|(path, file)| Entry { path: [&*folder, &path].concat(), file }));
    }
    let marks = Marker::mark(Request::Files(entries))?;
    print::columns(&marks.table(), usize::MAX);
    for question in &marks.questions {
        print::paragraph(&t!(error_within, subject = question.title, error = question.text));
        print::table(&question.table());
    }
    print::paragraph(&marks.headline());
    marks
        .left_out
        .iter()
        .for_each(|(file, why)| print::line(format!("  {}", t!(error_within, subject = file, error = why))));
    Ok(files::write(matches, "csv", || Ok(marks.csv))?)
}

/// Of one student.
pub fn show_lessons(marks: &Marks) {
    print::line(t!(cli_student, student = marks.rows[0].student));
    for record in marks.rows.iter().map(|row| &row.record) {
        print::paragraph(&t!(cli_lesson_title, lesson = record.lesson, title = record.whole_title()));
        print::line(&record.question);
        show_outcome(record);
    }
    print::line("");
}

pub fn show_outcome(record: &LessonRecord) {
    if record.outcome != Outcome::Unavailable {
        print::line("");
        print::table(&record.table);
    }
    print::line(format!("\n{}", record.verdict()));
    print::paragraph(&record.answer_text());
}
