//! A reader for each format. They add what they read to the scan.

mod binary;
mod idx;
mod parquet;
mod pickle;
mod pictures;
mod zstd_pages;

pub use self::pictures::SMALL_BYTES as SMALL_PICTURE_BYTES;
use super::found::{Picture, TextFile};
use super::kind::{self, Kind};
use super::member::Member;
use super::scan::{Activity, Scan};
use super::words::SEPARATORS;
use crate::error::{Error, Result};
use crate::{limits, picture};

/// Reads any file but an archive. One of no use is noted; a damaged batch is an error.
pub async fn read(mut member: Member<'_>, scan: &mut Scan<'_>) -> Result<()> {
    let path = member.path;
    scan.report_progress(Activity::Reading, path).await;
    match Kind::of(path, member.len, &member.head) {
        Kind::Picture => {
            let mark = crc32fast::hash(&member.head) ^ member.len as u32;
            let is_png_or_jpeg =
                matches!(picture::Kind::of(&member.head), Some(picture::Kind::Png | picture::Kind::Jpeg));
            let record = pictures::read(member, scan)?;
            scan.found.pictures.push(Picture { path: path.into(), record, mark, is_png_or_jpeg });
        }
        Kind::Text if member.len > limits::TABLE_BYTES.saturating_sub(scan.text_bytes) => {
            scan.skip(
                path,
                &Error::file(t!(reader_table_too_large, limit = limits::TABLE_BYTES / 1_000_000)),
            );
        }
        Kind::Text => {
            let bytes = member.take_all()?;
            match limits::check_table(&bytes, &SEPARATORS) {
                Ok(()) => {
                    scan.text_bytes += member.len;
                    scan.found.texts.push(TextFile { path: path.into(), bytes });
                }
                Err(reason) => scan.skip(path, &reason),
            }
        }
        Kind::Names => scan.found.class_names.push(binary::class_names(&mut member)?),
        Kind::Zip | Kind::Tar | Kind::TarGz => scan.skip(path, &Error::file(t!(reader_nested_archive))),
        Kind::Other => scan.skip(path, &kind::refusal(path, &member.head)),
        kind => {
            scan.report_file(path);
            kind::check_not_failed_download(&member.head)?;
            match kind {
                Kind::Binary => binary::read(member, scan).await?,
                Kind::Idx => idx::read(member, scan).await?,
                Kind::Pickle => pickle::read(member, scan).await?,
                _ => parquet::read(member, scan).await?,
            }
        }
    }
    Ok(())
}
