//! `Read` and `Seek` over a stretch of a file. It reads ahead, and keeps what it has read across a
//! seek, since archives hop about and each read of a browser's file costs a millisecond.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;

use crate::data::record::Stretch;

pub const READ_AHEAD_BYTES: usize = 256 << 10;
const LARGEST_READ_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub struct Stream {
    stretch: Arc<Stretch>,
    position: u64,
    window_start: u64,
    window: Bytes,
    /// Counts the bytes read, for progress.
    meter: Arc<AtomicU64>,
}

impl Stream {
    /// `window` is the start of the stretch, where that has been read already.
    pub fn new(stretch: Stretch, window: Bytes, meter: Arc<AtomicU64>) -> Self {
        Self { stretch: Arc::new(stretch), position: 0, window_start: 0, window, meter }
    }

    pub fn len(&self) -> u64 {
        self.stretch.len
    }

    /// Some of the bytes from the position on: at least one, unless that is the end.
    pub fn peek(&mut self, wanted: usize) -> io::Result<&[u8]> {
        if self.position >= self.len() {
            return Ok(&[]);
        }
        if !(self.window_start..self.window_start + self.window.len() as u64).contains(&self.position) {
            let len =
                (wanted.clamp(READ_AHEAD_BYTES, LARGEST_READ_BYTES) as u64).min(self.len() - self.position);
            let start = self.stretch.start + self.position;
            self.window = self.stretch.file.read(start, len as usize).map_err(io::Error::other)?;
            self.window_start = self.position;
            self.meter.fetch_add(len, Ordering::Relaxed);
        }
        Ok(&self.window[(self.position - self.window_start) as usize..])
    }
}

impl Read for Stream {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = self.peek(out.len())?.read(out)?;
        self.position += len as u64;
        Ok(len)
    }
}

impl Seek for Stream {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.len().checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(self.position)
    }
}
