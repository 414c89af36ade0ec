//! Pictures of any size, to the 32 × 32 RGB that the network takes. The result is that of
//! `exif_transpose`, `convert("RGB")`, `Resize(32)` and `CenterCrop(32)` in Pillow and torchvision.
//!
//! This is a crate of its own so that the page can build it for speed.

#[macro_use]
extern crate loaderlab_core;

pub mod encode;
mod jpeg;
pub mod others;
mod resize;

use std::io::Cursor;

use loaderlab_core::error::{Error, Result};

use self::resize::Orientation;
pub use self::resize::Raster;

pub const IMAGE_SIDE: usize = 32;
pub const IMAGE_LEN: usize = IMAGE_SIDE * IMAGE_SIDE * 3;

/// Above the 200 megapixels of the largest phone cameras.
const MOST_PIXELS: u64 = 256_000_000;
/// The most that JPEG can state.
const MOST_SIDE: usize = 65_535;

/// 32 × 32 pixels of 8-bit RGB, not interlaced.
const PLAIN_PNG_HEADER: &[u8] = b"IHDR\0\0\0\x20\0\0\0\x20\x08\x02\0\0\0";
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

on_demand! {
    pub DecodePng in Pictures: fn(&[u8], &mut [u8; IMAGE_LEN]) -> Result<()> = decode_png;
    pub DecodeJpeg in Pictures: fn(&[u8], &mut [u8; IMAGE_LEN]) -> Result<()> = jpeg::decode;
}

pub fn decode(encoded: &[u8], out: &mut [u8; IMAGE_LEN]) -> Result<()> {
    match Kind::of(encoded) {
        Some(Kind::Png) if cfg!(target_arch = "wasm32") && decode_plain_png(encoded, out).is_some() => Ok(()),
        Some(Kind::Png) => DecodePng::get()?(encoded, out),
        Some(Kind::Jpeg) => DecodeJpeg::get()?(encoded, out),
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
            jpeg::reader(head)?.info().map_or((0, 0), |info| (info.width.into(), info.height.into()))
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
    if pixels == 0 || pixels > MOST_PIXELS || width.max(height) > MOST_SIDE {
        let (megapixels, side) = (MOST_PIXELS / 1_000_000, MOST_SIDE);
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

/// The sample's pictures need nothing but inflating, so the page can start with a far smaller decoder.
/// `None` for any other kind of PNG.
pub fn decode_plain_png(encoded: &[u8], out: &mut [u8; IMAGE_LEN]) -> Option<()> {
    let is_plain = encoded.get(12..29)? == PLAIN_PNG_HEADER && encoded.get(37..41)? == b"IDAT";
    if !is_plain {
        return None;
    }
    // Each row has one more byte, which names its filter.
    let mut rows = [0; IMAGE_LEN + IMAGE_SIDE];
    out.copy_from_slice(minipng::decode_png(encoded, &mut rows).ok()?.pixels());
    Some(())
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
