//! Writing a user's files so that a crash or a full disk never leaves half of one.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

/// Finds out now, rather than after a long run, whether `path` can be written. It changes nothing.
pub fn check_writable(path: &Path) -> Result<()> {
    if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(Error::file(t!(platform_cannot_write_folder, path = path.display())));
    }
    let check = || {
        if path.is_file() {
            fs::OpenOptions::new().append(true).open(path)?;
        }
        if is_stream(path) { Ok(()) } else { scratch_beside(&target(path)).map(drop) }
    };
    check().map_err(|error| cannot_write(path, &error))
}

/// Replaces the file in one move, once all of the new content is on the disk.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    let write = || {
        if is_stream(path) {
            return fs::write(path, content);
        }
        let target = target(path);
        let mut scratch = scratch_beside(&target)?;
        scratch.write_all(content)?;
        if let Ok(existing) = target.metadata() {
            scratch.as_file().set_permissions(existing.permissions())?;
        }
        scratch.as_file().sync_all()?;
        scratch.persist(target).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(|error| cannot_write(path, &error))
}

/// Whether two paths lead to one file, which need not exist yet.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let location = |path: &Path| {
        let file = target(path);
        (target(folder_of(&file)), file.file_name().map(PathBuf::from))
    };
    location(a) == location(b)
}

/// Such as `/dev/stdout`, which must be written to, not replaced.
fn is_stream(path: &Path) -> bool {
    path.starts_with("/dev") && !path.starts_with("/dev/shm") || path.exists() && !path.is_file()
}

/// A symbolic link stays, and what it points to is replaced.
fn target(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn scratch_beside(path: &Path) -> io::Result<NamedTempFile> {
    // Opened as an ordinary file is, since a temporary one would be readable only by its owner.
    tempfile::Builder::new().prefix(".loaderlab-").make_in(folder_of(path), |path| fs::File::create_new(path))
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::file(t!(platform_cannot_write, path = path.display(), error))
}
