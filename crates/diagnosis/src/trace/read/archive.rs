//! The traces in a zip or a tar, as people pack a folder of ranks to fetch it from a cluster.

use std::io::{self, Read};

use zip::ZipArchive;

use super::input::{FileChunks, Input};
use super::kind::is_named_as_trace;
use super::limits;
use crate::error::{Error, Result};
use crate::platform::File;

const TAR_MAGIC: std::ops::Range<usize> = 257..262;

/// Hands `take` each trace in the file with its path, one at a time. Says whether the file is an archive at all.
pub async fn each_trace(file: &File, take: &mut impl AsyncFnMut(&str, Result<Input<'_>>)) -> Result<bool> {
    let mut whole = Input::of_file(file.clone())?;
    let head = whole.head()?;
    if head.starts_with(b"PK") {
        in_zip(file, take).await?;
    } else if head.get(TAR_MAGIC) == Some(b"ustar") {
        in_tar(file, take).await?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

async fn in_zip(file: &File, take: &mut impl AsyncFnMut(&str, Result<Input<'_>>)) -> Result<()> {
    let chunks = FileChunks::of(file.clone());
    let bytes_read = chunks.bytes_read();
    let mut zip = ZipArchive::new(chunks).map_err(damaged)?;
    for number in 0..zip.len() {
        let member = zip.by_index(number).map_err(damaged)?;
        let path = String::from_utf8_lossy(member.name_raw()).replace('\\', "/");
        if is_a_trace(&path) {
            take(&path, Input::unpacking(member, bytes_read.clone())).await;
        }
    }
    Ok(())
}

async fn in_tar(file: &File, take: &mut impl AsyncFnMut(&str, Result<Input<'_>>)) -> Result<()> {
    let chunks = FileChunks::of(file.clone());
    let bytes_read = chunks.bytes_read();
    // What is passed over has to be unpacked too, so the limit is on the whole.
    let most_bytes = limits::SMALL_BYTES.max(file.size()?.saturating_mul(limits::EXPANSION));
    let mut tar = tar::Archive::new(super::input::unpacked(chunks)?.take(most_bytes));
    for member in tar.entries().map_err(damaged)? {
        let member = member.map_err(damaged)?;
        let path = String::from_utf8_lossy(&member.path_bytes()).into_owned();
        if member.header().entry_type().is_file() && is_a_trace(&path) {
            take(&path, Input::unpacking(member, bytes_read.clone())).await;
        }
    }
    Ok(())
}

/// macOS packs a `._` file beside each one.
fn is_a_trace(path: &str) -> bool {
    is_named_as_trace(path) && !path.rsplit('/').next().is_some_and(|name| name.starts_with("._"))
}

fn damaged(cause: impl Into<io::Error>) -> Error {
    Error::file(t!(trace_archive_is_damaged, cause = cause.into().to_string()))
}
