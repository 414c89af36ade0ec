//! What `probe/loaderlab_probe/launcher/samples.py` writes.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::frame::Frame;
use crate::analysis::Interval;

#[derive(Deserialize)]
pub struct Stacks {
    frames: Vec<Frame>,
    pub stacks: Vec<Stack>,
    /// Where the loop stood when it updated the weights, called the model, and asked for a batch.
    pub update_stack: Option<usize>,
    pub forward_stack: Option<usize>,
    pub asking_stack: Option<usize>,
    /// The loop's own is the first.
    pub processes: Vec<Process>,
}

#[derive(Deserialize)]
pub struct Stack {
    /// The outermost first.
    frames: Vec<usize>,
    /// For another thread or process.
    pub is_waiting: bool,
}

#[derive(Deserialize)]
pub struct Process {
    /// The loader whose worker it is.
    pub loader: Option<usize>,
    pub cpus: Vec<usize>,
    pub pools: BTreeMap<String, u32>,
    pub usage: Vec<Usage>,
    /// The first is the loop's, or a worker's main thread. Of the others, samples that wait are left out.
    pub threads: Vec<Vec<Sample>>,
}

/// Totals until a moment. Times are in seconds.
#[derive(Deserialize)]
pub struct Usage {
    pub at: f64,
    pub memory_bytes: Option<f64>,
    pub queued: Option<f64>,
    pub disk_bytes: Option<f64>,
}

/// It stands for the time since the one before. In a file it is a list, in this order.
#[derive(Clone, Copy, Deserialize)]
pub struct Sample {
    pub stack: usize,
    pub at_ms: f64,
    pub ms: f64,
    pub on_core_ms: Option<f64>,
    pub process_ms: f64,
    /// Python has collected all of its garbage meanwhile.
    pub has_collected: bool,
    /// It is of the closer look, which comes after the timing.
    pub is_close: bool,
    /// How many it stands for, if it is a sum.
    #[serde(skip)]
    pub merged: usize,
}

impl Stacks {
    /// `None` if it is damaged.
    pub fn read(value: &Value) -> Option<Self> {
        let mut all = Self::deserialize(value).ok()?;
        let is_a_stack = |number: usize| number < all.stacks.len();
        let is_sound = |sample: &Sample| is_a_stack(sample.stack) && (0.0..1e12).contains(&sample.ms);
        let is_whole = all.stacks.iter().flat_map(|it| &it.frames).all(|&number| number < all.frames.len())
            && [all.update_stack, all.forward_stack, all.asking_stack].into_iter().flatten().all(is_a_stack)
            && all.processes.iter().all(|process| !process.threads.is_empty())
            && all.processes.iter().flat_map(|it| &it.threads).flatten().all(is_sound)
            && !all.processes.is_empty();
        for frame in &mut all.frames {
            frame.tidy();
        }
        is_whole.then_some(all)
    }

    pub fn frames_of(&self, stack: usize) -> Vec<&Frame> {
        self.stacks[stack].frames.iter().map(|&number| &self.frames[number]).collect()
    }

    pub fn of_the_loop(&self) -> &[Sample] {
        &self.processes[0].threads[0]
    }
}

impl Sample {
    pub fn time(&self) -> Interval {
        Interval { start: self.at_ms - self.ms, end: self.at_ms }
    }

    pub fn off_core_ms(&self) -> Option<f64> {
        Some((self.ms - self.on_core_ms?).clamp(0.0, self.ms))
    }

    /// The thread's time off a core, as far as other threads of its process computed meanwhile.
    pub fn crowded_ms(&self) -> f64 {
        let others_ms = self.process_ms - self.on_core_ms.unwrap_or(self.process_ms);
        self.off_core_ms().unwrap_or(0.0).min(others_ms).max(0.0)
    }

    /// Where the system does not tell, a thread that is not seen to wait is taken to compute.
    pub fn is_computing(&self) -> bool {
        self.off_core_ms().is_none_or(|ms| 2.0 * ms < self.ms)
    }
}

impl Process {
    /// How much one of the totals grew, and in how many seconds.
    pub fn growth(&self, total: fn(&Usage) -> Option<f64>, during: Interval) -> Option<(f64, f64)> {
        let mut within = self.usage.iter().filter(|usage| during.contains(1e3 * usage.at));
        let (first, last) = (within.next()?, within.next_back()?);
        Some((total(last)? - total(first)?, last.at - first.at))
    }
}
