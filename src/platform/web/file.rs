//! Files that the user picked or dropped, or that were fetched.

use bytes::Bytes;
use js_sys::{Array, Uint8Array};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, FileReaderSync};

use super::{Response, attached, describe};
use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File(#[serde(with = "attached")] pub Blob);

impl File {
    pub fn size(&self) -> Result<u64> {
        Ok(self.0.size() as u64)
    }

    /// Gives fewer than `len` bytes only where the file ends.
    pub fn read(&self, start: u64, len: usize) -> Result<Bytes> {
        read(self.slice(start, len))
    }

    /// The one way to read that also works on the page's own thread.
    pub async fn text(&self) -> Result<String> {
        let text = JsFuture::from(self.0.text()).await.map_err(|error| Error::file(describe(&error)))?;
        Ok(text.as_string().unwrap_or_default())
    }

    /// The first bytes of each file, as many as it is paired with, end to end.
    /// That is one round trip to the browser's main process, in place of one for each.
    pub fn read_together(files: &[(&Self, usize)]) -> Result<Bytes> {
        let parts: Result<Array, _> = files.iter().map(|(file, len)| file.slice(0, *len)).collect();
        read(parts.and_then(|parts| Blob::new_with_blob_sequence(&parts)))
    }

    fn slice(&self, start: u64, len: usize) -> Result<Blob, JsValue> {
        if start == 0 && len as f64 >= self.0.size() {
            return Ok(self.0.clone());
        }
        self.0.slice_with_f64_and_f64(start as f64, start as f64 + len as f64)
    }
}

fn read(blob: Result<Blob, JsValue>) -> Result<Bytes> {
    let buffer =
        blob.and_then(|blob| FileReaderSync::new()?.read_as_array_buffer(&blob)).map_err(|error| {
            let cause = describe(&error);
            Error::file(format!("it cannot be read, perhaps because it has moved or changed ({cause})"))
        })?;
    Ok(Uint8Array::new(&buffer).to_vec().into())
}

/// A page has no paths.
pub fn walk(location: &str, _ignored: fn(&str) -> bool) -> Result<std::iter::Empty<(String, Option<File>)>> {
    Err(Error::file(format!("{location}: a page cannot open a path. Use Open data")))
}

pub async fn sample_file() -> Result<Bytes> {
    let fetch = async {
        let mut response = Response::get("sample.bin").await?;
        if response.status != 200 {
            return Err(Error::file(format!("HTTP {}", response.status)));
        }
        let mut file = Vec::with_capacity(response.len.unwrap_or(0) as usize);
        while let Some(chunk) = response.chunk().await? {
            file.extend_from_slice(&chunk);
        }
        Ok(file.into())
    };
    fetch.await.map_err(|error| {
        Error::file(format!("cannot load sample.bin, the built-in data ({error}). Reload the page"))
    })
}
