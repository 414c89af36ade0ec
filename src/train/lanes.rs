//! The trainer's stopwatch. A step's host times are known when it is submitted and its device times
//! only later, so steps wait here until both are in.

use std::collections::VecDeque;

use crate::device::Finished;
use crate::platform::{now_ms, process_cpu_ms, slept_at_ms};
use crate::profile::{Away, Step};

pub struct Lanes {
    /// Where the host's lane has got to. One step ends where the next begins, so no time is hidden.
    boundary_ms: f64,
    boundary_cpu_ms: Option<f64>,
    lap_start_ms: f64,
    restarted: bool,
    /// Submitted steps, each with whether the lanes restarted before it.
    unfinished: VecDeque<(Step, bool)>,
    finished: VecDeque<Finished>,
    recording_us: f64,
}

impl Lanes {
    pub fn new() -> Self {
        // A long stall before this is then not taken for a sleep in the first step.
        slept_at_ms();
        let now_ms = now_ms();
        Self {
            boundary_ms: now_ms,
            boundary_cpu_ms: process_cpu_ms(),
            lap_start_ms: now_ms,
            restarted: true,
            unfinished: VecDeque::new(),
            finished: VecDeque::new(),
            recording_us: 0.0,
        }
    }

    /// Leaves the time since the last step to no step, as after a pause. Nothing may be in flight.
    pub fn restart(&mut self) {
        *self = Self::new();
    }

    /// The time since the last call.
    pub fn lap_ms(&mut self) -> f64 {
        let start_ms = std::mem::replace(&mut self.lap_start_ms, now_ms());
        self.lap_start_ms - start_ms
    }

    pub fn lap_start_ms(&self) -> f64 {
        self.lap_start_ms
    }

    pub fn submitted(&mut self, step: Step) {
        self.unfinished.push_back((step, std::mem::take(&mut self.restarted)));
    }

    pub fn in_flight(&self) -> usize {
        self.unfinished.len() - self.finished.len()
    }

    pub fn finished(&mut self, finished: Finished) {
        self.finished.push_back(finished);
    }

    /// Ends the host's part of the latest step, whose last lap was a wait for the GPU.
    pub fn close_step(&mut self) {
        let gpu_wait_ms = self.lap_ms();
        let wall_ms = self.lap_start_ms - std::mem::replace(&mut self.boundary_ms, self.lap_start_ms);
        let cpu_before = std::mem::replace(&mut self.boundary_cpu_ms, process_cpu_ms());
        let Some((step, _)) = self.unfinished.back_mut() else { return };
        step.wall_ms += wall_ms;
        step.gpu_wait_ms += gpu_wait_ms;
        let parts_ms = step.loader_wait_ms + step.upload_ms + step.submit_ms + step.gpu_wait_ms;
        step.other_ms = (step.wall_ms - parts_ms).max(0.0);
        if let (Some(before), Some(after)) = (cpu_before, self.boundary_cpu_ms) {
            *step.process_cpu_ms.get_or_insert(0.0) += after - before;
        }
        step.recording_us += std::mem::take(&mut self.recording_us);
    }

    /// Starts a drain, which the next `close_step` adds to the latest step's GPU wait. A wait for a
    /// batch that was given up in between belongs to no step.
    pub fn reopen_step(&mut self) {
        self.lap_ms();
        (self.boundary_ms, self.boundary_cpu_ms) = (self.lap_start_ms, process_cpu_ms());
    }

    /// Hands over each step whose two lanes are complete, and times that as the cost of recording.
    pub fn record(&mut self, mut take: impl FnMut(Step)) {
        while let Some(finished) = self.finished.pop_front()
            && let Some((mut step, restart)) = self.unfinished.pop_front()
        {
            step.account(&finished, restart);
            step.set_aside_if_before(slept_at_ms(), Away::Asleep);
            take(step);
        }
        self.recording_us += 1e3 * (now_ms() - self.lap_start_ms);
    }
}
