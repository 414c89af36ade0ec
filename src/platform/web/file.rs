//! Files that the user picked, or that were fetched.

use bytes::Bytes;
use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Response;

use super::describe;
use crate::error::{Error, Result};

#[wasm_bindgen]
extern "C" {
    fn fetch(url: &str) -> Promise;
}

pub async fn sample_file() -> Result<Bytes> {
    let fetched = async {
        let response: Response = JsFuture::from(fetch("sample.bin")).await?.unchecked_into();
        if !response.ok() {
            return Err(format!("HTTP {}", response.status()).into());
        }
        JsFuture::from(response.array_buffer()?).await
    };
    let buffer = fetched.await.map_err(|error: JsValue| {
        Error::file(format!(
            "cannot load sample.bin, the built-in data ({}). Reload the page",
            describe(&error)
        ))
    })?;
    Ok(Uint8Array::new(&buffer).to_vec().into())
}
