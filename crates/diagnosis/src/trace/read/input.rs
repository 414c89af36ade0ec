//! A trace's bytes, unpacked if they are packed with gzip or Zstandard.

use std::cell::Cell;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::rc::Rc;

use bytes::{Buf, Bytes};
use flate2::bufread::MultiGzDecoder;
use ruzstd::decoding::StreamingDecoder;

use super::limits;
use crate::error::{Error, Result};
use crate::kind::{HEAD_BYTES, Kind};
use crate::platform::File;
use crate::text::bytes;

/// Each read of a browser's file costs a millisecond. The first is short, since it may be the only one.
const CHUNK_BYTES: usize = 4 << 20;
/// Enough to tell how a file is packed.
const MAGIC_BYTES: u64 = 16;

pub struct Input<'a> {
    unpacked: Box<dyn Read + 'a>,
    /// Read ahead, to tell what the file is.
    head: Vec<u8>,
    bytes_read: Rc<Cell<u64>>,
    bytes_unpacked: u64,
    has_ended: bool,
}

pub(super) struct FileChunks {
    file: File,
    /// What has been fetched from `position` on.
    chunk: Bytes,
    position: u64,
    bytes_read: Rc<Cell<u64>>,
}

impl FileChunks {
    pub fn of(file: File) -> Self {
        Self { file, chunk: Bytes::new(), position: 0, bytes_read: Rc::default() }
    }

    /// The count goes on rising after a decoder has taken this over.
    pub fn bytes_read(&self) -> Rc<Cell<u64>> {
        self.bytes_read.clone()
    }
}

impl Read for FileChunks {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.chunk.is_empty() {
            let len = if self.position == 0 { 2 * HEAD_BYTES } else { CHUNK_BYTES };
            self.chunk = self.file.read(self.position, len).map_err(io::Error::other)?;
        }
        let len = (&mut self.chunk).reader().read(out)?;
        self.position += len as u64;
        self.bytes_read.update(|read| read + len as u64);
        Ok(len)
    }
}

impl Seek for FileChunks {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(by) => self.position.checked_add_signed(by),
            SeekFrom::End(by) => self.file.size().map_err(io::Error::other)?.checked_add_signed(by),
        };
        let position = position.ok_or(io::ErrorKind::InvalidInput)?;
        match position.checked_sub(self.position) {
            Some(ahead) if ahead <= self.chunk.len() as u64 => self.chunk.advance(ahead as usize),
            _ => self.chunk.clear(),
        }
        self.position = position;
        Ok(position)
    }
}

pub(super) fn unpacked<'a>(mut packed: impl Read + 'a) -> Result<Box<dyn Read + 'a>> {
    let damaged = |cause: String| Error::file(t!(trace_archive_is_damaged, cause));
    let mut magic = Vec::new();
    if let Err(error) = (&mut packed).take(MAGIC_BYTES).read_to_end(&mut magic) {
        return Err(error.downcast::<Error>().unwrap_or_else(|error| damaged(error.to_string())));
    }
    let kind = Kind::of("", &magic);
    let whole = Read::chain(io::Cursor::new(magic), packed);
    Ok(match kind {
        Kind::Gzip => Box::new(MultiGzDecoder::new(BufReader::new(whole))),
        Kind::Zstandard => {
            Box::new(StreamingDecoder::new(whole).map_err(|error| damaged(error.to_string()))?)
        }
        _ => Box::new(whole),
    })
}

impl<'a> Input<'a> {
    pub fn of_file(file: File) -> Result<Self> {
        check_size(file.size()?, limits::FILE_BYTES)?;
        let chunks = FileChunks::of(file);
        let bytes_read = chunks.bytes_read();
        Self::unpacking(chunks, bytes_read)
    }

    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        let bytes_read = Rc::new(Cell::new(bytes.len() as u64));
        Self::new(Box::new(io::Cursor::new(bytes)), bytes_read)
    }

    /// `bytes_read` counts those of the outermost file.
    pub(super) fn unpacking(packed: impl Read + 'a, bytes_read: Rc<Cell<u64>>) -> Result<Self> {
        Ok(Self::new(unpacked(packed)?, bytes_read))
    }

    fn new(unpacked: Box<dyn Read + 'a>, bytes_read: Rc<Cell<u64>>) -> Self {
        Self { unpacked, head: Vec::new(), bytes_read, bytes_unpacked: 0, has_ended: false }
    }

    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.get()
    }

    /// Of what it unpacks to. The bytes that tell it are still to be read, less a byte order mark.
    pub fn kind(&mut self, name: &str) -> Result<Kind> {
        let mut head = Vec::new();
        self.append_to(&mut head, HEAD_BYTES)?;
        self.head = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&head).to_vec();
        Ok(Kind::of(name, &self.head))
    }

    pub(super) fn rest(&mut self, most_bytes: u64) -> Result<Vec<u8>> {
        let mut all = Vec::new();
        while self.append_to(&mut all, CHUNK_BYTES)? {
            check_size(all.len() as u64, most_bytes)?;
        }
        Ok(all)
    }

    /// Says whether there was any more. A packed stream that is cut off or damaged ends where it stops making sense.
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
