//! Zip and tar archives, read in place. A member that can be found again by its offset stays there.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::kind::{self, Kind};
use super::scan::{Member, Scan, damaged};
use super::stream::Stream;
use super::{batches, paths};
use crate::data::limits;
use crate::data::record::Stretch;
use crate::error::{Error, Result};

pub async fn read(
    path: &str,
    kind: Kind,
    whole: &Stretch,
    mut stream: Stream,
    scan: &mut Scan<'_>,
) -> Result<()> {
    scan.announce(path);
    let head = stream.peek(kind::HEAD_BYTES).map_err(damaged);
    let genuine = head.and_then(|head| kind::check_genuine(&head[..head.len().min(kind::HEAD_BYTES)]));
    genuine.map_err(|error| error.within(path))?;
    match kind {
        Kind::Zip => read_zip(path, whole, stream, scan).await,
        Kind::Tar => {
            let mut tar = tar::Archive::new(stream);
            read_tar(path, Some(whole), tar.entries_with_seek(), scan).await
        }
        _ => {
            let mut tar = tar::Archive::new(MultiGzDecoder::new(stream).take(limits::UNPACKED_BYTES));
            read_tar(path, None, tar.entries(), scan).await?;
            // The checksum is at the very end.
            io::copy(&mut tar.into_inner(), &mut io::sink())
                .map(drop)
                .map_err(|error| damaged(error).within(path))
        }
    }
}

async fn read_zip(archive: &str, whole: &Stretch, stream: Stream, scan: &mut Scan<'_>) -> Result<()> {
    let fault = |error| zip_error(error).within(archive);
    let mut zip = ZipArchive::new(stream).map_err(fault)?;
    limits::check_files(zip.len()).map_err(|error| error.within(archive))?;
    for number in 0..zip.len() {
        let entry = zip.by_index_data(number).map_err(fault)?;
        // macOS writes UTF-8 without saying so.
        let name =
            str::from_utf8(entry.name_raw()).map(Into::into).or_else(|_| entry.name()).map_err(fault)?;
        let Some(path) = paths::member(archive, &name) else { continue };
        if name.ends_with(['/', '\\']) {
            scan.found.folders.push(path);
            continue;
        }
        let mut content = zip.by_index(number).map_err(fault)?;
        let len = content.size();
        let home = content.data_start().map(|start| Stretch {
            start,
            len: content.compressed_size(),
            inflated_len: (content.compression() != CompressionMethod::Stored).then_some(len),
            file: whole.file.clone(),
        });
        if home.as_ref().is_some_and(|home| home.start.saturating_add(home.len) > whole.len) {
            return Err(damaged(io::ErrorKind::UnexpectedEof.into()).within(archive));
        }
        match Member::new(&path, len, home, &mut content) {
            Ok(member) => read_member(member, scan).await?,
            Err(error) if Kind::by_name(&path) == Kind::Picture => scan.skip(&path, &error),
            Err(error) => return Err(error.within(&path)),
        }
    }
    Ok(())
}

fn zip_error(error: ZipError) -> Error {
    match error {
        ZipError::Io(error) => damaged(error),
        ZipError::InvalidArchive(_) => damaged(io::Error::other(error)),
        _ => Error::file(format!("this kind of zip is not supported ({error}). Unpack it first")),
    }
}

/// `whole` is the archive's file, if it is not compressed.
async fn read_tar<R: Read>(
    archive: &str,
    whole: Option<&Stretch>,
    entries: io::Result<tar::Entries<'_, R>>,
    scan: &mut Scan<'_>,
) -> Result<()> {
    let fault = |error| damaged(error).within(archive);
    for (number, entry) in entries.map_err(fault)?.enumerate() {
        let mut entry = entry.map_err(|error| match error.kind() {
            // The tar crate's own complaints quote raw bytes.
            io::ErrorKind::Other => fault(io::Error::other("it does not read as a tar archive")),
            _ => fault(error),
        })?;
        let (start, len) = (entry.raw_file_position(), entry.size());
        let end = start.saturating_add(len);
        let fits = match whole {
            Some(whole) if end > whole.len => Err(damaged(io::ErrorKind::UnexpectedEof.into())),
            Some(_) => Ok(()),
            None => limits::check_bytes("it unpacks to at least", end, limits::UNPACKED_BYTES),
        };
        fits.and(limits::check_files(number + 1)).map_err(|error| error.within(archive))?;
        scan.report_progress("Reading", archive).await;
        let Some(path) = paths::member(archive, &String::from_utf8_lossy(&entry.path_bytes())) else {
            continue;
        };
        match entry.header().entry_type() {
            tar::EntryType::Directory => scan.found.folders.push(path),
            tar::EntryType::XGlobalHeader => {}
            tar::EntryType::Regular | tar::EntryType::Continuous => {
                let home = whole.map(|whole| Stretch { start, len, ..whole.clone() });
                let member =
                    Member::new(&path, len, home, &mut entry).map_err(|error| error.within(&path))?;
                read_member(member, scan).await?;
            }
            _ => scan.skip(&path, &Error::file("it is a link or a special file. Unpack the archive first")),
        }
    }
    Ok(())
}

/// An archive is read in one pass, so a stray file that only looks like a batch must not end it.
async fn read_member(member: Member<'_>, scan: &mut Scan<'_>) -> Result<()> {
    let path = member.path;
    let expected = batches::is_named(path) || Kind::by_name(path) == Kind::Picture;
    match scan.read(member).await {
        Err(error) if expected => return Err(error.within(path)),
        Err(error) => scan.skip(path, &error),
        Ok(()) => {}
    }
    Ok(())
}
