//! Zip and tar archives, read without unpacking them. A member that can be found again by its offset stays there.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;
use zip::{CompressionMethod, ZipArchive};

use super::kind::{self, Kind};
use super::member::{Member, damaged};
use super::scan::{Activity, Scan};
use super::stream::Stream;
use super::zips::{code_page, code_page_name, member_name, zip_error};
use super::{batches, formats};
use crate::error::{Error, Result};
use crate::limits::{self, Measure};
use crate::paths;
use crate::record::FileRange;

pub async fn read(
    path: &str,
    kind: Kind,
    whole: &FileRange,
    mut stream: Stream,
    scan: &mut Scan<'_>,
) -> Result<()> {
    scan.report_file(path);
    let head = stream.peek(kind::HEAD_BYTES).map_err(damaged);
    let checked =
        head.and_then(|head| kind::check_not_failed_download(&head[..head.len().min(kind::HEAD_BYTES)]));
    checked.map_err(|error| error.within(path))?;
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

async fn read_zip(archive: &str, whole: &FileRange, stream: Stream, scan: &mut Scan<'_>) -> Result<()> {
    let fault = |error| zip_error(error).within(archive);
    let mut zip = ZipArchive::new(stream).map_err(fault)?;
    limits::check_files(zip.len()).map_err(|error| error.within(archive))?;
    let code_page = code_page(&mut zip);
    scan.found.notes.extend(code_page.map(|it| t!(reader_zip_names, archive, encoding = code_page_name(it))));
    for number in 0..zip.len() {
        let name = member_name(&mut zip, number, code_page).map_err(fault)?;
        let Some(path) = paths::member(archive, &name) else { continue };
        if name.ends_with(['/', '\\']) {
            scan.found.folders.push(path);
            continue;
        }
        let mut content = zip.by_index(number).map_err(fault)?;
        let len = content.size();
        let range = content.data_start().map(|start| FileRange {
            start,
            len: content.compressed_size(),
            inflated_len: (content.compression() != CompressionMethod::Stored).then_some(len),
            file: whole.file.clone(),
        });
        if range.as_ref().is_some_and(|range| range.start.saturating_add(range.len) > whole.len) {
            return Err(damaged(io::ErrorKind::UnexpectedEof.into()).within(archive));
        }
        // The loader's workers can only inflate, so what is packed otherwise is held in memory.
        let range = range.filter(|_| {
            matches!(content.compression(), CompressionMethod::Stored | CompressionMethod::Deflated)
        });
        match Member::new(&path, len, range, &mut content) {
            Ok(member) => read_member(member, scan).await?,
            Err(error) if Kind::by_name(&path) == Kind::Picture => scan.skip(&path, &error),
            Err(error) => return Err(error.within(&path)),
        }
    }
    Ok(())
}

/// `whole` is the archive's file, if it is not compressed.
async fn read_tar<R: Read>(
    archive: &str,
    whole: Option<&FileRange>,
    entries: io::Result<tar::Entries<'_, R>>,
    scan: &mut Scan<'_>,
) -> Result<()> {
    let fault = |error| damaged(error).within(archive);
    for (number, entry) in entries.map_err(fault)?.enumerate() {
        let mut entry = entry.map_err(|error| match error.kind() {
            // The tar crate's own complaints quote raw bytes.
            io::ErrorKind::Other => Error::file(t!(reader_not_tar)).within(archive),
            _ => fault(error),
        })?;
        let (start, len) = (entry.raw_file_position(), entry.size());
        let end = start.saturating_add(len);
        let fits = match whole {
            Some(whole) if end > whole.len => Err(damaged(io::ErrorKind::UnexpectedEof.into())),
            Some(_) => Ok(()),
            None => limits::check_bytes(Measure::UnpackedArchive, end, limits::UNPACKED_BYTES),
        };
        fits.and(limits::check_files(number + 1)).map_err(|error| error.within(archive))?;
        scan.report_progress(Activity::Reading, archive).await;
        let Some(path) = paths::member(archive, &String::from_utf8_lossy(&entry.path_bytes())) else {
            continue;
        };
        match entry.header().entry_type() {
            tar::EntryType::Directory => scan.found.folders.push(path),
            tar::EntryType::XGlobalHeader => {}
            tar::EntryType::Regular | tar::EntryType::Continuous => {
                let range = whole.map(|whole| FileRange { start, len, ..whole.clone() });
                let member =
                    Member::new(&path, len, range, &mut entry).map_err(|error| error.within(&path))?;
                read_member(member, scan).await?;
            }
            _ => scan.skip(&path, &Error::file(t!(reader_special_file))),
        }
    }
    Ok(())
}

/// An archive is read in one pass, so a stray file that only looks like a batch must not end it.
async fn read_member(member: Member<'_>, scan: &mut Scan<'_>) -> Result<()> {
    let path = member.path;
    let expected = batches::is_named(path) || Kind::by_name(path) == Kind::Picture;
    match formats::read(member, scan).await {
        Err(error) if expected => return Err(error.within(path)),
        Err(error) => scan.skip(path, &error),
        Ok(()) => {}
    }
    Ok(())
}
