//! `loaderlab export`: the experiment as a PyTorch script.

use clap::{ArgMatches, Command};

use super::{args, files, print};
use crate::data::{self, Download, Source};
use crate::error::Result;
use crate::export::pytorch::{self, Data};
use crate::train::Backend;
use crate::train::Halt;

pub fn command() -> Command {
    args::with_settings(
        Command::new("export").about(t!(help_export)).arg(files::flag("output", t!(help_output))),
    )
}

pub async fn run(matches: &ArgMatches) -> Result<(), Halt> {
    let mut config = args::config(matches)?;
    files::check_outputs(matches, &["output"])?;
    files::check_spared(matches, &["output"], config.data.as_ref())?;
    // torchvision would fetch it again, from a slow server.
    let download = Download::default();
    if config.data.as_deref() == Some(Source::CIFAR10_SETTING)
        && data::cached_download_bytes(&download).await.is_some()
    {
        config.data = Some(download.cache_folder());
    }
    let source = source_to_inspect(config.data.as_deref());
    let dataset = data::open(&source, &config.labels, |_| {}).await?;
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
    // PowerShell's `>` would write UTF-16, which Python cannot run.
    match files::path(matches, "output") {
        Some(_) => Ok(files::write(matches, "output", || Ok(script.into()))?),
        None => print::script(script.as_bytes()),
    }
}

/// What to open to learn the data's format and classes. The full CIFAR-10 is not fetched for that:
/// as with the sample, the script has torchvision do so.
fn source_to_inspect(setting: Option<&str>) -> Source {
    match Source::from_setting(setting) {
        Source::Cifar10 => Source::Sample,
        source => source,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_full_set_is_left_to_torchvision_and_a_path_is_opened() {
        assert_eq!(source_to_inspect(Some(Source::CIFAR10_SETTING)), Source::Sample);
        assert_eq!(source_to_inspect(Some("pets")), Source::Location("pets".into()));
    }
}
