//! Tells files apart by their first bytes. The name decides only when those match nothing, so that
//! a damaged file is reported as what it was meant to be.

use super::{binary, paths};
use crate::data::picture;
use crate::error::{Error, Result};

/// How much of a file [`Kind::of`] looks at.
pub const HEAD_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Binary,
    Pickle,
    Parquet,
    /// The class names that go with binary batches.
    Names,
    Picture,
    Zip,
    Tar,
    TarGz,
    Other,
}

impl Kind {
    pub fn of(path: &str, len: u64, head: &[u8]) -> Self {
        match head {
            _ if picture::Kind::of(head).is_some() => Self::Picture,
            [b'P', b'A', b'R', b'1', ..] => Self::Parquet,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [0x1f, 0x8b, 8, ..] => Self::TarGz,
            _ if head.get(257..262) == Some(b"ustar") => Self::Tar,
            [0x80, 2..=5, ..]
                if [&b"label"[..], b"data", b"filenames"].iter().any(|key| contains(head, key)) =>
            {
                Self::Pickle
            }
            _ if binary::fits(len, head) => Self::Binary,
            _ => Self::by_name(path),
        }
    }

    pub fn by_name(path: &str) -> Self {
        let name = paths::name(path).to_ascii_lowercase();
        match paths::extension(path).as_str() {
            "png" | "jpg" | "jpeg" | "jpe" | "jfif" | "heic" | "heif" | "avif" | "webp" | "gif" | "bmp"
            | "tif" | "tiff" => Self::Picture,
            "bin" => Self::Binary,
            "parquet" => Self::Parquet,
            "zip" => Self::Zip,
            "tar" => Self::Tar,
            "gz" | "tgz" => Self::TarGz,
            _ if name == "batches.meta.txt" || name == "fine_label_names.txt" => Self::Names,
            "" if name.starts_with("data_batch_") || name == "test_batch" => Self::Pickle,
            _ => Self::Other,
        }
    }

    pub fn is_archive(self) -> bool {
        matches!(self, Self::Zip | Self::Tar | Self::TarGz)
    }
}

/// Refuses what a failed download leaves under the name of the file that was wanted.
pub fn check_genuine(head: &[u8]) -> Result<()> {
    let text =
        head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head).trim_ascii_start().to_ascii_lowercase();
    let starts = |tags: &[&str]| tags.iter().any(|tag| text.starts_with(tag.as_bytes()));
    Err(Error::file(match head {
        [] => "the file is empty",
        _ if starts(&["<!doctype html", "<html", "<head", "<body", "<h1", "<title", "<!--"]) => {
            "it is a web page (HTML), not data; a download may have saved an error page. Download it again"
        }
        _ if starts(&["version https://git-lfs"]) => {
            "it is a Git LFS pointer, not the data. Run `git lfs pull`"
        }
        _ => return Ok(()),
    }))
}

/// Why a file of [`Kind::Other`] is of no use.
pub fn refusal(head: &[u8]) -> Error {
    const ARCHIVES: [(&[u8], &str); 5] = [
        (b"7z\xbc\xaf", "7z"),
        (b"Rar!", "RAR"),
        (b"\xfd7zXZ", "xz"),
        (b"BZh", "bzip2"),
        (b"\x28\xb5\x2f\xfd", "Zstandard"),
    ];
    match ARCHIVES.iter().find(|(magic, _)| head.starts_with(magic)) {
        Some((_, format)) => Error::file(format!("{format} archives are not supported. Unpack it first")),
        None => {
            check_genuine(head).err().unwrap_or(Error::file("it is not an image, a CIFAR batch or parquet"))
        }
    }
}

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}
