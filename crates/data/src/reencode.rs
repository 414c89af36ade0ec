//! Stores an image again in another encoding or size, so that reading it back costs a real decode.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::Record;
use super::picture::{Raster, encode};
use crate::error::{Error, Result};
use crate::{IMAGE_LEN, IMAGE_SIDE};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    Stored,
    Raw,
    Png,
    Jpeg,
}

on_demand! {
    /// `Png` and `Jpeg` enlarge the image to this many pixels each way. The others give raw pixels.
    pub Reencode in Pictures: fn(&[u8; IMAGE_LEN], Encoding, usize) -> Result<Record> = reencode;
}

pub(crate) fn reencode(pixels: &[u8; IMAGE_LEN], encoding: Encoding, side: usize) -> Result<Record> {
    let enlarged = || Raster { pixels, width: IMAGE_SIDE, height: IMAGE_SIDE, channels: 3 }.stretch(side);
    let encoded = match encoding {
        Encoding::Stored | Encoding::Raw => return Ok(Record::raw(Bytes::copy_from_slice(pixels))),
        Encoding::Png => encode::png(&enlarged(), side).map_err(|error| error.to_string()),
        Encoding::Jpeg => encode::jpeg(&enlarged(), side).map_err(|error| error.to_string()),
    };
    let encoded = encoded.map_err(|cause| Error::file(t!(picture_cannot_encode, cause)))?;
    // The copy leaves the encoder's spare capacity behind.
    Ok(Record::picture(Bytes::copy_from_slice(&encoded)))
}

/// About how many bytes [`Reencode`] gives for a photograph, erring high.
pub fn reencoded_len(encoding: Encoding, side: usize) -> u64 {
    let side = side as u64;
    match encoding {
        Encoding::Stored | Encoding::Raw => IMAGE_LEN as u64,
        Encoding::Png => side * side + 60 * side,
        Encoding::Jpeg => side * side / 40 + 34 * side + 100,
    }
}
