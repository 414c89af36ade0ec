//! One file as the readers of formats see it, whether it is loose or in an archive.

use std::io::{self, Read};

use bytes::Bytes;

use super::kind;
use crate::error::{Error, Result};
use crate::limits;
use crate::record::FileRange;

pub struct Member<'a> {
    pub path: &'a str,
    pub len: u64,
    /// Where it can be read again later, if anywhere.
    pub range: Option<FileRange>,
    pub head: Vec<u8>,
    /// How much of `head` has been taken.
    head_taken: usize,
    rest: &'a mut dyn Read,
}

impl<'a> Member<'a> {
    pub fn new(path: &'a str, len: u64, range: Option<FileRange>, content: &'a mut dyn Read) -> Result<Self> {
        let mut head = vec![0; len.min(kind::HEAD_BYTES as u64) as usize];
        content.read_exact(&mut head).map_err(damaged)?;
        Ok(Self { path, len, range, head, head_taken: 0, rest: content })
    }

    /// The next `len` bytes.
    pub fn take(&mut self, len: usize) -> Result<Bytes> {
        let no_memory = |()| Error::file(t!(reader_out_of_memory));
        let mut bytes: Vec<u8> = bytemuck::try_zeroed_vec(len).map_err(no_memory)?;
        let from_head = (&self.head[self.head_taken..]).read(&mut bytes).map_err(damaged)?;
        self.head_taken += from_head;
        self.rest.read_exact(&mut bytes[from_head..]).map_err(damaged)?;
        Ok(bytes.into())
    }

    /// Reads on past the last byte, which is when a zip checks its checksum.
    pub fn check_end(&mut self) -> Result<()> {
        match self.rest.read(&mut [0]).map_err(damaged)? {
            0 => Ok(()),
            _ => Err(Error::file(t!(reader_longer_than_listed))),
        }
    }

    pub fn take_all(&mut self) -> Result<Bytes> {
        limits::check_bytes(limits::Measure::File, self.len, limits::FILE_BYTES)?;
        let bytes = self.take(self.len as usize)?;
        self.check_end().map(|()| bytes)
    }
}

pub fn damaged(error: io::Error) -> Error {
    match error.downcast::<Error>() {
        Ok(error) => error,
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Error::file(t!(reader_cut_off)),
        Err(error) => Error::file(t!(reader_damaged, error)),
    }
}
