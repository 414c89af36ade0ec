//! The worker that reads files into a data set. It lists them, chooses the ones that belong together,
//! reads each by its content, and lays the images out in classes and splits. Records go to the caller
//! as they are read, so only the caller ever holds them all.

mod archive;
mod batches;
mod binary;
mod choose;
mod folders;
mod kind;
mod parquet;
mod paths;
mod pickle;
mod pictures;
mod scan;
mod splits;
mod stream;

use futures::StreamExt;
use serde::{Deserialize, Serialize};

pub use self::kind::Kind;
#[cfg(any(target_arch = "wasm32", feature = "desktop"))]
pub use self::paths::is_clutter;
use self::scan::Scan;
use super::{Download, Entry, Format, Progress, Record, Skipped, Source, download, limits};
use crate::error::{Error, Result};
use crate::platform::{self, IN_BROWSER, Inbox, Service};

/// The digest of the official binary files.
const CIFAR10_DIGEST: u64 = 0xd91e_4fcb_e5ea_7f9a;

pub struct Reader;

#[derive(Serialize, Deserialize)]
pub enum Request {
    Open(Source),
    Download(Download),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Progress(Progress),
    /// The file to blame if the worker dies.
    Reading(String),
    Records(Vec<Record>),
    Done(Result<Index>),
}

/// A data set whose records are given by their places among those sent.
#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    pub name: String,
    pub format: Format,
    pub classes: Vec<String>,
    pub train: Vec<Sample>,
    pub test: Vec<Sample>,
    pub notes: Vec<String>,
    pub skipped: Vec<Skipped>,
    pub digest: Option<u64>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sample {
    pub record: u32,
    pub label: u32,
}

impl Service for Reader {
    const NAME: &'static str = "reader";
    #[cfg(target_arch = "wasm32")]
    const ON_DEMAND: bool = true;
    type Request = Request;
    type Reply = Reply;

    async fn serve(mut requests: Inbox<Request>, reply: impl Fn(Reply) + 'static) {
        while let Some(request) = requests.next().await {
            reply(Reply::Done(read(request, &reply).await));
        }
    }
}

async fn read(request: Request, reply: &dyn Fn(Reply)) -> Result<Index> {
    let progress = |progress| reply(Reply::Progress(progress));
    let mut scan = Scan::new(reply);
    let (entries, note) = match request {
        Request::Download(download) => download.fetch(&progress).await?,
        Request::Open(Source::Cifar10) => Download::default().fetch(&progress).await?,
        Request::Open(Source::Location(url)) if IN_BROWSER => {
            (download::fetch_url(&url, &progress).await?, None)
        }
        Request::Open(Source::Location(path)) => (list(&path, &mut scan).await?, None),
        Request::Open(Source::Files(entries)) => (entries, None),
        Request::Open(Source::Sample) => return Err(Error::worker("the sample needs no reader")),
    };
    scan.found.notes.extend(note);
    let name = paths::shared_root(entries.iter().map(|entry| entry.path.as_str())).map(str::to_owned);
    let name = name.unwrap_or("your files".into());
    limits::check_files(entries.len()).map_err(|error| error.within(&name))?;
    choose::read_best(entries, &mut scan).await?;

    let (found, checksums) = scan.finish();
    let mut index = Index { name, notes: found.notes.clone(), ..Index::default() };
    if found.batches.is_empty() {
        folders::lay_out(found, &mut index)?;
    } else {
        batches::lay_out(found, &mut index)?;
    }
    index.digest = digest(&index, &checksums);
    if index.digest == Some(CIFAR10_DIGEST) {
        batches::name_as_cifar10(&mut index);
    } else if index.digest.is_none() {
        index.notes.push(
            "To open quickly, most images were checked only at their start and end. \
             One that is damaged in between ends the run with its name."
                .into(),
        );
    }
    Ok(index)
}

async fn list(location: &str, scan: &mut Scan<'_>) -> Result<Vec<Entry>> {
    if location.starts_with("http://") || location.starts_with("https://") {
        return Err(Error::file(format!(
            "{location}: only the page opens a URL. Download it and give its path"
        )));
    }
    let mut entries = Vec::new();
    for (path, file) in platform::walk(location, paths::is_clutter)?.take(limits::FILES + 1) {
        scan.report_progress("Listing", &path).await;
        entries.push(Entry { path, file });
    }
    Ok(entries)
}

/// A sum of well-mixed terms, one for each image, so that their order does not matter.
fn digest(index: &Index, checksums: &[Option<u32>]) -> Option<u64> {
    let mut sum = 0u64;
    for (split, samples) in [(0, &index.train), (1, &index.test)] {
        for sample in samples {
            let mut term =
                u64::from(checksums[sample.record as usize]?) << 32 | u64::from(sample.label) << 1 | split;
            for _ in 0..3 {
                term = (term ^ term >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            }
            sum = sum.wrapping_add(term);
        }
    }
    Some(sum)
}
