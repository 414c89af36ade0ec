//! Downloads, with retries and checksums. A copy of a data set, kept here or hosted by a lecturer, is
//! a folder of files with a `SHA256SUMS` list as `sha256sum` writes it. The list is written last.

use std::pin::pin;

use futures::future::{Either, select};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Entry, Progress, limits};
use crate::error::{Error, Result};
use crate::platform::{self, Draft, File, IN_BROWSER, Response, Store, Yielder};

/// Its name in the cache, and beside the site.
const FOLDER: &str = "cifar-10";
const LIST: &str = "SHA256SUMS";
const LIST_BYTES: usize = 1 << 20;
const ATTEMPTS: u32 = 3;
const SILENCE_S: f64 = 60.0;
/// Network chunks are gathered into pieces this large before they are written.
const PIECE_BYTES: usize = 4 << 20;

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
    /// The address of a copy, in place of the public ones.
    pub from: Option<String>,
    /// Where to keep it, in place of the cache.
    pub folder: Option<String>,
}

#[derive(Clone, Debug)]
struct Listed {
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
    pub fn place(&self) -> String {
        self.store().place()
    }

    fn store(&self) -> Store {
        Store::new(FOLDER, self.folder.as_deref())
    }

    /// The files, and a note if they could not be kept.
    pub(super) async fn fetch(&self, progress: &dyn Fn(Progress)) -> Result<(Vec<Entry>, Option<String>)> {
        let store = self.store();
        if let Some(entries) = intact_copy(&store, progress).await {
            return Ok((entries, None));
        }
        let mut errors = Vec::new();
        for (base, list) in self.origins().await? {
            match fetch_all(&base, &list, &store, progress).await {
                Ok(drafts) => return keep(&store, &list, &drafts).await,
                Err(error) => errors.push(error.to_string()),
            }
        }
        let way_out = if IN_BROWSER { "use Open data" } else { "give its path as --data" };
        Err(Error::file(format!(
            "{}. Try again, or get the data another way and {way_out}",
            errors.join("; ")
        )))
    }

    async fn origins(&self) -> Result<Vec<(String, Vec<Listed>)>> {
        let public = |base: &str, list| (base.to_owned(), parse_list(list).unwrap_or_default());
        if let Some(from) = &self.from {
            // With no list of its own, it is taken for a mirror of Hugging Face.
            let base = format!("{}/", from.trim_end_matches('/'));
            let own = fetch_list(&base).await?.map(|list| (base.clone(), list));
            return Ok(vec![own.unwrap_or_else(|| public(&base, HUGGING_FACE_LIST))]);
        }
        if !IN_BROWSER {
            return Ok(vec![public(HUGGING_FACE, HUGGING_FACE_LIST), public(TORONTO, TORONTO_LIST)]);
        }
        // A page may not read from Toronto's server.
        let beside = format!("{FOLDER}/");
        let own = fetch_list(&beside).await?.map(|list| (beside, list));
        Ok(vec![own.unwrap_or_else(|| public(HUGGING_FACE, HUGGING_FACE_LIST))])
    }
}

/// The size in bytes of the download that is being kept, if there is one.
pub async fn kept_download(download: &Download) -> Option<u64> {
    let store = download.store();
    let mut bytes = 0;
    for Listed { name, .. } in kept_list(&store).await? {
        bytes += store.get(&name).await?.size().ok()?;
    }
    Some(bytes)
}

pub async fn forget_download(download: &Download) {
    let store = download.store();
    remove(&store, &kept_list(&store).await.unwrap_or_default()).await;
}

/// What the `data` setting names on the page: one file, or a folder if it ends in a slash. Nothing is kept.
pub(super) async fn fetch_url(url: &str, progress: &dyn Fn(Progress)) -> Result<Vec<Entry>> {
    let store = Store::new(FOLDER, None);
    let fetch = async {
        let path = url.split(['?', '#']).next().unwrap_or(url);
        let last_part = path.trim_end_matches('/').rsplit('/').next().unwrap_or(path);
        if !path.ends_with('/') {
            let listed = Listed { name: last_part.into(), sha256: None };
            let file = fetch_file(url, &listed, "", &store, progress).await?.unkept();
            return Ok(vec![Entry { path: listed.name, file }]);
        }
        // A static host does not tell what a folder holds.
        let official =
            (1..=5).map(|number| format!("data_batch_{number}.bin")).chain(["test_batch.bin".into()]);
        let official = official.map(|name| Listed { name, sha256: None }).collect();
        let list = fetch_list(path).await?.unwrap_or(official);
        let drafts = fetch_all(path, &list, &store, progress).await?;
        Ok(entries(last_part, &list, drafts.iter().map(Draft::unkept)))
    };
    fetch.await.map_err(|error: Error| Error::file(format!("{error}. Try again, or use Open data")))
}

fn entries(folder: &str, list: &[Listed], files: impl IntoIterator<Item = Option<File>>) -> Vec<Entry> {
    list.iter()
        .zip(files)
        .map(|(listed, file)| Entry { path: format!("{folder}/{}", listed.name), file })
        .collect()
}

/// None unless every line is a checksum and a plain file name, which cannot lead out of the folder.
fn parse_list(text: &str) -> Option<Vec<Listed>> {
    let lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty());
    let list = lines.map(|line| {
        let (sha256, name) = line.trim().split_once(' ')?;
        let name = name.trim_start_matches([' ', '*']).trim_start_matches("./");
        let plain = !name.starts_with('.') && !name.contains(['/', '\\', ':', '?', '#', '%']);
        (plain && sha256.len() == 64 && sha256.bytes().all(|digit| digit.is_ascii_hexdigit()))
            .then(|| Listed { name: name.into(), sha256: Some(sha256.to_ascii_lowercase()) })
    });
    let mut list: Vec<_> = list.collect::<Option<_>>()?;
    // `sha256sum * > SHA256SUMS` lists the list too, when it is run a second time.
    list.retain(|listed| listed.name != LIST);
    (!list.is_empty()).then_some(list)
}

/// None if the host has no list. Some hosts answer any unknown address with a page, or with 403.
async fn fetch_list(base: &str) -> Result<Option<Vec<Listed>>> {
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
        let unusable =
            || Error::file("each line should be a SHA-256 checksum and the name of a file beside it");
        Ok(Some(parse_list(&text).ok_or_else(unusable)?))
    };
    with_retries(attempt).await.map_err(|error| error.within(&url))
}

async fn fetch_all(
    base: &str,
    list: &[Listed],
    store: &Store,
    progress: &dyn Fn(Progress),
) -> Result<Vec<Draft>> {
    let mut drafts = Vec::new();
    for (number, listed) in (1..).zip(list) {
        let place = if list.len() > 1 { format!(" ({number} of {})", list.len()) } else { String::new() };
        drafts.push(fetch_file(&format!("{base}{}", listed.name), listed, &place, store, progress).await?);
    }
    Ok(drafts)
}

async fn fetch_file(
    url: &str,
    listed: &Listed,
    place: &str,
    store: &Store,
    progress: &dyn Fn(Progress),
) -> Result<Draft> {
    let report = |done_bytes, total_bytes| {
        progress(Progress { doing: format!("Downloading {}{place}", listed.name), done_bytes, total_bytes });
    };
    let attempt = async || {
        report(0, None);
        let mut draft = store.draft()?;
        let mut response = connect(url).await?;
        check_status(&response)?;
        let (mut hash, mut piece, mut done_bytes, mut yielder) =
            (Sha256::new(), Vec::new(), 0, Yielder::start());
        let mut reported_percent = None;
        while let Some(chunk) = next_chunk(&mut response).await? {
            done_bytes += chunk.len() as u64;
            limits::check_bytes("it is", done_bytes.max(response.len.unwrap_or(0)), limits::UNPACKED_BYTES)?;
            if listed.sha256.is_some() {
                hash.update(&chunk);
            }
            piece.extend_from_slice(&chunk);
            if piece.len() >= PIECE_BYTES {
                draft.write(&piece)?;
                piece.clear();
            }
            // Reporting by the clock alone would leave out the last chunks before a stall.
            let percent = response.len.map(|len| 100 * done_bytes / len.max(1));
            if yielder.yield_if_due().await || percent != reported_percent {
                reported_percent = percent;
                report(done_bytes, response.len);
            }
        }
        draft.write(&piece)?;
        if listed.sha256.as_ref().is_some_and(|sha256| *sha256 != hex(hash)) {
            return Err(
                Error::file("its checksum is wrong, so it is damaged or is not the expected file").into()
            );
        }
        Ok(draft)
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
    over_network("no connection", Response::get(url)).await
}

async fn next_chunk(response: &mut Response) -> Result<Option<bytes::Bytes>, Failure> {
    over_network("the connection dropped", response.chunk()).await
}

async fn over_network<T>(mishap: &str, work: impl Future<Output = Result<T>>) -> Result<T, Failure> {
    let cause = match select(pin!(work), pin!(platform::sleep(SILENCE_S * 1e3))).await {
        Either::Left((Ok(value), _)) => return Ok(value),
        Either::Left((Err(error), _)) => error.to_string(),
        Either::Right(_) => format!("nothing came for {SILENCE_S} seconds"),
    };
    Err(Failure { error: Error::file(format!("{mishap} ({cause})")), retry_after_ms: Some(500.0) })
}

fn check_status(response: &Response) -> Result<(), Failure> {
    let (meaning, passes) = match response.status {
        200 => return Ok(()),
        401 | 403 => ("the server does not allow it", false),
        404 | 410 => ("the server has no such file", false),
        429 => ("the server has had too many requests", true),
        500.. => ("the server has a fault", true),
        _ => ("the server did not send the file", false),
    };
    Err(Failure {
        error: Error::file(format!("{meaning} (HTTP {})", response.status)),
        retry_after_ms: passes.then(|| response.retry_after_s.unwrap_or(1).min(10) as f64 * 1e3),
    })
}

/// Keeps all of the files or none. A browser that cannot keep them can still use them this once.
async fn keep(store: &Store, list: &[Listed], drafts: &[Draft]) -> Result<(Vec<Entry>, Option<String>)> {
    let put_all = async {
        let (mut files, mut list_file) = (Vec::new(), store.draft()?);
        for (Listed { name, sha256 }, draft) in list.iter().zip(drafts) {
            files.push(Some(store.put(name, draft).await?));
            list_file.write(format!("{}  {name}\n", sha256.as_deref().unwrap_or_default()).as_bytes())?;
        }
        store.put(LIST, &list_file).await.map(|_| files)
    };
    let error = match put_all.await {
        Ok(files) => return Ok((entries(FOLDER, list, files), None)),
        Err(error) => error,
    };
    remove(store, list).await;
    let files: Vec<_> = drafts.iter().map(Draft::unkept).collect();
    if files.contains(&None) {
        return Err(error);
    }
    let note = format!(
        "The download was not kept ({error}). Next time it is fetched again, unless you use Open data."
    );
    Ok((entries(FOLDER, list, files), Some(note)))
}

async fn remove(store: &Store, list: &[Listed]) {
    store.remove(LIST).await;
    for listed in list {
        store.remove(&listed.name).await;
    }
}

async fn kept_list(store: &Store) -> Option<Vec<Listed>> {
    parse_list(&store.get(LIST).await?.text().await.ok()?)
}

async fn intact_copy(store: &Store, progress: &dyn Fn(Progress)) -> Option<Vec<Entry>> {
    let list = kept_list(store).await?;
    let mut files = Vec::new();
    for Listed { name, sha256 } in &list {
        let file = store.get(name).await?;
        let (mut hash, size) = (Sha256::new(), file.size().ok()?);
        for done_bytes in (0..size).step_by(PIECE_BYTES) {
            progress(Progress { doing: format!("Checking {name}"), done_bytes, total_bytes: Some(size) });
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
