//! Pictures of any size, to the 32 × 32 RGB that the network takes. The result is that of
//! `exif_transpose`, `convert("RGB")`, `Resize(32)` and `CenterCrop(32)` in Pillow and torchvision.

pub(super) mod others;
mod resize;

use std::io::Cursor;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use self::resize::Orientation;
pub use self::resize::Raster;
use super::limits;
use crate::error::{Error, Result};
use crate::{IMAGE_LEN, IMAGE_SIDE};

const PNG_END: &[u8] = b"IEND\xae\x42\x60\x82";
const JPEG_END: &[u8] = b"\xff\xd9";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Png,
    Jpeg,
    /// One of those in `others.rs`.
    Other(&'static str),
    /// An image format that we know by sight only.
    Unsupported(&'static str),
}

impl Kind {
    /// Goes by a file's first bytes, whatever its name. Not `infer`'s tests, which look at 2 bytes for BMP and
    /// 3 for GIF, and so take a list of classes that starts with "BMW" for a picture.
    pub fn of(head: &[u8]) -> Option<Self> {
        let at = |start: usize, magic: &[u8]| head.get(start..).is_some_and(|rest| rest.starts_with(magic));
        let brand = |brands: &[&[u8; 4]]| at(4, b"ftyp") && brands.iter().any(|brand| at(8, *brand));
        Some(match head {
            _ if at(0, b"\x89PNG\r\n\x1a\n") => Self::Png,
            _ if at(0, b"\xff\xd8\xff") => Self::Jpeg,
            _ if brand(&[b"avif", b"avis"]) => Self::Unsupported("AVIF"),
            _ if brand(&[b"heic", b"heix", b"hevc", b"heim", b"heis", b"mif1", b"msf1"]) => {
                Self::Unsupported("HEIC")
            }
            _ if at(0, b"RIFF") && at(8, b"WEBP") => Self::Other("WebP"),
            _ if at(0, b"GIF87a") || at(0, b"GIF89a") => Self::Unsupported("GIF"),
            _ if at(0, b"II*\0") || at(0, b"MM\0*") => Self::Other("TIFF"),
            _ if at(0, b"BM") && at(6, &[0; 4]) => Self::Other("BMP"),
            [b'P', b'1'..=b'6', b'\n' | b'\r' | b' ', rest @ ..]
                if matches!(rest.trim_ascii_start(), [b'0'..=b'9' | b'#', ..]) =>
            {
                Self::Other("PPM")
            }
            _ => return None,
        })
    }
}

/// Whether it is called what pictures are called, in a format that is supported or not.
pub use loaderlab_core::kind::is_named_as_picture as is_named;

pub fn decode(encoded: &[u8], out: &mut [u8; IMAGE_LEN]) -> Result<()> {
    match Kind::of(encoded) {
        Some(Kind::Png) => decode_png(encoded, out),
        Some(Kind::Jpeg) => decode_jpeg(encoded, out),
        Some(Kind::Other(format)) if !cfg!(target_arch = "wasm32") => {
            others::decode(encoded, format, out).map(drop)
        }
        other => Err(refusal(other, encoded)),
    }
}

/// The number of pixels that a file's first bytes declare.
pub fn pixel_count(head: &[u8]) -> Result<u64> {
    let (width, height) = match Kind::of(head) {
        Some(Kind::Png) => png_reader(head)?.info().size(),
        Some(Kind::Jpeg) => {
            jpeg_reader(head)?.info().map_or((0, 0), |info| (info.width.into(), info.height.into()))
        }
        other => return Err(refusal(other, head)),
    };
    Ok(u64::from(width) * u64::from(height))
}

/// Whether these last bytes are those of a whole PNG or JPEG.
pub fn has_end_marker(tail: &[u8]) -> bool {
    tail.ends_with(PNG_END) || tail.ends_with(JPEG_END)
}

fn refusal(kind: Option<Kind>, encoded: &[u8]) -> Error {
    Error::file(match kind {
        Some(Kind::Unsupported(format) | Kind::Other(format)) => t!(picture_unsupported, format),
        _ if encoded.is_empty() => t!(reader_empty_file),
        _ => t!(picture_not_png_or_jpeg),
    })
}

fn check_size(width: usize, height: usize) -> Result<()> {
    let pixels = width as u64 * height as u64;
    if pixels == 0 || pixels > limits::IMAGE_PIXELS || width.max(height) > limits::IMAGE_SIDE {
        let (megapixels, side) = (limits::IMAGE_PIXELS / 1_000_000, limits::IMAGE_SIDE);
        return Err(Error::file(t!(picture_too_large, width, height, megapixels, side)));
    }
    Ok(())
}

fn damaged(format: &str, cause: impl std::fmt::Display) -> Error {
    let cause = cause.to_string();
    Error::file(t!(picture_damaged, format, cause = cause.trim().trim_matches('"')))
}

fn png_reader(encoded: &[u8]) -> Result<png::Reader<Cursor<&[u8]>>> {
    let mut decoder = png::Decoder::new(Cursor::new(encoded));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(|error| damaged("PNG", error))?;
    check_size(header.width as usize, header.height as usize)?;
    decoder.read_info().map_err(|error| damaged("PNG", error))
}

fn decode_png(encoded: &[u8], out: &mut [u8; IMAGE_LEN]) -> Result<()> {
    let mut reader = png_reader(encoded)?;
    let (width, height) = (reader.info().width as usize, reader.info().height as usize);
    let channels = reader.output_color_type().0.samples();
    let orientation = orientation(reader.info().exif_metadata.as_deref(), before(encoded, b"IDAT"));
    let mut fill =
        |pixels: &mut [u8]| reader.next_frame(pixels).map(drop).map_err(|error| damaged("PNG", error));
    if (width, height, channels, orientation) == (IMAGE_SIDE, IMAGE_SIDE, 3, Orientation::UPRIGHT) {
        return fill(out);
    }
    let mut pixels = zeroed(width * height * channels)?;
    fill(&mut pixels)?;
    Raster { pixels: &pixels, width, height, channels }.shrink(orientation, out);
    Ok(())
}

fn jpeg_reader(encoded: &[u8]) -> Result<JpegDecoder<ZCursor<&[u8]>>> {
    let options = DecoderOptions::new_fast()
        .set_max_width(limits::IMAGE_SIDE)
        .set_max_height(limits::IMAGE_SIDE)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(encoded), options);
    if let Some(kind) = unsupported_jpeg(encoded) {
        return Err(Error::file(t!(picture_unsupported_kind, format = "JPEG", kind)));
    }
    decoder.decode_headers().map_err(|error| damaged("JPEG", error))?;
    let (width, height) = decoder.output_dimensions().unwrap_or_default();
    check_size(width, height)?;
    Ok(decoder)
}

/// What its frame's header says, if that is a coding that few decoders have.
fn unsupported_jpeg(encoded: &[u8]) -> Option<String> {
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

fn decode_jpeg(encoded: &[u8], out: &mut [u8; IMAGE_LEN]) -> Result<()> {
    let mut decoder = jpeg_reader(encoded)?;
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

/// Running out of memory would otherwise end a Web Worker with no word of why.
fn zeroed(len: usize) -> Result<Vec<u8>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| Error::file(t!(picture_out_of_memory)))
}

fn before<'a>(bytes: &'a [u8], text: &[u8]) -> &'a [u8] {
    &bytes[..bytes.windows(text.len()).position(|window| window == text).unwrap_or(bytes.len())]
}

/// From EXIF, or else from XMP in the file's `header`. Damaged data leaves a picture as it is stored, as in image viewers.
fn orientation(exif: Option<&[u8]>, header: &[u8]) -> Orientation {
    let code = exif.and_then(|exif| {
        let mut reader = exif::Reader::new();
        let fields = reader.continue_on_error(true).read_raw(exif.to_vec());
        let fields = fields.or_else(|error| error.distill_partial_result(drop)).ok()?;
        fields.get_field(exif::Tag::Orientation, exif::In::PRIMARY)?.value.get_uint(0)
    });
    let in_xmp = || match header[before(header, b"tiff:Orientation").len()..].get(16..)? {
        [b'=', b'"' | b'\'', digit, ..] | [b'>', digit, ..] => char::from(*digit).to_digit(10),
        _ => None,
    };
    code.or_else(in_xmp).map_or(Orientation::UPRIGHT, Orientation::from_exif)
}
