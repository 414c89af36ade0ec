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
        |error: serde_json::Error| Error::file(t!(json_unreadable, format, cause = error.to_string()));
    let header: Header = parse(json).map_err(unreadable)?;
    check_header(header.format.as_deref(), header.version, format, newest_version)?;
    parse(json).map_err(unreadable)
}

pub fn check_header(found: Option<&str>, version: Option<u32>, format: &str, newest: u32) -> Result<()> {
    match version {
        _ if found != Some(format) => Err(Error::file(t!(json_other_format, format))),
        Some(version) if version > newest => Err(Error::file(t!(file_too_new, version, newest))),
        _ => Ok(()),
    }
}

/// An editor on Windows may have put a byte order mark in front.
pub fn parse<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json))
}
