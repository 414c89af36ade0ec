//! `loaderlab data` and `loaderlab download`.

use clap::{Arg, ArgAction, ArgMatches, Command};
use indicatif::DecimalBytes;

use super::progress::Progress;
use super::{args, print, signals};
use crate::config::Setting;
use crate::data::{self, Dataset, Download, Source};
use crate::error::Result;
use crate::train::{Event, Halt};

pub fn data_command() -> Command {
    Command::new("data")
        .about(t!(data_command_about))
        .arg(Arg::new("path").value_name("PATH").help(t!(data_command_path)))
        .args(Setting::named("labels").map(args::flag))
}

pub fn download_command() -> Command {
    Command::new("download").about(t!(download_command_about)).args([
        Arg::new("folder").value_name("FOLDER").help(t!(download_command_folder)),
        Arg::new("from").long("from").value_name("URL").help(t!(download_command_from)),
        Arg::new("clear")
            .long("clear")
            .action(ArgAction::SetTrue)
            .conflicts_with("from")
            .help(t!(download_command_clear)),
    ])
}

pub async fn describe(matches: &ArgMatches) -> Result<(), Halt> {
    let source = Source::from_setting(matches.get_one::<String>("path").map(String::as_str));
    let labels = args::config(matches)?.labels;
    let dataset = watch(async |progress| data::open(&source, &labels, progress).await).await?;
    show(&dataset);
    Ok(())
}

pub async fn download(matches: &ArgMatches) -> Result<(), Halt> {
    let download =
        Download { from: matches.get_one("from").cloned(), folder: matches.get_one("folder").cloned() };
    let folder = download.cache_folder();
    if matches.get_flag("clear") {
        let bytes = data::cached_download_bytes(&download).await;
        data::clear_download(&download).await;
        print::line(match bytes {
            Some(bytes) => t!(download_command_deleted, size = DecimalBytes(bytes).to_string(), folder),
            None => t!(download_command_nothing, folder),
        });
        return Ok(());
    }
    let dataset = watch(async |progress| data::download(download, progress).await).await?;
    show(&dataset);
    paragraph(&t!(download_command_next, folder));
    Ok(())
}

/// Opens under a progress bar.
async fn watch(open: impl AsyncFnOnce(&dyn Fn(data::Progress)) -> Result<Dataset>) -> Result<Dataset, Halt> {
    let (mut commands, bar) = (signals::commands(), Progress::new());
    let show = |step: data::Progress| bar.show(&Event::Working { done: step.share(), doing: step.doing });
    commands.unless_stopped(open(&show)).await
}

fn show(dataset: &Dataset) {
    let overview = dataset.counts();
    let (name, train, test, classes) =
        (&overview.name, overview.train, overview.test, overview.classes.len());
    print::line(t!(data_command_counts, name, train, test, classes));
    print::line(format!("{} {}", overview.storage(), overview.decision).trim_end());
    print::line("");
    let heading = vec![t!(data_command_class), t!(data_command_train), t!(data_command_test)];
    let rows = overview
        .classes
        .iter()
        .map(|class| vec![class.name.clone(), class.train.to_string(), class.test.to_string()]);
    print::table(&std::iter::once(heading).chain(rows).collect::<Vec<_>>());
    if let Some(digest) = overview.digest {
        paragraph(&t!(data_command_digest, digest = format!("{digest:016x}")));
    }
    overview.notes.iter().for_each(|note| paragraph(note));
    if !overview.skipped.is_empty() {
        paragraph(&t!(data_command_skipped, files = overview.skipped.len()));
        overview
            .skipped
            .iter()
            .for_each(|skipped| print::line(format!("  {}: {}", skipped.file, skipped.reason)));
    }
}

fn paragraph(text: &str) {
    print::line(format!("\n{text}"));
}
