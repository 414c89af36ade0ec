//! Builds the report as a run goes on, in bounded memory.

use super::report::{Accuracy, Change, Ending, Machine, Notice, NoticeKind, Report, Setup};
use super::totals::Segment;
use super::{Step, summary};
use crate::config::Config;
use crate::device::{Clock, DeviceInfo, DeviceKind, Footprint};
use crate::platform::IN_BROWSER;

/// The latest steps are kept whole. Older ones live on only in the summary's totals.
pub const DETAILED_STEPS: usize = if IN_BROWSER { 20_000 } else { 500_000 };

pub struct Record {
    report: Report,
    /// The latest settings.
    config: Config,
    origin_ms: f64,
    no_gpu: Option<String>,
    /// The steps since the last change.
    segment: Segment,
    detailed_steps: usize,
    away_steps: u64,
}

impl Record {
    pub fn new(setup: &Setup) -> Self {
        Self::keeping(setup, DETAILED_STEPS)
    }

    pub fn keeping(setup: &Setup, detailed_steps: usize) -> Self {
        let mut record = Self {
            report: Report::begin(setup),
            config: setup.config.clone(),
            origin_ms: setup.origin_ms,
            no_gpu: setup.no_gpu.clone(),
            segment: Segment::new(setup.config.trainers),
            detailed_steps,
            away_steps: 0,
        };
        record.report.notices = record.notices();
        record
    }

    /// The report so far. Its summary is as old as the last call to [`Self::summarize`].
    pub fn report(&self) -> &Report {
        &self.report
    }

    pub fn into_report(mut self) -> Report {
        self.summarize();
        self.report
    }

    pub fn push(&mut self, mut step: Step) {
        step.tidy(self.origin_ms);
        self.away_steps += u64::from(step.away.is_some());
        if self.report.summary_covers(&step) {
            self.segment.add(&step);
        }
        if self.report.steps.len() == self.detailed_steps {
            self.report.steps.pop_front();
            self.report.omitted_steps += 1;
        }
        self.report.steps.push_back(step);
    }

    /// Every trainer tells of each change; the first to do so starts the new segment.
    pub fn change(&mut self, revision: usize, step: u64, config: &Config, footprint: Footprint) {
        if revision > self.report.changes.len() {
            let config = Config { seed: self.config.seed, ..config.clone() };
            self.report.changes.push(Change::between(step, &self.config, &config));
            self.report.footprint = footprint;
            self.segment = Segment::new(config.trainers);
            self.config = config;
            self.summarize();
        }
    }

    pub fn evaluated(&mut self, accuracy: Accuracy) {
        self.report.evaluations.push(accuracy);
    }

    pub fn end(&mut self, ending: Ending) {
        self.report.ending = Some(ending);
        self.summarize();
    }

    /// Brings the summary up to date, in a time that does not grow with the run. Just after a
    /// change there is none, until a step with the new settings arrives.
    pub fn summarize(&mut self) {
        self.report.summary = summary::summarize(&self.report, &self.config, &self.segment);
        if self.segment.mostly_estimated() {
            self.report.device.timing = Clock::Host;
        }
        self.report.notices = self.notices();
    }

    fn notices(&self) -> Vec<Notice> {
        let mut notices =
            notices(&self.config, &self.report.device, self.report.machine, self.no_gpu.as_deref());
        if self.away_steps > 0 {
            let text = format!(
                "The figures leave out {} step(s) during which the tab was hidden or the machine slept.",
                self.away_steps
            );
            notices.push(Notice { kind: NoticeKind::Away, text });
        }
        notices
    }
}

/// What a reader must know to trust a run with these settings on this device.
pub fn notices(config: &Config, device: &DeviceInfo, machine: Machine, no_gpu: Option<&str>) -> Vec<Notice> {
    let mut notices = Vec::new();
    let mut notice = |kind, text| notices.push(Notice { kind, text });
    let simulated = config.simulated();
    if !simulated.is_empty() {
        notice(NoticeKind::Simulated, format!("Simulated costs are in use: {}.", simulated.join(", ")));
    }
    let (workers, cores) = (config.workers() * config.trainers, machine.cores);
    if workers > cores {
        let text = format!(
            "There are more workers ({workers}) than cores ({cores}). That helps only while they wait, \
                 not while they compute."
        );
        notice(NoticeKind::TooManyWorkers, text);
    }
    if config.dry_run {
        notice(NoticeKind::DryRun, "This is a dry run: batches are loaded, and nothing is trained.".into());
    } else if let Some(cause) = no_gpu {
        notice(NoticeKind::NoGpu, format!("Training on the CPU. {cause}"));
    } else if device.kind == DeviceKind::Gpu {
        if device.software {
            let text = "This adapter is software: the \"GPU\" shares the CPU's cores with the loader.";
            notice(NoticeKind::SoftwareAdapter, text.into());
        }
        if device.timing == Clock::Host {
            let text = "GPU times are estimated from submit and completion, not read from timestamp queries.";
            notice(NoticeKind::EstimatedTiming, text.into());
        }
    }
    notices
}
