//! The files in a zip or a tar, as people pack a folder of ranks to fetch it from a cluster.

use std::io::{self, Read};
use std::ops::ControlFlow;

use zip::ZipArchive;

use super::input::{FileChunks, Input};
use super::limits;
use crate::error::{Error, Result};
use crate::kind::{Kind, is_named_as_json};
use crate::platform::File;

/// Hands `take` each trace in the file with its path, one at a time. Says whether the file is an archive at all.
pub async fn each_trace(
    name: &str,
    file: &File,
    take: &mut impl AsyncFnMut(&str, Result<Input<'_>>),
) -> Result<bool> {
    each_member(name, file, &mut |path| ControlFlow::Continue(is_named_as_json(path)), take).await
}

/// `is_wanted` sees each member's path, and may end the walk. `take` gets those that it wants.
pub async fn each_member(
    name: &str,
    file: &File,
    is_wanted: &mut dyn FnMut(&str) -> ControlFlow<(), bool>,
    take: &mut impl AsyncFnMut(&str, Result<Input<'_>>),
) -> Result<bool> {
    // macOS packs a `._` file beside each one.
    let mut is_wanted = |path: &str| match path.rsplit('/').next() {
        Some(name) if !name.is_empty() && !name.starts_with("._") => is_wanted(path),
        _ => ControlFlow::Continue(false),
    };
    let chunks = FileChunks::of(file.clone());
    let bytes_read = chunks.bytes_read();
    match Input::of_file(file.clone())?.kind(name)? {
        Kind::Zip => {
            let mut zip = ZipArchive::new(chunks).map_err(damaged)?;
            for number in 0..zip.len() {
                let name = zip.by_index_data(number).map_err(damaged)?.name_raw().to_vec();
                let path = String::from_utf8_lossy(&name).replace('\\', "/");
                let ControlFlow::Continue(is_wanted) = is_wanted(&path) else { break };
                if is_wanted {
                    let member = zip.by_index(number).map_err(damaged);
                    take(&path, member.and_then(|member| Input::unpacking(member, bytes_read.clone()))).await;
                }
            }
        }
        Kind::Tar => {
            // What is passed over has to be unpacked too, so the limit is on the whole.
            let most_bytes = limits::SMALL_BYTES.max(file.size()?.saturating_mul(limits::EXPANSION));
            let mut tar = tar::Archive::new(super::input::unpacked(chunks)?.take(most_bytes));
            for member in tar.entries().map_err(damaged)? {
                let member = member.map_err(damaged)?;
                let path = String::from_utf8_lossy(&member.path_bytes()).into_owned();
                let ControlFlow::Continue(is_wanted) = is_wanted(&path) else { break };
                if is_wanted && member.header().entry_type().is_file() {
                    take(&path, Input::unpacking(member, bytes_read.clone())).await;
                }
            }
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn damaged(cause: impl Into<io::Error>) -> Error {
    Error::file(t!(trace_archive_is_damaged, cause = cause.into().to_string()))
}
