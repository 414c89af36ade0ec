//! Jobs whose causes are known. The tests of the page's views use this file too.

use futures::executor::block_on;
use serde_json::{Value, json};

use crate::error::Result;
use crate::platform::{Entry, File};
pub use crate::trace::Imagined;
use crate::trace::{Opened, Request, TraceReader};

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

/// A script with no workers, whose loading only waits.
#[derive(Clone, Copy)]
pub struct Script {
    pub batches: usize,
    pub load_ms: f64,
    pub loop_ms: f64,
    /// A batch's time in a worker of the probe's trial.
    pub trial_receive_ms: Option<f64>,
}

impl Script {
    pub const STARVED: Self = Self { batches: 60, load_ms: 35.0, loop_ms: 10.0, trial_receive_ms: Some(0.2) };

    pub fn trace(&self) -> String {
        self.value().to_string()
    }

    /// With a sample for each millisecond. Loading is at `loading`, and the step's second half at `after_the_model`.
    pub fn with_stacks(&self, loading: Value, after_the_model: Value) -> Value {
        let frames = [
            own_frame(20, "main", None),
            library_frame("torch.utils.data._utils.fetch", "fetch"),
            loading,
            own_frame(21, "main", Some("model")),
            library_frame("torch.nn.modules.module", "_call_impl"),
            own_frame(22, "main", Some("optimizer.step")),
            own_frame(23, "main", None),
            after_the_model,
        ];
        let stacks =
            [&[0, 1, 2][..], &[3, 4], &[5], &[6, 7]].map(|it| json!({"frames": it, "is_waiting": false}));
        let step_ms = self.load_ms + self.loop_ms;
        let sample = |number: usize| {
            let at_ms = number as f64 + 0.5;
            let stack = match at_ms % step_ms - self.load_ms {
                ..0.0 => 0,
                ms if ms < self.loop_ms / 2.0 => 1,
                _ => 3,
            };
            json!([stack, at_ms, 1.0, 0.0, 0.0, false, false])
        };
        let samples = Vec::from_iter((0..self.batches * step_ms as usize).map(sample));
        let process = json!({"loader": null, "cpus": [0], "pools": {}, "usage": [], "threads": [samples]});
        let mut trace = self.value();
        trace["loaderlabStacks"] =
            json!({"frames": frames, "stacks": stacks, "update_stack": 2, "processes": [process]});
        trace
    }

    pub fn value(&self) -> Value {
        let (mut events, mut now_ms, mut cpu_ms) = (Vec::new(), 0.0, 0.0);
        let clocks = |now_ms: f64, cpu_ms: f64| json!([now_ms / 1e3, cpu_ms / 1e3, cpu_ms / 1e3, 0.0]);
        let mut push = |[from, to]: [f64; 2], mut args: Value| {
            args["at"] = json!([from / 1e3, to / 1e3]);
            events.push(json!({"ph": "X", "cat": "loaderlab", "ts": 1e3 * from, "dur": 1e3 * (to - from), "args": args}));
        };
        for (loader, receive_ms) in [None].into_iter().chain(self.trial_receive_ms.map(Some)).enumerate() {
            push([now_ms; 2], json!({"kind": "iter", "loader": loader, "pass": loader}));
            for _ in 0..self.batches {
                let (asked_ms, from, loaded) = (now_ms, clocks(now_ms, cpu_ms), now_ms + self.load_ms);
                (now_ms, cpu_ms) = (loaded + receive_ms.unwrap_or(0.0), cpu_ms + receive_ms.unwrap_or(0.0));
                let load = json!({"from": clocks(asked_ms, 0.0), "to": clocks(loaded, 0.0), "parts": {}, "samples": 8, "worker": receive_ms.map(|_| 0)});
                let next = json!({"kind": "next", "loader": loader, "pass": loader, "from": from, "to": clocks(now_ms, cpu_ms), "load": load});
                push([asked_ms, now_ms], next);
                if receive_ms.is_none() {
                    now_ms += self.loop_ms;
                    push([now_ms; 2], json!({"kind": "optimizer"}));
                }
            }
        }
        let loader = |is_trial: bool| {
            json!({
                "key": "Photos", "dataset": "Photos", "batches": 1000, "samples": 8000, "iterable": false, "num_workers": u8::from(is_trial),
                "prefetch_factor": 2, "persistent_workers": false, "in_order": true, "pin_memory": false, "arguments": "dataset, batch_size=8", "is_trial": is_trial,
            })
        };
        let about = json!({"version": 1, "ending": "enough", "cores": 8, "local_ranks": 1, "loaders": [loader(false), loader(true)]});
        json!({"loaderlab": about, "traceEvents": events})
    }
}

pub fn own_frame(line: u32, function: &str, call: Option<&str>) -> Value {
    json!({"file": "train.py", "line": line, "function": function, "call": call, "marks": []})
}

pub fn library_frame(module: &str, function: &str) -> Value {
    json!({"file": "library.py", "line": 1, "function": function, "module": module, "marks": []})
}
