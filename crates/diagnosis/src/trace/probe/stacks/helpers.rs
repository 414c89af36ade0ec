//! The workers and threads that load for the loop: when any was busy, and with what.

use super::format::{Process, Sample, Stacks};
use super::frame::{Frame, Mark};
use super::moments::Moment;
use super::timeline::Timeline;
use crate::analysis::Interval;
use crate::wall_clock::Part;

/// With less than this of the closer look, the rougher samples from the timing have to do.
const LEAST_CLOSE_MS: f64 = 200.0;
/// A batch that has been loaded takes about this long to arrive.
const ARRIVING_MS: f64 = 10.0;

/// Those of the training's input, or those of the validation's.
pub struct Helpers<'a> {
    /// What they did, as well as that is known.
    pub busy: Vec<(Sample, &'a Process)>,
    pub is_rough: bool,
    mostly_compute: bool,
    /// In order, and apart.
    busy_times: Vec<Interval>,
}

impl<'a> Helpers<'a> {
    pub fn of(part: Part, stacks: &'a Stacks, timeline: &Timeline, moments: &[Moment]) -> Self {
        let is_validating_at = |ms: f64| {
            let next = moments.get(moments.partition_point(|it| it.sample.at_ms < ms));
            next.is_some_and(|moment| moment.part == Part::Validation)
        };
        let has_workers = stacks.processes.iter().any(|process| process.loader.is_some());
        let (mut timed, mut close, mut busy_times) = (Vec::new(), Vec::new(), Vec::new());
        for (number, process) in stacks.processes.iter().enumerate() {
            let is_the_loops = number == 0;
            for (thread, samples) in process.threads.iter().enumerate().skip(usize::from(is_the_loops)) {
                for &sample in samples {
                    // Another thread may be a monitor's, which sleeps, or busy with something else.
                    let hands_over = stacks.frames_of(sample.stack).iter().any(|it| it.has(Mark::HandsOver));
                    let works = sample.on_core_ms.is_some() && sample.is_computing();
                    let loads = thread == 0 || hands_over || (works && !(is_the_loops && has_workers));
                    let validates = match process.loader {
                        Some(loader) => timeline.validation_loaders.contains(&loader),
                        None => is_validating_at(sample.at_ms),
                    };
                    if !loads || validates != (part == Part::Validation) {
                        continue;
                    }
                    // A worker that holds the GIL may be caught only once it has finished, but its clock tells.
                    let is_waiting = waits_for_another(stacks, &sample);
                    if !is_waiting || works {
                        busy_times.push(sample.time());
                    }
                    if is_waiting {
                        continue;
                    } else if sample.is_close {
                        close.push((sample, process));
                    } else if timeline.window.contains(sample.at_ms) {
                        timed.push((sample, process));
                    }
                }
            }
        }
        // Merged samples do not tell when a helper was busy, so it may have been at any time.
        let busy_times =
            if timeline.step_starts_ms.is_some() { joined(busy_times) } else { vec![timeline.window] };
        let is_close = close.iter().map(|(sample, _)| sample.ms).sum::<f64>() >= LEAST_CLOSE_MS;
        let busy = if is_close { close } else { timed };
        let (mut all_ms, mut computing_ms) = (0.0, 0.0);
        for (sample, _) in &busy {
            all_ms += sample.ms;
            computing_ms += if sample.is_computing() { sample.ms } else { 0.0 };
        }
        let mostly_compute = 2.0 * computing_ms > all_ms;
        // Only code that holds the GIL is hard to catch at its line.
        Self { is_rough: mostly_compute && !is_close, mostly_compute, busy, busy_times }
    }

    /// Whether the loop's waiting in this sample is for what they were doing.
    pub fn held_up(&self, stacks: &Stacks, sample: &Sample) -> bool {
        // A batch that has arrived is fetched from a thread of the worker's, which only the GIL can delay.
        let is_fetching = stacks.frames_of(sample.stack).iter().any(|it| it.function == "rebuild_storage_fd");
        (self.mostly_compute || !is_fetching) && self.were_busy_at(sample)
    }

    /// `sample` is the loop's. Its process's CPU time tells of threads that no sample has caught.
    fn were_busy_at(&self, sample: &Sample) -> bool {
        let next = self.busy_times.partition_point(|time| time.end < sample.at_ms);
        let were_seen = self.busy_times.get(next).is_some_and(|time| time.contains(sample.at_ms));
        !self.busy.is_empty() && (were_seen || 2.0 * sample.crowded_ms() > sample.ms)
    }
}

fn joined(mut times: Vec<Interval>) -> Vec<Interval> {
    tiny_sort::unstable::sort_by(&mut times, |a, b| a.start.total_cmp(&b.start));
    let mut joined: Vec<Interval> = Vec::new();
    for Interval { start, end } in times {
        match joined.last_mut() {
            Some(last) if start <= last.end => last.end = last.end.max(end + ARRIVING_MS),
            _ => joined.push(Interval { start, end: end + ARRIVING_MS }),
        }
    }
    joined
}

/// A lock or a queue that is written in C has no frame, so there the line's call has to tell.
pub fn waits_for_another(stacks: &Stacks, sample: &Sample) -> bool {
    let may_wait =
        |innermost: &&Frame| innermost.may_wait_for_a_thread() || innermost.is_in("multiprocessing");
    let is_blocked = || !sample.is_computing() && stacks.frames_of(sample.stack).last().is_some_and(may_wait);
    stacks.stacks[sample.stack].is_waiting || is_blocked()
}

/// What the samples inside torch's fetching say of its time off a core.
#[derive(Clone, Copy, Default)]
pub struct OffCore {
    /// Other threads computed for it.
    pub helped_share: f64,
    /// Of the rest, what was spent on files.
    pub storage_share: f64,
}

impl OffCore {
    pub fn of(stacks: &Stacks, window: Interval) -> Self {
        let (mut all_ms, mut helped_ms, mut storage_ms) = (0.0, 0.0, 0.0);
        for process in &stacks.processes {
            let reads_a_disk = reads_a_disk(process, window);
            for sample in process.threads.iter().flatten().filter(|it| window.contains(it.at_ms)) {
                let frames = stacks.frames_of(sample.stack);
                if !frames.iter().any(|frame| frame.is_in("torch.utils.data._utils.fetch")) {
                    continue;
                }
                let (innermost, is_waiting) = (frames[frames.len() - 1], waits_for_another(stacks, sample));
                let is_idle = is_waiting || innermost.sleeps() || innermost.reads_a_file();
                let off_ms = sample.off_core_ms().unwrap_or(if is_idle { sample.ms } else { 0.0 });
                all_ms += off_ms;
                if !is_waiting && is_storage(innermost, reads_a_disk) {
                    storage_ms += off_ms;
                } else if !innermost.sleeps() {
                    helped_ms += off_ms.min(sample.process_ms - sample.on_core_ms.unwrap_or(0.0)).max(0.0);
                }
            }
        }
        Self {
            helped_share: crate::ratio(helped_ms, all_ms),
            storage_share: crate::ratio(storage_ms, all_ms - helped_ms),
        }
    }
}

/// A file that is mapped into memory is read with no call, so the system's count of what was read tells too.
pub fn is_storage(innermost: &Frame, reads_a_disk: bool) -> bool {
    innermost.reads_a_file() || (reads_a_disk && !innermost.sleeps())
}

pub fn reads_a_disk(process: &Process, window: Interval) -> bool {
    const LEAST_BYTES_PER_S: f64 = 1e6;
    let growth = process.growth(|usage| usage.disk_bytes, window);
    growth.is_some_and(|(bytes, seconds)| bytes > LEAST_BYTES_PER_S * seconds)
}
