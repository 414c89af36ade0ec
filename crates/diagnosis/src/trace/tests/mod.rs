//! Traces are generated with known causes, and then opened as a user's would be.

mod causes;
mod files;
mod histories;
mod imagined;
mod recordings;
mod stacks;
mod steps;
mod together;

use serde_json::{Value, json};

use self::imagined::*;
use super::run::{JobRun, Opened};
use crate::analysis::Verdict;
use crate::idle::Cause;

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
        assert!(self.notices.iter().any(|notice| notice.text.contains(words)), "{:?}", self.notices);
    }
}

fn seeded(cases: u32) -> proptest::prelude::ProptestConfig {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::prelude::ProptestConfig { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
