//! A job's steps under one set of facts, in bounded memory.

use std::collections::VecDeque;

use super::facts::Facts;
use super::pace::Pace;
use super::rhythm::Rhythm;
use super::span::Stage;
use super::step::Step;
use super::totals::{RunningTotals, Totals, ratio};

/// Costs come from the latest steps: those of this long, but no fewer and no more than this many.
const RECENT_MS: f64 = 5000.0;
const LEAST_RECENT_STEPS: usize = 256;
const MOST_RECENT_STEPS: usize = 2048;
const RECENT_STARTS: usize = 64;

pub struct Recording {
    pub facts: Facts,
    recent: VecDeque<Step>,
    /// Whether `recent` has every step.
    is_whole: bool,
    /// How long the latest workers took to start.
    starts_ms: VecDeque<f64>,
    /// Pauses may be too far apart for one to be among the recent steps.
    pauses: usize,
    paused_ms: f64,
    totals: RunningTotals,
    pace: Pace,
}

impl Recording {
    pub fn new(facts: Facts) -> Self {
        let mut rhythm = Rhythm::of(facts.loader.as_ref());
        rhythm.is_warm = facts.is_warm;
        let totals = RunningTotals::new(facts.trainers, rhythm);
        Self {
            facts,
            recent: VecDeque::new(),
            is_whole: true,
            starts_ms: VecDeque::new(),
            pauses: 0,
            paused_ms: 0.0,
            totals,
            pace: Pace::new(),
        }
    }

    pub fn push(&mut self, step: &Step) {
        self.totals.add(step);
        if step.trainer == 0 {
            self.pace.push(step);
        }
        if let Some(start) = step.load.spans.first().filter(|span| span.stage == Stage::Starting) {
            self.starts_ms.truncate(RECENT_STARTS - 1);
            self.starts_ms.push_front(start.ms());
        }
        self.pauses += usize::from(step.pause_ms > 0.0);
        self.paused_ms += step.pause_ms;
        let is_old = self.recent.front().is_some_and(|oldest| oldest.start_ms < step.start_ms - RECENT_MS);
        let most = if is_old { LEAST_RECENT_STEPS } else { MOST_RECENT_STEPS };
        if self.recent.len() >= most {
            self.recent.pop_front();
            self.is_whole = false;
        }
        self.recent.push_back(step.clone());
    }

    /// The first trainer's.
    pub fn steps(&self) -> usize {
        self.totals.steps(0)
    }

    /// Whether the device's timestamps have turned out to be of no use.
    pub fn is_mostly_estimated(&self) -> bool {
        self.recent.len() >= 4
            && self.recent.iter().filter(|step| step.estimated).count() * 2 > self.recent.len()
    }

    pub(super) fn rhythm(&self) -> Rhythm {
        self.totals.rhythm
    }

    /// The first trainer's.
    pub(super) fn warmup_steps(&self) -> usize {
        self.totals.warmup_steps(0)
    }

    /// Of every step after the warm-up.
    pub(super) fn totals(&self) -> Totals {
        self.totals.after_warmup()
    }

    pub(super) fn spread(&self) -> Option<f64> {
        self.pace.spread(self.warmup_steps(), self.rhythm())
    }

    pub(super) fn recent(&self) -> Vec<&Step> {
        self.recent.iter().collect()
    }

    pub(super) fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// The recent steps that are counted.
    pub(super) fn recent_after_warmup(&self) -> Vec<&Step> {
        let counted = |trainer| self.totals.steps(trainer) - self.totals.warmup_steps(trainer);
        let mut left: Vec<_> = (0..self.facts.trainers).map(counted).collect();
        let mut steps = Vec::new();
        for step in self.recent.iter().rev() {
            if left[step.trainer] > 0 {
                left[step.trainer] -= 1;
                steps.push(step);
            }
        }
        steps.reverse();
        steps
    }

    /// 0 until there has been one.
    pub(super) fn mean_pause_ms(&self) -> f64 {
        ratio(self.paused_ms, self.pauses as f64)
    }

    pub(super) fn worker_starts_ms(&self) -> impl Iterator<Item = f64> {
        self.starts_ms.iter().copied()
    }
}
