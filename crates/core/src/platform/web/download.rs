//! Fetching over HTTP, and saving what was fetched in the browser's cache storage.

use bytes::Bytes;
use futures::channel::mpsc;
use futures::stream::LocalBoxStream;
use js_sys::{Array, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, Cache, CacheStorage, ReadableStreamDefaultReader, Url};

use super::{File, describe, property};
use crate::error::{Error, Result};

/// Its version goes up if what is saved in it changes shape.
const CACHE: &str = "loaderlab-data-v1";

#[wasm_bindgen]
extern "C" {
    fn fetch(url: &str) -> Promise;
}

/// The answer to a GET, after redirects. Dropping it closes the connection.
pub struct Response {
    pub status: u16,
    pub len: Option<u64>,
    pub retry_after_s: Option<u64>,
    body: Option<ReadableStreamDefaultReader>,
}

impl Response {
    pub async fn get(url: &str) -> Result<Self> {
        // Browsers do not tell a script which of the two it was.
        let response: web_sys::Response =
            settled(fetch(url)).await.map_err(|_| Error::file(t!(platform_unreachable)))?;
        let header = |name: &str| response.headers().get(name).ok().flatten();
        let number = |name| header(name)?.parse().ok();
        Ok(Self {
            status: response.status(),
            len: if header("content-encoding").is_none() { number("content-length") } else { None },
            retry_after_s: crate::platform::retry_after_s(header),
            body: response.body().map(|body| body.get_reader().unchecked_into()),
        })
    }

    pub async fn chunk(&mut self) -> Result<Option<Bytes>> {
        let Some(body) = &self.body else { return Ok(None) };
        let read: JsValue = settled(body.read()).await.map_err(|error| Error::file(describe(&error)))?;
        Ok(property(&read, "value").dyn_into::<Uint8Array>().ok().map(|chunk| chunk.to_vec().into()))
    }
}

impl Drop for Response {
    fn drop(&mut self) {
        if let Some(body) = &self.body {
            // Awaited, because a rejection that nobody handles counts as the worker's death.
            let cancelled = JsFuture::from(body.cancel());
            wasm_bindgen_futures::spawn_local(async { drop(cancelled.await) });
        }
    }
}

/// It goes on arriving while nobody asks for it, until the stream is dropped.
pub fn sample_chunks() -> LocalBoxStream<'static, Result<Bytes>> {
    let (sender, chunks) = mpsc::unbounded();
    wasm_bindgen_futures::spawn_local(async move {
        let fetch = async {
            let mut response = Response::get(&format!("sample.bin?v={}", super::build())).await?;
            if response.status != 200 {
                return Err(Error::file(t!(platform_http_status, status = response.status)));
            }
            while let Some(chunk) = response.chunk().await?
                && sender.unbounded_send(Ok(chunk)).is_ok()
            {}
            Ok(())
        };
        if let Err(error) = fetch.await {
            _ = sender.unbounded_send(Err(Error::file(t!(platform_cannot_load_sample, error))));
        }
    });
    Box::pin(chunks)
}

/// The origin that `url` leads to, unless it is the page's own.
pub fn foreign_site(url: &str) -> Option<String> {
    let here = property(&property(&js_sys::global(), "location"), "href").as_string()?;
    let origin = Url::new_with_base(url, &here).ok()?.origin();
    (origin != Url::new(&here).ok()?.origin()).then_some(origin)
}

/// Where a download is saved.
pub struct DownloadCache {
    name: String,
}

/// A file that is still arriving, as blobs, which the browser may move out of memory.
pub struct PartialFile(Array);

impl DownloadCache {
    /// A browser has no folders, so it is always under `name`.
    pub fn new(name: &str, _folder: Option<&str>) -> Self {
        Self { name: name.into() }
    }

    pub async fn get(&self, name: &str) -> Option<File> {
        let cached: JsValue = settled(cache().await.ok()?.match_with_str(&self.key(name))).await.ok()?;
        settled(cached.dyn_into::<web_sys::Response>().ok()?.blob().ok()?).await.ok().map(File)
    }

    pub fn partial_file(&self) -> Result<PartialFile> {
        Ok(PartialFile(Array::new()))
    }

    /// Saves the whole file or none of it.
    pub async fn put(&self, name: &str, partial: &PartialFile) -> Result<File> {
        let put = async {
            let blob = Blob::new_with_blob_sequence(&partial.0)?;
            let response = web_sys::Response::new_with_opt_blob(Some(&blob))?;
            settled::<JsValue>(cache().await?.put_with_str(&self.key(name), &response)).await?;
            Ok(File(blob))
        };
        put.await.map_err(|error: JsValue| match property(&error, "name").as_string().as_deref() {
            Some("QuotaExceededError") => Error::file(t!(platform_storage_full)),
            _ => Error::file(describe(&error)),
        })
    }

    pub async fn remove(&self, name: &str) {
        if let Ok(cache) = cache().await {
            let _ = settled::<JsValue>(cache.delete_with_str(&self.key(name))).await;
        }
    }

    /// Relative, so the page and its workers, which share a folder, agree.
    fn key(&self, name: &str) -> String {
        format!("{}/{name}", self.name)
    }
}

impl PartialFile {
    pub fn write(&mut self, chunk: &[u8]) -> Result<()> {
        let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(chunk)));
        self.0.push(&blob.map_err(|error| Error::file(describe(&error)))?.into());
        Ok(())
    }

    /// The file as it is, where a platform can read one that it did not save.
    pub fn as_file(&self) -> Option<File> {
        Blob::new_with_blob_sequence(&self.0).ok().map(File)
    }
}

async fn cache() -> Result<Cache, JsValue> {
    let caches = property(&js_sys::global(), "caches");
    if caches.is_undefined() {
        return Err(t!(platform_cache_needs_https).into());
    }
    settled(caches.unchecked_into::<CacheStorage>().open(CACHE)).await
}

async fn settled<T: JsCast>(promise: impl JsCast) -> Result<T, JsValue> {
    Ok(JsFuture::from(promise.unchecked_into::<Promise>()).await?.unchecked_into())
}
