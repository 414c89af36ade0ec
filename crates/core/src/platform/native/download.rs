//! Fetching over HTTP, and the folder that caches what was fetched.

use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

use bytes::Bytes;
use futures::channel::{mpsc, oneshot};
use futures::executor::block_on;
use futures::{SinkExt, StreamExt};
use ureq::tls::{RootCerts, TlsConfig};

use super::File;
use crate::error::{Error, Result};
use crate::platform::retry_after_s;

const CHUNK_BYTES: usize = 64 << 10;

/// The answer to a GET, after redirects. Dropping it closes the connection.
pub struct Response {
    pub status: u16,
    pub len: Option<u64>,
    pub retry_after_s: Option<u64>,
    chunks: mpsc::Receiver<Result<Bytes>>,
}

impl Response {
    /// A thread of its own does the blocking, so that the caller can give up at any moment.
    pub async fn get(url: &str) -> Result<Self> {
        let failed = |cause: &dyn std::fmt::Display| Error::file(cause.to_string());
        // A company's proxy signs with a certificate that only the system knows.
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
        let request = ureq::get(url).config().tls_config(tls).http_status_as_error(false);
        let request = request.timeout_connect(Some(Duration::from_secs(20))).build();
        let (answer, answered) = oneshot::channel();
        let fetch = move || {
            let response = match request.call() {
                Ok(response) => response,
                Err(error) => return drop(answer.send(Err(failed(&error)))),
            };
            let header = |name: &str| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
            let (len, retry_after_s) =
                (header("content-length").and_then(|len| len.parse().ok()), retry_after_s(header));
            let (mut sender, chunks) = mpsc::channel(16);
            let _ = answer.send(Ok(Self { status: response.status().as_u16(), len, retry_after_s, chunks }));
            let mut body = response.into_body().into_reader();
            let mut buffer = vec![0; CHUNK_BYTES];
            loop {
                let chunk = body.read(&mut buffer).map(|len| Bytes::copy_from_slice(&buffer[..len]));
                let last = !chunk.as_ref().is_ok_and(|chunk| !chunk.is_empty());
                if block_on(sender.send(chunk.map_err(|error| failed(&error)))).is_err() || last {
                    break;
                }
            }
        };
        std::thread::Builder::new().name("download".into()).spawn(fetch).map_err(|error| failed(&error))?;
        answered.await.map_err(|error| failed(&error))?
    }

    pub async fn chunk(&mut self) -> Result<Option<Bytes>> {
        Ok(self.chunks.next().await.transpose()?.filter(|chunk| !chunk.is_empty()))
    }
}

/// Only a page has a site of its own, and only a page follows links.
pub fn foreign_site(_url: &str) -> Option<String> {
    None
}

/// Where a download is saved.
pub struct DownloadCache {
    folder: PathBuf,
}

/// A file that is still arriving. It has no name on disk, so even a killed process leaves nothing.
pub struct PartialFile(std::fs::File);

impl DownloadCache {
    /// In `folder`, or else under `name` in the user's cache folder.
    pub fn new(name: &str, folder: Option<&str>) -> Self {
        let cache = || dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("loaderlab").join(name);
        Self { folder: folder.map_or_else(cache, PathBuf::from) }
    }

    pub fn folder(&self) -> String {
        self.folder.display().to_string()
    }

    pub async fn get(&self, name: &str) -> Option<File> {
        Some(self.folder.join(name)).filter(|path| path.is_file()).map(File)
    }

    pub fn partial_file(&self) -> Result<PartialFile> {
        let partial =
            std::fs::create_dir_all(&self.folder).and_then(|()| tempfile::tempfile_in(&self.folder));
        partial.map(PartialFile).map_err(|error| unwritable(error).within(self.folder()))
    }

    /// Saves the whole file or none of it.
    pub async fn put(&self, name: &str, partial: &PartialFile) -> Result<File> {
        let path = self.folder.join(name);
        let put = || {
            // Made as any file is, so that a web server may read it.
            let mut copy =
                tempfile::Builder::new().make_in(&self.folder, |path| std::fs::File::create_new(path))?;
            (&partial.0).rewind()?;
            io::copy(&mut &partial.0, &mut copy)?;
            copy.persist(&path).map_err(|failure| failure.error)
        };
        put().map_err(|error| unwritable(error).within(path.display()))?;
        Ok(File(path))
    }

    pub async fn remove(&self, name: &str) {
        let _ = std::fs::remove_file(self.folder.join(name));
    }
}

impl PartialFile {
    pub fn write(&mut self, chunk: &[u8]) -> Result<()> {
        self.0.write_all(chunk).map_err(unwritable)
    }

    /// The file as it is, where a platform can read one that it did not save.
    pub fn as_file(&self) -> Option<File> {
        None
    }
}

fn unwritable(error: io::Error) -> Error {
    Error::file(t!(platform_cannot_save, error))
}
