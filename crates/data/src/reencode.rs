//! Stores an image again in another encoding or size, so that reading it back costs a real decode.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::Record;
use super::picture::Raster;
use crate::error::{Error, Result};
use crate::{IMAGE_LEN, IMAGE_SIDE};

const JPEG_QUALITY: u8 = 90;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    Stored,
    Raw,
    Png,
    Jpeg,
}

/// `Png` and `Jpeg` enlarge the image to `side` pixels each way. The others give raw pixels.
pub fn reencode(pixels: &[u8; IMAGE_LEN], encoding: Encoding, side: usize) -> Result<Record> {
    let enlarged = || Raster { pixels, width: IMAGE_SIDE, height: IMAGE_SIDE, channels: 3 }.stretch(side);
    let encoded = match encoding {
        Encoding::Stored | Encoding::Raw => return Ok(Record::raw(Bytes::copy_from_slice(pixels))),
        Encoding::Png => png(&enlarged(), side).map_err(|error| error.to_string()),
        Encoding::Jpeg => jpeg(&enlarged(), side).map_err(|error| error.to_string()),
    };
    let encoded = encoded.map_err(|cause| Error::file(t!(picture_cannot_encode, cause)))?;
    // The copy leaves the encoder's spare capacity behind.
    Ok(Record::picture(Bytes::copy_from_slice(&encoded)))
}

/// About how many bytes [`reencode`] gives for a photograph, erring high.
pub fn reencoded_len(encoding: Encoding, side: usize) -> u64 {
    let side = side as u64;
    match encoding {
        Encoding::Stored | Encoding::Raw => IMAGE_LEN as u64,
        Encoding::Png => side * side + 60 * side,
        Encoding::Jpeg => side * side / 40 + 34 * side + 100,
    }
}

fn png(pixels: &[u8], side: usize) -> Result<Vec<u8>, png::EncodingError> {
    let mut encoded = Vec::new();
    let mut encoder = png::Encoder::new(&mut encoded, side as u32, side as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(encoded)
}

fn jpeg(pixels: &[u8], side: usize) -> Result<Vec<u8>, jpeg_encoder::EncodingError> {
    let mut encoded = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut encoded, JPEG_QUALITY);
    // Half-size colour planes, as cameras and Pillow write.
    encoder.set_sampling_factor(jpeg_encoder::SamplingFactor::R_4_2_0);
    encoder.encode(pixels, side as u16, side as u16, jpeg_encoder::ColorType::Rgb)?;
    Ok(encoded)
}
