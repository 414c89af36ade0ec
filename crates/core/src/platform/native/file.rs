//! Files and folders on disk.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use futures::stream::LocalBoxStream;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::error::{Error, Result};

/// Opened anew for each read, as `ImageFolder` does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File(pub PathBuf);

impl File {
    pub fn size(&self) -> Result<u64> {
        let metadata = self.0.metadata().map_err(unreadable)?;
        // Reading a pipe or a device could block for ever.
        if !metadata.is_file() {
            return Err(Error::file(t!(platform_not_a_file)));
        }
        Ok(metadata.len())
    }

    /// Gives fewer than `len` bytes only where the file ends.
    pub fn read(&self, start: u64, len: usize) -> Result<Bytes> {
        let read = || {
            let mut file = std::fs::File::open(&self.0)?;
            file.seek(SeekFrom::Start(start))?;
            let mut bytes = Vec::with_capacity(len);
            file.take(len as u64).read_to_end(&mut bytes)?;
            Ok(bytes.into())
        };
        read().map_err(unreadable)
    }

    pub async fn text(&self) -> Result<String> {
        std::fs::read_to_string(&self.0).map_err(unreadable)
    }

    /// The first bytes of each file, as many as it is paired with, end to end.
    pub fn read_together(files: &[(&Self, usize)]) -> Result<Bytes> {
        let parts: Result<Vec<_>> = files.iter().map(|(file, len)| file.read(0, *len)).collect();
        Ok(parts?.concat().into())
    }
}

/// For a file that the user named.
pub fn read_whole(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path)
        .map_err(|error| Error::file(t!(platform_cannot_read_path, path = path.display(), error)))
}

fn unreadable(error: io::Error) -> Error {
    Error::file(match error.kind() {
        io::ErrorKind::NotFound => t!(platform_no_such_file),
        _ => t!(platform_cannot_read, error),
    })
}

/// All at and under `location`, by paths that start with its own name. A folder has no `File`.
/// Links are followed, and a name that `ignored` matches is passed over with all that is in it.
pub fn walk(
    location: &str,
    ignored: fn(&str) -> bool,
) -> Result<impl Iterator<Item = (String, Option<File>)> + use<>> {
    let root = Path::new(location).canonicalize().map_err(|error| unreadable(error).within(location))?;
    let name = Path::new(location).file_name().or(root.file_name()).unwrap_or("data".as_ref());
    let name = name.to_string_lossy().into_owned();
    let entries = WalkDir::new(&root).follow_links(true).into_iter();
    let entries = entries
        .filter_entry(move |entry| entry.depth() == 0 || !ignored(&entry.file_name().to_string_lossy()));
    Ok(entries.filter_map(move |entry| {
        let (path, is_folder) = match &entry {
            Ok(entry) => (entry.path(), entry.file_type().is_dir()),
            // A broken link or a closed folder: listed as a file, it fails by name when it is read.
            Err(error) => (error.path()?, false),
        };
        let parts = path.strip_prefix(&root).ok()?.iter();
        let shown = parts.fold(name.clone(), |shown, part| shown + "/" + &part.to_string_lossy());
        Some((shown, (!is_folder).then(|| File(path.into()))))
    }))
}

pub fn sample_chunks() -> LocalBoxStream<'static, Result<Bytes>> {
    Box::pin(futures::stream::iter([Ok(Bytes::from_static(include_bytes!(
        "../../../../../assets/sample.bin"
    )))]))
}
