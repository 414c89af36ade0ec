//! From a file of any size to the few bytes that matter of each event, in one pass.

mod archive;
mod contents;
mod event;
mod input;
mod limits;
mod names;
mod refusals;
mod scanner;

use serde_json::Value;

pub use self::archive::{each_member, each_trace};
pub use self::contents::{Contents, Slice, Thread, Work};
pub use self::input::Input;
pub use self::names::without_paths;
use self::scanner::{Scanned, Scanner};
use crate::error::{Error, Result};
use crate::kind::Kind;
use crate::platform::Yielder;

/// What is read of a trace's top level, besides its events.
const HEADERS: [&str; 10] = [
    "baseTimeNanoseconds",
    "distributedInfo",
    "deviceProperties",
    "computeProperties",
    "otherData",
    "loaderlab",
    "loaderlabStacks",
    "loaderlabHistory",
    "with_stack",
    "record_shapes",
];
const EVENTS_BETWEEN_YIELDS: usize = 2048;

pub enum Read {
    Trace(Box<Contents>),
    /// A diagnosis that was saved, as it is.
    Diagnosis(Vec<u8>),
}

/// `progress` gets the bytes of the file that have been read.
pub async fn read(name: &str, mut input: Input<'_>, progress: &dyn Fn(u64)) -> Result<Read> {
    let kind = input.kind(name)?;
    if kind == Kind::Diagnosis {
        return input.rest(limits::DIAGNOSIS_BYTES).map(Read::Diagnosis);
    }
    refusals::by_kind(kind)?;
    let (mut scanner, mut contents) = (Scanner::new(input), Box::<Contents>::default());
    let has_events = match scanner.take_byte()? {
        Some(b'{') => headers(&mut scanner, &mut contents)?,
        first => first == Some(b'['),
    };
    if !has_events {
        return Err(Error::file(t!(trace_has_no_events)));
    }

    let mut yielder = Yielder::start();
    for count in 1usize.. {
        match scanner.event(|event| contents.add(event))? {
            Scanned::Whole => {}
            Scanned::Damaged => contents.damaged_events += 1,
            end @ (Scanned::End | Scanned::Cut) => {
                contents.is_cut = end == Scanned::Cut;
                break;
            }
        }
        if count.is_multiple_of(EVENTS_BETWEEN_YIELDS) {
            contents.check_limits()?;
            if yielder.yield_if_due().await {
                progress(scanner.input.bytes_read());
            }
        }
    }
    // A writer that sorts its keys puts some of them last.
    headers(&mut scanner, &mut contents)?;
    contents.finish();
    Ok(Read::Trace(contents))
}

/// Reads on to the beginning of the events, and says whether there are any.
fn headers(scanner: &mut Scanner, contents: &mut Contents) -> Result<bool> {
    while scanner.peek()? == Some(b'"') {
        let Some(key) = scanner.value::<String>()? else { break };
        refusals::by_key(&key)?;
        let is_read = match key.as_str() {
            "traceEvents" => return Ok(scanner.take_byte()? == Some(b'[')),
            key if HEADERS.contains(&key) => {
                scanner.value::<Value>()?.map(|value| contents.headers.insert(key.into(), value)).is_some()
            }
            _ => scanner.value::<serde::de::IgnoredAny>()?.is_some(),
        };
        // Some releases write a path's backslashes, or a user's text, without escaping them.
        if !is_read && !scanner.skip_to(br#""traceEvents""#)? {
            break;
        }
    }
    Ok(false)
}
