//! A file or folder that the user gave, or that was found in one.

use serde::{Deserialize, Serialize};

use super::record::FileRange;
use super::{Record, limits, picture};
use crate::error::{Error, Result};
use crate::model::IMAGE_LEN;
use crate::platform::File;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Such as `pets/cat/1.jpg`.
    pub path: String,
    /// None for a folder, which matters when it is empty.
    pub file: Option<File>,
}

impl Entry {
    pub fn is_named_as_picture(&self) -> bool {
        self.file.is_some() && picture::is_named(&self.path)
    }

    /// The file as one picture for the network. Blocks while it is read.
    pub fn pixels(&self) -> Result<[u8; IMAGE_LEN]> {
        let range = || {
            let file = self.file.clone().ok_or_else(|| Error::file(t!(picture_is_folder)))?;
            let range = FileRange::whole(file)?;
            limits::check_bytes(limits::Measure::File, range.len, limits::IMAGE_FILE_BYTES).map(|()| range)
        };
        Record::picture_in(range().map_err(|error| error.within(&self.path))?, &self.path).pixels()
    }
}
