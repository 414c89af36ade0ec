//! Telling a trace from what people mistake for one.

use memchr::memmem::find;

use crate::error::{Error, Result};

/// This much of its beginning tells what a file is.
pub const SNIFFED_BYTES: usize = 1 << 16;

const TRACE_ENDINGS: [&str; 3] = [".json", ".json.gz", ".json.zst"];
const OTHER_PROFILERS: [&str; 6] =
    [".nsys-rep", ".ncu-rep", ".qdrep", ".tfevents.", ".xplane.pb", "snapshot.pickle"];
/// What a folder of traces may hold besides them.
const LOG_ENDINGS: [&str; 7] = [".txt", ".log", ".out", ".err", ".md", ".yaml", ".html"];

fn has(head: &[u8], text: &str) -> bool {
    find(head, text.as_bytes()).is_some()
}

fn ends_with_any(path: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| path.to_ascii_lowercase().ends_with(ending))
}

pub fn is_named_as_trace(path: &str) -> bool {
    ends_with_any(path, &TRACE_ENDINGS)
}

/// Whether files that were dropped together are for the trace reader, rather than a data set.
pub fn are_named_as_traces<'a>(paths: impl Iterator<Item = &'a str> + Clone) -> bool {
    let is_profile =
        |path: &str| is_named_as_trace(path) || OTHER_PROFILERS.iter().any(|it| path.contains(it));
    paths.clone().any(is_profile)
        && paths.into_iter().all(|path| is_profile(path) || ends_with_any(path, &LOG_ENDINGS))
}

/// Or a study, or a hand-in.
pub fn is_a_report(head: &[u8]) -> bool {
    [r#""loaderlab-report""#, r#""loaderlab-study""#, r#""loaderlab-hand-in""#].iter().any(|it| has(head, it))
}

/// Or a diagnosis.
pub fn is_a_trace(name: &str, head: &[u8]) -> bool {
    let is_json = head.trim_ascii_start().starts_with(b"{");
    ends_with_any(name, &[".json.gz", ".json.zst"])
        || is_a_diagnosis(head)
        || is_json && has(head, r#""traceEvents""#)
}

pub(super) fn is_a_diagnosis(head: &[u8]) -> bool {
    has(head, r#""loaderlab-diagnosis""#) && !has(head, r#""traceEvents""#)
}

pub(super) fn refuse_others(name: &str, head: &[u8]) -> Result<()> {
    let begins = |magic: &[u8]| head.starts_with(magic);
    let is_named = |endings: &[&str]| ends_with_any(name, endings);
    let is_json = matches!(head.trim_ascii_start(), [b'{' | b'[', ..]);
    Err(Error::file(match head {
        _ if is_json && is_a_report(head) => t!(trace_is_a_report),
        _ if is_json && !has(&head[..head.len().min(64)], "brain.Event") => return Ok(()),
        _ if head.trim_ascii().is_empty() => t!(trace_is_empty),
        _ if has(head, "brain.Event") || name.contains(".tfevents.") => t!(trace_is_tensorboard),
        _ if begins(b"NVIDIA") || begins(b"NVR\0") || begins(b"SQLite format") => t!(trace_is_nsight),
        _ if is_named(&[".nsys-rep", ".ncu-rep", ".qdrep"]) => t!(trace_is_nsight),
        [0x80, 2..=5, ..] if has(head, "segments") || has(head, "device_traces") => {
            t!(trace_is_memory_snapshot)
        }
        [0x80, 2..=5, ..] => t!(trace_is_pickle),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => t!(trace_is_utf16),
        _ => t!(trace_is_not_json),
    }))
}

/// By a key at the top level of JSON.
pub(super) fn refuse_by_key(key: &str) -> Result<()> {
    match key {
        "nodes" => Err(Error::file(t!(trace_is_execution_trace))),
        "segments" | "device_traces" => Err(Error::file(t!(trace_is_memory_snapshot))),
        _ => Ok(()),
    }
}
