//! One run, with all that belongs to it. Whatever is shown, saved or classified comes from the selected one.

use serde::{Deserialize, Serialize};

use super::charted::{Charted, Focus, StepIndex};
use super::trend::Trend;
use crate::config::{Config, Length};
use crate::diagnosis::Step;
use crate::lab::{Classified, NamedFile};
use crate::report::{Ending, NoticeKind, Recorder, Report, Setup, Summary};
use crate::train::{Evaluation, Event, Preview};

/// Settings that were left sooner than this were passed through, and are nothing to compare with.
const LEAST_BASELINE_MS: f64 = 1000.0;
const LEAST_BASELINE_STEPS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RunId(pub(super) u64);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    pub index: StepIndex,
    pub checkpoint: Option<SavedCheckpoint>,
    pub preview: Option<Preview>,
    pub evaluation: Option<Box<Evaluation>>,
    pub classified: Option<Classified>,
    /// The settings and figures that the latest change is measured against.
    pub baseline: Option<(Config, Summary)>,
    pub focus: Focus,
    /// Goes up whenever it is worth storing again.
    pub(super) revision: u32,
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
        for step in &report.steps {
            run.index.push(step);
        }
        Self { record: Record::Stored(Box::new(report)), ..run }
    }

    fn new(id: RunId, origin: Origin, record: Record, trainers: usize) -> Self {
        Self {
            id,
            origin,
            number: None,
            record,
            index: StepIndex::new(trainers),
            checkpoint: None,
            preview: None,
            evaluation: None,
            classified: None,
            baseline: None,
            focus: Focus::default(),
            revision: 0,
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
                for step in &steps {
                    self.index.push(step);
                }
                self.index.keep_latest(self.report().steps.len());
            }
            Event::Preview(preview) => self.preview = Some(preview),
            Event::Evaluated(evaluation) => self.evaluation = Some(evaluation),
            Event::Ended(_) => self.revision += 1,
            _ => {}
        }
    }

    fn move_baseline(&mut self) {
        self.summarize();
        let Some(summary) = self.summary() else { return };
        let elapsed_ms = summary.step_ms * (summary.steps / self.report().config.trainers) as f64;
        let has_lasted = elapsed_ms >= LEAST_BASELINE_MS && summary.steps >= LEAST_BASELINE_STEPS;
        if has_lasted || self.baseline.is_none() {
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

    /// The same with the length that `min_seconds` has come to, so that a script does as much.
    pub fn config_as_run(&self) -> Config {
        let mut config = self.config();
        if let Some(last) = self.report().steps.back()
            && config.min_seconds > 0.0
        {
            match config.length() {
                Length::Steps(steps) => config.steps = Some(steps.max(last.step + 1)),
                Length::Epochs(epochs) => config.epochs = epochs.max(last.epoch.saturating_add(1)),
                Length::Seconds(seconds) => config.seconds = seconds.max(config.min_seconds),
            }
            config.min_seconds = 0.0;
        }
        config
    }

    pub fn summary(&self) -> Option<&Summary> {
        self.report().summary()
    }

    /// Whether it was made in this visit, and so on this machine.
    pub fn is_of_this_visit(&self) -> bool {
        matches!(self.record, Record::Recorded(_))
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

    pub fn charted(&self) -> Charted<'_> {
        let (report, config) = (self.report(), self.config());
        Charted {
            index: &self.index,
            steps: &report.steps,
            focus: self.focus,
            changes: &report.changes,
            device: report.device.kind,
            workers: config.workers(),
            prefetch_factor: config.prefetch_factor,
            ran_dry: report.ending == Some(Ending::Finished) && matches!(config.length(), Length::Epochs(_)),
            has_simulated_costs: report.notices.iter().any(|notice| notice.kind == NoticeKind::Simulated),
            job: None,
        }
    }

    /// The focused trainer's.
    pub fn trend(&self) -> &Trend {
        &self.index.trends[self.focus.trainer]
    }

    /// The focused trainer's.
    pub fn latest_step(&self) -> Option<&Step> {
        self.report().steps.iter().rfind(|step| step.trainer == self.focus.trainer)
    }

    /// "GPU" or "CPU".
    pub fn device_name(&self) -> &'static str {
        self.report().device.kind.name()
    }
}
