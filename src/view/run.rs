//! The run on show: its one record, and what only a picture needs beside it.

use super::trend::Trend;
use crate::device::DeviceKind;
use crate::profile::{NoticeKind, Record, Report, Setup, Step, Summary};
use crate::train::{Evaluation, Event, Preview};

pub struct Run {
    source: Source,
    /// One for each trainer.
    pub trends: Vec<Trend>,
    pub preview: Option<Preview>,
    pub evaluation: Option<Box<Evaluation>>,
    /// The figures from before the latest change of settings.
    pub before_change: Option<Summary>,
    pub focus: Focus,
}

enum Source {
    Live(Box<Option<Record>>),
    File(String, Box<Report>),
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

impl Run {
    pub fn begin(setup: &Setup) -> Self {
        Self::new(Source::Live(Box::new(Some(Record::new(setup)))), setup.config.trainers)
    }

    pub fn from_file(name: String, report: Report) -> Self {
        let mut trends = vec![Trend::default(); report.config.trainers];
        report.steps.iter().for_each(|step| trends[step.trainer].push(step));
        Self { trends, ..Self::new(Source::File(name, Box::new(report)), 0) }
    }

    fn new(source: Source, trainers: usize) -> Self {
        let trends = vec![Trend::default(); trainers];
        Self { source, trends, preview: None, evaluation: None, before_change: None, focus: Focus::default() }
    }

    pub fn hear(&mut self, event: Event) {
        if matches!(&event, Event::Changed { revision, .. } if *revision > self.report().changes.len()) {
            self.summarize();
            self.before_change = self.summary().cloned();
        }
        if let Source::Live(record) = &mut self.source {
            event.record_into(record);
        }
        match event {
            Event::Step(step) => self.trends[step.trainer].push(&step),
            Event::Preview(preview) => self.preview = Some(preview),
            Event::Evaluated(evaluation) => self.evaluation = Some(evaluation),
            _ => {}
        }
    }

    pub fn summarize(&mut self) {
        if let Source::Live(record) = &mut self.source {
            record.iter_mut().for_each(Record::summarize);
        }
    }

    pub fn report(&self) -> &Report {
        match &self.source {
            Source::Live(record) => Option::as_ref(record).expect("a run begins with its record").report(),
            Source::File(_, report) => report,
        }
    }

    pub fn summary(&self) -> Option<&Summary> {
        self.report().summary()
    }

    /// The name of the report, if the run was opened from one.
    pub fn file_name(&self) -> Option<&str> {
        match &self.source {
            Source::Live(_) => None,
            Source::File(name, _) => Some(name),
        }
    }

    /// The focused trainer's.
    pub fn trend(&self) -> &Trend {
        &self.trends[self.focus.trainer]
    }

    /// Those of the focused trainer's steps that are kept in detail, the latest first.
    pub fn latest_steps(&self) -> impl Iterator<Item = &Step> {
        self.report().steps.iter().rev().filter(|step| step.trainer == self.focus.trainer)
    }

    pub fn chosen_step(&self) -> Option<&Step> {
        let chosen = self.focus.step?;
        self.latest_steps().find(|step| step.step == chosen)
    }

    pub fn device_word(&self) -> &'static str {
        if self.report().device.kind == DeviceKind::Cpu { "CPU" } else { "GPU" }
    }

    /// The sentence that says which costs are simulated, if any are.
    pub fn simulated(&self) -> Option<&str> {
        let notice = self.report().notices.iter().find(|notice| notice.kind == NoticeKind::Simulated);
        notice.map(|notice| notice.text.as_str())
    }
}
