//! Tells files apart by their first bytes. The name decides only when those match nothing, so that
//! a damaged file is reported as what it was meant to be. `infer` knows the archives, but not parquet,
//! pickles or CIFAR's batches.

use infer::archive;

use crate::IMAGE_LEN;
use crate::error::{Error, Result};
use crate::{paths, picture};

/// How much of a file [`Kind::of`] looks at.
pub const HEAD_BYTES: usize = 1024;
/// CIFAR-100 has the most, and its coarse label comes first.
const COARSE_CLASSES: u8 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Binary,
    Pickle,
    Parquet,
    Idx,
    /// The class names that go with binary batches.
    Names,
    /// Such as a table of labels.
    Text,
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
            _ if ["xlsx", "ods", "npz", "docx", "pt"].contains(&paths::extension(path).as_str()) => {
                Self::Other
            }
            _ if archive::is_zip(head) => Self::Zip,
            _ if Self::by_name(path) == Self::Idx || is_idx(len, head) => Self::Idx,
            _ if archive::is_gz(head) && is_gzip_of_another_kind(path) => Self::Other,
            _ if archive::is_gz(head) => Self::TarGz,
            _ if archive::is_tar(head) => Self::Tar,
            [0x80, 2..=5, ..]
                if [&b"label"[..], b"data", b"filenames"].iter().any(|key| contains(head, key)) =>
            {
                Self::Pickle
            }
            _ if Self::by_name(path) == Self::Text => Self::Text,
            _ if is_binary_batch(len, head) => Self::Binary,
            _ => Self::by_name(path),
        }
    }

    pub fn by_name(path: &str) -> Self {
        let name = paths::name(path).to_ascii_lowercase();
        match paths::extension(path).as_str() {
            _ if picture::is_named(path) => Self::Picture,
            _ if name.trim_end_matches(".gz").ends_with("-ubyte") => Self::Idx,
            "bin" => Self::Binary,
            "parquet" => Self::Parquet,
            "zip" => Self::Zip,
            "tar" => Self::Tar,
            "gz" | "tgz" => Self::TarGz,
            _ if name == "batches.meta.txt" || name == "fine_label_names.txt" => Self::Names,
            "csv" | "tsv" | "txt" | "jsonl" | "ndjson" | "cls" => Self::Text,
            "" if name.starts_with("data_batch_") || name == "test_batch" => Self::Pickle,
            _ => Self::Other,
        }
    }

    pub fn is_archive(self) -> bool {
        matches!(self, Self::Zip | Self::Tar | Self::TarGz)
    }
}

fn is_idx(len: u64, head: &[u8]) -> bool {
    let [0, 0, 8, dimensions @ (1 | 3), sizes @ ..] = head else { return false };
    let sizes = sizes
        .as_chunks()
        .0
        .iter()
        .take(usize::from(*dimensions))
        .map(|size| u128::from(u32::from_be_bytes(*size)));
    sizes.product::<u128>() + 4 + 4 * u128::from(*dimensions) == len.into()
}

/// Such as `labels.csv.gz`, which is whole, and no tar archive.
fn is_gzip_of_another_kind(path: &str) -> bool {
    let inner = path.to_ascii_lowercase().strip_suffix(".gz").map(paths::extension);
    inner.is_some_and(|inner| {
        ["csv", "tsv", "txt", "json", "jsonl", "npy", "pkl", "nii", "log"].contains(&&*inner)
    })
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
pub fn refusal(path: &str, head: &[u8]) -> Error {
    let extension = paths::extension(path);
    let unread = match extension.as_str() {
        _ if head.starts_with(b"ARROW1") || extension == "arrow" => return Error::file(t!(reader_arrow)),
        "xlsx" | "xls" | "ods" => return Error::file(t!(reader_spreadsheet)),
        "npz" | "npy" | "h5" | "hdf5" | "mat" | "tfrecord" | "tfrecords" | "mdb" | "dcm" | "pt" => {
            Some(extension)
        }
        _ => None,
    };
    if let Some(extension) = unread {
        return Error::file(t!(reader_unsupported_file, extension));
    }
    let format = match head {
        _ if archive::is_gz(head) => "gzip",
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
