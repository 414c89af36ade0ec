//! A whole run in bounded memory: means over stretches of steps that double in length as it grows.

use crate::diagnosis::{Away, Step};

const MOST_STRETCHES: usize = 256;

/// One trainer's steps.
#[derive(Clone, Debug)]
pub struct Trend {
    stretches: Vec<Stretch>,
    steps_each: u64,
}

/// Sums over steps in a row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stretch {
    pub first_step: u64,
    pub steps: u64,
    pub busy_ms: f64,
    pub starved_ms: f64,
    pub idle_ms: f64,
    /// The parts of that which went on host work and on pauses.
    pub interlude_ms: [f64; 2],
    pub loader_wait_ms: f64,
    /// Of its first and its last step.
    pub epochs: [u32; 2],
    /// Why a step was set aside, and how many were not.
    pub away: Option<Away>,
    timed_steps: u64,
    /// The step that took longest, which a mean would hide.
    pub slowest_step: u64,
    pub slowest_ms: f64,
    samples: f64,
    loss: f64,
    losses: u64,
}

impl Default for Trend {
    fn default() -> Self {
        Self { stretches: Vec::new(), steps_each: 1 }
    }
}

impl Trend {
    pub fn push(&mut self, step: &Step) {
        let step = Stretch::of(step);
        match self.stretches.last_mut() {
            Some(last) if last.steps < self.steps_each => *last = last.and(step),
            _ => self.stretches.push(step),
        }
        if self.stretches.len() > MOST_STRETCHES {
            self.stretches = self.thinned(MOST_STRETCHES);
            self.steps_each *= 2;
        }
    }

    pub fn stretches(&self) -> &[Stretch] {
        &self.stretches
    }

    /// The same steps in at most `most` stretches.
    pub fn thinned(&self, most: usize) -> Vec<Stretch> {
        let groups = self.stretches.chunks(self.stretches.len().div_ceil(most).max(1));
        groups.filter_map(|group| group.iter().copied().reduce(Stretch::and)).collect()
    }

    /// The first step, and the one after the last.
    pub fn steps(&self) -> std::ops::Range<u64> {
        let end = self.stretches.last().map_or(0, Stretch::end_step);
        self.stretches.first().map_or(0, |first| first.first_step)..end
    }
}

impl Stretch {
    pub fn of(step: &Step) -> Self {
        let timed = |figure: f64| if step.away.is_none() { figure } else { 0.0 };
        Self {
            first_step: step.step,
            steps: 1,
            busy_ms: timed(step.gpu_busy_ms),
            starved_ms: timed(step.gpu_starved_ms),
            idle_ms: timed(step.gpu_idle_ms),
            interlude_ms: step.idle_in_interlude_ms().map(timed),
            loader_wait_ms: timed(step.loader_wait_ms),
            epochs: [step.epoch; 2],
            away: step.away,
            timed_steps: step.away.is_none().into(),
            slowest_step: step.step,
            slowest_ms: timed(step.device_lane_ms()),
            samples: timed(step.samples as f64),
            loss: step.loss.unwrap_or(0.0).into(),
            losses: step.loss.is_some().into(),
        }
    }

    pub fn and(self, later: Self) -> Self {
        let slowest = if later.slowest_ms > self.slowest_ms { later } else { self };
        Self {
            loader_wait_ms: self.loader_wait_ms + later.loader_wait_ms,
            epochs: [self.epochs[0], later.epochs[1]],
            away: self.away.or(later.away),
            timed_steps: self.timed_steps + later.timed_steps,
            slowest_step: slowest.slowest_step,
            slowest_ms: slowest.slowest_ms,
            first_step: self.first_step,
            steps: self.steps + later.steps,
            busy_ms: self.busy_ms + later.busy_ms,
            starved_ms: self.starved_ms + later.starved_ms,
            idle_ms: self.idle_ms + later.idle_ms,
            interlude_ms: [0, 1].map(|part| self.interlude_ms[part] + later.interlude_ms[part]),
            samples: self.samples + later.samples,
            loss: self.loss + later.loss,
            losses: self.losses + later.losses,
        }
    }

    /// False if all of its steps were set aside, as in a hidden tab.
    pub fn is_timed(&self) -> bool {
        self.timed_steps > 0
    }

    /// Busy, starved, idle and loader wait, for one step.
    pub fn means_ms(&self) -> [f64; 4] {
        [self.busy_ms, self.starved_ms, self.idle_ms, self.loader_wait_ms]
            .map(|ms| ms / self.timed_steps.max(1) as f64)
    }

    pub fn mean_interlude_ms(&self) -> [f64; 2] {
        self.interlude_ms.map(|ms| ms / self.timed_steps.max(1) as f64)
    }

    pub fn end_step(&self) -> u64 {
        self.first_step.saturating_add(self.steps)
    }

    pub fn middle_step(&self) -> f64 {
        self.first_step as f64 + ((self.steps - 1) / 2) as f64
    }

    /// `part_ms` as a share of the device's time.
    pub fn share(&self, part_ms: f64) -> f64 {
        let whole_ms = self.busy_ms + self.starved_ms + self.idle_ms;
        if whole_ms > 0.0 { part_ms / whole_ms } else { 0.0 }
    }

    pub fn images_per_s(&self) -> f64 {
        1e3 * self.share(self.samples)
    }

    pub fn mean_loss(&self) -> Option<f64> {
        (self.losses > 0).then(|| self.loss / self.losses as f64)
    }
}
