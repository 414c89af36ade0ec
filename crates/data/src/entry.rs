//! One file that the user gave, as a picture.

use super::record::FileRange;
use super::{Entry, IMAGE_LEN, Record, limits};
use crate::error::{Error, Result};

/// The file as one picture for the network. Blocks while it is read.
pub fn pixels_of(entry: &Entry) -> Result<[u8; IMAGE_LEN]> {
    let range = || {
        let file = entry.file.clone().ok_or_else(|| Error::file(t!(picture_is_folder)))?;
        let range = FileRange::whole(file)?;
        limits::check_bytes(limits::Measure::File, range.len, limits::IMAGE_FILE_BYTES).map(|()| range)
    };
    Record::picture_in(range().map_err(|error| error.within(&entry.path))?, &entry.path).pixels()
}
