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

/// `#[serde(with = "as_json")]` lets a value cross between Web Workers, whose own format cannot leave fields out.
pub mod as_json {
    use serde::de::DeserializeOwned;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

    pub fn serialize<S: Serializer>(value: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return value.serialize(serializer);
        }
        serde_json::to_string(value).map_err(ser::Error::custom)?.serialize(serializer)
    }

    pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        if deserializer.is_human_readable() {
            return T::deserialize(deserializer);
        }
        super::parse(String::deserialize(deserializer)?.as_bytes()).map_err(de::Error::custom)
    }
}
