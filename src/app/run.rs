//! One run, with all that belongs to it. Whatever is shown, saved or classified comes from the selected one.

use std::collections::VecDeque;
use std::ops::Range;

use super::levels::Levels;
use super::trend::{Stretch, Trend};
use crate::config::Config;
use crate::diagnosis::{Diagnosis, Step};
use crate::lab::{Classified, NamedFile};
use crate::report::{NoticeKind, Recorder, Report, Setup, Summary};
use crate::train::{Evaluation, Event, Preview};

/// Settings that were left sooner than this were passed through, and are nothing to compare with.
const LEAST_BASELINE_MS: f64 = 1000.0;
const LEAST_BASELINE_STEPS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RunId(pub(super) u64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Playground,
    Sweep,
    Lesson,
    /// With its name.
    File(String),
}

pub struct Run {
    pub id: RunId,
    pub origin: Origin,
    /// In the history, once it is there.
    pub number: Option<u32>,
    record: Record,
    /// One for each trainer.
    pub trends: Vec<Trend>,
    levels: Vec<Levels>,
    /// Where each of a trainer's held steps is among all the steps that the report has had.
    positions: Vec<VecDeque<u64>>,
    recorded_steps: u64,
    pub checkpoint: Option<SavedCheckpoint>,
    pub preview: Option<Preview>,
    pub evaluation: Option<Box<Evaluation>>,
    pub classified: Option<Classified>,
    /// The settings and figures that the latest change is measured against.
    pub baseline: Option<(Config, Summary)>,
    pub focus: Focus,
}

enum Record {
    /// Made in this visit.
    Recorded(Box<Recorder>),
    Stored(Box<Report>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct SavedCheckpoint {
    pub step: u64,
    pub file: NamedFile,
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

impl SavedCheckpoint {
    pub(super) fn new(step: u64, bytes: Vec<u8>) -> Self {
        Self { step, file: NamedFile::new("loaderlab-checkpoint.safetensors", bytes) }
    }
}

impl Run {
    pub(super) fn begin(id: RunId, origin: Origin, setup: &Setup) -> Self {
        Self::new(id, origin, Record::Recorded(Box::new(Recorder::new(setup))), setup.config.trainers)
    }

    pub(super) fn from_report(id: RunId, origin: Origin, report: Report) -> Self {
        let mut run =
            Self::new(id, origin, Record::Stored(Box::new(report.abridged(0))), report.config.trainers);
        report.steps.iter().for_each(|step| run.index(step));
        Self { record: Record::Stored(Box::new(report)), ..run }
    }

    fn new(id: RunId, origin: Origin, record: Record, trainers: usize) -> Self {
        Self {
            id,
            origin,
            number: None,
            record,
            trends: vec![Trend::default(); trainers],
            levels: vec![Levels::default(); trainers],
            positions: vec![VecDeque::new(); trainers],
            recorded_steps: 0,
            checkpoint: None,
            preview: None,
            evaluation: None,
            classified: None,
            baseline: None,
            focus: Focus::default(),
        }
    }

    pub(super) fn record(&mut self, event: Event) {
        if matches!(&event, Event::Changed { revision, .. } if *revision > self.report().changes.len()) {
            self.move_baseline();
        }
        if let Record::Recorded(recorder) = &mut self.record {
            event.record(recorder);
        }
        match event {
            Event::Steps(steps) => {
                steps.iter().for_each(|step| self.index(step));
                let oldest = self.oldest_position();
                self.positions
                    .iter_mut()
                    .for_each(|held| drop(held.drain(..held.partition_point(|&it| it < oldest))));
            }
            Event::Preview(preview) => self.preview = Some(preview),
            Event::Evaluated(evaluation) => self.evaluation = Some(evaluation),
            _ => {}
        }
    }

    fn index(&mut self, step: &Step) {
        self.trends[step.trainer].push(step);
        self.levels[step.trainer].push(step);
        self.positions[step.trainer].push_back(self.recorded_steps);
        self.recorded_steps += 1;
    }

    fn oldest_position(&self) -> u64 {
        self.recorded_steps - self.report().steps.len() as u64
    }

    fn move_baseline(&mut self) {
        self.summarize();
        let lasted = self.diagnosis().is_some_and(|it| {
            it.figures.elapsed_ms >= LEAST_BASELINE_MS && it.figures.steps >= LEAST_BASELINE_STEPS
        });
        if let Some(summary) = self.summary().filter(|_| lasted || self.baseline.is_none()) {
            self.baseline = Some((self.config(), summary.clone()));
        }
    }

    pub(super) fn summarize(&mut self) {
        if let Record::Recorded(recorder) = &mut self.record {
            recorder.summarize();
        }
    }

    pub fn report(&self) -> &Report {
        match &self.record {
            Record::Recorded(recorder) => recorder.report(),
            Record::Stored(report) => report,
        }
    }

    /// The settings that it has now, or ended with.
    pub fn config(&self) -> Config {
        self.report().latest_config()
    }

    pub fn summary(&self) -> Option<&Summary> {
        self.report().summary()
    }

    /// A stored report has only its summary.
    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        if let Record::Recorded(recorder) = &self.record { recorder.diagnosis() } else { None }
    }

    pub fn planned_steps(&self) -> Option<u64> {
        if let Record::Recorded(recorder) = &self.record { recorder.planned_steps() } else { None }
    }

    pub fn file_name(&self) -> Option<&str> {
        if let Origin::File(name) = &self.origin { Some(name) } else { None }
    }

    pub fn name(&self) -> String {
        match (&self.origin, self.number) {
            (Origin::File(name), _) => crate::text::shortened(name, 40),
            (_, Some(number)) => t!(run_numbered, number),
            (Origin::Sweep, None) => t!(run_of_sweep),
            (Origin::Lesson, None) => t!(run_of_lesson),
            (Origin::Playground, None) => t!(run_unnumbered),
        }
    }

    /// The focused trainer's.
    pub fn trend(&self) -> &Trend {
        &self.trends[self.focus.trainer]
    }

    /// One trainer's held steps in order, on either side of the first for which `is_before` no longer holds.
    pub fn split_steps(
        &self,
        trainer: usize,
        is_before: impl Fn(&Step) -> bool,
    ) -> [impl DoubleEndedIterator<Item = &Step>; 2] {
        let (positions, steps, oldest) =
            (&self.positions[trainer], &self.report().steps, self.oldest_position());
        let step_at = move |position: &u64| &steps[(position - oldest) as usize];
        let middle = positions.partition_point(|position| is_before(step_at(position)));
        [0..middle, middle..positions.len()].map(|range| positions.range(range).map(step_at))
    }

    /// Those of the focused trainer's steps that are held in detail, from this number on.
    pub fn steps_from(&self, number: u64) -> impl DoubleEndedIterator<Item = &Step> {
        let [_, later] = self.split_steps(self.focus.trainer, move |step| step.step < number);
        later
    }

    /// The latest first.
    pub fn latest_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps_from(0).rev()
    }

    pub fn step(&self, number: u64) -> Option<&Step> {
        self.steps_from(number).next().filter(|step| step.step == number)
    }

    pub fn chosen_step(&self) -> Option<&Step> {
        self.step(self.focus.step?)
    }

    /// What suits the focused trainer's present rate.
    pub fn usual_steps_per_bar(&self) -> u64 {
        self.levels[self.focus.trainer].steps_per_bar()
    }

    /// The focused trainer's `steps`, gathered from each multiple of `steps_per_bar`, which is a power of two.
    pub fn bars(&self, steps: Range<u64>, steps_per_bar: u64) -> Vec<Stretch> {
        let parts: Vec<_> = match self.levels[self.focus.trainer].stretches(steps.clone(), steps_per_bar) {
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

    /// "GPU" or "CPU".
    pub fn device_name(&self) -> &'static str {
        self.report().device.kind.name()
    }

    pub fn has_simulated_costs(&self) -> bool {
        self.report().notices.iter().any(|notice| notice.kind == NoticeKind::Simulated)
    }
}
