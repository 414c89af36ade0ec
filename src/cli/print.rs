//! Writing to the terminal. Names from files reach it here, so control characters are taken out.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use comfy_table::{CellAlignment, Table, presets};
use unicode_width::UnicodeWidthStr;

use crate::error::Error;
use crate::text::{shortened, wrapped};
use crate::train::Halt;

const LINE_WIDTH: usize = 96;
const MOST_CELL_CHARACTERS: usize = 160;

static IS_STDOUT_TAKEN: AtomicBool = AtomicBool::new(false);

/// From here on, all goes to stderr.
pub fn leave_stdout_to_the_job() {
    IS_STDOUT_TAKEN.store(true, Ordering::Relaxed);
}

/// Unlike `println!`, this does not panic when a pipe such as `| head` has closed.
pub fn line(text: impl AsRef<str>) {
    if IS_STDOUT_TAKEN.load(Ordering::Relaxed) {
        return to_stderr(text.as_ref());
    }
    let _ = writeln!(std::io::stdout(), "{}", plain(text.as_ref()));
}

pub fn to_stderr(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", plain(text));
}

/// After an empty line, and broken to fit.
pub fn paragraph(text: &str) {
    line(format!("\n{}", wrapped(text, |line| line.width() <= LINE_WIDTH).join("\n")));
}

/// Broken to fit, with each line so far in.
pub fn indented(spaces: usize, text: &str) {
    for part in wrapped(text, |line| spaces + line.width() <= LINE_WIDTH) {
        line(format!("{:spaces$}{part}", ""));
    }
}

pub fn note(text: &str) {
    to_stderr(&t!(cli_note, text));
}

/// What loaderlab's own crates decide on the way, in English. The libraries stay quiet.
pub fn show_the_log() {
    _ = env_logger::Builder::new()
        .filter_module("loaderlab", log::LevelFilter::Info)
        .format(|out, record| writeln!(out, "loaderlab: {}", plain(&record.args().to_string())))
        .try_init();
}

pub fn plain(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

/// Columns of text, the first aligned left and the others right.
pub fn table(rows: &[Vec<String>]) {
    columns(rows, 1);
}

/// The first `left` columns are aligned left.
pub fn columns(rows: &[Vec<String>], left: usize) {
    let cell = |text: &String| plain(&shortened(text, MOST_CELL_CHARACTERS));
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows.iter().map(|row| row.iter().map(cell)));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((2, 1)).set_cell_alignment(if index < left {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    line(table.trim_fmt());
}

/// A reader that has seen enough, such as `head`, is no failure.
pub fn script(text: &[u8]) -> Result<(), Halt> {
    match std::io::stdout().write_all(text) {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::file(t!(cli_cannot_print, cause)).into())
        }
        _ => Ok(()),
    }
}
