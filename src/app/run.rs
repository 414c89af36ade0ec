//! One run, with all that belongs to it. Whatever is shown, saved or classified comes from the selected one.

use super::trend::Trend;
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
        let mut trends = vec![Trend::default(); report.config.trainers];
        report.steps.iter().for_each(|step| trends[step.trainer].push(step));
        Self { trends, ..Self::new(id, origin, Record::Stored(Box::new(report)), 0) }
    }

    fn new(id: RunId, origin: Origin, record: Record, trainers: usize) -> Self {
        Self {
            id,
            origin,
            number: None,
            record,
            trends: vec![Trend::default(); trainers],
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
            Event::Step(step) => self.trends[step.trainer].push(&step),
            Event::Preview(preview) => self.preview = Some(preview),
            Event::Evaluated(evaluation) => self.evaluation = Some(evaluation),
            _ => {}
        }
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

    /// Those of the focused trainer's steps that are held in detail, the latest first.
    pub fn latest_steps(&self) -> impl Iterator<Item = &Step> {
        self.report().steps.iter().rev().filter(|step| step.trainer == self.focus.trainer)
    }

    pub fn chosen_step(&self) -> Option<&Step> {
        let chosen = self.focus.step?;
        self.latest_steps().find(|step| step.step == chosen)
    }

    /// "GPU" or "CPU".
    pub fn device_name(&self) -> &'static str {
        self.report().device.kind.name()
    }

    pub fn has_simulated_costs(&self) -> bool {
        self.report().notices.iter().any(|notice| notice.kind == NoticeKind::Simulated)
    }
}
