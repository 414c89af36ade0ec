//! Downloads, with retries and checksums. A copy of a data set, cached here or hosted by a lecturer, is
//! a folder of files with a `SHA256SUMS` list as `sha256sum` writes it. The list is written last.

use std::pin::pin;

use futures::future::{Either, select};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Entry, Progress, limits};
use crate::error::{Error, Result};
use crate::platform::{self, DownloadCache, File, IN_BROWSER, PartialFile, Response, Yielder};

/// Its name in the cache, and beside the site.
const FOLDER: &str = "cifar-10";
const LIST: &str = "SHA256SUMS";
const LIST_BYTES: usize = 1 << 20;
const ATTEMPTS: u32 = 3;
/// A server that asks for a longer wait is not tried again, and the user is told when to.
const LONGEST_WAIT_S: u64 = 10;
const TIMEOUT_S: u32 = 60;
/// Network chunks are gathered into pieces this large before they are written.
const PIECE_BYTES: usize = 4 << 20;

const HUB: &str = "https://huggingface.co";
pub(super) const HUGGING_FACE: &str = "https://huggingface.co/datasets/uoft-cs/cifar10/resolve/0b2714987fa478483af9968de7c934580d0bb9a2/plain_text/";
const HUGGING_FACE_LIST: &str = "\
841389e6f2d64f28bf17310e430aebac20ec3ba611a3c5e231dc93c645ce84de  test-00000-of-00001.parquet
8428b53a88a11ac374111006708df51469e315a22ac6d66470afd9c78d2ae883  train-00000-of-00001.parquet";
const TORONTO: &str = "https://www.cs.toronto.edu/~kriz/";
const TORONTO_LIST: &str =
    "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd  cifar-10-binary.tar.gz";

/// How to get the full CIFAR-10.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Download {
    /// The address of a copy, instead of the public ones.
    pub from: Option<String>,
    /// Where to save it, instead of the cache.
    pub folder: Option<String>,
}

#[derive(Clone, Debug)]
struct ListedFile {
    name: String,
    sha256: Option<String>,
}

/// Why an attempt failed, and how long to wait if another is worth making.
struct Failure {
    error: Error,
    retry_after_ms: Option<f64>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, retry_after_ms: None }
    }
}

impl Download {
    #[cfg(not(target_arch = "wasm32"))]
    pub fn cache_folder(&self) -> String {
        self.cache().folder()
    }

    fn cache(&self) -> DownloadCache {
        DownloadCache::new(FOLDER, self.folder.as_deref())
    }

    /// The files, and a note if they could not be cached.
    pub(super) async fn fetch(&self, progress: &dyn Fn(Progress)) -> Result<(Vec<Entry>, Option<String>)> {
        let cache = self.cache();
        if let Some(entries) = intact_copy(&cache, progress).await {
            return Ok((entries, None));
        }
        let mut errors = Vec::new();
        for (base, list) in self.origins().await? {
            match fetch_all(&base, &list, &cache, progress).await {
                Ok(partials) => return save_all(&cache, &list, &partials).await,
                Err(error) => errors.push(error.to_string()),
            }
        }
        let errors = errors.join("; ");
        Err(Error::file(if IN_BROWSER {
            t!(download_failed_on_page, errors)
        } else {
            t!(download_failed, errors)
        }))
    }

    async fn origins(&self) -> Result<Vec<(String, Vec<ListedFile>)>> {
        let public = |base: &str, list| (base.to_owned(), parse_list(list).unwrap_or_default());
        if let Some(from) = &self.from {
            // With no list of its own, it is taken for a mirror of Hugging Face.
            let base = format!("{}/", from.trim_end_matches('/'));
            let own = fetch_list(&base).await?.map(|list| (base.clone(), list));
            return Ok(vec![own.unwrap_or_else(|| public(&base, HUGGING_FACE_LIST))]);
        }
        if !IN_BROWSER {
            let endpoint = std::env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.trim().is_empty());
            let hub = HUGGING_FACE.replacen(
                HUB,
                endpoint.as_deref().unwrap_or(HUB).trim().trim_end_matches('/'),
                1,
            );
            return Ok(vec![public(&hub, HUGGING_FACE_LIST), public(TORONTO, TORONTO_LIST)]);
        }
        // A page may not read from Toronto's server.
        let beside = format!("{FOLDER}/");
        let own = fetch_list(&beside).await?.map(|list| (beside, list));
        Ok(vec![own.unwrap_or_else(|| public(HUGGING_FACE, HUGGING_FACE_LIST))])
    }
}

/// The size in bytes of the cached download, if there is one.
pub async fn cached_download_bytes(download: &Download) -> Option<u64> {
    let cache = download.cache();
    let mut bytes = 0;
    for ListedFile { name, .. } in cached_list(&cache).await? {
        bytes += cache.get(&name).await?.size().ok()?;
    }
    Some(bytes)
}

pub async fn clear_download(download: &Download) {
    let cache = download.cache();
    remove(&cache, &cached_list(&cache).await.unwrap_or_default()).await;
}

/// What the `data` setting names on the page: one file, or a folder if it ends in a slash. Nothing is cached.
pub(super) async fn fetch_url(url: &str, progress: &dyn Fn(Progress)) -> Result<Vec<Entry>> {
    let cache = DownloadCache::new(FOLDER, None);
    let fetch = async {
        let path = url.split(['?', '#']).next().unwrap_or(url);
        let last_part = path.trim_end_matches('/').rsplit('/').next().unwrap_or(path);
        if !path.ends_with('/') {
            let listed = ListedFile { name: last_part.into(), sha256: None };
            let file = fetch_file(url, &listed, (1, 1), &cache, progress).await?.as_file();
            return Ok(vec![Entry { path: listed.name, file }]);
        }
        // A static host does not tell what a folder holds.
        let official =
            (1..=5).map(|number| format!("data_batch_{number}.bin")).chain(["test_batch.bin".into()]);
        let official = official.map(|name| ListedFile { name, sha256: None }).collect();
        let list = fetch_list(path).await?.unwrap_or(official);
        let partials = fetch_all(path, &list, &cache, progress).await?;
        Ok(entries(last_part, &list, partials.iter().map(PartialFile::as_file)))
    };
    fetch.await.map_err(|error: Error| Error::file(t!(download_link_failed, error)))
}

fn entries(folder: &str, list: &[ListedFile], files: impl IntoIterator<Item = Option<File>>) -> Vec<Entry> {
    list.iter()
        .zip(files)
        .map(|(listed, file)| Entry { path: format!("{folder}/{}", listed.name), file })
        .collect()
}

/// None unless every line is a checksum and a plain file name, which cannot lead out of the folder.
fn parse_list(text: &str) -> Option<Vec<ListedFile>> {
    let lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty());
    let list = lines.map(|line| {
        let (sha256, name) = line.trim().split_once(' ')?;
        let name = name.trim_start_matches([' ', '*']).trim_start_matches("./");
        let plain = !name.starts_with('.') && !name.contains(['/', '\\', ':', '?', '#', '%']);
        (plain && sha256.len() == 64 && sha256.bytes().all(|digit| digit.is_ascii_hexdigit()))
            .then(|| ListedFile { name: name.into(), sha256: Some(sha256.to_ascii_lowercase()) })
    });
    let mut list: Vec<_> = list.collect::<Option<_>>()?;
    // `sha256sum * > SHA256SUMS` lists the list too, when it is run a second time.
    list.retain(|listed| listed.name != LIST);
    (!list.is_empty()).then_some(list)
}

/// None if the host has no list. Some hosts answer any unknown address with a page, or with 403.
async fn fetch_list(base: &str) -> Result<Option<Vec<ListedFile>>> {
    let url = format!("{base}{LIST}");
    let attempt = async || {
        let mut response = connect(&url).await?;
        if [403, 404, 410].contains(&response.status) {
            return Ok(None);
        }
        check_status(&response)?;
        let mut text = Vec::new();
        while let Some(chunk) = next_chunk(&mut response).await?.filter(|_| text.len() < LIST_BYTES) {
            text.extend_from_slice(&chunk);
        }
        let text = String::from_utf8_lossy(&text);
        if text.trim_start().starts_with('<') {
            return Ok(None);
        }
        let unusable = || Error::file(t!(download_bad_list));
        Ok(Some(parse_list(&text).ok_or_else(unusable)?))
    };
    with_retries(attempt).await.map_err(|error| error.within(&url))
}

async fn fetch_all(
    base: &str,
    list: &[ListedFile],
    cache: &DownloadCache,
    progress: &dyn Fn(Progress),
) -> Result<Vec<PartialFile>> {
    let mut partials = Vec::new();
    for (number, listed) in (1..).zip(list) {
        let url = format!("{base}{}", listed.name);
        partials.push(fetch_file(&url, listed, (number, list.len()), cache, progress).await?);
    }
    Ok(partials)
}

async fn fetch_file(
    url: &str,
    listed: &ListedFile,
    (number, files): (usize, usize),
    cache: &DownloadCache,
    progress: &dyn Fn(Progress),
) -> Result<PartialFile> {
    let report = |done_bytes, total_bytes| {
        progress(Progress {
            doing: t!(download_progress, file = listed.name, number, files),
            done_bytes,
            total_bytes,
        });
    };
    let attempt = async || {
        report(0, None);
        let mut partial = cache.partial_file()?;
        let mut response = connect(url).await?;
        check_status(&response)?;
        let (mut hash, mut piece, mut done_bytes, mut yielder) =
            (Sha256::new(), Vec::new(), 0, Yielder::start());
        let mut reported_percent = None;
        while let Some(chunk) = next_chunk(&mut response).await? {
            done_bytes += chunk.len() as u64;
            limits::check_bytes(
                limits::Measure::File,
                done_bytes.max(response.len.unwrap_or(0)),
                limits::UNPACKED_BYTES,
            )?;
            if listed.sha256.is_some() {
                hash.update(&chunk);
            }
            piece.extend_from_slice(&chunk);
            if piece.len() >= PIECE_BYTES {
                partial.write(&piece)?;
                piece.clear();
            }
            // Reporting by the clock alone would leave out the last chunks before a stall.
            let percent = response.len.map(|len| 100 * done_bytes / len.max(1));
            if yielder.yield_if_due().await || percent != reported_percent {
                reported_percent = percent;
                report(done_bytes, response.len);
            }
        }
        partial.write(&piece)?;
        if listed.sha256.as_ref().is_some_and(|sha256| *sha256 != hex(hash)) {
            return Err(Error::file(t!(download_wrong_checksum)).into());
        }
        Ok(partial)
    };
    with_retries(attempt).await.map_err(|error| error.within(url))
}

async fn with_retries<T>(attempt: impl AsyncFn() -> Result<T, Failure>) -> Result<T> {
    let mut attempts = 0;
    loop {
        attempts += 1;
        match attempt().await {
            Err(Failure { retry_after_ms: Some(ms), .. }) if attempts < ATTEMPTS => {
                platform::sleep(ms * f64::from(attempts)).await;
            }
            result => return result.map_err(|failure| failure.error),
        }
    }
}

async fn connect(url: &str) -> Result<Response, Failure> {
    over_network("connecting", Response::get(url)).await
}

async fn next_chunk(response: &mut Response) -> Result<Option<bytes::Bytes>, Failure> {
    over_network("receiving", response.chunk()).await
}

/// `stage` selects the wording of a failure.
async fn over_network<T>(stage: &str, work: impl Future<Output = Result<T>>) -> Result<T, Failure> {
    let message = match select(pin!(work), pin!(platform::sleep(f64::from(TIMEOUT_S) * 1e3))).await {
        Either::Left((Ok(value), _)) => return Ok(value),
        Either::Left((Err(error), _)) => t!(download_network_error, stage, error),
        Either::Right(_) => t!(download_timed_out, stage, seconds = TIMEOUT_S),
    };
    Err(Failure { error: Error::file(message), retry_after_ms: Some(500.0) })
}

fn check_status(response: &Response) -> Result<(), Failure> {
    let status = response.status;
    let (message, is_temporary) = match status {
        200 => return Ok(()),
        401 | 403 => (t!(download_forbidden, status), false),
        404 | 410 => (t!(download_not_found, status), false),
        429 => match response.retry_after_s.filter(|&seconds| seconds > LONGEST_WAIT_S) {
            Some(seconds) => (t!(download_rate_limited_for, status, seconds), false),
            None => (t!(download_rate_limited, status), true),
        },
        500.. => (t!(download_server_error, status), true),
        _ => (t!(download_other_status, status), false),
    };
    Err(Failure {
        error: Error::file(message),
        retry_after_ms: is_temporary
            .then(|| response.retry_after_s.unwrap_or(1).min(LONGEST_WAIT_S) as f64 * 1e3),
    })
}

/// Saves all of the files or none. A browser that cannot save them can still use them this once.
async fn save_all(
    cache: &DownloadCache,
    list: &[ListedFile],
    partials: &[PartialFile],
) -> Result<(Vec<Entry>, Option<String>)> {
    let put_all = async {
        let (mut files, mut list_file) = (Vec::new(), cache.partial_file()?);
        for (ListedFile { name, sha256 }, partial) in list.iter().zip(partials) {
            files.push(Some(cache.put(name, partial).await?));
            list_file.write(format!("{}  {name}\n", sha256.as_deref().unwrap_or_default()).as_bytes())?;
        }
        cache.put(LIST, &list_file).await.map(|_| files)
    };
    let error = match put_all.await {
        Ok(files) => return Ok((entries(FOLDER, list, files), None)),
        Err(error) => error,
    };
    remove(cache, list).await;
    let files: Vec<_> = partials.iter().map(PartialFile::as_file).collect();
    if files.contains(&None) {
        return Err(error);
    }

    Ok((entries(FOLDER, list, files), Some(t!(download_not_cached, error))))
}

async fn remove(cache: &DownloadCache, list: &[ListedFile]) {
    cache.remove(LIST).await;
    for listed in list {
        cache.remove(&listed.name).await;
    }
}

async fn cached_list(cache: &DownloadCache) -> Option<Vec<ListedFile>> {
    parse_list(&cache.get(LIST).await?.text().await.ok()?)
}

async fn intact_copy(cache: &DownloadCache, progress: &dyn Fn(Progress)) -> Option<Vec<Entry>> {
    let list = cached_list(cache).await?;
    let mut files = Vec::new();
    for ListedFile { name, sha256 } in &list {
        let file = cache.get(name).await?;
        let (mut hash, size) = (Sha256::new(), file.size().ok()?);
        for done_bytes in (0..size).step_by(PIECE_BYTES) {
            progress(Progress {
                doing: t!(download_checking, file = name),
                done_bytes,
                total_bytes: Some(size),
            });
            hash.update(file.read(done_bytes, PIECE_BYTES).ok()?);
            platform::yield_now().await;
        }
        sha256.as_ref().filter(|sha256| **sha256 == hex(hash))?;
        files.push(Some(file));
    }
    Some(entries(FOLDER, &list, files))
}

fn hex(hash: Sha256) -> String {
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
