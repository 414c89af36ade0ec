//! The worker that reads files into a data set. It lists them, chooses the ones that belong together,
//! reads each by its content, and lays the images out in classes and splits. Records go to the caller
//! as they are read, so only the caller ever holds them all.

mod archive;
mod batch_files;
mod batches;
mod choose;
mod formats;
mod found;
mod kind;
mod layout;
mod member;
mod protocol;
mod scan;
mod splits;
mod stream;
mod words;
mod zips;

use futures::StreamExt;

use self::found::Labels;
pub use self::protocol::{Index, Reply, Request, Sample};
use self::scan::{Activity, Scan};
pub use self::zips::unzip;
use super::{Download, Entry, Source, download, limits, paths};
use crate::error::{Error, Result};
use crate::platform::{self, IN_BROWSER, Inbox, Service};

/// The digest of the official binary files.
const CIFAR10_DIGEST: u64 = 0xd91e_4fcb_e5ea_7f9a;

pub struct Reader;

impl Service for Reader {
    const NAME: &'static str = "reader";
    #[cfg(target_arch = "wasm32")]
    const BINARY: Option<&'static str> = Some("reader");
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
    let labels =
        if let Request::Open(_, labels) = &request { Labels::from_setting(labels) } else { Labels::Auto };
    let mut scan = Scan::new(&labels, reply);
    let (entries, note) = match request {
        Request::Download(download) => download.fetch(&progress).await?,
        Request::Open(Source::Cifar10, _) => Download::default().fetch(&progress).await?,
        Request::Open(Source::Location(url), _) if IN_BROWSER => {
            (download::fetch_url(&url, &progress).await?, None)
        }
        Request::Open(Source::Location(path), _) => (list(&path, &mut scan).await?, None),
        Request::Open(Source::Files(entries), _) => (entries, None),
        Request::Open(Source::Sample, _) => return Err(Error::worker(t!(reader_given_sample))),
    };
    scan.found.notes.extend(note);
    let name = paths::shared_root(entries.iter().map(|entry| entry.path.as_str())).map(str::to_owned);
    let name = name.unwrap_or_else(|| t!(reader_unnamed_files));
    limits::check_files(entries.len()).map_err(|error| error.within(&name))?;
    choose::read_best(entries, &mut scan).await?;

    let (found, checksums) = scan.finish();
    let mut index = Index { name, notes: found.notes.clone(), ..Index::default() };
    if IN_BROWSER && found.pictures.iter().any(|picture| picture.record.is_ok() && !picture.is_png_or_jpeg) {
        index.notes.push(t!(reader_decoded_once));
    }
    if found.batches.is_empty() {
        layout::build_index(found, &labels, &mut index)?;
    } else {
        batches::build_index(found, &mut index)?;
    }
    index.digest = digest(&index, &checksums);
    if index.digest == Some(CIFAR10_DIGEST) {
        batches::name_as_cifar10(&mut index);
    } else if index.digest.is_none() {
        index.notes.push(t!(reader_partly_checked));
    }
    Ok(index)
}

async fn list(location: &str, scan: &mut Scan<'_>) -> Result<Vec<Entry>> {
    if location.starts_with("http://") || location.starts_with("https://") {
        return Err(Error::file(t!(reader_url_needs_page, location)));
    }
    let mut entries = Vec::new();
    for (path, file) in platform::walk(location, paths::is_clutter)?.take(limits::FILES + 1) {
        scan.report_progress(Activity::Listing, &path).await;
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
