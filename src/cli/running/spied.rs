//! One Python process, as py-spy reads it from outside. It is never stopped for that, so a reading may fail.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use py_spy::config::LockingStrategy;
use py_spy::{Config, Frame, PythonSpy};
use serde_json::{Value, json};

/// A thread that is in one of these trains, or asks for its batches.
const OF_A_LOOP: [&str; 7] = [
    "torch/optim/",
    "torch/autograd/",
    "torch/nn/",
    "torch/utils/data/dataloader.py",
    "keras/",
    "jax/",
    "flax/",
];

pub struct Spied {
    spy: PythonSpy,
    pub parent: Option<u32>,
    pub is_a_worker: bool,
    /// By the system's ids, as far as Python tells them.
    pub python_threads: BTreeSet<u64>,
    /// Each has its innermost frame first.
    numbers: HashMap<Vec<Frame>, usize>,
    ticks: Vec<Tick>,
    last_s: f64,
}

struct Tick {
    at_s: f64,
    /// Since the last that could be read.
    seconds: f64,
    threads: Vec<Seen>,
}

struct Seen {
    thread: u64,
    stack: usize,
    /// Before Python 3.11, a process that is not stopped does not tell.
    is_ready: Option<bool>,
}

/// What threads have had, on average.
pub struct Cores {
    /// All those with no Python.
    pub native: f64,
    /// One that py-spy calls active may be waiting for a core.
    pub of_a_ready_thread: f64,
}

/// Why a process cannot be read.
pub enum Refusal {
    NoPermission,
    NoPython,
    Other(String),
}

impl Spied {
    pub fn new(pid: u32, parent: Option<u32>, now_s: f64) -> Result<Self, Refusal> {
        let config = Config {
            blocking: LockingStrategy::NonBlocking,
            collect_thread_names: false,
            ..Config::default()
        };
        match PythonSpy::retry_new(pid as py_spy::Pid, &config, 3) {
            Ok(spy) => Ok(Self {
                spy,
                parent,
                is_a_worker: false,
                python_threads: BTreeSet::new(),
                numbers: HashMap::new(),
                ticks: Vec::new(),
                last_s: now_s,
            }),
            Err(error) => {
                let causes = format!("{error:#}");
                log::info!("Process {pid} cannot be read: {causes}");
                let says = |words: &[&str]| words.iter().any(|it| causes.to_lowercase().contains(it));
                // macOS gives no reason when it keeps a process from anyone but root.
                let is_kept_by_macos = cfg!(target_os = "macos") && says(&["failed to open process"]);
                Err(
                    if is_kept_by_macos || says(&["permission denied", "not permitted", "access is denied"]) {
                        Refusal::NoPermission
                    } else if says(&["python version", "python interpreter"]) {
                        Refusal::NoPython
                    } else {
                        Refusal::Other(causes)
                    },
                )
            }
        }
    }

    pub fn sample(&mut self, at_s: f64) {
        let Ok(traces) = self.spy.get_stack_traces() else { return };
        let mut threads = Vec::new();
        for trace in traces.into_iter().filter(|it| !it.frames.is_empty()) {
            let (next, is_ready) = (self.numbers.len(), trace.os_thread_id.and(Some(trace.active)));
            self.python_threads.extend(trace.os_thread_id);
            self.is_a_worker |= trace.frames.iter().any(|frame| frame.name == "_worker_loop");
            let stack = *self.numbers.entry(trace.frames).or_insert(next);
            threads.push(Seen { thread: trace.thread_id, stack, is_ready });
        }
        self.ticks.push(Tick { at_s, seconds: at_s - self.last_s, threads });
        self.last_s = at_s;
    }

    fn stacks_where(&self, is_it: impl Fn(&Frame) -> bool) -> Vec<usize> {
        self.numbers.iter().filter(|(frames, _)| frames.iter().any(&is_it)).map(|(_, &it)| it).collect()
    }

    /// The oldest thread is the last.
    fn main_thread(&self) -> Option<u64> {
        Some(self.ticks.first()?.threads.last()?.thread)
    }

    /// The thread that trains, if any. A background thread may read the loader, so the main one comes first.
    pub fn loop_thread(&self) -> Option<u64> {
        if self.is_a_worker {
            return None;
        }
        let looping = self
            .stacks_where(|frame| OF_A_LOOP.iter().any(|it| frame.filename.replace('\\', "/").contains(it)));
        let mut samples = BTreeMap::<u64, usize>::new();
        for seen in self.ticks.iter().flat_map(|it| &it.threads).filter(|it| looping.contains(&it.stack)) {
            *samples.entry(seen.thread).or_default() += 1;
        }
        let busiest = samples.iter().max_by_key(|(_, count)| **count).map(|(&thread, _)| thread);
        self.main_thread().filter(|main| samples.contains_key(main)).or(busiest)
    }

    /// The samples between two moments, in the form of `watching/reporter.py`. `folder` is where the job runs.
    pub fn piece(&self, during_s: Range<f64>, thread: Option<u64>, folder: &Path, cores: Cores) -> Value {
        let (own_thread, mut samples) = (thread.or(self.main_thread()), Vec::new());
        let mut is_used = vec![false; self.numbers.len()];
        for Tick { at_s, seconds, threads } in self.ticks.iter().filter(|it| during_s.contains(&it.at_s)) {
            let on_core = |seen: &Seen| {
                seen.is_ready.map(|is_ready| if is_ready { cores.of_a_ready_thread * seconds } else { 0.0 })
            };
            let of_the_process = threads.iter().filter_map(on_core).sum::<f64>() + cores.native * seconds;
            for seen in threads {
                let is_own = Some(seen.thread) == own_thread;
                samples.push(json!([
                    is_own,
                    seen.stack,
                    at_s,
                    seconds,
                    on_core(seen),
                    of_the_process,
                    false,
                    "step",
                    0
                ]));
                is_used[seen.stack] = true;
            }
        }
        let (mut stacks, mut frames) = (BTreeMap::new(), BTreeMap::<&Frame, usize>::new());
        for (stack, number) in self.numbers.iter().filter(|(_, number)| is_used[**number]) {
            let mut listed = Vec::new();
            for frame in stack.iter().rev() {
                let next = frames.len();
                listed.push(*frames.entry(frame).or_insert(next));
            }
            stacks.insert(number, json!({"frames": listed}));
        }
        let describe = |(frame, number): (&Frame, usize)| {
            let path = self.path_of(&frame.filename, folder);
            (
                number,
                json!({"path": path.to_string_lossy(), "function": function_of(frame), "line": frame.line.max(0)}),
            )
        };
        json!({"samples": samples, "stacks": stacks, "frames": BTreeMap::from_iter(frames.into_iter().map(describe))})
    }

    /// A job in a container has files of its own.
    fn path_of(&self, name: &str, folder: &Path) -> PathBuf {
        if name.starts_with('<') {
            return name.into();
        }
        let path = folder.join(name);
        let inside = PathBuf::from(format!("/proc/{}/root{}", self.spy.pid, path.display()));
        if !path.exists() && inside.exists() { inside } else { path }
    }
}

/// From Python 3.11 on, py-spy puts the class in front.
fn function_of(frame: &Frame) -> &str {
    frame.name.rsplit('.').next().unwrap_or_default()
}
