//! The timeline in Chrome's trace event format, which Perfetto opens. A trainer is a process, and
//! its device, its own loop and its workers are that process's threads.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::diagnosis::Step;
use crate::report::Report;

/// How every such file begins.
pub const TRACE_OPENING: &str = r#"{"displayTimeUnit":"ms","otherData":"#;

const DEVICE: usize = 1;
const TRAINER: usize = 2;
const INLINE_LOADING: usize = 3;
const FIRST_WORKER: usize = 4;

/// They make about 25 MB, which Perfetto opens in moments.
const MOST_STEPS: usize = 20_000;

/// A sentence, if the trace lacks some of the run's steps.
pub fn left_out_of_trace(report: &Report) -> Option<String> {
    let omitted = omitted_steps(report);
    (omitted > 0).then(|| t!(trace_abridged, steps = report.steps.len().min(MOST_STEPS), omitted))
}

fn omitted_steps(report: &Report) -> u64 {
    report.omitted_steps.saturating_add(report.steps.len().saturating_sub(MOST_STEPS) as u64)
}

pub fn trace(report: &Report) -> String {
    let mut trace = Trace { device: report.device.kind.name(), ..Trace::default() };
    let steps = report.steps.range(report.steps.len().saturating_sub(MOST_STEPS)..);
    steps
        .clone()
        .for_each(|step| trace.add(step, step.revision == report.changes.len() && step.away.is_none()));
    let at_step = |number| steps.clone().find(|step| step.step == number);
    let changes = report.changes.iter().filter_map(|change| Some((at_step(change.step)?, change.label())));
    for (step, name) in steps.clone().next().zip(left_out_of_trace(report)).into_iter().chain(changes) {
        trace.push(json!({"ph": "i", "s": "g", "pid": 1, "tid": TRAINER, "ts": microseconds(step.start_ms), "name": name}));
    }
    trace.name_lanes();
    let about = json!({"device": report.device, "config": report.config, "notices": report.notices, "facts": report.facts(), "omitted_steps": omitted_steps(report)});
    format!(r#"{TRACE_OPENING}{about},"traceEvents":[{}]}}"#, trace.events.join(",\n"))
}

#[derive(Default)]
struct Trace {
    device: &'static str,
    events: Vec<String>,
    /// Where each lane's last slice ended, by process and thread.
    lane_ends: BTreeMap<(usize, usize), i64>,
}

impl Trace {
    fn add(&mut self, step: &Step, is_counted: bool) {
        let loader = step.worker.map_or(INLINE_LOADING, |worker| FIRST_WORKER + worker);
        for span in &step.load.spans {
            self.slice(
                step,
                loader,
                &span.stage.label().to_string(),
                [span.start_ms, span.ms()],
                json!({"stage": span.stage}),
            );
        }
        let interlude = [("host work", step.host_work_ms), ("pause", step.pause_ms)];
        let mut at_ms = step.start_ms - step.interlude_ms();
        let device_wait = format!("{} wait", self.device);
        let host = [
            ("loader wait", step.loader_wait_ms),
            ("upload", step.upload_ms),
            ("submit", step.submit_ms),
            (&device_wait, step.gpu_wait_ms),
        ];
        for (name, ms) in interlude.into_iter().filter(|&(_, ms)| ms > 0.0).chain(host) {
            self.slice(step, TRAINER, name, [at_ms, ms], json!({}));
            at_ms += ms;
        }
        // In eager mode the gaps between a step's submits are known only as a sum, so they come last.
        let busy = if step.estimated { "busy (estimated)" } else { "busy" };
        // What the slices do not show, so that the trace opens again with its report's figures.
        let rest = json!({
            "counted": is_counted, "samples": step.samples, "other_ms": step.other_ms, "span_ms": step.gpu_span_ms,
            "starved_ms": step.gpu_starved_ms, "idle_ms": step.gpu_idle_ms, "queued_ms": step.load.queued_ms,
            "process_cpu_ms": step.process_cpu_ms, "load_cpu_ms": step.load.cpu_ms,
        });
        self.slice(step, DEVICE, busy, [step.gpu_begin_ms, step.gpu_busy_ms], rest);
        let (pid, at) = (step.trainer + 1, microseconds(step.start_ms + step.loader_wait_ms));
        self.push(json!({"ph": "C", "pid": pid, "ts": at, "name": "ready", "args": {"batches": step.ready_batches}}));
    }

    fn slice(&mut self, step: &Step, lane: usize, name: &str, [start_ms, ms]: [f64; 2], mut args: Value) {
        // Perfetto drops slices that overlap, as rounding and the alignment of clocks can make them.
        let lane_end = self.lane_ends.entry((step.trainer + 1, lane)).or_insert(0);
        let (start, length) = (microseconds(start_ms).max(*lane_end), microseconds(ms));
        *lane_end = start.saturating_add(length);
        (args["step"], args["epoch"], args["batch"]) =
            (step.step.into(), step.epoch.into(), step.batch.into());
        let pid = step.trainer + 1;
        self.push(json!({"ph": "X", "pid": pid, "tid": lane, "ts": start, "dur": length, "name": name, "args": args}));
    }

    fn name_lanes(&mut self) {
        let lanes: Vec<_> = self.lane_ends.keys().copied().collect();
        for &(pid, lane) in &lanes {
            let name = match lane {
                DEVICE => self.device.into(),
                TRAINER => "trainer".into(),
                INLINE_LOADING => "loading in the trainer".into(),
                _ => format!("worker {}", lane - FIRST_WORKER),
            };
            self.push(
                json!({"ph": "M", "pid": pid, "tid": lane, "name": "thread_name", "args": {"name": name}}),
            );
        }
        for pid in lanes.chunk_by(|a, b| a.0 == b.0).map(|lanes| lanes[0].0) {
            let name = format!("trainer {}", pid - 1);
            self.push(json!({"ph": "M", "pid": pid, "name": "process_name", "args": {"name": name}}));
        }
    }

    fn push(&mut self, event: Value) {
        self.events.push(event.to_string());
    }
}

fn microseconds(ms: f64) -> i64 {
    (ms * 1e3).round() as i64
}
