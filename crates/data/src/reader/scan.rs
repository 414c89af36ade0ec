//! The state of one reading: what has been found, what it may still spend, and the channel to the caller.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;

use super::found::{Found, Labels, Picture};
use super::protocol::Reply;
use super::stream::Stream;
use crate::IMAGE_LEN;
use crate::error::{Error, Result};
use crate::limits::{self, Measure};
use crate::platform::{Yielder, now_ms};
use crate::record::FileRange;
use crate::{Progress, Record, Skipped, paths, picture};

const MESSAGE_BYTES: usize = 1 << 20;
const PROGRESS_EVERY_MS: f64 = 100.0;

#[derive(Clone, Copy)]
pub enum Activity {
    Listing,
    Reading,
}

pub struct Scan<'a> {
    pub found: Found,
    pub labels: &'a Labels,
    pub total_bytes: Option<u64>,
    pub done_bytes: Arc<AtomicU64>,
    pub held_bytes: u64,
    pub text_bytes: u64,
    pub decoded_pixels: u64,
    reply: &'a dyn Fn(Reply),
    yielder: Yielder,
    reported_ms: f64,
    unsent: Vec<Record>,
    unsent_bytes: usize,
    /// The CRC-32 of each record's pixels, where they were decoded.
    checksums: Vec<Option<u32>>,
}

impl<'a> Scan<'a> {
    pub fn new(labels: &'a Labels, reply: &'a dyn Fn(Reply)) -> Self {
        Self {
            found: Found::default(),
            labels,
            total_bytes: None,
            done_bytes: Arc::default(),
            held_bytes: 0,
            text_bytes: 0,
            decoded_pixels: 0,
            reply,
            yielder: Yielder::start(),
            reported_ms: f64::NEG_INFINITY,
            unsent: Vec::new(),
            unsent_bytes: 0,
            checksums: Vec::new(),
        }
    }

    /// Reports progress, and is where a cancelled reading stops.
    pub async fn report_progress(&mut self, activity: Activity, path: &str) {
        if self.yielder.yield_if_due().await && now_ms() - self.reported_ms >= PROGRESS_EVERY_MS {
            self.reported_ms = now_ms();
            let done_bytes = self.done_bytes.load(Ordering::Relaxed).min(self.total_bytes.unwrap_or(0));
            let file = paths::name(path);
            let doing = match activity {
                Activity::Listing => t!(reader_listing, file),
                Activity::Reading => t!(reader_reading, file),
            };
            (self.reply)(Reply::Progress(Progress { doing, done_bytes, total_bytes: self.total_bytes }));
        }
    }

    pub fn report_file(&self, path: &str) {
        (self.reply)(Reply::Reading(path.into()));
    }

    pub fn stream(&self, range: FileRange, buffer: Bytes) -> Stream {
        Stream::new(range, buffer, self.done_bytes.clone())
    }

    pub fn check_memory(&self, bytes: u64) -> Result<()> {
        let total = self.held_bytes.saturating_add(bytes);
        limits::check_bytes(Measure::UnpackedImages, total, limits::UNPACKED_BYTES)
    }

    /// Hands a record to the caller, and returns its position. `planes` is its pixels in CIFAR's layout.
    pub fn add(&mut self, record: Record, planes: Option<&[u8]>) -> Result<u32> {
        // A record in a file is counted as its path, roughly.
        let bytes = if record.is_in_file() { 512 } else { record.stored_len() };
        if !record.is_in_file() {
            self.check_memory(bytes as u64)?;
            self.held_bytes += bytes as u64;
        }
        self.checksums.push(planes.map(crc32fast::hash));
        self.unsent.push(record);
        self.unsent_bytes += bytes;
        if self.unsent_bytes >= MESSAGE_BYTES {
            self.send();
        }
        Ok(self.checksums.len() as u32 - 1)
    }

    /// Adds images in CIFAR's layout, each after `label_bytes` bytes that are not part of it.
    pub fn add_planar(&mut self, images: &Bytes, label_bytes: usize) -> Result<Vec<Result<u32>>> {
        let add = |image: &[u8]| {
            let planes = &image[label_bytes..];
            self.add(Record::planar(images.slice_ref(planes)), Some(planes)).map(Ok)
        };
        images.chunks_exact(label_bytes + IMAGE_LEN).map(add).collect()
    }

    pub fn skip(&mut self, path: &str, reason: &Error) {
        if picture::is_named(path) {
            self.found.pictures.push(Picture {
                path: path.into(),
                record: Err(reason.clone()),
                mark: 0,
                is_png_or_jpeg: false,
            });
        } else {
            self.found.others.push(Skipped { file: path.into(), reason: reason.to_string() });
        }
    }

    pub fn finish(mut self) -> (Found, Vec<Option<u32>>) {
        self.send();
        (self.found, self.checksums)
    }

    fn send(&mut self) {
        self.unsent_bytes = 0;
        (self.reply)(Reply::Records(std::mem::take(&mut self.unsent)));
    }
}
