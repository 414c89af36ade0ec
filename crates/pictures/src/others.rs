//! WebP, BMP, TIFF and PPM, through the `image` crate. On the page only the reader has this code, so there they are
//! decoded once, as the data opens.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageError, ImageReader};

use super::resize::{Orientation, Raster};
use super::{check_size, damaged};
use crate::{Error, IMAGE_LEN, Result};

/// These decoders may hold a picture twice.
const MOST_UNPACKED_BYTES: u64 = 512_000_000;

/// Gives the number of pixels that it had.
pub fn decode(encoded: &[u8], format: &str, out: &mut [u8; IMAGE_LEN]) -> Result<u64> {
    let fault = |error| match error {
        ImageError::Unsupported(cause) => {
            Error::file(t!(picture_unsupported_kind, format, kind = cause.to_string()))
        }
        ImageError::Limits(_) => Error::file(t!(picture_out_of_memory)),
        error => damaged(format, error),
    };
    let reader = ImageReader::new(Cursor::new(encoded))
        .with_guessed_format()
        .map_err(|error| damaged(format, error))?;
    let mut decoder = reader.into_decoder().map_err(fault)?;
    let (width, height) = decoder.dimensions();
    check_size(width as usize, height as usize)?;
    if decoder.total_bytes() > MOST_UNPACKED_BYTES {
        let limit = MOST_UNPACKED_BYTES / 1_000_000;
        return Err(Error::file(t!(picture_too_many_bytes, format, limit)));
    }
    let orientation =
        decoder.orientation().map_or(Orientation::UPRIGHT, |it| Orientation::from_exif(it.to_exif().into()));
    let pixels = DynamicImage::from_decoder(decoder).map_err(fault)?.into_rgb8();
    Raster { pixels: &pixels, width: width as usize, height: height as usize, channels: 3 }
        .shrink(orientation, out);
    Ok(u64::from(width) * u64::from(height))
}
