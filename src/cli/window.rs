//! `loaderlab` with no command: the desktop app.

use clap::{Arg, ArgMatches};

use super::args;
use crate::config::SETTINGS;
use crate::error::Result;
use crate::train::Halt;

pub fn lesson_flag() -> Arg {
    Arg::new("lesson").long("lesson").value_name("NAME").help(t!(help_window_lesson))
}

/// The flags mean what they would in a link, so with none the first lesson opens.
pub fn run(matches: &ArgMatches) -> Result<(), Halt> {
    args::config(matches)?;
    // A mistake is told in the terminal, where it was typed.
    matches.get_one::<String>("lesson").map(|name| super::lesson::open(name)).transpose()?;
    let names = SETTINGS.iter().map(|setting| setting.name).chain(["lesson"]);
    let given = names.filter_map(|name| Some((name, matches.get_one::<String>(name)?)));
    open(&form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish())?;
    Ok(())
}

#[cfg(feature = "desktop")]
fn open(query: &str) -> Result<()> {
    crate::desktop::run(query, super::signals::on_stop)
}

#[cfg(not(feature = "desktop"))]
fn open(_query: &str) -> Result<()> {
    Err(crate::error::Error::device(t!(cli_no_window)))
}
