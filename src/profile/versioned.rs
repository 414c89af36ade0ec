//! Reading JSON of ours: its header says what it is, and whether this release can read it.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u32>,
}

pub fn format_of(json: &[u8]) -> Option<String> {
    parse::<Header>(json).ok()?.format
}

pub fn read_versioned<T: DeserializeOwned>(json: &[u8], format: &str, newest_version: u32) -> Result<T> {
    let unreadable =
        |error| Error::file(format!("it is not a whole {format} file ({error}). Save it again."));
    match parse(json).map_err(unreadable)? {
        Header { format: found, .. } if found.as_deref() != Some(format) => {
            Err(Error::file(format!("it is JSON, but not a {format} file. Choose one that loaderlab saved.")))
        }
        Header { version: Some(version), .. } if version > newest_version => Err(Error::file(format!(
            "it has version {version}, and this loaderlab reads up to {newest_version}. Update loaderlab."
        ))),
        _ => parse(json).map_err(unreadable),
    }
}

/// An editor on Windows may have put a byte order mark in front.
fn parse<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json))
}
