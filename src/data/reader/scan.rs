//! The state of one reading: what has been found, what it may still spend, and the line to the caller.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;

use super::batches::{BatchFile, ClassNames};
use super::kind::{self, Kind};
use super::stream::Stream;
use super::{Reply, binary, parquet, paths, pickle, pictures};
use crate::data::record::Stretch;
use crate::data::{Progress, Record, Skipped, limits};
use crate::error::{Error, Result};
use crate::model::IMAGE_LEN;
use crate::platform::{Yielder, now_ms};

const MESSAGE_BYTES: usize = 1 << 20;
const PROGRESS_EVERY_MS: f64 = 100.0;

#[derive(Default)]
pub struct Found {
    pub batches: Vec<BatchFile>,
    pub class_names: Vec<ClassNames>,
    /// Each picture's path, with its record's place or the reason why it has none.
    pub pictures: Vec<(String, Result<u32>)>,
    pub folders: Vec<String>,
    /// Files that are none of the above.
    pub others: Vec<Skipped>,
    pub notes: Vec<String>,
}

/// A file to read, loose or in an archive.
pub struct Member<'a> {
    pub path: &'a str,
    pub len: u64,
    /// Where it can be read again later, if anywhere.
    pub home: Option<Stretch>,
    pub head: Vec<u8>,
    /// How much of `head` has been taken.
    head_taken: usize,
    rest: &'a mut dyn Read,
}

impl<'a> Member<'a> {
    pub fn new(path: &'a str, len: u64, home: Option<Stretch>, content: &'a mut dyn Read) -> Result<Self> {
        let mut head = vec![0; len.min(kind::HEAD_BYTES as u64) as usize];
        content.read_exact(&mut head).map_err(damaged)?;
        Ok(Self { path, len, home, head, head_taken: 0, rest: content })
    }

    /// The next `len` bytes.
    pub fn take(&mut self, len: usize) -> Result<Bytes> {
        let no_memory = |()| Error::file("there is not enough memory to read it");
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
            _ => Err(damaged(io::Error::other("it is longer than the archive says"))),
        }
    }

    pub fn take_all(&mut self) -> Result<Bytes> {
        limits::check_bytes("it is", self.len, limits::FILE_BYTES)?;
        let bytes = self.take(self.len as usize)?;
        self.check_end().map(|()| bytes)
    }
}

pub fn damaged(error: io::Error) -> Error {
    match error.downcast::<Error>() {
        Ok(error) => error,
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            Error::file("it is cut off, as after a download that did not finish. Get it again")
        }
        Err(error) => Error::file(format!("it is damaged or cut off ({error}). Get it again")),
    }
}

pub struct Scan<'a> {
    pub found: Found,
    pub total_bytes: Option<u64>,
    pub done_bytes: Arc<AtomicU64>,
    pub held_bytes: u64,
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
    pub fn new(reply: &'a dyn Fn(Reply)) -> Self {
        Self {
            found: Found::default(),
            total_bytes: None,
            done_bytes: Arc::default(),
            held_bytes: 0,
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
    pub async fn report_progress(&mut self, verb: &str, path: &str) {
        if self.yielder.yield_if_due().await && now_ms() - self.reported_ms >= PROGRESS_EVERY_MS {
            self.reported_ms = now_ms();
            let done_bytes = self.done_bytes.load(Ordering::Relaxed).min(self.total_bytes.unwrap_or(0));
            let doing = format!("{verb} {}", paths::name(path));
            (self.reply)(Reply::Progress(Progress { doing, done_bytes, total_bytes: self.total_bytes }));
        }
    }

    pub fn announce(&self, path: &str) {
        (self.reply)(Reply::Reading(path.into()));
    }

    pub fn stream(&self, stretch: Stretch, window: Bytes) -> Stream {
        Stream::new(stretch, window, self.done_bytes.clone())
    }

    pub fn check_room(&self, bytes: u64) -> Result<()> {
        let total = self.held_bytes.saturating_add(bytes);
        limits::check_bytes("the images unpack to at least", total, limits::UNPACKED_BYTES)
    }

    /// Hands a record to the caller, and returns its place. `planes` is its pixels in CIFAR's layout.
    pub fn add(&mut self, record: Record, planes: Option<&[u8]>) -> Result<u32> {
        // A record in a file is counted as its path, roughly.
        let bytes = if record.is_in_file() { 512 } else { record.stored_len() };
        if !record.is_in_file() {
            self.check_room(bytes as u64)?;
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
        if Kind::by_name(path) == Kind::Picture {
            self.found.pictures.push((path.into(), Err(reason.clone())));
        } else {
            self.found.others.push(Skipped { file: path.into(), reason: reason.to_string() });
        }
    }

    /// Reads any file but an archive. One of no use is noted; a damaged batch is an error.
    pub async fn read(&mut self, mut member: Member<'_>) -> Result<()> {
        self.report_progress("Reading", member.path).await;
        let path = member.path;
        match Kind::of(path, member.len, &member.head) {
            Kind::Picture => {
                let record = pictures::read(member, self)?;
                self.found.pictures.push((path.into(), record));
            }
            Kind::Names => self.found.class_names.push(binary::class_names(&mut member)?),
            Kind::Zip | Kind::Tar | Kind::TarGz => {
                self.skip(
                    path,
                    &Error::file("it is an archive inside an archive. Unpack the outer one first"),
                );
            }
            Kind::Other => self.skip(path, &kind::refusal(&member.head)),
            kind => {
                self.announce(path);
                kind::check_genuine(&member.head)?;
                match kind {
                    Kind::Binary => binary::read(member, self).await?,
                    Kind::Pickle => pickle::read(member, self).await?,
                    _ => parquet::read(member, self).await?,
                }
            }
        }
        Ok(())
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
