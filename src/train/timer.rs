//! The trainer's stopwatch. A step's host times are known when it is submitted and its device times
//! only later, so steps wait here until both are in.

use std::collections::VecDeque;

use crate::device::Finished;
use crate::diagnosis::{Away, GapSplitter, Step};
use crate::loader::BatchOrigin;
use crate::platform::{now_ms, process_cpu_ms, slept_at_ms, tick_ms};

#[derive(Default)]
pub struct StepTimer {
    trainer: usize,
    /// How many times the settings have changed.
    revision: usize,
    /// Where the host's lane has got to. One step ends where the next begins, so no time is hidden.
    boundary_ms: f64,
    boundary_cpu_ms: Option<f64>,
    lap_start_ms: f64,
    restarted: bool,
    /// The step that has yet to be submitted.
    current: Step,
    /// Submitted steps, each with whether the timer restarted before it.
    unfinished: VecDeque<(Step, bool)>,
    finished: VecDeque<Finished>,
    splitter: GapSplitter,
    recording_us: f64,
}

impl StepTimer {
    pub fn new(trainer: usize) -> Self {
        let mut timer = Self { trainer, splitter: GapSplitter::new(tick_ms()), ..Self::default() };
        timer.restart();
        timer
    }

    /// Leaves the time since the last step to no step, as after a pause. Nothing may be in flight.
    pub fn restart(&mut self) {
        // A long stall before this is then not taken for a sleep in the next step.
        slept_at_ms();
        self.reopen_step();
        (self.restarted, self.recording_us, self.current) = (true, 0.0, Step::default());
    }

    pub fn next_revision(&mut self) -> usize {
        self.revision += 1;
        self.revision
    }

    pub fn lap_start_ms(&self) -> f64 {
        self.lap_start_ms
    }

    /// Ends a lap that counts as the step's other time.
    pub fn skip_lap(&mut self) {
        self.lap_ms();
    }

    pub fn did_host_work(&mut self) {
        self.current.host_work_ms = self.lap_ms();
    }

    pub fn paused(&mut self) {
        self.current.pause_ms = self.lap_ms();
    }

    pub fn delivered(&mut self, step: u64, samples: usize, origin: BatchOrigin) {
        let BatchOrigin { epoch, index, worker, load, ready_batches } = origin;
        let (start_ms, loader_wait_ms) = (self.lap_start_ms, self.lap_ms());
        let identity = Step {
            trainer: self.trainer,
            revision: self.revision,
            step,
            epoch,
            ..std::mem::take(&mut self.current)
        };
        self.current =
            Step { batch: index, samples, worker, load, ready_batches, start_ms, loader_wait_ms, ..identity };
    }

    pub fn uploaded(&mut self) {
        self.current.upload_ms = self.lap_ms();
    }

    pub fn submitted(&mut self) {
        self.current.submit_ms = self.lap_ms();
        self.unfinished.push_back((std::mem::take(&mut self.current), std::mem::take(&mut self.restarted)));
    }

    pub fn uncollected(&self) -> usize {
        self.unfinished.len() - self.finished.len()
    }

    pub fn finished(&mut self, finished: Finished) {
        self.finished.push_back(finished);
    }

    /// Ends the host's part of the latest step, whose last lap was a wait for the device.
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

    /// Starts a wait, which the next `close_step` adds to the latest step's GPU wait. A wait for a
    /// batch that was given up in between belongs to no step.
    pub fn reopen_step(&mut self) {
        self.skip_lap();
        (self.boundary_ms, self.boundary_cpu_ms) = (self.lap_start_ms, process_cpu_ms());
    }

    /// The steps whose two lanes are complete.
    pub fn take_steps(&mut self) -> Vec<Step> {
        let (slept_at_ms, splitter) = (slept_at_ms(), &mut self.splitter);
        let complete = |((mut step, restarted), finished)| {
            add_device_lane(&mut step, &finished, restarted, splitter);
            step.set_aside_if_before(slept_at_ms, Away::Asleep);
            step
        };
        self.unfinished.drain(..self.finished.len()).zip(self.finished.drain(..)).map(complete).collect()
    }

    /// The time since the step was closed has gone on recording.
    pub fn recorded(&mut self) {
        self.recording_us += 1e3 * (now_ms() - self.lap_start_ms);
    }

    /// The time since the last call.
    fn lap_ms(&mut self) -> f64 {
        let start_ms = std::mem::replace(&mut self.lap_start_ms, now_ms());
        self.lap_start_ms - start_ms
    }
}

/// After a restart of both lanes, the device's begins where the host's does.
fn add_device_lane(step: &mut Step, finished: &Finished, restarted: bool, splitter: &mut GapSplitter) {
    let held_ms = finished.held_ms.min(step.submit_ms);
    step.submit_ms -= held_ms;
    step.gpu_wait_ms += held_ms;
    let hand_over_ms = step.upload_ms + finished.first_submit_ms;
    let gap_ms = match finished.gap_ms.filter(|_| !restarted) {
        Some(gap_ms) => gap_ms.max(0.0),
        // The clocks are aligned only roughly, but a step cannot begin before it is handed over.
        None => {
            step.interlude_ms() + (finished.begin_ms - step.start_ms).max(step.loader_wait_ms + hand_over_ms)
        }
    };
    step.gpu_begin_ms = finished.begin_ms;
    step.gpu_busy_ms = finished.busy_ms;
    step.gpu_span_ms = finished.span_ms.max(finished.busy_ms);
    splitter.split(step, gap_ms, hand_over_ms);
    step.estimated = finished.estimated;
    step.loss = Some(finished.loss).filter(|loss| loss.is_finite());
    step.loss_scale = finished.loss_scale;
    step.skipped = finished.skipped;
}
