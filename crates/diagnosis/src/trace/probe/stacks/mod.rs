//! From the probe's sampled stacks to the wall clock's parts and the lines that cost it.
//!
//! `timeline.rs` has what events tell exactly, and `moments.rs` gives each of the loop's samples its part.
//! `lines.rs` then puts each on a line, and passes the loop's waiting on to the `helpers.rs` that it waited for.

mod blame;
mod flames;
mod format;
mod frame;
mod helpers;
mod lines;
mod machine;
mod merged;
mod moments;
mod parts;
mod timeline;

use serde_json::Value;

use self::blame::BatchShape;
use self::format::Stacks;
use self::helpers::Helpers;
pub use self::helpers::OffCore;
use self::lines::Ledger;
pub use self::merged::{Merged, MergedSample};
use self::moments::Moment;
use self::parts::Loop;
use self::timeline::Timeline;
use super::device_clock::DeviceClock;
use super::events::{About, Happening, LoaderAbout};
use crate::analysis::{Interval, median, ratio};
use crate::sampled::{Growth, Sampled, ValidationLoader};
use crate::wall_clock::{Part, Parts, WallClock};

/// With fewer samples of the loop, no share can be told.
const LEAST_SAMPLES: usize = 10;
/// A stretch of less than a few steps would only show where in a step it fell.
const MOST_STRETCHES: usize = 48;
const STEPS_IN_A_STRETCH: f64 = 3.0;
const LARGE_BATCH_BYTES: u64 = 8_000_000;
const SMALL_ROW_BYTES: u64 = 16_000;
/// A step grows steadily if each fifth of the time is slower than the one before by the first, and the last than
/// the first by the second. A machine's speed wanders, but seldom like that.
const GROWING_FIFTH: f64 = 1.04;
const GROWN: f64 = 1.3;
/// From this share of the time on, it is worth saying that the workers' lines are rough.
const WORTH_A_NOTICE: f64 = 0.05;

pub struct Sampling<'a> {
    pub sampled: Sampled,
    /// Its lines are left for when it is known what the device lost by them.
    pub wall_clock: WallClock,
    pub off_core: OffCore,
    pub are_lines_rough: bool,
    pub clock: Option<&'a DeviceClock>,
    timeline: Timeline,
    moments: Vec<Moment>,
}

/// Which loader trains, and whether its batches are the steps.
#[derive(Clone, Copy)]
pub struct Training {
    pub loader: Option<usize>,
    pub steps_by_batches: bool,
}

/// What is known of the loop besides its samples.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub about: &'a About,
    /// The training loader, and the samples in one of its batches.
    pub training: Option<usize>,
    pub rows: usize,
    pub has_updates: bool,
}

impl<'a> Sampling<'a> {
    /// `None` if the stacks are damaged, or too few.
    pub fn of(
        header: &Value,
        events: &[Happening],
        about: &About,
        training: Training,
        clock: Option<&'a DeviceClock>,
    ) -> Option<Self> {
        let stacks = Stacks::read(header)?;
        let stepping = if training.steps_by_batches { training.loader } else { None };
        let timeline =
            Timeline::of(events, about, training.loader, stepping, stacks.of_the_loop().last()?.at_ms)?;
        let rows = events.iter().find_map(|event| event.load.as_ref()).map_or(0, |load| load.samples);
        let has_updates = events.iter().any(Happening::is_update);
        Self::over(&stacks, timeline, Setting { about, training: training.loader, rows, has_updates }, clock)
    }

    fn over(
        stacks: &Stacks,
        timeline: Timeline,
        Setting { about, training, rows, has_updates }: Setting,
        clock: Option<&'a DeviceClock>,
    ) -> Option<Self> {
        let looping = Loop::of(stacks, has_updates, about.has_gpu);
        let (moments, window) = (moments::of(stacks, &timeline, &looping, clock), timeline.window);
        if moments.iter().map(|it| it.sample.merged.max(1)).sum::<usize>() < LEAST_SAMPLES {
            return None;
        }

        let shape = match training {
            Some(index) => shape_of(&about.loaders[index], rows),
            None if about.seen_batch_bytes >= Some(LARGE_BATCH_BYTES) => BatchShape::Large,
            None => BatchShape::Other,
        };
        let mut ledger = Ledger::new(stacks, &timeline, &looping, shape);
        let (mut busy, mut are_lines_rough) = (Vec::new(), false);
        for part in [Part::Input, Part::Validation] {
            let helpers = Helpers::of(part, stacks, &timeline, &moments);
            let passed_on_ms = ledger.enter_part(part, &moments, Some(&helpers));
            are_lines_rough |= helpers.is_rough && passed_on_ms >= WORTH_A_NOTICE * window.ms();
            busy.extend(helpers.busy.iter().map(|(sample, _)| (sample.stack, sample.ms)));
        }
        for part in [Part::Model, Part::Checkpoint, Part::Host] {
            ledger.enter_part(part, &moments, None);
        }

        let shares_during = |during| moments::parts_during(&moments, &timeline, during).shares();
        let time = shares_during(window);
        let mut sampled = Sampled {
            time,
            lost: Parts { model: 0.0, ..time },
            busy_validating: None,
            step_ms: window.ms() / timeline.steps_in(window).max(1) as f64,
            lines: ledger.lines,
            growth: steady_growth(window, |fifth| usual_step_ms(&timeline, fifth)),
            has_seen_a_round: timeline.has_seen_a_round,
            validation_loader: validation_loader(&timeline, about),
            loader: None,
            machine: machine::of(stacks, about, training, window),
        };
        if let Some(clock) = clock {
            count_what_the_gpu_lost(&mut sampled, &moments, &timeline, clock);
        }
        let stretches = (window.ms() / (STEPS_IN_A_STRETCH * timeline.usual_step_ms)) as usize;
        let wall_clock = WallClock {
            seconds: window.ms() / 1e3,
            over_time: window.split(stretches.clamp(1, MOST_STRETCHES)).map(shares_during).collect(),
            loop_flames: flames::of(stacks, moments.iter().map(|it| (it.sample.stack, it.ms))),
            worker_flames: flames::of(stacks, busy.into_iter()),
            ..WallClock::default()
        };
        let off_core = OffCore::of(stacks, window);
        Some(Self { sampled, wall_clock, off_core, are_lines_rough, clock, timeline, moments })
    }

    pub fn window(&self) -> Interval {
        self.timeline.window
    }

    pub fn parts_during(&self, during: Interval) -> Parts {
        moments::parts_during(&self.moments, &self.timeline, during)
    }

    /// The time for which the loop was off its core in the backward pass or in a collective.
    pub fn with_ranks_ms(&self, merged: &Merged, during: Interval) -> f64 {
        let joins_others = |moment: &&Moment| {
            let frames = merged.stacks.frames_of(moment.sample.stack);
            frames.iter().any(|frame| frame.is_in("torch.distributed torch.autograd torch.nn.parallel"))
        };
        let waits = moments::within(&self.moments, during).filter(joins_others);
        waits.map(|it| it.ms * ratio(it.sample.off_core_ms().unwrap_or(it.sample.ms), it.sample.ms)).sum()
    }

    /// `None` without device events.
    pub fn lost_during(&self, during: Interval) -> Option<Parts> {
        Some(moments::lost_during(&self.moments, &self.timeline, self.clock?, during))
    }
}

fn count_what_the_gpu_lost(
    sampled: &mut Sampled,
    moments: &[Moment],
    timeline: &Timeline,
    clock: &DeviceClock,
) {
    let window = timeline.window;
    let idle = moments::lost_during(moments, timeline, clock, window);
    // Training loses all of a validation, but for its own work that the GPU finishes meanwhile.
    let validations = timeline.known_times(Part::Validation, window);
    let hidden_ms: f64 = validations.map(|it| clock.lag_ms(it.start) - clock.lag_ms(it.end)).sum();
    let validation = (sampled.time.validation - hidden_ms / window.ms()).max(0.0);
    let [input, checkpoint, host] = [idle.input, idle.checkpoint, idle.host].map(|ms| ms / window.ms());
    sampled.lost = Parts { input, model: 0.0, validation, checkpoint, host };
    sampled.busy_validating = Some((validation - idle.validation / window.ms()).max(0.0));
}

fn shape_of(loader: &LoaderAbout, rows: usize) -> BatchShape {
    if loader.batch_bytes >= LARGE_BATCH_BYTES {
        BatchShape::Large
    } else if loader.batch_bytes / rows.max(1) as u64 <= SMALL_ROW_BYTES && !loader.is_unbatched {
        BatchShape::OfSmallRows
    } else {
        BatchShape::Other
    }
}

fn usual_step_ms(timeline: &Timeline, during: Interval) -> f64 {
    median(timeline.step_starts_in(during).windows(2).map(|pair| pair[1] - pair[0]))
}

pub fn steady_growth(window: Interval, step_ms_during: impl Fn(Interval) -> f64) -> Option<Growth> {
    let fifths_ms = Vec::from_iter(window.split(5).map(step_ms_during));
    let (from_ms, to_ms) = (fifths_ms[0], fifths_ms[4]);
    let is_steady = fifths_ms.windows(2).all(|pair| pair[1] > GROWING_FIFTH * pair[0]);
    (from_ms > 0.0 && is_steady && to_ms > GROWN * from_ms).then_some(Growth { from_ms, to_ms })
}

fn validation_loader(timeline: &Timeline, about: &About) -> Option<ValidationLoader> {
    let loader = &about.loaders[*timeline.validation_loaders.last()?];
    (!loader.is_hidden).then(|| ValidationLoader {
        wait_share: timeline.validation_wait_ms / timeline.window.ms(),
        knobs: loader.knobs(),
        origin: loader.origin.clone(),
        most_workers: about.most_workers(loader),
        arguments: loader.arguments(),
    })
}
