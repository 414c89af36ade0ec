//! Checks a picture when the data is opened, so that a bad one is named then and does not end a run.

use bytes::Bytes;

use crate::IMAGE_LEN;
use crate::error::{Error, Result};
use crate::platform::IN_BROWSER;
use crate::reader::kind;
use crate::reader::member::Member;
use crate::reader::scan::Scan;
use crate::reader::stream::READ_AHEAD_BYTES;
use crate::record::FileRange;
use crate::{Record, limits, picture};

/// A browser takes a millisecond to read any file, which says nothing about the user's data. So
/// there, pictures up to this size are held in memory, up to `SMALL_TOTAL_BYTES` in all.
pub const SMALL_BYTES: u64 = 16_000;
const SMALL_TOTAL_BYTES: u64 = 500_000_000;
/// Pictures are decoded in full until this many pixels have been: a few seconds' work.
/// After that, only those whose start or end looks wrong are.
const DECODE_BUDGET_PIXELS: u64 = 300_000_000;
const TAIL_BYTES: usize = 8;

/// The inner error is why the picture is of no use. The outer one ends the reading.
pub fn read(mut member: Member<'_>, scan: &mut Scan<'_>) -> Result<Result<u32>> {
    if let Err(reason) = limits::check_bytes(limits::Measure::File, member.len, limits::IMAGE_FILE_BYTES) {
        return Ok(Err(reason));
    }
    if let Some(range) =
        member.range.clone().filter(|range| is_over_decode_budget(scan) && file_looks_whole(range))
    {
        return scan.add(Record::picture_in(range, member.path), None).map(Ok);
    }
    match member.take_all() {
        Ok(encoded) => add(encoded, member.path, member.range, scan),
        // With no range it is in a compressed stream, of which nothing more can be read.
        Err(error) if member.range.is_none() => Err(error),
        Err(reason) => Ok(Err(reason)),
    }
}

pub fn add(encoded: Bytes, name: &str, range: Option<FileRange>, scan: &mut Scan<'_>) -> Result<Result<u32>> {
    if let Some(picture::Kind::Other(format)) = picture::Kind::of(&encoded) {
        return add_other(&encoded, format, name, range, scan);
    }
    let pixels = match check(&encoded, scan) {
        Ok(pixels) => pixels,
        Err(reason) => return Ok(Err(reason)),
    };
    let hold = IN_BROWSER && encoded.len() as u64 <= SMALL_BYTES && scan.held_bytes < SMALL_TOTAL_BYTES;
    let record = match range {
        Some(range) if !hold => Record::picture_in(range, name),
        _ if pixels.is_some() => Record::picture(encoded),
        _ => Record::picture(encoded).named(name),
    };
    scan.add(record, pixels.as_ref().map(planes).as_ref().map(|planes| planes.as_flattened())).map(Ok)
}

fn add_other(
    encoded: &Bytes,
    format: &str,
    name: &str,
    range: Option<FileRange>,
    scan: &mut Scan<'_>,
) -> Result<Result<u32>> {
    let mut pixels = [0; IMAGE_LEN];
    match picture::others::decode(encoded, format, &mut pixels) {
        Ok(count) => scan.decoded_pixels += count,
        Err(reason) => return Ok(Err(reason)),
    }
    let record = match range {
        _ if IN_BROWSER => Record::raw(Bytes::copy_from_slice(&pixels)),
        Some(range) => Record::picture_in(range, name),
        None => Record::picture(encoded.clone()),
    };
    scan.add(record, Some(planes(&pixels).as_flattened())).map(Ok)
}

fn planes(pixels: &[u8; IMAGE_LEN]) -> [[u8; IMAGE_LEN / 3]; 3] {
    let mut planes = [[0; IMAGE_LEN / 3]; 3];
    for (index, pixel) in pixels.as_chunks::<3>().0.iter().enumerate() {
        [planes[0][index], planes[1][index], planes[2][index]] = *pixel;
    }
    planes
}

/// The pixels, if it was decoded.
fn check(encoded: &[u8], scan: &mut Scan<'_>) -> Result<Option<[u8; IMAGE_LEN]>> {
    let head = &encoded[..encoded.len().min(kind::HEAD_BYTES)];
    let explain = |error: Error| kind::check_not_failed_download(head).err().unwrap_or(error);
    let pixel_count = picture::pixel_count(encoded).map_err(explain)?;
    if is_over_decode_budget(scan) && picture::has_end_marker(encoded) {
        return Ok(None);
    }
    scan.decoded_pixels += pixel_count;
    let mut pixels = [0; IMAGE_LEN];
    picture::decode(encoded, &mut pixels).map(|()| Some(pixels))
}

fn is_over_decode_budget(scan: &Scan<'_>) -> bool {
    scan.decoded_pixels > DECODE_BUDGET_PIXELS
}

/// Reads only the two ends of a large file.
fn file_looks_whole(FileRange { file, start, len, inflated_len }: &FileRange) -> bool {
    inflated_len.is_none()
        && *len > READ_AHEAD_BYTES as u64
        && file
            .read(start + len - TAIL_BYTES as u64, TAIL_BYTES)
            .is_ok_and(|tail| picture::has_end_marker(&tail))
        && file.read(*start, READ_AHEAD_BYTES).is_ok_and(|head| picture::pixel_count(&head).is_ok())
}
