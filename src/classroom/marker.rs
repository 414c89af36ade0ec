//! The worker that reads a class's files, loose or in zips. A bad one is listed, and the rest still open.

use futures::StreamExt;
use serde::{Deserialize, Serialize};

use super::hand_in::HandIn;
use super::marks::Marks;
use super::tables::CSV_OPENING;
use crate::data::{self, Entry};
use crate::error::{Error, Result};
use crate::kind::Kind;
use crate::messages::in_english;
use crate::platform::{Bulk, File, Inbox, Service};
use crate::study::lesson::Lesson;

const MOST_ZIP_BYTES: u64 = 1 << 30;
const MOST_FILE_BYTES: u64 = 1 << 28;
/// A course system's zip may hold the zip that a student made.
const MOST_NESTED_ZIPS: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Files(Vec<Entry>),
    /// One that has been read already, with its name.
    Read(String, Bulk<u8>),
}

pub struct Marker {
    built_in: Vec<Lesson>,
    files: Vec<(String, Result<HandIn>)>,
}

impl Service for Marker {
    const NAME: &'static str = "marker";
    #[cfg(target_arch = "wasm32")]
    const BINARY: Option<&'static str> = Some("reader");
    type Request = Request;
    type Reply = Result<Marks>;

    async fn serve(mut requests: Inbox<Request>, reply: impl Fn(Result<Marks>) + 'static) {
        while let Some(request) = requests.next().await {
            reply(Self::mark(request));
        }
    }
}

impl Marker {
    /// Fails only if no file has a lesson.
    pub fn mark(request: Request) -> Result<Marks> {
        let mut marker = Self { built_in: in_english(Lesson::built_in), files: Vec::new() };
        match request {
            Request::Read(name, bytes) => marker.take(name, Ok(&bytes.0), 0),
            Request::Files(entries) => {
                for Entry { path, file } in
                    entries.into_iter().filter(|it| !it.path.split('/').any(data::is_clutter))
                {
                    if let Some(file) = file {
                        marker.take(path, read(&file).as_deref().map_err(Error::clone), 0);
                    }
                }
            }
        }
        Marks::of(marker.files)
    }

    fn take(&mut self, path: String, bytes: Result<&[u8]>, depth: usize) {
        let read = match bytes {
            Ok(bytes) if bytes.starts_with(CSV_OPENING.as_bytes()) => return,
            Ok(bytes) if Kind::of(&path, bytes) == Kind::Zip && depth < MOST_NESTED_ZIPS => {
                let mut take = |path, member: Result<Vec<u8>>| {
                    self.take(path, member.as_deref().map_err(Error::clone), depth + 1)
                };
                let Err(error) = data::unzip(&path, bytes, MOST_FILE_BYTES, &mut take) else { return };
                Err(error)
            }
            bytes => bytes.and_then(|bytes| HandIn::from_any_json(bytes, &self.built_in)),
        };
        self.files.push((path, read));
    }
}

fn read(file: &File) -> Result<bytes::Bytes> {
    match file.size()? {
        size @ ..=MOST_ZIP_BYTES => file.read(0, size as usize),
        _ => Err(Error::file(t!(hand_in_too_large))),
    }
}
