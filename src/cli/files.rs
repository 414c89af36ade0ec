//! The files that flags name: reading them as what they should be, and writing none that would destroy an input.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, value_parser};

use crate::error::{Error, Result};
use crate::export;
use crate::kind::{HEAD_BYTES, Kind, is_named_as_json};
use crate::lab::{FileKind, NamedFile};
use crate::train::Halt;
use crate::{classroom, platform, trace};

pub fn flag(name: &'static str, help: String) -> Arg {
    Arg::new(name).long(name).value_name("FILE").value_parser(value_parser!(PathBuf)).help(help)
}

pub fn path<'a>(matches: &'a ArgMatches, name: &str) -> Option<&'a Path> {
    matches.get_one::<PathBuf>(name).map(PathBuf::as_path)
}

/// One of our files of another kind is named as what it is, with the flag or command that takes it.
pub fn read(path: &Path, wanted: FileKind) -> Result<NamedFile> {
    let file = NamedFile::new(path.display().to_string(), platform::read_whole(path)?);
    let kind = Kind::of("", &file.bytes.0);
    let is_packed_json = matches!(kind, Kind::Gzip | Kind::Zstandard) && is_named_as_json(&file.name);
    match FileKind::of(kind) {
        Some(found) if found != wanted => Err(other_kind(path, found)),
        None if is_packed_json || matches!(kind, Kind::Trace | Kind::Diagnosis) => {
            Err(Error::file(t!(cli_is_a_trace, path = path.display())))
        }
        _ => Ok(file),
    }
}

pub fn check_is_data(path: &Path) -> Result<()> {
    match kind_at(path).and_then(FileKind::of) {
        Some(found) => Err(other_kind(path, found)),
        None => Ok(()),
    }
}

/// By its content alone. `None` for a folder or a pipe.
fn kind_at(path: &Path) -> Option<Kind> {
    let file = platform::File(path.into());
    file.size().ok()?;
    Some(Kind::of("", &file.read(0, HEAD_BYTES).ok()?))
}

fn other_kind(path: &Path, found: FileKind) -> Error {
    let path = path.display();
    Error::file(match found {
        FileKind::Lesson => t!(cli_is_a_lesson, path),
        FileKind::Report => t!(cli_is_a_report, path),
        FileKind::Weights => t!(cli_is_weights, path),
        FileKind::Checkpoint => t!(cli_is_a_checkpoint, path),
    })
}

/// Checks before any work is done that the files of these flags can be written, and are not one file.
pub fn check_outputs(matches: &ArgMatches, flags: &[&str]) -> Result<()> {
    for (index, flag) in flags.iter().enumerate() {
        let Some(output) = path(matches, flag) else { continue };
        platform::check_writable(output).map_err(|error| error.within(format!("--{flag}")))?;
        let is_the_same =
            |other: &&&str| path(matches, other).is_some_and(|it| platform::is_same_file(it, output));
        if let Some(other) = flags[..index].iter().find(is_the_same) {
            return Err(Error::settings(t!(cli_same_output, other, flag)));
        }
    }
    Ok(())
}

/// Checks that none of these flags would write over `input`, or over a file in it if it is a folder.
/// There, only what the same flag wrote before may be replaced.
pub fn check_spared(matches: &ArgMatches, flags: &[&str], input: Option<impl AsRef<Path>>) -> Result<()> {
    let Some(input) = input.as_ref().map(AsRef::as_ref) else { return Ok(()) };
    for (flag, output) in flags.iter().filter_map(|flag| Some((flag, path(matches, flag)?))) {
        if platform::is_same_file(output, input) {
            return Err(Error::settings(t!(cli_replaces_input, flag, input = input.display())));
        }
        if is_file_inside(output, input) && !is_output_of(flag, output) {
            return Err(Error::settings(t!(
                cli_replaces_data,
                flag,
                file = output.display(),
                folder = input.display()
            )));
        }
    }
    Ok(())
}

/// By where it really is, or by the link that stands for it there.
fn is_file_inside(file: &Path, folder: &Path) -> bool {
    let is_folder = |other: &Path| platform::is_same_file(other, folder);
    let paths = [file.canonicalize(), std::path::absolute(file)];
    file.is_file() && folder.is_dir() && paths.iter().flatten().any(|path| path.ancestors().any(is_folder))
}

fn is_output_of(flag: &str, file: &Path) -> bool {
    let begins_with = |opening: &str| {
        let mut found = vec![0; opening.len()];
        std::fs::File::open(file).and_then(|mut file| file.read_exact(&mut found)).is_ok()
            && found == opening.as_bytes()
    };
    match flag {
        "csv" => {
            [export::CSV_OPENING, trace::CSV_OPENING, classroom::CSV_OPENING].into_iter().any(begins_with)
        }
        "trace" => begins_with(export::TRACE_OPENING),
        "html" => begins_with("<!doctype html>\n<!-- loaderlab -->"),
        "stacks" => begins_with("loop;"),
        "output" => begins_with("\"\"\"A loaderlab experiment"),
        "save" => kind_at(file) == Some(Kind::Weights),
        "checkpoint" => kind_at(file) == Some(Kind::Checkpoint),
        _ => {
            matches!(kind_at(file), Some(Kind::Diagnosis | Kind::Report | Kind::LessonReport | Kind::HandIn))
        }
    }
}

/// Writes the file of the flag `name`, if it was given.
pub fn write(matches: &ArgMatches, name: &str, content: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
    path(matches, name).map_or(Ok(()), |path| platform::write_atomically(path, &content()?))
}

/// The work's own failure comes first. A file that could not be written matters more than a stop.
pub fn worst(outcome: Result<(), Halt>, written: Result<()>) -> Result<(), Halt> {
    match outcome {
        Err(Halt::Failed(_)) => outcome,
        _ => written.map_err(Halt::from).and(outcome),
    }
}
