//! MNIST's idx files, gzipped or not: one of grey images, and one of their labels.

use std::io::Read;

use bytes::Bytes;
use flate2::read::MultiGzDecoder;

use crate::IMAGE_LEN;
use crate::error::{Error, Result};
use crate::limits::{self, Measure};
use crate::picture::Raster;
use crate::reader::found::{BatchFile, Family};
use crate::reader::kind::Kind;
use crate::reader::member::{Member, damaged};
use crate::reader::scan::{Activity, Scan};

const LONGEST_SIDE: u64 = 4096;

/// Each becomes a batch with only its images or only its labels, and they are paired later.
pub async fn read(mut member: Member<'_>, scan: &mut Scan<'_>) -> Result<()> {
    let stored = member.take_all()?;
    let mut content: Box<dyn Read> = match stored[..] {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(&stored[..])),
        _ => Box::new(&stored[..]),
    };
    let mut take = |len: u64| {
        let mut bytes = vec![0; len as usize];
        content.read_exact(&mut bytes).map(|()| bytes).map_err(damaged)
    };
    let dimensions = match take(4)?[..] {
        [0, 0, 8, dimensions @ (1 | 3)] => dimensions,
        _ => return Err(Error::file(t!(reader_idx_unsupported))),
    };
    let sizes = take(4 * u64::from(dimensions))?;
    let sizes = Vec::from_iter(sizes.as_chunks().0.iter().map(|size| u64::from(u32::from_be_bytes(*size))));
    limits::check_files(sizes[0] as usize)?;
    let mut batch = BatchFile::new(member.path, Kind::Idx, Family::Unknown);
    match sizes[..] {
        [count, height @ 1..=LONGEST_SIDE, width @ 1..=LONGEST_SIDE] => {
            limits::check_bytes(Measure::UnpackedArchive, count * height * width, limits::UNPACKED_BYTES)?;
            scan.check_memory(count * IMAGE_LEN as u64)?;
            for _ in 0..count {
                let (grey, mut pixels) = (take(height * width)?, [0; IMAGE_LEN]);
                Raster { pixels: &grey, width: width as usize, height: height as usize, channels: 1 }
                    .upright(&mut pixels);
                let plane = Vec::from_iter(pixels.into_iter().step_by(3));
                batch.records.extend(scan.add_planar(&Bytes::from(plane.repeat(3)), 0)?);
                scan.report_progress(Activity::Reading, member.path).await;
            }
        }
        [count] => batch.labels = take(count)?.into_iter().map(i64::from).collect(),
        _ => return Err(Error::file(t!(reader_idx_unsupported))),
    }
    scan.found.batches.push(batch);
    Ok(())
}
