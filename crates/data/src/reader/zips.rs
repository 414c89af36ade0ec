//! A zip's names, in whichever encoding its maker used, and its members for a caller that wants them all.

use std::io::{self, Cursor, Read, Seek};

use encoding_rs::{Encoding, IBM866, WINDOWS_874};
use zip::ZipArchive;
use zip::result::{ZipError, ZipResult};

use super::member::damaged;
use super::words;
use crate::error::{Error, Result};
use crate::{limits, paths};

const UTF8_FLAG: u16 = 1 << 11;

/// Windows writes names in its own code page, without saying which.
/// macOS writes UTF-8 without saying so, and one name in a code page may be valid UTF-8 by chance, so all count.
pub fn code_page(zip: &mut ZipArchive<impl Read + Seek>) -> Option<&'static Encoding> {
    let mut names = Vec::new();
    for number in 0..zip.len() {
        let entry = zip.by_index_data(number).ok()?;
        if entry.flags().as_u16() & UTF8_FLAG == 0 && !entry.name_raw().is_ascii() {
            names.extend(entry.name_raw().iter().chain(b"\n"));
        }
    }
    str::from_utf8(&names).is_err().then(|| words::encoding_of(&names))
}

/// Names in a zip are in a code page of DOS. For Western ones, which the zip crate reads, there is no `Encoding`.
fn is_of_dos(code_page: &'static Encoding) -> bool {
    !code_page.is_single_byte() || [IBM866, WINDOWS_874].contains(&code_page)
}

pub fn code_page_name(code_page: &'static Encoding) -> &'static str {
    if is_of_dos(code_page) { code_page.name() } else { "IBM437" }
}

pub fn member_name(
    zip: &mut ZipArchive<impl Read + Seek>,
    number: usize,
    code_page: Option<&'static Encoding>,
) -> ZipResult<String> {
    let entry = zip.by_index_data(number)?;
    Ok(match code_page {
        Some(code_page) if is_of_dos(code_page) && entry.flags().as_u16() & UTF8_FLAG == 0 => {
            code_page.decode_without_bom_handling(entry.name_raw()).0.into()
        }
        _ => entry.name()?.into(),
    })
}

pub fn zip_error(error: ZipError) -> Error {
    match error {
        ZipError::Io(error) => damaged(error),
        ZipError::InvalidArchive(_) => damaged(io::Error::other(error)),
        _ => Error::file(t!(reader_unsupported_zip, cause = error.to_string())),
    }
}

/// Hands each file to `take`, by its path under `archive`. One that fails does not stop the others.
pub fn unzip(
    archive: &str,
    bytes: &[u8],
    most_file_bytes: u64,
    take: &mut dyn FnMut(String, Result<Vec<u8>>),
) -> Result<()> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(zip_error)?;
    limits::check_files(zip.len())?;
    let code_page = code_page(&mut zip);
    for number in 0..zip.len() {
        let name = member_name(&mut zip, number, code_page).map_err(zip_error)?;
        let Some(path) = paths::member(archive, &name).filter(|_| !name.ends_with(['/', '\\'])) else {
            continue;
        };
        let content = zip.by_index(number).map_err(zip_error).and_then(|member| {
            limits::check_bytes(limits::Measure::File, member.size(), most_file_bytes)?;
            let mut content = Vec::new();
            member.take(most_file_bytes).read_to_end(&mut content).map(|_| content).map_err(damaged)
        });
        take(path, content);
    }
    Ok(())
}
