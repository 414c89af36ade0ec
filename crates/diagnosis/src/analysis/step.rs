//! One step's times. The host and the device run side by side, so each has a lane of its own whose
//! parts add up; one stack of both would count time twice.

use serde::{Deserialize, Serialize};

use super::span::{Interval, Load};

/// In a report, moments (`start_ms`, `gpu_begin_ms`, those in `load`) count from the run's beginning.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    pub trainer: usize,
    pub step: u64,
    pub epoch: u32,
    /// The batch's index in the epoch's sampler order.
    pub batch: usize,
    pub samples: usize,
    pub worker: Option<usize>,
    /// `None` in a dry run, and for the step whose loss was no longer a number.
    pub loss: Option<f32>,

    pub wall_ms: f64,
    pub loader_wait_ms: f64,
    pub upload_ms: f64,
    pub submit_ms: f64,
    pub gpu_wait_ms: f64,
    pub other_ms: f64,
    /// The parts of `other_ms` that the settings of these names simulate. They end, in this order, at `start_ms`.
    pub host_work_ms: f64,
    pub pause_ms: f64,

    pub gpu_busy_ms: f64,
    pub gpu_starved_ms: f64,
    pub gpu_idle_ms: f64,

    /// When the trainer asked for the batch. The host's parts follow in the order above.
    pub start_ms: f64,
    pub gpu_begin_ms: f64,
    /// From `gpu_begin_ms` to the step's end: busy, and in eager mode the gaps between its submits.
    pub gpu_span_ms: f64,
    /// The device's times are estimated from submit and completion.
    pub estimated: bool,
    /// How many changes of settings came before this step.
    pub revision: usize,
    /// Loaded batches that were still waiting after this one was taken.
    pub ready_batches: usize,
    /// CPU time of the whole process during `wall_ms`, where the platform tells it.
    pub process_cpu_ms: Option<f64>,
    /// What recording earlier steps cost the trainer.
    pub recording_us: f64,
    pub loss_scale: Option<f32>,
    /// A gradient overflowed, so the weights were left alone.
    pub skipped: bool,
    /// Why the step's times say nothing about the loader, and are left out of every figure.
    pub away: Option<Away>,
    pub load: Load,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Away {
    /// Browsers slow a hidden tab down, or freeze it.
    Hidden,
    /// The machine slept, or the program was stopped from outside.
    Asleep,
}

impl Away {
    pub fn label(self) -> String {
        match self {
            Self::Hidden => t!(away_hidden),
            Self::Asleep => t!(away_asleep),
        }
    }
}

impl Step {
    /// Marks the step if any of it, or the loading of its batch, began before `moment_ms`.
    /// Its waiting is then no longer put down to the loader, and both lanes still add up.
    pub fn set_aside_if_before(&mut self, moment_ms: f64, why: Away) {
        let on_device_ms = self.gpu_end_ms() - self.device_lane_ms();
        if self.start_ms.min(self.load.queued_ms).min(on_device_ms) < moment_ms {
            self.away.get_or_insert(why);
            self.other_ms += std::mem::take(&mut self.loader_wait_ms);
            self.gpu_idle_ms += std::mem::take(&mut self.gpu_starved_ms);
        }
    }

    /// The time since the step before ended on the device.
    pub fn device_lane_ms(&self) -> f64 {
        self.gpu_busy_ms + self.gpu_starved_ms + self.gpu_idle_ms
    }

    pub fn gpu_end_ms(&self) -> f64 {
        self.gpu_begin_ms + self.gpu_span_ms
    }

    /// From when the trainer had the batch, until it had submitted the step.
    pub fn hand_over(&self) -> Interval {
        let start = self.start_ms + self.loader_wait_ms;
        Interval { start, end: start + self.upload_ms + self.submit_ms }
    }

    /// The trainer's own time, when it neither waits, loads nor simulates a cost.
    pub fn own_ms(&self) -> f64 {
        self.upload_ms + self.submit_ms + (self.other_ms - self.interlude_ms()).max(0.0)
    }

    pub fn interlude_ms(&self) -> f64 {
        self.host_work_ms + self.pause_ms
    }

    /// The parts of `gpu_idle_ms` that went on host work and on a pause. Work beside a busy device is in neither.
    pub fn idle_in_interlude_ms(&self) -> [f64; 2] {
        let gap_ms = (self.gpu_idle_ms - (self.gpu_span_ms - self.gpu_busy_ms)).max(0.0);
        let pause_ms = self.pause_ms.min(gap_ms);
        [self.host_work_ms.min(gap_ms - pause_ms), pause_ms]
    }

    /// Counts moments from `origin_ms` and rounds to microseconds, keeping the host's sum exact.
    pub fn tidy(&mut self, origin_ms: f64) {
        let spans = self.load.spans.iter_mut().flat_map(|span| [&mut span.start_ms, &mut span.end_ms]);
        for moment in spans.chain([&mut self.load.queued_ms, &mut self.start_ms, &mut self.gpu_begin_ms]) {
            *moment = rounded(*moment - origin_ms);
        }
        let cpu = self.process_cpu_ms.iter_mut().chain(&mut self.load.cpu_ms);
        for duration in cpu.chain([
            &mut self.loader_wait_ms,
            &mut self.upload_ms,
            &mut self.submit_ms,
            &mut self.gpu_wait_ms,
            &mut self.other_ms,
            &mut self.host_work_ms,
            &mut self.pause_ms,
            &mut self.gpu_busy_ms,
            &mut self.gpu_starved_ms,
            &mut self.gpu_idle_ms,
            &mut self.gpu_span_ms,
            &mut self.recording_us,
        ]) {
            *duration = rounded(*duration);
        }
        self.wall_ms = rounded(
            self.loader_wait_ms + self.gpu_wait_ms + (self.upload_ms + self.submit_ms + self.other_ms),
        );
    }
}

fn rounded(ms: f64) -> f64 {
    (ms * 1e3).round() / 1e3
}
