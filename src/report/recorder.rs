//! Builds the report as a run goes on, in bounded memory.

use super::format::{Accuracy, Change, Ending, Report};
use super::notices::{Notice, NoticeKind, data_notices, notices};
use super::setup::{Setup, Workload, facts};
use crate::config::Config;
use crate::device::Clock;
use crate::diagnosis::{Evidence, OF_OUR_TRAINER, Recording, Step, Summary};
use crate::messages::Translation;
use crate::platform::IN_BROWSER;

/// The latest steps are held whole. Older ones live on only in the summary's totals.
const DETAILED_STEPS: usize = if IN_BROWSER { 20_000 } else { 500_000 };
const MOST_EVALUATIONS: usize = 1000;

pub struct Recorder {
    report: Report,
    setup: Setup,
    current: Segment,
    /// The last segment that had a step, while `current` has none.
    previous: Option<Segment>,
    detailed_steps: usize,
    away_steps: u64,
}

/// The part of a run between two changes of settings.
struct Segment {
    revision: usize,
    config: Config,
    workload: Workload,
    recording: Recording,
}

impl Segment {
    fn new(setup: &Setup, revision: usize, config: Config, workload: Workload) -> Self {
        let facts = facts(&config, &setup.device, setup.machine, &setup.data, workload.footprint);
        Self { revision, recording: Recording::new(facts), config, workload }
    }
}

impl Recorder {
    pub fn new(setup: &Setup) -> Self {
        Self::with_detail(setup, DETAILED_STEPS)
    }

    pub fn with_detail(setup: &Setup, detailed_steps: usize) -> Self {
        let mut recorder = Self {
            report: Report::begin(setup),
            setup: setup.clone(),
            current: Segment::new(setup, 0, setup.config.clone(), setup.workload),
            previous: None,
            detailed_steps,
            away_steps: 0,
        };
        recorder.summarize();
        recorder
    }

    /// The report so far. Its summary is as old as the last call to [`Self::summarize`].
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The steps that each trainer will have run at the end, unless the clock decides that.
    pub fn planned_steps(&self) -> Option<u64> {
        let (planned, latest) = (self.current.workload.total_steps?, self.report.steps.back());
        let would_last_s = self.report.summary().map(|it| planned as f64 * it.step_ms / 1e3);
        let runs_on = would_last_s.is_some_and(|seconds| seconds < self.current.config.min_seconds);
        (!runs_on && latest.is_none_or(|step| step.step < planned)).then_some(planned)
    }

    pub fn into_report(mut self) -> Report {
        self.summarize();
        self.report
    }

    pub fn push(&mut self, mut step: Step) {
        step.tidy(self.setup.origin_ms);
        self.away_steps += u64::from(step.away.is_some());
        // With several trainers, a step from before a change may arrive after it.
        if step.revision == self.current.revision {
            self.previous = None;
            if step.away.is_none() {
                self.current.recording.push(&step);
            }
        }
        if self.report.steps.len() == self.detailed_steps {
            self.report.steps.pop_front();
            self.report.omitted_steps += 1;
        }
        self.report.steps.push_back(step);
    }

    /// Every trainer tells of each change; the first to do so starts the new segment.
    pub fn change(&mut self, revision: usize, step: u64, config: &Config, workload: Workload) {
        if revision > self.current.revision {
            let config = self.current.config.changed_mid_run(config);
            self.report.changes.push(Change::between(step, &self.current.config, &config));
            let next = Segment::new(&self.setup, revision, config, workload);
            let ended = std::mem::replace(&mut self.current, next);
            self.previous.get_or_insert(ended);
            self.summarize();
        }
    }

    pub fn evaluated(&mut self, accuracy: Accuracy) {
        let evaluations = &mut self.report.evaluations;
        evaluations.push(accuracy);
        if evaluations.len() > MOST_EVALUATIONS {
            // Every other one of the older half goes, trainer by trainer.
            let (mut older, mut stays) = (MOST_EVALUATIONS / 2, vec![false; self.setup.config.trainers]);
            evaluations.retain(|evaluation| {
                older = older.saturating_sub(1);
                stays[evaluation.trainer] ^= true;
                stays[evaluation.trainer] || older == 0
            });
        }
    }

    pub fn end(&mut self, ending: Ending) {
        // A change that no step ran with is no part of the run, and must not cost it its figures.
        if let Some(measured) = self.previous.take() {
            self.report.changes.truncate(measured.revision);
            self.current = measured;
        }
        self.report.ending = Some(ending);
        self.summarize();
    }

    /// Brings the summary up to date. Just after a change there is none, until a step with the new
    /// settings arrives.
    pub fn summarize(&mut self) {
        let (Segment { config, workload, recording, .. }, report) = (&self.current, &mut self.report);
        report.footprint = workload.footprint;
        if recording.is_mostly_estimated() {
            report.device.timing = Clock::Host;
        }
        report.summary = Evidence::of(recording).map(|mut evidence| {
            if matches!(report.ending, Some(Ending::Failed(_))) {
                evidence.note_failure();
            }
            let trainers = config.trainers as u64;
            let batch_bytes = evidence.facts.loader.map_or(0, |loader| loader.batch_bytes) * trainers;
            let mut summary = Summary::of(&evidence, &OF_OUR_TRAINER);
            summary.prefetch_bytes = evidence.figures.most_ready_batches as u64 * batch_bytes;
            summary.prefetch_limit_bytes = (config.workers() * config.prefetch_factor) as u64 * batch_bytes;
            summary.gpu_bytes = workload.footprint.bytes * trainers;
            summary.dispatches_per_step = workload.footprint.dispatches;
            summary.test_accuracy = report.test_accuracy();
            summary.evaluation_share = report.evaluation_share();
            summary
        });

        report.notices = notices(config, &report.device, report.machine, self.setup.no_gpu.as_deref());
        report.notices.extend(data_notices(config, &report.data));
        if self.away_steps > 0 {
            let sentence = sentence!(notice_away, steps = self.away_steps);
            report.notices.push(Notice { kind: NoticeKind::Away, sentence });
        }
        let mut sentences = report.summary.as_ref().map(Summary::sentences).unwrap_or_default();
        sentences.extend(report.notices.iter().map(|notice| notice.sentence.clone()));
        report.translation = Translation::of(&sentences);
    }
}
