//! Traces are generated with known causes, and then opened as a user's would be.

mod causes;
mod files;
mod recordings;
mod steps;
mod together;

use futures::executor::block_on;
use serde_json::{Value, json};

use super::run::{Cause, JobRun, Opened};
pub use super::sample::Imagined;
use super::{Request, TraceReader};
use crate::data::Entry;
use crate::diagnosis::Verdict;
use crate::error::Result;
use crate::platform::File;
pub use recordings::Script;

/// The GPU works for 20 ms a step, and is never kept waiting.
pub const FED: Imagined = Imagined {
    steps: 12,
    rank: 0,
    load_ms: Some(0.1),
    copy_ms: 0.5,
    is_copy_blocking: false,
    kernels: 20,
    kernel_ms: 1.0,
    launch_ms: 0.05,
    all_reduce_ms: 0.0,
    barrier_ms: 0.0,
    calls_item: false,
    logging_ms: 0.0,
};

pub fn open_all(files: &[(&str, &[u8])]) -> Result<Opened> {
    let folder = tempfile::tempdir().unwrap();
    let entry = |(index, (name, bytes)): (usize, &(&str, &[u8]))| {
        let path = folder.path().join(index.to_string());
        std::fs::write(&path, bytes).unwrap();
        Entry { path: name.to_string(), file: Some(File(path)) }
    };
    block_on(TraceReader::open(Request::Files(files.iter().enumerate().map(entry).collect()), &|_, _| ()))
}

fn open(trace: impl AsRef<[u8]>) -> JobRun {
    open_all(&[("trace.json", trace.as_ref())]).unwrap().runs.remove(0)
}

fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    open_all(&[(name, bytes.as_ref())]).unwrap_err().to_string()
}

fn events(trace: &str) -> Vec<Value> {
    serde_json::from_value(serde_json::from_str::<Value>(trace).unwrap()["traceEvents"].take()).unwrap()
}

fn trace_of(events: impl IntoIterator<Item = Value>) -> String {
    json!({"traceEvents": Vec::from_iter(events)}).to_string()
}

fn without(trace: &str, is_gone: impl Fn(&str, &str) -> bool) -> String {
    let text = |event: &Value, key: &str| event[key].as_str().unwrap_or_default().to_owned();
    trace_of(events(trace).into_iter().filter(|event| !is_gone(&text(event, "cat"), &text(event, "name"))))
}

#[track_caller]
fn assert_near(found: f64, wanted: f64, within: f64) {
    assert!((found - wanted).abs() <= within, "{found} is not within {within} of {wanted}");
}

impl JobRun {
    fn ms_of(&self, cause: Cause) -> f64 {
        self.summary.idle_causes.iter().find(|idle| idle.cause == cause).map_or(0.0, |idle| idle.ms)
    }

    #[track_caller]
    fn assert_notes(&self, words: &str) {
        assert!(self.notices.iter().any(|notice| notice.contains(words)), "{:?}", self.notices);
    }
}

fn seeded(cases: u32) -> proptest::prelude::ProptestConfig {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::prelude::ProptestConfig { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
