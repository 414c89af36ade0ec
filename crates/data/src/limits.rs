//! How much a data set may ask for. Each limit is checked before the memory is spent.

use crate::error::{Error, Result};
use crate::platform::IN_BROWSER;

pub const IMAGE_FILE_BYTES: u64 = 500_000_000;
/// A batch file, or anything else that is read whole.
pub const FILE_BYTES: u64 = if IN_BROWSER { 1_000_000_000 } else { 2_000_000_000 };
/// What is held in memory, unpacked from a `.tar.gz`, or downloaded. WebAssembly can address 4 GB.
pub const UNPACKED_BYTES: u64 = if IN_BROWSER { 2_000_000_000 } else { 8_000_000_000 };
/// Of all tables and other text together. Their cells take about ten times as much.
pub const TABLE_BYTES: u64 = 100_000_000;
pub const TABLE_CELLS: usize = 20_000_000;
const TABLE_LINE_BYTES: usize = 1_000_000;
/// ImageNet has 1.4 million.
pub const FILES: usize = 2_000_000;
/// For classes that are known only by their numbers. ImageNet-21k has 21,841.
pub const CLASSES: usize = 100_000;

/// What a number of bytes is the size of.
pub enum Measure {
    File,
    UnpackedArchive,
    UnpackedImages,
}

pub fn check_bytes(measure: Measure, bytes: u64, limit: u64) -> Result<()> {
    if bytes <= limit {
        return Ok(());
    }
    let (megabytes, limit) = (bytes.div_ceil(1_000_000), limit / 1_000_000);
    Err(Error::file(match measure {
        Measure::File => t!(dataset_file_too_large, megabytes, limit),
        Measure::UnpackedArchive => t!(dataset_archive_too_large, megabytes, limit),
        Measure::UnpackedImages => t!(dataset_images_too_large, megabytes, limit),
    }))
}

pub fn check_files(files: usize) -> Result<()> {
    if files > FILES {
        return Err(Error::file(t!(dataset_too_many_files, limit = FILES)));
    }
    Ok(())
}

/// With whichever of `separators` gives it the most cells.
pub fn check_table(text: &[u8], separators: &[u8]) -> Result<()> {
    let cells = |separator: &u8| memchr::memchr2_iter(*separator, b'\n', text).count();
    if separators.iter().any(|separator| cells(separator) > TABLE_CELLS)
        || text.split(|byte| b"\r\n".contains(byte)).any(|line| line.len() > TABLE_LINE_BYTES)
    {
        let (millions, megabytes) = (TABLE_CELLS / 1_000_000, TABLE_LINE_BYTES / 1_000_000);
        return Err(Error::file(t!(dataset_table_too_large, millions, megabytes)));
    }
    Ok(())
}
