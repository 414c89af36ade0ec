//! `Read` and `Seek` over a range of a file. It reads ahead, and retains its buffer across a
//! seek, since archives hop about and each read of a browser's file costs a millisecond.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;

use crate::record::FileRange;

pub const READ_AHEAD_BYTES: usize = 256 << 10;
const LARGEST_READ_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub struct Stream {
    range: Arc<FileRange>,
    position: u64,
    buffer_start: u64,
    buffer: Bytes,
    /// For progress.
    bytes_read: Arc<AtomicU64>,
}

impl Stream {
    /// `buffer` is the start of the range, where that has been read already.
    pub fn new(range: FileRange, buffer: Bytes, bytes_read: Arc<AtomicU64>) -> Self {
        Self { range: Arc::new(range), position: 0, buffer_start: 0, buffer, bytes_read }
    }

    pub fn len(&self) -> u64 {
        self.range.len
    }

    /// Some of the bytes from the position on: at least one, unless that is the end.
    pub fn peek(&mut self, wanted: usize) -> io::Result<&[u8]> {
        if self.position >= self.len() {
            return Ok(&[]);
        }
        if !(self.buffer_start..self.buffer_start + self.buffer.len() as u64).contains(&self.position) {
            let len =
                (wanted.clamp(READ_AHEAD_BYTES, LARGEST_READ_BYTES) as u64).min(self.len() - self.position);
            let start = self.range.start + self.position;
            self.buffer = self.range.file.read(start, len as usize).map_err(io::Error::other)?;
            self.buffer_start = self.position;
            self.bytes_read.fetch_add(len, Ordering::Relaxed);
        }
        Ok(&self.buffer[(self.position - self.buffer_start) as usize..])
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
