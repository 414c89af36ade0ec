//! What the loop lost by each line.
//!
//! Its waiting for workers and threads is passed on to their lines. A line that is a third of their work holds the
//! loop up by a third, if the loop waits that long. The largest lines are charged first, until the waiting is used up.
//! So slow code that nobody waits for costs nothing.

use std::collections::BTreeMap;

use super::blame::{BatchShape, Blame};
use super::format::{Process, Sample, Stacks};
use super::frame::Frame;
use super::helpers::{Helpers, is_storage, reads_a_disk, waits_for_another};
use super::moments::Moment;
use super::parts::Loop;
use super::timeline::Timeline;
use crate::analysis::{Interval, ratio};
use crate::sampled::{Growth, Line, Nature};
use crate::wall_clock::Part;

const LEAST_SHARE: f64 = 0.002;
/// A line grows if it ends this many times as slow as it began, and slower by this share of a step.
const GROWN_FACTOR: f64 = 2.0;
const GROWN_SHARE: f64 = 0.08;
/// With fewer steps in each third of the time, chance can look like growth.
const LEAST_STEPS_OF_A_THIRD: usize = 8;

pub struct Ledger<'a> {
    stacks: &'a Stacks,
    timeline: &'a Timeline,
    looping: &'a Loop<'a>,
    batches: BatchShape,
    blames: BTreeMap<(usize, Part), Blame>,
    /// In no order.
    pub lines: Vec<Line>,
}

#[derive(Clone, Copy, Default)]
struct Cost {
    samples: usize,
    ms: f64,
    storage_ms: f64,
    computing_ms: f64,
    crowded_ms: f64,
    /// In ordinary steps, for each third of the time.
    thirds_ms: [f64; 3],
}

type Costs = BTreeMap<Blame, Cost>;

/// What tells one kind of time off a core from another, in one process.
#[derive(Clone, Copy)]
struct Circumstances {
    /// Of the main thread's time off a core while it had work, the share that was no wait for a core.
    share_not_queued: f64,
    reads_a_disk: bool,
}

impl<'a> Ledger<'a> {
    pub fn new(stacks: &'a Stacks, timeline: &'a Timeline, looping: &'a Loop, batches: BatchShape) -> Self {
        Self { stacks, timeline, looping, batches, blames: BTreeMap::new(), lines: Vec::new() }
    }

    /// Gives the time that was passed on to the helpers.
    pub fn enter_part(&mut self, part: Part, moments: &[Moment], helpers: Option<&Helpers>) -> f64 {
        let window = self.timeline.window;
        let circumstances = Circumstances::of(self.stacks, &self.stacks.processes[0], window);
        let (mut costs, mut whole_ms, mut passed_on_ms) = (Costs::new(), 0.0, 0.0);
        for moment in moments.iter().filter(|moment| moment.part == part) {
            let (Moment { sample, is_waiting, .. }, ms) = (moment, moment.lost_share * moment.ms);
            whole_ms += moment.ms;
            if *is_waiting && helpers.is_some_and(|it| it.held_up(self.stacks, sample)) {
                passed_on_ms += ms;
                continue;
            }
            let mut cost = Cost::of(self.stacks, sample, circumstances);
            if self.timeline.pause_at(sample.at_ms).is_none() {
                let third = ((3.0 * (sample.at_ms - window.start) / window.ms()) as usize).min(2);
                cost.thirds_ms[third] = own_ms(self.stacks, sample);
            }
            costs.entry(self.blame(part, sample)).or_default().add(&cost, ratio(ms, sample.ms));
        }
        if let Some(helpers) = helpers {
            // Training's workers load all through its steps.
            let loading_ms = if part == Part::Input { window.ms() } else { whole_ms };
            let busy_ms: f64 = helpers.busy.iter().map(|(sample, _)| sample.ms).sum();
            let mut left_ms = passed_on_ms;
            for (blame, cost) in self.costs_of(part, helpers) {
                let lost_ms = left_ms.min(loading_ms * ratio(cost.ms, busy_ms));
                costs.entry(blame).or_default().add(&cost, ratio(lost_ms, cost.ms));
                left_ms -= lost_ms;
            }
        }
        for (blame, cost) in by_line(costs) {
            if cost.ms >= LEAST_SHARE * window.ms() {
                self.lines.push(cost.line(part, blame, self.timeline));
            }
        }
        passed_on_ms
    }

    fn costs_of(&mut self, part: Part, helpers: &Helpers) -> Vec<(Blame, Cost)> {
        let mut costs = Costs::new();
        for of_one in helpers.busy.chunk_by(|a, b| std::ptr::eq(a.1, b.1)) {
            let circumstances = Circumstances::of(self.stacks, of_one[0].1, self.timeline.window);
            for (sample, _) in of_one {
                let cost = Cost::of(self.stacks, sample, circumstances);
                costs.entry(self.blame(part, sample)).or_default().add(&cost, 1.0);
            }
        }
        by_line(costs)
    }

    fn blame(&mut self, part: Part, sample: &Sample) -> Blame {
        let blame = self.blames.entry((sample.stack, part)).or_insert_with(|| {
            let frames = self.stacks.frames_of(sample.stack);
            let depth = self.looping.depth_in(&frames);
            match (part, self.looping.model_in(&frames)) {
                (Part::Input, _) => Blame::of(&frames, depth, self.batches),
                // To run the model is what a validation is for, so no line inside it is at fault.
                (Part::Validation, Some(model)) => Blame {
                    is_direct: false,
                    through: None,
                    ..Blame::of(&frames[..model], depth, BatchShape::Other)
                },
                _ => Blame::of(&frames, depth, BatchShape::Other),
            }
        });
        if sample.has_collected && blame.nature != Nature::CollectingGarbage {
            Blame::of_collecting()
        } else {
            blame.clone()
        }
    }
}

/// A line that computes also takes longer when other programs take its core, and that is no growth of its own.
fn own_ms(stacks: &Stacks, sample: &Sample) -> f64 {
    let waits = |innermost: &&Frame| innermost.sleeps() || innermost.reads_a_file();
    if stacks.frames_of(sample.stack).last().is_some_and(waits) {
        sample.ms
    } else {
        sample.ms - sample.off_core_ms().unwrap_or(0.0)
    }
}

/// The largest first. A line that makes several calls is told with the one that took most of its time.
fn by_line(costs: Costs) -> Vec<(Blame, Cost)> {
    let largest_first = |a: &(Blame, Cost), b: &(Blame, Cost)| b.1.ms.total_cmp(&a.1.ms);
    let mut costs = Vec::from_iter(costs);
    tiny_sort::stable::sort_by(&mut costs, largest_first);
    let mut lines: Vec<(Blame, Cost)> = Vec::new();
    for (blame, cost) in costs {
        let is_its_line = |(other, _): &&mut (Blame, Cost)| {
            other.is_direct && blame.is_direct && other.place == blame.place && other.nature == blame.nature
        };
        match lines.iter_mut().find(is_its_line) {
            Some((_, sum)) => sum.add(&cost, 1.0),
            None => lines.push((blame, cost)),
        }
    }
    tiny_sort::stable::sort_by(&mut lines, largest_first);
    lines
}

impl Cost {
    fn of(stacks: &Stacks, sample: &Sample, circumstances: Circumstances) -> Self {
        let waiting_ms = circumstances.share_not_queued * sample.off_core_ms().unwrap_or(0.0);
        let mut cost = Self {
            samples: sample.merged.max(1),
            ms: sample.ms,
            computing_ms: sample.ms - waiting_ms,
            ..Self::default()
        };
        match stacks.frames_of(sample.stack).last() {
            Some(innermost) if innermost.sleeps() || waits_for_another(stacks, sample) => {}
            Some(innermost) if is_storage(innermost, circumstances.reads_a_disk) => {
                cost.storage_ms = waiting_ms
            }
            _ => cost.crowded_ms = sample.crowded_ms(),
        }
        cost
    }

    fn add(&mut self, other: &Self, factor: f64) {
        self.samples += other.samples;
        self.ms += factor * other.ms;
        self.storage_ms += factor * other.storage_ms;
        self.computing_ms += factor * other.computing_ms;
        self.crowded_ms += factor * other.crowded_ms;
        for (sum, ms) in self.thirds_ms.iter_mut().zip(other.thirds_ms) {
            *sum += factor * ms;
        }
    }

    fn line(
        &self,
        part: Part,
        Blame { nature, place, is_direct, through }: Blame,
        timeline: &Timeline,
    ) -> Line {
        let share = |ms: f64| ms / timeline.window.ms();
        Line {
            part,
            nature,
            place,
            through,
            is_direct,
            samples: self.samples,
            share: share(self.ms),
            storage_share: share(self.storage_ms),
            computing_share: share(self.computing_ms),
            crowded_share: share(self.crowded_ms),
            growth: self.growth(timeline),
        }
    }

    fn growth(&self, timeline: &Timeline) -> Option<Growth> {
        let steps = Vec::from_iter(timeline.window.split(3).map(|third| timeline.steps_in(third)));
        let [from_ms, middle_ms, to_ms] = [0, 1, 2].map(|third| self.thirds_ms[third] / steps[third] as f64);
        let first_step_ms = timeline.window.ms() / 3.0 / steps[0] as f64;
        let has_grown = steps.iter().all(|&steps| steps >= LEAST_STEPS_OF_A_THIRD)
            && steps[2] < steps[0]
            && (from_ms..to_ms).contains(&middle_ms)
            && to_ms >= (GROWN_FACTOR * from_ms).max(from_ms + GROWN_SHARE * first_step_ms);
        has_grown.then_some(Growth { from_ms, to_ms })
    }
}

impl Circumstances {
    fn of(stacks: &Stacks, process: &Process, window: Interval) -> Self {
        let queued_ms =
            process.growth(|usage| usage.queued, window).map_or(0.0, |(seconds, _)| 1e3 * seconds);
        let has_work = |sample: &&Sample| window.contains(sample.at_ms) && !waits_for_another(stacks, sample);
        let off_core_ms = process.threads[0].iter().filter(has_work).filter_map(Sample::off_core_ms).sum();
        Self {
            share_not_queued: 1.0 - ratio(queued_ms, off_core_ms).clamp(0.0, 1.0),
            reads_a_disk: reads_a_disk(process, window),
        }
    }
}
