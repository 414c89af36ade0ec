//! A reader for each format. They add what they read to the scan.

mod binary;
mod parquet;
mod pickle;
mod pictures;

pub use self::pictures::SMALL_BYTES as SMALL_PICTURE_BYTES;
use super::kind::{self, Kind};
use super::member::Member;
use super::scan::{Activity, Scan};
use crate::error::{Error, Result};

/// Reads any file but an archive. One of no use is noted; a damaged batch is an error.
pub async fn read(mut member: Member<'_>, scan: &mut Scan<'_>) -> Result<()> {
    let path = member.path;
    scan.report_progress(Activity::Reading, path).await;
    match Kind::of(path, member.len, &member.head) {
        Kind::Picture => {
            let record = pictures::read(member, scan)?;
            scan.found.pictures.push((path.into(), record));
        }
        Kind::Names => scan.found.class_names.push(binary::class_names(&mut member)?),
        Kind::Zip | Kind::Tar | Kind::TarGz => scan.skip(path, &Error::file(t!(reader_nested_archive))),
        Kind::Other => scan.skip(path, &kind::refusal(&member.head)),
        kind => {
            scan.report_file(path);
            kind::check_not_failed_download(&member.head)?;
            match kind {
                Kind::Binary => binary::read(member, scan).await?,
                Kind::Pickle => pickle::read(member, scan).await?,
                _ => parquet::read(member, scan).await?,
            }
        }
    }
    Ok(())
}
