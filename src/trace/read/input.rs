//! A trace's bytes, unpacked if they are gzipped.

use std::cell::Cell;
use std::io::{self, BufReader, Read};
use std::rc::Rc;

use bytes::{Buf, Bytes};
use flate2::bufread::MultiGzDecoder;

use super::kind::SNIFFED_BYTES;
use super::limits;
use crate::error::{Error, Result};
use crate::platform::File;
use crate::text::bytes;

/// Each read of a browser's file costs a millisecond.
const CHUNK_BYTES: usize = 4 << 20;

pub struct Input {
    unpacked: Box<dyn Read>,
    /// Read ahead, to tell what the file is.
    head: Vec<u8>,
    bytes_read: Rc<Cell<u64>>,
    bytes_unpacked: u64,
    has_ended: bool,
}

struct FileChunks {
    file: File,
    chunk: Bytes,
    bytes_read: Rc<Cell<u64>>,
}

impl Read for FileChunks {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.chunk.is_empty() {
            self.chunk = self.file.read(self.bytes_read.get(), CHUNK_BYTES).map_err(io::Error::other)?;
        }
        let len = (&mut self.chunk).reader().read(out)?;
        self.bytes_read.update(|read| read + len as u64);
        Ok(len)
    }
}

impl Input {
    pub fn of_file(file: File) -> Result<Self> {
        check_size(file.size()?, limits::FILE_BYTES)?;
        let (is_gzipped, bytes_read) = (file.read(0, 2)?[..] == [0x1f, 0x8b], Rc::<Cell<u64>>::default());
        let chunks = FileChunks { file, chunk: Bytes::new(), bytes_read: bytes_read.clone() };
        Ok(match is_gzipped {
            true => Self::new(Box::new(MultiGzDecoder::new(BufReader::new(chunks))), bytes_read),
            false => Self::new(Box::new(chunks), bytes_read),
        })
    }

    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        let bytes_read = Rc::new(Cell::new(bytes.len() as u64));
        Self::new(Box::new(io::Cursor::new(bytes)), bytes_read)
    }

    fn new(unpacked: Box<dyn Read>, bytes_read: Rc<Cell<u64>>) -> Self {
        Self { unpacked, head: Vec::new(), bytes_read, bytes_unpacked: 0, has_ended: false }
    }

    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.get()
    }

    /// The first bytes, less a byte order mark. They are still to be read.
    pub(super) fn head(&mut self) -> Result<&[u8]> {
        let mut head = Vec::new();
        self.append_to(&mut head, SNIFFED_BYTES)?;
        self.head = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&head).to_vec();
        Ok(&self.head)
    }

    pub(super) fn rest(&mut self, most_bytes: u64) -> Result<Vec<u8>> {
        let mut all = Vec::new();
        while self.append_to(&mut all, CHUNK_BYTES)? {
            check_size(all.len() as u64, most_bytes)?;
        }
        Ok(all)
    }

    /// Says whether there was any more. A gzip stream that is cut off or damaged ends where it stops making sense.
    pub(super) fn append_to(&mut self, buffer: &mut Vec<u8>, wanted: usize) -> Result<bool> {
        let before = buffer.len();
        buffer.append(&mut self.head);
        if !self.has_ended {
            match (&mut self.unpacked).take(wanted as u64).read_to_end(buffer) {
                Ok(len) => self.has_ended = len < wanted,
                Err(error) => match error.downcast::<Error>() {
                    Ok(unreadable) => return Err(unreadable),
                    Err(_) => self.has_ended = true,
                },
            }
        }
        self.bytes_unpacked += (buffer.len() - before) as u64;
        check_size(self.bytes_unpacked, limits::FILE_BYTES)?;
        if self.bytes_unpacked > limits::SMALL_BYTES.max(limits::EXPANSION * self.bytes_read()) {
            return Err(Error::file(t!(trace_expands_too_far, times = limits::EXPANSION)));
        }
        Ok(buffer.len() > before)
    }
}

fn check_size(size: u64, limit: u64) -> Result<()> {
    if size > limit { Err(Error::file(t!(trace_too_large, limit = bytes(limit)))) } else { Ok(()) }
}
