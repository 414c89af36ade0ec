//! What the step chart and the timeline are drawn from, whether the steps are our own or a trace's.

use std::collections::VecDeque;
use std::ops::Range;

use super::levels::Levels;
use super::trend::{Stretch, Trend};
use crate::diagnosis::{DeviceKind, Step};
use crate::report::Change;
use crate::trace::JobRun;

/// Steps by trainer and at several scales, so that drawing never reads them all.
pub struct StepIndex {
    /// One for each trainer.
    pub trends: Vec<Trend>,
    levels: Vec<Levels>,
    /// Where each of a trainer's held steps is among all the steps that there have been.
    positions: Vec<VecDeque<u64>>,
    count: u64,
}

/// Where in the run the user is looking. `None` follows its end.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Focus {
    pub trainer: usize,
    pub step: Option<u64>,
    /// The step after the last one in the step chart.
    pub end_step: Option<u64>,
    pub steps_per_bar: Option<u64>,
    pub timeline_end_ms: Option<f64>,
    pub timeline_span_ms: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Charted<'a> {
    pub(super) index: &'a StepIndex,
    /// The latest ones, of all trainers.
    pub steps: &'a VecDeque<Step>,
    pub focus: Focus,
    pub changes: &'a [Change],
    pub device: DeviceKind,
    pub workers: usize,
    pub prefetch_factor: usize,
    /// The loader was read to its end, so it has done nothing that is in no step.
    pub ran_dry: bool,
    pub has_simulated_costs: bool,
    /// If the steps are from a trace.
    pub job: Option<&'a JobRun>,
}

impl StepIndex {
    pub(super) fn new(trainers: usize) -> Self {
        let (trends, levels) = (vec![Trend::default(); trainers], vec![Levels::default(); trainers]);
        Self { trends, levels, positions: vec![VecDeque::new(); trainers], count: 0 }
    }

    pub(super) fn push(&mut self, step: &Step) {
        self.trends[step.trainer].push(step);
        self.levels[step.trainer].push(step);
        self.positions[step.trainer].push_back(self.count);
        self.count += 1;
    }

    pub(super) fn keep_latest(&mut self, steps: usize) {
        for held in &mut self.positions {
            held.drain(..held.partition_point(|&position| position < self.count - steps as u64));
        }
    }
}

impl<'a> Charted<'a> {
    pub fn trainers(&self) -> usize {
        self.index.trends.len()
    }

    /// The focused trainer's.
    pub fn trend(&self) -> &'a Trend {
        &self.index.trends[self.focus.trainer]
    }

    /// "GPU" or "CPU".
    pub fn device_name(&self) -> &'static str {
        self.device.name()
    }

    pub fn knows_loader_wait(&self) -> bool {
        self.job.is_none_or(|job| job.facts.knows_loader_wait)
    }

    /// One trainer's held steps in order, on either side of the first for which `is_before` no longer holds.
    pub fn split_steps<F: Fn(&Step) -> bool>(
        &self,
        trainer: usize,
        is_before: F,
    ) -> [impl DoubleEndedIterator<Item = &'a Step> + use<'a, F>; 2] {
        let (positions, steps) = (&self.index.positions[trainer], self.steps);
        let oldest = self.index.count - steps.len() as u64;
        let step_at = move |position: &u64| &steps[(position - oldest) as usize];
        let middle = positions.partition_point(|position| is_before(step_at(position)));
        [0..middle, middle..positions.len()].map(|range| positions.range(range).map(step_at))
    }

    /// Those of the focused trainer's steps that are held in detail, from this number on.
    pub fn steps_from(&self, number: u64) -> impl DoubleEndedIterator<Item = &'a Step> + use<'a> {
        let [_, later] = self.split_steps(self.focus.trainer, move |step| step.step < number);
        later
    }

    /// The latest first.
    pub fn latest_steps(&self) -> impl Iterator<Item = &'a Step> + use<'a> {
        self.steps_from(0).rev()
    }

    pub fn step(&self, number: u64) -> Option<&'a Step> {
        self.steps_from(number).next().filter(|step| step.step == number)
    }

    pub fn chosen_step(&self) -> Option<&'a Step> {
        self.step(self.focus.step?)
    }

    /// What suits the focused trainer's present rate.
    pub fn usual_steps_per_bar(&self) -> u64 {
        self.index.levels[self.focus.trainer].steps_per_bar()
    }

    /// The focused trainer's `steps`, gathered from each multiple of `steps_per_bar`, which is a power of two.
    pub fn bars(&self, steps: Range<u64>, steps_per_bar: u64) -> Vec<Stretch> {
        let parts: Vec<_> =
            match self.index.levels[self.focus.trainer].stretches(steps.clone(), steps_per_bar) {
                Some(stretches) => stretches.collect(),
                None => self
                    .steps_from(steps.start)
                    .take_while(|step| step.step < steps.end)
                    .map(Stretch::of)
                    .collect(),
            };
        let bars = parts.chunk_by(|a, b| a.first_step / steps_per_bar == b.first_step / steps_per_bar);
        bars.filter_map(|parts| parts.iter().copied().reduce(Stretch::and)).collect()
    }
}
