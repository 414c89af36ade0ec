//! JPEG, through `zune-jpeg`.

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::{
    Error, IMAGE_LEN, JPEG_END, MOST_SIDE, Raster, Result, check_size, damaged, orientation, zeroed,
};

pub fn reader(encoded: &[u8]) -> Result<JpegDecoder<ZCursor<&[u8]>>> {
    let options = DecoderOptions::new_fast()
        .set_max_width(MOST_SIDE)
        .set_max_height(MOST_SIDE)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(encoded), options);
    if let Some(kind) = unsupported_coding(encoded) {
        return Err(Error::file(t!(picture_unsupported_kind, format = "JPEG", kind)));
    }
    decoder.decode_headers().map_err(|error| damaged("JPEG", error))?;
    let (width, height) = decoder.output_dimensions().unwrap_or_default();
    check_size(width, height)?;
    Ok(decoder)
}

/// What its frame's header says, if that is a coding that few decoders have.
fn unsupported_coding(encoded: &[u8]) -> Option<String> {
    let mut segments = encoded.get(2..)?;
    loop {
        let &[0xff, marker, high, low, bits, ..] = segments else { return None };
        match marker {
            0xc0..=0xc2 => return (bits == 12).then(|| t!(picture_twelve_bits)),
            0xc3 | 0xc5..=0xc7 => return Some(t!(picture_lossless)),
            0xc9..=0xcf => return Some(t!(picture_arithmetic)),
            _ => segments = segments.get(2 + usize::from(u16::from_be_bytes([high, low]))..)?,
        }
    }
}

pub fn decode(encoded: &[u8], out: &mut [u8; IMAGE_LEN]) -> Result<()> {
    let mut decoder = reader(encoded)?;
    let (width, height) = decoder.output_dimensions().unwrap_or_default();
    // The decoder would paint what is missing grey. A phone may put a video after the end marker.
    let scans = decoder.inner_reader().position().ok().and_then(|start| encoded.get(start as usize..));
    if !scans.unwrap_or_default().windows(2).rev().any(|pair| pair == JPEG_END) {
        return Err(Error::file(t!(picture_no_end_marker)));
    }
    let orientation = orientation(
        decoder.exif().map(Vec::as_slice),
        &encoded[..encoded.len() - scans.unwrap_or_default().len()],
    );
    let mut pixels = zeroed(width * height * 3)?;
    decoder.decode_into(&mut pixels).map_err(|error| damaged("JPEG", error))?;
    Raster { pixels: &pixels, width, height, channels: 3 }.shrink(orientation, out);
    Ok(())
}
