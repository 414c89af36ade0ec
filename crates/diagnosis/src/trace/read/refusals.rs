//! What is said of a file that people mistake for a trace.

use crate::error::{Error, Result};
use crate::kind::Kind;

pub(super) fn by_kind(kind: Kind) -> Result<()> {
    Err(Error::file(match kind {
        Kind::Trace | Kind::OtherJson => return Ok(()),
        Kind::Report | Kind::LessonReport | Kind::HandIn => t!(trace_is_a_report),
        Kind::Empty => t!(trace_is_empty),
        Kind::TensorBoard => t!(trace_is_tensorboard),
        Kind::Nsight => t!(trace_is_nsight),
        Kind::MemorySnapshot => t!(trace_is_memory_snapshot),
        Kind::Pickle => t!(trace_is_pickle),
        Kind::Utf16 => t!(trace_is_utf16),
        _ => t!(trace_is_not_json),
    }))
}

/// By a key at the top level of JSON.
pub(super) fn by_key(key: &str) -> Result<()> {
    match key {
        "nodes" => Err(Error::file(t!(trace_is_execution_trace))),
        "segments" | "device_traces" => Err(Error::file(t!(trace_is_memory_snapshot))),
        _ => Ok(()),
    }
}
