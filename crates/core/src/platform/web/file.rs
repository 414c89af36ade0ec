//! Files that the user picked or dropped, or that were fetched.

use bytes::Bytes;
use js_sys::{Array, Uint8Array};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, FileReaderSync};

use super::{attached, describe};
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
    /// That is one round trip to the browser's main process, instead of one for each.
    pub fn read_together(files: &[(&Self, usize)]) -> Result<Bytes> {
        let parts: Result<Array, _> = files.iter().map(|(file, len)| file.slice(0, *len)).collect();
        read(parts.and_then(|parts| Blob::new_with_blob_sequence(&parts)))
    }

    pub fn slice(&self, start: u64, len: usize) -> Result<Blob, JsValue> {
        if start == 0 && len as f64 >= self.0.size() {
            return Ok(self.0.clone());
        }
        self.0.slice_with_f64_and_f64(start as f64, start as f64 + len as f64)
    }
}

fn read(blob: Result<Blob, JsValue>) -> Result<Bytes> {
    let buffer = blob
        .and_then(|blob| FileReaderSync::new()?.read_as_array_buffer(&blob))
        .map_err(|error| Error::file(t!(platform_file_moved, cause = describe(&error))))?;
    Ok(Uint8Array::new(&buffer).to_vec().into())
}

/// A page has no paths.
pub fn walk(location: &str, _ignored: fn(&str) -> bool) -> Result<std::iter::Empty<(String, Option<File>)>> {
    Err(Error::file(t!(platform_page_has_no_paths, location)))
}
