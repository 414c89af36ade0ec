//! Running totals of a recording's steps, so that its figures never read them all again.

use std::collections::BTreeMap;

use super::rhythm::{MOST_WARMUP_STEPS, Rhythm, SETTLING_MS};
use super::span::Stage;
use super::step::Step;

/// The warm-up depends on how long the run turns out to be, so there are totals for each that it may have.
pub struct RunningTotals {
    pub rhythm: Rhythm,
    trainers: Vec<FirstSteps>,
    after_first_steps: Totals,
    /// Only where that is longer than the first steps.
    after_first_epoch: Totals,
}

#[derive(Clone, Default)]
struct FirstSteps {
    held: Vec<Step>,
    /// How many came within `SETTLING_MS`.
    settling: usize,
    of_all: usize,
}

#[derive(Clone, Default)]
pub struct Totals {
    pub steps: usize,
    pub epoch_starts: usize,
    pub skipped_steps: usize,
    pub samples: f64,
    pub wall_ms: f64,
    pub loader_wait_ms: f64,
    pub own_ms: f64,
    pub interlude_ms: f64,
    pub busy_ms: f64,
    pub span_ms: f64,
    pub starved_ms: f64,
    pub idle_ms: f64,
    /// Parts of that.
    pub idle_in_host_work_ms: f64,
    pub idle_in_pauses_ms: f64,
    pub recording_us: f64,
    pub process_cpu_ms: Option<f64>,
    pub most_ready_batches: usize,
    pub stage_ms: BTreeMap<Stage, f64>,
    /// By trainer and worker.
    pub worker_ms: BTreeMap<(usize, usize), f64>,
    /// When some trainer's step was on the device, and when some trainer's device lane was running.
    pub on_device: Union,
    pub running: Union,
}

impl RunningTotals {
    pub fn new(trainers: usize, rhythm: Rhythm) -> Self {
        let (after_first_steps, after_first_epoch) = Default::default();
        Self { rhythm, trainers: vec![FirstSteps::default(); trainers], after_first_steps, after_first_epoch }
    }

    pub fn add(&mut self, step: &Step) {
        let first = &mut self.trainers[step.trainer];
        first.of_all += 1;
        if first.held.len() < MOST_WARMUP_STEPS {
            first.held.push(step.clone());
            first.settling += usize::from(step.start_ms - first.held[0].start_ms < SETTLING_MS);
        } else {
            self.after_first_steps.add(step);
        }
        if self.rhythm.epoch > MOST_WARMUP_STEPS && first.of_all > self.rhythm.epoch {
            self.after_first_epoch.add(step);
        }
    }

    pub fn steps(&self, trainer: usize) -> usize {
        self.trainers[trainer].of_all
    }

    pub fn warmup_steps(&self, trainer: usize) -> usize {
        self.rhythm.warmup_steps(self.steps(trainer), self.trainers[trainer].settling)
    }

    pub fn after_warmup(&self) -> Totals {
        if self.warmup_steps(0) > MOST_WARMUP_STEPS {
            return self.after_first_epoch.clone();
        }
        let mut totals = self.after_first_steps.clone();
        for (trainer, first) in self.trainers.iter().enumerate() {
            for step in first.held.iter().skip(self.warmup_steps(trainer)) {
                totals.add(step);
            }
        }
        totals
    }
}

impl Totals {
    fn add(&mut self, step: &Step) {
        self.steps += 1;
        self.epoch_starts += usize::from(step.batch == 0);
        self.skipped_steps += usize::from(step.skipped);
        self.samples += step.samples as f64;
        self.wall_ms += step.wall_ms;
        self.loader_wait_ms += step.loader_wait_ms;
        self.own_ms += step.own_ms();
        self.busy_ms += step.gpu_busy_ms;
        self.span_ms += step.gpu_span_ms;
        self.starved_ms += step.gpu_starved_ms;
        self.idle_ms += step.gpu_idle_ms;
        let [in_host_work_ms, in_pause_ms] = step.idle_in_interlude_ms();
        self.idle_in_host_work_ms += in_host_work_ms;
        self.idle_in_pauses_ms += in_pause_ms;
        self.interlude_ms += step.interlude_ms();
        self.recording_us += step.recording_us;
        self.most_ready_batches = self.most_ready_batches.max(step.ready_batches);
        if let Some(cpu_ms) = step.process_cpu_ms {
            *self.process_cpu_ms.get_or_insert(0.0) += cpu_ms;
        }
        for span in &step.load.spans {
            *self.stage_ms.entry(span.stage).or_default() += span.ms();
            if let Some(worker) = step.worker {
                *self.worker_ms.entry((step.trainer, worker)).or_default() += span.ms();
            }
        }
        self.on_device.add(step.gpu_begin_ms, step.gpu_end_ms());
        self.running.add(step.gpu_end_ms() - step.device_lane_ms(), step.gpu_end_ms());
    }
}

/// The length of a union of intervals that arrive in roughly the order of time.
#[derive(Clone, Default)]
pub struct Union {
    /// Disjoint and sorted.
    recent: Vec<(f64, f64)>,
    /// The length of intervals too old for a new one to reach.
    settled_ms: f64,
}

impl Union {
    const RECENT: usize = 2048;

    pub fn add(&mut self, start_ms: f64, end_ms: f64) {
        let first = self.recent.partition_point(|&(_, end)| end < start_ms);
        let after = self.recent.partition_point(|&(start, _)| start <= end_ms).max(first);
        let touched = self.recent[first..after].iter();
        let merged =
            touched.fold((start_ms, end_ms), |(start, end), other| (start.min(other.0), end.max(other.1)));
        self.recent.splice(first..after, [merged]);
        if self.recent.len() > Self::RECENT {
            self.settled_ms +=
                self.recent.drain(..Self::RECENT / 2).map(|(start, end)| end - start).sum::<f64>();
        }
    }

    pub fn ms(&self) -> f64 {
        self.settled_ms + self.recent.iter().map(|(start, end)| end - start).sum::<f64>()
    }
}

/// Zero rather than NaN when nothing was measured, as a coarse clock can make happen.
pub fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_union_merges_what_touches_and_remembers_what_it_lets_go() {
        let mut union = Union::default();
        for (start, end) in [(0.0, 1.0), (5.0, 6.0), (2.0, 3.0), (2.5, 5.5)] {
            union.add(start, end);
        }
        assert_eq!(union.ms(), 5.0);
        (5..10_005).for_each(|index| union.add(2.0 * f64::from(index), 2.0 * f64::from(index) + 1.0));
        assert_eq!(union.ms(), 10_005.0);
    }
}
