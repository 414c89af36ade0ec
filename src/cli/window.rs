//! `loaderlab` with no command: the desktop app.

use clap::ArgMatches;

use super::args;
use crate::config::SETTINGS;
use crate::error::Result;
use crate::train::Halt;

/// The flags mean what they would in a link, so with none the first lesson opens.
pub fn run(matches: &ArgMatches) -> Result<(), Halt> {
    args::config(matches)?;
    let given =
        SETTINGS.iter().filter_map(|setting| Some((setting.name, matches.get_one::<String>(setting.name)?)));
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
