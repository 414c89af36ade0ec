//! A history has only a sum for each stack of a stretch. Laid end to end, those read as a recording's samples do.

use serde::Deserialize;
use serde_json::Value;

use super::format::{Sample, Stacks, Usage};
use super::frame::{Frame, Mark};
use super::timeline::Timeline;
use super::{Sampling, Setting};
use crate::analysis::{Interval, ratio};
use crate::finding::Place;
use crate::trace::probe::device_clock::DeviceClock;
use crate::trace::probe::history::{History, Stretch};
use crate::wall_clock::Part;

/// A history's stacks have these processes: the loop's, and one for all workers of each loader.
const LOOP: usize = 0;
const WORKERS: usize = 1;
const VALIDATION_WORKERS: usize = 2;

/// In a file it is a list, in this order.
#[derive(Clone, Copy, Deserialize)]
pub struct MergedSample {
    at: At,
    stack: usize,
    count: usize,
    ms: f64,
    on_core_ms: Option<f64>,
    process_ms: f64,
    /// The part in which the GPU had nothing to do.
    dry_ms: f64,
    has_collected: bool,
}

/// What the loop was at, or else who was sampled.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum At {
    Waiting,
    Validation,
    Pause,
    Step,
    Thread,
    Worker,
    ValidationWorker,
}

pub struct Merged {
    pub(super) stacks: Stacks,
    timeline: Timeline,
    dry: Vec<Interval>,
    /// One for each stretch, with no gaps.
    pub times: Vec<Interval>,
}

impl Merged {
    /// `None` if the file is damaged. `steps` has a count for each stretch.
    pub fn of(header: &Value, history: &History, steps: &[f64]) -> Option<Self> {
        let mut stacks = Stacks::read(header).filter(|it| it.processes.len() > VALIDATION_WORKERS)?;
        let is_sound = |it: &MergedSample| it.stack < stacks.stacks.len() && (0.0..1e12).contains(&it.ms);
        if !history.stretches.iter().flat_map(|it| &it.samples).all(is_sound) {
            return None;
        }
        stacks.processes[LOOP].threads = vec![Vec::new(), Vec::new()];
        let validation_loaders = history.validation.into_iter().collect();
        let timeline = Timeline { validation_loaders, has_seen_a_round: true, ..Timeline::default() };
        let mut merged = Self { stacks, timeline, dry: Vec::new(), times: Vec::new() };
        for (stretch, &steps) in history.stretches.iter().zip(steps) {
            let start = merged.timeline.window.end;
            merged.add_the_loop(stretch, history.is_from_outside());
            let time = Interval { start, end: merged.timeline.window.end };
            merged.add_helpers(stretch, time);
            merged.times.push(time);
            merged.timeline.counted_steps.push((time, steps));
            merged.timeline.validation_wait_ms += 1e3 * stretch.validation_waited;
        }
        Some(merged)
    }

    pub fn window(&self) -> Interval {
        self.timeline.window
    }

    pub fn clock(&self) -> DeviceClock {
        DeviceClock::of_dry_times(self.dry.clone())
    }

    pub fn has_updates(&self) -> bool {
        self.stacks.update_stack.is_some()
    }

    /// The line of the user's own at which the loop has stood for all of a stretch, if there is one.
    pub fn standing_in(&self, stretch: &Stretch) -> Option<Place> {
        let of_the_loop =
            stretch.samples.iter().filter(|it| matches!(it.at, At::Waiting | At::Pause | At::Step));
        let mut places = of_the_loop.filter(|it| it.stack < self.stacks.stacks.len()).map(|it| {
            self.stacks.frames_of(it.stack).into_iter().rfind(|frame| frame.is_own()).map(Frame::place)
        });
        let first = places.next()?;
        if places.all(|place| place == first) { first } else { None }
    }

    /// `window` must begin and end with a stretch.
    pub fn sampling<'a>(
        &self,
        window: Interval,
        setting: Setting,
        clock: Option<&'a DeviceClock>,
    ) -> Option<Sampling<'a>> {
        let window = after(window.start, window.end)?;
        Sampling::over(&self.stacks, Timeline { window, ..self.timeline.clone() }, setting, clock)
    }

    /// The waiting was timed exactly, and the other samples share the rest.
    fn add_the_loop(&mut self, stretch: &Stretch, is_from_outside: bool) {
        let mut samples = stretch.samples.clone();
        if is_from_outside {
            for sample in samples.iter_mut().filter(|it| it.at == At::Step && self.validates(it.stack)) {
                sample.at = At::Validation;
            }
        }
        let ms_at = |at: At| samples.iter().filter(|it| it.at == at).map(|it| it.ms).sum::<f64>();
        let others_ms = ms_at(At::Validation) + ms_at(At::Pause) + ms_at(At::Step);
        let whole_ms = 1e3 * stretch.seconds;
        let waited_ms = if others_ms > 0.0 { (1e3 * stretch.waited).min(whole_ms) } else { whole_ms };

        let start = self.timeline.window.end;
        for sample in samples.iter().filter(|it| it.at == At::Waiting) {
            self.add_sample(sample, sample.ms * ratio(waited_ms, ms_at(At::Waiting)));
        }
        self.timeline.window.end = self.timeline.window.end.max(start + waited_ms);
        self.timeline.known.extend(self.since(start).map(|time| (time, Part::Input)));
        self.dry.extend(after(start, start + (1e3 * stretch.starved).min(waited_ms)));

        let factor = ratio(whole_ms - waited_ms, others_ms);
        for at in [At::Validation, At::Pause, At::Step] {
            let block_start = self.timeline.window.end;
            for sample in samples.iter().filter(|it| it.at == at) {
                let (start, dry_ms) = (self.timeline.window.end, sample.dry_ms.clamp(0.0, sample.ms));
                self.add_sample(sample, factor * dry_ms);
                self.dry.extend(self.since(start));
                self.add_sample(sample, factor * (sample.ms - dry_ms));
                if at == At::Pause {
                    self.timeline.pauses.extend(self.since(start));
                }
            }
            if at == At::Validation {
                self.timeline.known.extend(self.since(block_start).map(|time| (time, Part::Validation)));
            }
        }
    }

    fn since(&self, start: f64) -> Option<Interval> {
        after(start, self.timeline.window.end)
    }

    fn add_sample(&mut self, merged: &MergedSample, ms: f64) {
        let end = self.timeline.window.end + ms;
        if end > self.timeline.window.end {
            self.timeline.window.end = end;
            self.stacks.processes[LOOP].threads[0].push(merged.as_sample(end, ms));
        }
    }

    fn add_helpers(&mut self, stretch: &Stretch, time: Interval) {
        for merged in &stretch.samples {
            let (process, thread) = match merged.at {
                At::Thread => (LOOP, 1),
                At::Worker => (WORKERS, 0),
                At::ValidationWorker => (VALIDATION_WORKERS, 0),
                _ => continue,
            };
            self.stacks.processes[process].threads[thread].push(merged.as_sample(time.end, merged.ms));
        }
        let usages = [
            (LOOP, stretch.memory_bytes, stretch.queued, stretch.disk_bytes),
            (WORKERS, stretch.worker_bytes, stretch.worker_queued, stretch.worker_disk_bytes),
        ];
        for (process, memory_bytes, queued, disk_bytes) in usages {
            let usage = &mut self.stacks.processes[process].usage;
            let queued = usage.last().and_then(|it| it.queued).unwrap_or(0.0) + queued;
            let disk_bytes = usage.last().and_then(|it| it.disk_bytes).unwrap_or(0.0) + disk_bytes;
            let at = (time.start + time.ms() / 2.0) / 1e3;
            usage.push(Usage { at, memory_bytes, queued: Some(queued), disk_bytes: Some(disk_bytes) });
        }
    }

    /// From outside no step is seen to end, so a name has to tell, or a loader that is read without gradients.
    fn validates(&self, stack: usize) -> bool {
        let frames = self.stacks.frames_of(stack);
        let updating = self.stacks.update_stack.map(|it| self.stacks.frames_of(it)).unwrap_or_default();
        let is_named = |frame: &&Frame| {
            frame.is_named_as_validating() && !updating.iter().any(|it| it.is_of_the_function_of(frame))
        };
        let mut without_gradients = frames.iter().skip_while(|frame| !frame.has(Mark::NoGrad));
        frames.iter().any(is_named) || without_gradients.any(|it| it.is_in("torch.utils.data.dataloader"))
    }
}

/// A sample is at its end, so one at `start` itself belongs to what came before. `None` if there is no time.
fn after(start: f64, end: f64) -> Option<Interval> {
    (start < end).then_some(Interval { start: start.next_up(), end })
}

impl MergedSample {
    fn as_sample(&self, at_ms: f64, ms: f64) -> Sample {
        let factor = ratio(ms, self.ms);
        Sample {
            stack: self.stack,
            at_ms,
            ms,
            on_core_ms: self.on_core_ms.map(|ms| factor * ms),
            process_ms: factor * self.process_ms,
            has_collected: self.has_collected,
            is_close: false,
            merged: self.count.min(1 << 24),
        }
    }

    pub fn validates(&self) -> bool {
        self.at == At::Validation
    }
}
