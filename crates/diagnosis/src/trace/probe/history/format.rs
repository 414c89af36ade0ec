//! What `probe/loaderlab_probe/historian/trace.py` writes. Its times are in seconds.

use serde::Deserialize;

use crate::evidence::Source;
use crate::trace::probe::stacks::MergedSample;

#[derive(Deserialize)]
pub struct History {
    pub source: Source,
    pub began_s: f64,
    /// Among the loaders.
    pub training: Option<usize>,
    pub validation: Option<usize>,
    pub has_device_events: bool,
    pub stretches: Vec<Stretch>,
}

/// Sums over some time, and the least that was seen of each kind of memory.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Stretch {
    pub seconds: f64,
    pub batches: f64,
    pub updates: f64,
    /// The samples in those batches.
    pub items: f64,
    pub waited: f64,
    pub validation_waited: f64,
    /// What the GPU lost by the waiting.
    pub starved: f64,
    pub cpu_seconds: Option<f64>,
    pub queued: f64,
    pub worker_queued: f64,
    pub disk_bytes: f64,
    pub worker_disk_bytes: f64,
    pub memory_bytes: Option<f64>,
    pub worker_bytes: Option<f64>,
    /// The time for which NVML was read. The next three are parts of it.
    pub gpu_seconds: f64,
    pub gpu_busy: Option<f64>,
    pub gpu_throttled: Option<f64>,
    pub gpu_shared: Option<f64>,
    pub gpu_memory_bytes: Option<f64>,
    pub samples: Vec<MergedSample>,
}

impl History {
    pub fn is_from_outside(&self) -> bool {
        self.source == Source::Attach
    }

    pub fn total(&self, of: impl Fn(&Stretch) -> f64) -> f64 {
        self.stretches.iter().map(of).sum()
    }

    /// Of the time for which NVML has told it.
    pub fn gpu_share(&self, of: fn(&Stretch) -> Option<f64>) -> Option<f64> {
        let known = || self.stretches.iter().filter_map(|it| Some((of(it)?, it.gpu_seconds)));
        let (part, whole) = known().reduce(|sum, each| (sum.0 + each.0, sum.1 + each.1))?;
        Some(crate::ratio(part, whole).clamp(0.0, 1.0))
    }

    /// What follows the last step and the last validation is no part of the loop. It is given back.
    pub fn cut_off_the_tail(&mut self) -> Vec<Stretch> {
        let is_of_the_loop =
            |it: &Stretch| it.batches + it.updates > 0.0 || it.samples.iter().any(MergedSample::validates);
        let Some(last) = self.stretches.iter().rposition(is_of_the_loop) else { return Vec::new() };
        self.stretches.split_off(last + 1)
    }
}
