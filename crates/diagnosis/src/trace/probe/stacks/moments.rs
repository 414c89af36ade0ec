//! The loop's own samples within the window, each with its part.

use std::collections::{BTreeMap, BTreeSet};

use super::format::{Sample, Stacks};
use super::frame::{Frame, Mark};
use super::helpers::waits_for_another;
use super::parts::Loop;
use super::timeline::Timeline;
use crate::analysis::{Interval, ratio};
use crate::trace::probe::device_clock::DeviceClock;
use crate::wall_clock::{Part, Parts};

/// A line that ordinary steps spend this share in is no sign of a validation.
const ORDINARY: f64 = 0.01;
/// A thread that wants the GIL from one that runs Python waits this long for it.
const SWITCH_INTERVAL_MS: f64 = 5.0;
/// Threads that compute for less of the time than this keep the GIL from nobody.
const BUSY_RIVAL: f64 = 0.1;

#[derive(Clone, Copy)]
pub struct Moment {
    pub sample: Sample,
    pub part: Part,
    /// What it stands for, once the parts that events tell have their exact totals.
    pub ms: f64,
    /// It is for another thread or process to go on.
    pub is_waiting: bool,
    /// The share of it that counts. A GPU that works behind the host hides the rest.
    pub lost_share: f64,
    runs_the_model: bool,
    is_known: bool,
}

pub fn of(stacks: &Stacks, timeline: &Timeline, looping: &Loop, clock: Option<&DeviceClock>) -> Vec<Moment> {
    let mut part_of_stack = BTreeMap::new();
    let rivals = Rivals::of(stacks, timeline.window);
    let mut moments = Vec::new();
    for &sample in stacks.of_the_loop().iter().filter(|it| timeline.window.contains(it.at_ms)) {
        let by_stack = *part_of_stack.entry(sample.stack).or_insert_with(|| {
            looping.part_of(&stacks.frames_of(sample.stack), stacks.stacks[sample.stack].is_waiting)
        });
        let known = timeline.known_at(sample.at_ms).map(|(_, part)| part);
        let is_collecting_in_the_model = sample.has_collected && by_stack == Part::Model;
        let part = known.unwrap_or(if is_collecting_in_the_model { Part::Host } else { by_stack });
        let waits_for_the_gil =
            looping.may_wait_for_the_gil(stacks, &sample, part) && rivals.ran_during(&sample);
        let part = if waits_for_the_gil && part != Part::Validation { Part::Input } else { part };
        let is_waiting = waits_for_the_gil || waits_for_another(stacks, &sample);
        let ms = timeline.window.overlap_ms(sample.time());
        let runs_the_model = by_stack == Part::Model && matches!(part, Part::Model | Part::Validation);
        let is_known = known.is_some();
        moments.push(Moment { sample, part, ms, is_waiting, lost_share: 1.0, runs_the_model, is_known });
    }
    let mut moments = with_late_wakings(moments, stacks, &rivals);
    find_validations(&mut moments, stacks, timeline, looping);
    fit_to_events(&mut moments, timeline);
    if let Some(clock) = clock {
        for moment in moments.iter_mut().filter(|it| !it.runs_the_model) {
            moment.lost_share = match timeline.known_at(moment.sample.at_ms) {
                // Any line of a load shortens the wait as much as any other.
                Some((wait, Part::Input)) => ratio(clock.dry_ms(wait), wait.ms()),
                _ if clock.is_dry_at(moment.sample.at_ms) => 1.0,
                _ => 0.0,
            };
        }
    }
    moments
}

/// Threads that load, and compute in the loop's own process.
struct Rivals {
    are_busy: bool,
    /// Mostly in the user's own Python, which holds the GIL.
    hold_the_gil: bool,
}

impl Rivals {
    fn of(stacks: &Stacks, window: Interval) -> Self {
        let (mut busy_ms, mut in_python_ms) = (0.0, 0.0);
        for sample in stacks.processes[0].threads[1..].iter().flatten().filter(|it| window.contains(it.at_ms))
        {
            let (frames, ms) = (stacks.frames_of(sample.stack), sample.on_core_ms.unwrap_or(0.0));
            if frames.iter().any(|frame| frame.has(Mark::HandsOver)) {
                busy_ms += ms;
                in_python_ms += if frames.last().is_some_and(|frame| frame.is_own()) { ms } else { 0.0 };
            }
        }
        Self { are_busy: busy_ms >= BUSY_RIVAL * window.ms(), hold_the_gil: 2.0 * in_python_ms > busy_ms }
    }

    /// By the process's CPU time, since the sampler waits for the GIL too and may come only when they have done.
    fn ran_during(&self, sample: &Sample) -> bool {
        self.are_busy && 2.0 * sample.crowded_ms() > sample.ms
    }
}

/// A sleep that ends beside a rival waits for the GIL with the same stack, so the end of it is the rival's.
fn with_late_wakings(moments: Vec<Moment>, stacks: &Stacks, rivals: &Rivals) -> Vec<Moment> {
    let sleeps = |moment: &Moment| stacks.frames_of(moment.sample.stack).last().is_some_and(|it| it.sleeps());
    let mut divided = Vec::new();
    for (index, &moment) in moments.iter().enumerate() {
        let Moment { sample, part, .. } = moment;
        let wakes_late = rivals.hold_the_gil
            && rivals.ran_during(&sample)
            && part == Part::Model
            && sleeps(&moment)
            && moments.get(index + 1).is_some_and(|next| !sleeps(next));
        if !wakes_late {
            divided.push(moment);
            continue;
        }
        // By rounding, the part of a sample that is in the window can be longer than all of it.
        let late_ms = SWITCH_INTERVAL_MS.min(moment.ms).min(sample.ms);
        let asleep = Sample { at_ms: sample.at_ms - late_ms, ms: sample.ms - late_ms, ..sample };
        let awake = Sample { ms: late_ms, ..sample };
        divided.push(Moment { sample: asleep, ms: moment.ms - late_ms, ..moment });
        divided.push(Moment {
            sample: awake,
            ms: late_ms,
            part: Part::Input,
            is_waiting: true,
            runs_the_model: false,
            ..moment
        });
    }
    divided
}

/// A validation need have no loader. It is then a pause in which the model runs under a line that steps do not have.
fn find_validations(moments: &mut [Moment], stacks: &Stacks, timeline: &Timeline, looping: &Loop) {
    let signs_in = |moment: &Moment| -> Vec<&Frame> {
        let mut frames = stacks.frames_of(moment.sample.stack);
        let depth = looping.depth_in(&frames);
        let mut signs = frames.split_off(depth);
        signs.retain(|frame| frame.may_validate());
        // Of the loop's own functions only a line can tell, since `train_and_evaluate` is on every stack.
        signs.extend(frames.into_iter().filter(|frame| frame.has(Mark::NoGrad)));
        signs
    };
    let mut ordinary_ms = BTreeMap::<(&str, u32), f64>::new();
    for moment in moments.iter().filter(|it| timeline.pause_at(it.sample.at_ms).is_none()) {
        for frame in signs_in(moment) {
            *ordinary_ms.entry((&frame.file, frame.line)).or_default() += moment.ms;
        }
    }
    let is_rare = |frame: &&Frame| {
        ordinary_ms.get(&(&frame.file[..], frame.line)).is_none_or(|ms| *ms < ORDINARY * timeline.window.ms())
    };
    let pause_of = |moment: &Moment| {
        let pause = timeline.pause_at(moment.sample.at_ms)?;
        signs_in(moment).iter().any(is_rare).then_some(pause)
    };
    let is_named = |moment: &Moment| signs_in(moment).iter().any(|it| !it.has(Mark::NoGrad));
    let tells = |moment: &&Moment| matches!(moment.part, Part::Model | Part::Validation) || is_named(moment);
    let validating = BTreeSet::from_iter(moments.iter().filter(tells).filter_map(pause_of));
    for moment in moments.iter_mut().filter(|it| !it.is_known && it.part != Part::Checkpoint) {
        if pause_of(moment).is_some_and(|pause| validating.contains(&pause)) {
            moment.part = Part::Validation;
        }
    }
}

fn fit_to_events(moments: &mut [Moment], timeline: &Timeline) {
    let mut left_ms = timeline.window.ms();
    let mut fit = |is_meant: &dyn Fn(&Moment) -> bool, exact_ms: f64| {
        let sampled_ms: f64 = moments.iter().filter(|it| is_meant(it)).map(|it| it.ms).sum();
        for moment in moments.iter_mut().filter(|it| is_meant(it)) {
            moment.ms *= ratio(exact_ms, sampled_ms);
        }
    };
    for part in [Part::Input, Part::Validation] {
        let exact_ms = timeline.known_ms(part, timeline.window);
        fit(&|moment| moment.is_known && moment.part == part, exact_ms);
        left_ms -= exact_ms;
    }
    fit(&|moment| !moment.is_known, left_ms.max(0.0));
}

pub fn within(moments: &[Moment], during: Interval) -> impl Iterator<Item = &Moment> {
    let first = moments.partition_point(|it| it.sample.at_ms <= during.start);
    moments[first..].iter().take_while(move |it| it.sample.time().start < during.end)
}

/// The milliseconds of each part for which the GPU stood idle.
pub fn lost_during(moments: &[Moment], timeline: &Timeline, clock: &DeviceClock, during: Interval) -> Parts {
    let input = timeline.known_times(Part::Input, during).fold(0.0, |sum, wait| sum + clock.dry_ms(wait));
    let mut lost = Parts { input, ..Parts::default() };
    for moment in within(moments, during) {
        let is_a_wait = moment.is_known && moment.part == Part::Input;
        if !is_a_wait && !moment.runs_the_model {
            let share_within = ratio(during.overlap_ms(moment.sample.time()), moment.sample.ms);
            *lost.get_mut(moment.part) += share_within * moment.lost_share * moment.ms;
        }
    }
    lost
}

/// In milliseconds. What events tell is exact, and samples divide the rest.
pub fn parts_during(moments: &[Moment], timeline: &Timeline, during: Interval) -> Parts {
    let mut sampled = Parts::default();
    for moment in within(moments, during).filter(|it| !it.is_known) {
        *sampled.get_mut(moment.part) += during.overlap_ms(moment.sample.time());
    }
    if sampled.total() == 0.0 {
        sampled.model = 1.0;
    }
    let (input, validation) =
        (timeline.known_ms(Part::Input, during), timeline.known_ms(Part::Validation, during));
    let mut parts = Parts { input, validation, ..Parts::default() };
    let left_ms = (during.ms() - parts.total()).max(0.0);
    for part in Part::ALL {
        *parts.get_mut(part) += left_ms * sampled.shares().get(part);
    }
    parts
}
