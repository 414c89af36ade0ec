//! `loaderlab export`: the experiment as a PyTorch script.

use clap::{ArgMatches, Command};

use super::{args, print};
use crate::data::{self, Source};
use crate::error::Result;
use crate::export::pytorch::{self, Data};
use crate::profile::Ending;
use crate::train::Backend;

pub fn command() -> Command {
    args::with_settings(Command::new("export").about("Print the same experiment as a PyTorch script"))
}

pub async fn run(matches: &ArgMatches) -> Result<Ending> {
    let mut config = args::config(matches)?;
    // The data is opened to learn its format and classes.
    let dataset = data::open(&Source::from_setting(config.data.as_deref()), |_| {}).await?;
    // `auto` means what `train` would make of it here. A script for a GPU that is elsewhere gets `classic`.
    if config.model == "auto"
        && let Ok(backend) = Backend::open(&config).await
    {
        config.model = backend.resolve(&config).model;
    }
    // So that the script runs from any folder.
    if let Some(whole) = config.data.as_ref().and_then(|path| std::path::absolute(path).ok()) {
        config.data = whole.into_os_string().into_string().ok().or(config.data);
    }
    let script = pytorch::script(&config, Some(Data { format: dataset.format, classes: &dataset.classes }))?;
    print::script(script.as_bytes())
}
