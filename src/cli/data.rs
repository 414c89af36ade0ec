//! `loaderlab data` and `loaderlab download`.

use clap::{Arg, ArgAction, ArgMatches, Command};
use indicatif::DecimalBytes;

use super::print;
use super::progress::Progress;
use super::session::stop_on_ctrl_c;
use crate::data::{self, Dataset, Download, Source};
use crate::error::Result;
use crate::profile::Ending;
use crate::train::Event;

pub fn data_command() -> Command {
    Command::new("data")
        .about("Describe a data set: its classes, its counts and the files that cannot be used")
        .arg(Arg::new("path").value_name("PATH").help("A file or a folder. Left out, the built-in sample"))
}

pub fn download_command() -> Command {
    Command::new("download").about("Fetch the full CIFAR-10 (144 MB), unless it is there already").args([
        Arg::new("folder").value_name("FOLDER").help("Where to keep it. Left out, your cache folder"),
        Arg::new("from")
            .long("from")
            .value_name("URL")
            .help("Fetch from this copy, not the public addresses"),
        Arg::new("clear").long("clear").action(ArgAction::SetTrue).conflicts_with("from").help("Delete it"),
    ])
}

pub async fn describe(matches: &ArgMatches) -> Result<Ending> {
    let source = Source::from_setting(matches.get_one::<String>("path").map(String::as_str));
    let Some(dataset) = watch(async |progress| data::open(&source, progress).await).await? else {
        return Ok(Ending::Stopped);
    };
    show(&dataset);
    Ok(Ending::Finished)
}

pub async fn download(matches: &ArgMatches) -> Result<Ending> {
    let download =
        Download { from: matches.get_one("from").cloned(), folder: matches.get_one("folder").cloned() };
    let place = download.place();
    if matches.get_flag("clear") {
        let kept = data::kept_download(&download).await;
        data::forget_download(&download).await;
        print::line(match kept {
            Some(bytes) => format!("Deleted {} from {place}.", DecimalBytes(bytes)),
            None => format!("There is no download in {place}."),
        });
        return Ok(Ending::Finished);
    }
    let Some(dataset) = watch(async |progress| data::download(download, progress).await).await? else {
        return Ok(Ending::Stopped);
    };
    show(&dataset);
    print::line(format!("\nTo train on it: loaderlab train --data \"{place}\""));
    Ok(Ending::Finished)
}

/// Opens under a progress bar. `None` if Ctrl-C came first.
async fn watch(
    open: impl AsyncFnOnce(&dyn Fn(data::Progress)) -> Result<Dataset>,
) -> Result<Option<Dataset>> {
    let (mut commands, bar) = (stop_on_ctrl_c(), Progress::new());
    let show = |step: data::Progress| bar.show(&Event::Working { done: step.share(), doing: step.doing });
    commands.unless_stopped(open(&show)).await.transpose()
}

fn show(dataset: &Dataset) {
    let overview = dataset.counts();
    let (name, train, test, classes) =
        (&overview.name, overview.train, overview.test, overview.classes.len());
    print::line(format!("{name}: {train} training and {test} test images in {classes} classes."));
    print::line(format!("{}\n", overview.storage()));
    let heading = ["class", "train", "test"].map(String::from).to_vec();
    let rows = overview
        .classes
        .iter()
        .map(|class| vec![class.name.clone(), class.train.to_string(), class.test.to_string()]);
    print::table(&std::iter::once(heading).chain(rows).collect::<Vec<_>>());
    if let Some(digest) = overview.digest {
        print::line(format!("\nDigest of pixels and labels: {digest:016x}"));
    }
    overview.notes.iter().for_each(|note| print::line(format!("\n{note}")));
    if !overview.skipped.is_empty() {
        print::line(format!("\n{} file(s) skipped:", overview.skipped.len()));
        overview
            .skipped
            .iter()
            .for_each(|skipped| print::line(format!("  {}: {}", skipped.file, skipped.reason)));
    }
}
