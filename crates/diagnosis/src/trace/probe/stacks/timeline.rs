//! What the probe's events say exactly of the loop's time: its steps, its waits for a loader, its validations.

use std::collections::BTreeSet;

use crate::analysis::{Interval, median, ratio};
use crate::trace::probe::batches::MOST_BESIDE;
use crate::trace::probe::events::{About, Happening, Kind};
use crate::wall_clock::Part;

/// The first steps compile and fill the allocator, and the probe follows one of them call by call.
const WARMUP_STEPS: usize = 3;
/// A step with a pause in it takes this many times the usual, and this much longer.
const PAUSE_FACTOR: f64 = 3.0;
const PAUSE_MS: f64 = 30.0;

#[derive(Clone, Default)]
pub struct Timeline {
    /// What is counted: from the end of the warm-up, and whole epochs if there are any.
    pub window: Interval,
    /// `None` where samples were merged, and so have no order within their stretch.
    pub step_starts_ms: Option<Vec<f64>>,
    /// For merged samples, each stretch with the number of its steps.
    pub counted_steps: Vec<(Interval, f64)>,
    /// In order, and apart. Each is a step that took far longer than usual.
    pub pauses: Vec<Interval>,
    /// In order, and apart. Each is of input or validation.
    pub known: Vec<(Interval, Part)>,
    /// The loaders that validate, and the loop's waiting for them.
    pub validation_loaders: BTreeSet<usize>,
    pub validation_wait_ms: f64,
    pub has_seen_a_round: bool,
    pub usual_step_ms: f64,
}

impl Timeline {
    /// `events` are in the order of their ends. Steps are the batches of `stepping`, or else the updates.
    pub fn of(
        events: &[Happening],
        about: &About,
        training: Option<usize>,
        stepping: Option<usize>,
        sampled_until_ms: f64,
    ) -> Option<Self> {
        let updates = Vec::from_iter(events.iter().filter(|event| event.is_update()));
        let is_the_scripts =
            |event: &&Happening| event.loader.is_none_or(|index| about.is_the_scripts(index));
        let events = Vec::from_iter(events.iter().filter(is_the_scripts));
        let step_starts_ms: Vec<f64> = match stepping {
            Some(_) => {
                let given = events.iter().filter(|it| it.loader == stepping && it.load.is_some());
                given.map(|it| it.time().start).collect()
            }
            None => updates.iter().map(|it| it.time().end).collect(),
        };
        let mut window = Interval {
            start: *step_starts_ms.get(WARMUP_STEPS.min(step_starts_ms.len() / 4))?,
            // A job that is killed loses its last samples.
            end: events.last()?.time().end.min(sampled_until_ms),
        };
        if let Some(update) = updates.get(WARMUP_STEPS.min(updates.len() / 4)) {
            window.start = window.start.max(update.time().end);
        }

        let loop_thread = updates.first().and_then(|update| update.thread);
        let reads_in_background = |loader: Option<usize>| {
            let asker = events.iter().find(|it| it.loader == loader && it.kind == Kind::Next);
            loop_thread.is_some() && asker.is_some_and(|it| it.thread != loop_thread)
        };
        let on_the_loop = Vec::from_iter((0..about.loaders.len()).map(|it| !reads_in_background(Some(it))));
        let training_passes = training_passes(&events, training, !updates.is_empty());
        let trains = |event: &Happening| event.pass.is_none_or(|pass| training_passes.contains(&pass));
        let epoch_starts_ms = epoch_starts_ms(&events, about, training, &training_passes);

        let usual_step_ms = median(step_starts_ms.windows(2).map(|pair| pair[1] - pair[0]));
        let counted = in_whole_epochs(window, &epoch_starts_ms);
        let mut timeline = Self {
            window: counted,
            usual_step_ms,
            pauses: pauses(&step_starts_ms, counted.end, usual_step_ms),
            step_starts_ms: Some(step_starts_ms),
            counted_steps: Vec::new(),
            known: Vec::new(),
            validation_loaders: BTreeSet::new(),
            validation_wait_ms: 0.0,
            has_seen_a_round: epoch_starts_ms.iter().any(|&ms| ms > window.start),
        };
        let is_on_the_loop = |event: &&&Happening| event.loader.is_none_or(|index| on_the_loop[index]);
        let own = Vec::from_iter(events.iter().filter(is_on_the_loop).copied());
        for run in own.chunk_by(|a, b| !trains(a) && !trains(b)) {
            timeline.add(run, !trains(run[0]) && is_a_validation(run));
        }
        (timeline.window.ms() > 0.0).then_some(timeline)
    }

    fn add(&mut self, run: &[&Happening], validates: bool) {
        if validates {
            let whole = Interval { start: run[0].time().start, end: run[run.len() - 1].time().end };
            self.known.push((whole, Part::Validation));
            self.validation_loaders.extend(run.iter().filter_map(|event| event.loader));
            self.validation_wait_ms += run.iter().map(|it| self.window.overlap_ms(it.time())).sum::<f64>();
            return;
        }
        for event in run.iter().filter(|event| !event.is_update()) {
            // A subclass can ask for a batch while it begins a pass.
            let free_ms = self.known.last().map_or(f64::MIN, |(last, _)| last.end);
            let start = event.time().start.max(free_ms);
            self.known.push((Interval { start, end: event.time().end.max(start) }, Part::Input));
        }
    }

    pub fn known_at(&self, ms: f64) -> Option<(Interval, Part)> {
        let (time, part) = *self.known.get(self.known.partition_point(|(time, _)| time.end < ms))?;
        time.contains(ms).then_some((time, part))
    }

    /// Each is cut to `during`.
    pub fn known_times(&self, part: Part, during: Interval) -> impl Iterator<Item = Interval> {
        let first = self.known.partition_point(|(time, _)| time.end < during.start);
        let within = self.known[first..].iter().take_while(move |(time, _)| time.start < during.end);
        let cut = move |time: Interval| Interval {
            start: time.start.max(during.start),
            end: time.end.min(during.end),
        };
        within.filter(move |(_, its)| *its == part).map(move |(time, _)| cut(*time))
    }

    pub fn known_ms(&self, part: Part, during: Interval) -> f64 {
        self.known_times(part, during).map(Interval::ms).sum()
    }

    /// The number of the pause, if there is one.
    pub fn pause_at(&self, ms: f64) -> Option<usize> {
        let number = self.pauses.partition_point(|pause| pause.end < ms);
        (self.pauses.get(number)?.start < ms).then_some(number)
    }

    /// Empty where samples were merged.
    pub fn step_starts_in(&self, during: Interval) -> &[f64] {
        let starts_ms = self.step_starts_ms.as_deref().unwrap_or_default();
        let until = |ms: f64| starts_ms.partition_point(|&start| start < ms);
        &starts_ms[until(during.start)..until(during.end).max(until(during.start))]
    }

    pub fn steps_in(&self, during: Interval) -> usize {
        let within = |(time, steps): &(Interval, f64)| steps * ratio(during.overlap_ms(*time), time.ms());
        self.step_starts_in(during).len()
            + self.counted_steps.iter().map(within).sum::<f64>().round() as usize
    }
}

fn pauses(step_starts_ms: &[f64], end_ms: f64, usual_step_ms: f64) -> Vec<Interval> {
    let ends_ms = step_starts_ms.iter().skip(1).chain([&end_ms]);
    let steps = step_starts_ms.iter().zip(ends_ms).map(|(&start, &end)| Interval { start, end });
    steps.filter(|step| step.ms() > (PAUSE_FACTOR * usual_step_ms).max(usual_step_ms + PAUSE_MS)).collect()
}

/// The training loader may be read for a validation too. Its last pass may have been cut off before any update.
fn training_passes(events: &[&Happening], training: Option<usize>, has_updates: bool) -> BTreeSet<usize> {
    let (mut passes, mut latest) = (BTreeSet::new(), None);
    for event in events {
        if event.loader.is_some() && event.loader == training {
            latest = event.pass;
        }
        if event.is_update() || !has_updates {
            passes.extend(latest);
        }
    }
    passes.extend(latest);
    passes
}

/// One pass may go on over many epochs.
fn epoch_starts_ms(
    events: &[&Happening],
    about: &About,
    training: Option<usize>,
    passes: &BTreeSet<usize>,
) -> Vec<f64> {
    let length = training.and_then(|index| about.loaders[index].batches).unwrap_or(u64::MAX);
    let (mut starts, mut given) = (Vec::new(), 0);
    for event in events.iter().filter(|event| event.pass.is_some_and(|pass| passes.contains(&pass))) {
        if event.kind == Kind::Iter || (event.load.is_some() && given == length) {
            starts.push(event.time().start);
            given = 0;
        }
        given += u64::from(event.load.is_some());
    }
    starts
}

/// Otherwise the share of what ends an epoch would depend on where the recording stopped.
fn in_whole_epochs(mut window: Interval, epoch_starts_ms: &[f64]) -> Interval {
    let middle = |window: Interval| window.start + window.ms() / 2.0;
    if let Some(&last) = epoch_starts_ms.last().filter(|&&ms| ms > middle(window)) {
        window.end = last;
        let first = epoch_starts_ms.iter().find(|&&ms| ms >= window.start && ms <= middle(window));
        window.start = first.copied().unwrap_or(window.start);
    }
    window
}

/// A few batches between two steps are read beside the training loader, unless they are a whole pass.
fn is_a_validation(run: &[&Happening]) -> bool {
    let last = run[run.len() - 1];
    let is_whole = run[0].kind == Kind::Iter && last.kind == Kind::Next && last.load.is_none();
    is_whole || run.iter().filter(|event| event.load.is_some()).count() > MOST_BESIDE
}
