//! A job's steps under one set of facts, in bounded memory.

use std::collections::VecDeque;

use super::facts::Facts;
use super::step::Step;
use super::totals::{RunningTotals, Totals, warmup_steps};

/// Costs come from this many of the latest steps.
const RECENT_STEPS: usize = 256;

pub struct Recording {
    pub facts: Facts,
    recent: VecDeque<Step>,
    totals: RunningTotals,
}

impl Recording {
    pub fn new(facts: Facts) -> Self {
        Self { facts, recent: VecDeque::new(), totals: RunningTotals::new(facts.trainers) }
    }

    pub fn push(&mut self, step: &Step) {
        self.totals.add(step);
        if self.recent.len() == RECENT_STEPS {
            self.recent.pop_front();
        }
        self.recent.push_back(step.clone());
    }

    /// The steps of the trainer that has run the most.
    pub fn steps(&self) -> usize {
        self.totals.steps()
    }

    /// Whether the device's timestamps have turned out to be of no use.
    pub fn is_mostly_estimated(&self) -> bool {
        let totals = self.totals();
        totals.steps >= 4 && totals.estimated_steps * 2 > totals.steps
    }

    /// Of every step after the warm-up.
    pub(super) fn totals(&self) -> Totals {
        self.totals.after_warmup()
    }

    /// The latest steps, and how many of the first of them are warm-up.
    pub(super) fn recent(&self) -> (Vec<&Step>, usize) {
        let holds_the_start = self.steps() * self.facts.trainers <= RECENT_STEPS;
        let warmup = if holds_the_start { warmup_steps(self.steps()) * self.facts.trainers } else { 0 };
        (self.recent.iter().collect(), warmup.min(self.recent.len()))
    }
}
