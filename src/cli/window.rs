//! `loaderlab` with no command: the desktop app.

use clap::ArgMatches;

use super::args;
use crate::config::SETTINGS;
use crate::error::Result;
use crate::profile::Ending;

/// The flags mean what they would in a link, so with none the first lesson opens.
pub fn run(matches: &ArgMatches) -> Result<Ending> {
    args::config(matches)?;
    let given =
        SETTINGS.iter().filter_map(|setting| Some((setting.name, matches.get_one::<String>(setting.name)?)));
    open(&form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish())?;
    Ok(Ending::Finished)
}

#[cfg(feature = "desktop")]
use crate::desktop::run as open;

#[cfg(not(feature = "desktop"))]
fn open(_query: &str) -> Result<()> {
    Err(crate::error::Error::device(
        "This loaderlab was built without its window, which is the `desktop` feature. \
         `loaderlab train` runs in the terminal, and `loaderlab --help` lists the other commands.",
    ))
}
