//! Tells files apart by their first bytes. The name decides only when those match nothing, so that
//! a damaged file is reported as what it was meant to be. `infer` knows the archives, but not parquet,
//! pickles or CIFAR's batches.

use infer::archive;

use crate::data::{paths, picture};
use crate::error::{Error, Result};
use crate::model::IMAGE_LEN;

/// How much of a file [`Kind::of`] looks at.
pub const HEAD_BYTES: usize = 1024;
/// CIFAR-100 has the most, and its coarse label comes first.
const COARSE_CLASSES: u8 = 20;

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
            _ if archive::is_zip(head) => Self::Zip,
            _ if archive::is_gz(head) => Self::TarGz,
            _ if archive::is_tar(head) => Self::Tar,
            [0x80, 2..=5, ..]
                if [&b"label"[..], b"data", b"filenames"].iter().any(|key| contains(head, key)) =>
            {
                Self::Pickle
            }
            _ if is_binary_batch(len, head) => Self::Binary,
            _ => Self::by_name(path),
        }
    }

    pub fn by_name(path: &str) -> Self {
        let name = paths::name(path).to_ascii_lowercase();
        match paths::extension(path).as_str() {
            _ if picture::is_named(path) => Self::Picture,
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

/// A binary batch has no signature, but it starts with a small number and holds whole records.
fn is_binary_batch(len: u64, head: &[u8]) -> bool {
    let is_text =
        head.iter().all(|byte| *byte >= b' ' || byte.is_ascii_whitespace()) && str::from_utf8(head).is_ok();
    head.first().is_some_and(|&label| label < COARSE_CLASSES)
        && !is_text
        && (holds_whole_records(len, 1) || holds_whole_records(len, 2))
}

pub fn holds_whole_records(len: u64, label_bytes: usize) -> bool {
    len.is_multiple_of((label_bytes + IMAGE_LEN) as u64)
}

/// Refuses what a failed download leaves under the name of the file that was wanted.
pub fn check_not_failed_download(head: &[u8]) -> Result<()> {
    let text =
        head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head).trim_ascii_start().to_ascii_lowercase();
    let starts = |tags: &[&str]| tags.iter().any(|tag| text.starts_with(tag.as_bytes()));
    Err(Error::file(match head {
        [] => t!(reader_empty_file),
        _ if starts(&["<!doctype html", "<html", "<head", "<body", "<h1", "<title", "<!--"]) => {
            t!(reader_web_page)
        }
        _ if starts(&["version https://git-lfs"]) => {
            t!(reader_lfs_pointer)
        }
        _ => return Ok(()),
    }))
}

/// Why a file of [`Kind::Other`] is of no use.
pub fn refusal(head: &[u8]) -> Error {
    let format = match head {
        _ if archive::is_7z(head) => "7z",
        _ if archive::is_rar(head) => "RAR",
        _ if archive::is_xz(head) => "xz",
        _ if archive::is_bz2(head) => "bzip2",
        _ if archive::is_zst(head) => "Zstandard",
        _ => {
            return check_not_failed_download(head)
                .err()
                .unwrap_or_else(|| Error::file(t!(reader_unknown_file)));
        }
    };
    Error::file(t!(reader_unsupported_archive, format))
}

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}
