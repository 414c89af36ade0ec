//! All that a front end knows. News goes in through `news.rs`, actions through `actions.rs`, and
//! what must be done about either comes out as effects.

mod absence;
mod actions;
mod data;
mod files;
mod lesson;
mod news;

use std::collections::VecDeque;

use bytes::Bytes;

use self::absence::Absence;
pub use self::data::DataAction;
pub(super) use self::data::DataState;
use self::lesson::Course;
use super::figure::{Figure, Point};
use super::form::Form;
use super::kept::KeptRuns;
use super::link::{Link, PageOptions};
use super::run::Run;
use super::sweep::Sweep;
use super::{Action, Chart, Effect, Mode, Tab, Table};
use crate::config::Config;
use crate::data::{Overview, Source};
use crate::device::{DeviceInfo, KernelProfile};
use crate::error::Error;
use crate::lab::{Kept, Origin, Request, Task};
use crate::profile::Machine;
use crate::study::lesson::Lesson;

const SUMMARY_EVERY_MS: f64 = 500.0;

pub struct Dashboard {
    pub(super) form: Form,
    pub(super) page: PageOptions,
    pub(super) tab: Tab,
    pub(super) course: Course,
    /// How far the sequence diagram has been stepped through.
    pub(super) moment: Option<usize>,
    pub(super) probe: Option<Probe>,
    /// What the `adapter` setting can choose from. It stays known while another is being opened.
    pub(super) adapters: Vec<String>,
    /// The data set that the lab holds, unless it is not the one asked for.
    pub(super) data: Option<Overview>,
    source: Source,
    pub(super) data_state: DataState,

    /// The first is under way. The lab gets them one at a time, so that a failure calls off the rest.
    pub(super) jobs: VecDeque<(Job, Option<Task>)>,
    /// What the lab is doing between steps, and the share that is done.
    pub(super) working: Option<(String, Option<f64>)>,
    /// The form's settings as the run under way began. A study's runs have none.
    pub(super) started_with: Option<Config>,
    paused: bool,
    absence: Absence,
    finished: bool,
    /// What ended the latest run, or kept it from beginning.
    pub(super) fault: Option<Error>,
    /// Other things that went wrong. They stay until the user moves on.
    complaints: Vec<String>,

    pub(super) run: Option<Run>,
    /// The latest run's latest checkpoint.
    checkpoint: Option<Box<Kept>>,
    /// The file that runs take their first weights from.
    pub(super) weights: Option<(String, Bytes)>,
    /// With the settings that were timed.
    pub(super) kernel_times: Option<(Config, KernelProfile)>,
    pub(super) sweep: Sweep,
    pub(super) kept: KeptRuns,
    /// The kept runs to compare, once the user has chosen.
    pub(super) compared: Option<Vec<u32>>,
    /// Why kept runs will not outlast this visit.
    pub(super) storage_problem: Option<String>,
    /// The stored runs cannot be read, so they are not written over.
    storage_is_foreign: bool,

    now_ms: f64,
    /// When the summary is next brought up to date, if steps have come since the last time.
    summary_due_ms: Option<f64>,
    effects: Vec<Effect>,
}

pub(super) struct Probe {
    pub device: DeviceInfo,
    pub no_gpu: Option<String>,
    pub machine: Machine,
}

/// What is remembered of a task while the lab does it.
#[derive(Debug)]
pub(super) enum Job {
    Probe,
    Open(Source),
    /// A run from a checkpoint brings its own settings.
    Train {
        resumed: bool,
    },
    Study,
    Lesson,
    TimeKernels(Box<Config>),
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Loading,
    Ready,
    Running,
    Paused,
    Finished,
    Error,
}

impl Phase {
    pub fn word(self) -> &'static str {
        match self {
            Self::Loading => "loading",
            Self::Ready => "ready",
            Self::Running => "running",
            Self::Paused => "paused",
            Self::Finished => "finished",
            Self::Error => "error",
        }
    }
}

impl Dashboard {
    /// Opens on the settings of a link's query.
    pub fn new(query: &str) -> Self {
        let Link { config, page, autostart, errors } = Link::parse(query);
        let mut dashboard = Self {
            form: Form::default(),
            page,
            tab: Tab::Overview,
            course: Course::default(),
            moment: None,
            probe: None,
            adapters: Vec::new(),
            data: None,
            source: Source::from_setting(config.data.as_deref()),
            data_state: DataState::default(),
            jobs: VecDeque::new(),
            working: None,
            started_with: None,
            paused: false,
            absence: Absence::default(),
            finished: false,
            fault: None,
            complaints: errors,
            run: None,
            checkpoint: None,
            weights: None,
            kernel_times: None,
            sweep: Sweep::default(),
            kept: KeptRuns::default(),
            compared: None,
            storage_problem: None,
            storage_is_foreign: false,
            now_ms: 0.0,
            summary_due_ms: None,
            effects: Vec::new(),
        };
        dashboard.form.replace(config);
        dashboard.prepare();
        dashboard.follow_address();
        match dashboard.mode() {
            Mode::Lessons if autostart => dashboard.run_lesson_through(),
            Mode::Playground if autostart => dashboard.act(Action::Start),
            _ => {}
        }
        dashboard
    }

    /// To be called about ten times a second. Says whether anything on screen has changed.
    pub fn tick(&mut self, now_ms: f64) -> bool {
        self.now_ms = now_ms;
        let typed = self.editing(|dashboard| dashboard.form.take_drafts(now_ms));
        let due = self.summary_due_ms.take_if(|due_ms| *due_ms <= now_ms).is_some();
        if let Some(run) = self.run.as_mut().filter(|_| due) {
            run.summarize();
        }
        typed || due
    }

    /// What the front end has to do, in order, since the last call.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn phase(&self) -> Phase {
        match self.jobs.front() {
            _ if self.is_training() && self.paused => Phase::Paused,
            _ if self.is_training() => Phase::Running,
            Some((Job::Open(_), _)) => Phase::Loading,
            _ if self.course.is_fetching() => Phase::Loading,
            Some((Job::Probe, _)) if self.run.is_none() => Phase::Loading,
            _ if self.fault.is_some() => Phase::Error,
            _ if self.finished => Phase::Finished,
            _ => Phase::Ready,
        }
    }

    pub fn mode(&self) -> Mode {
        if self.page.lesson.is_some() { Mode::Lessons } else { Mode::Playground }
    }

    pub fn tab(&self) -> Tab {
        self.tab
    }

    pub fn is_embedded(&self) -> bool {
        self.page.embed
    }

    /// The query that stands for the present settings.
    pub fn query(&self) -> String {
        super::link::query(&self.form.config, &self.page)
    }

    /// Everything that is wrong, a sentence or two each.
    pub fn alerts(&self) -> Vec<String> {
        let mut alerts = self.complaints.clone();
        alerts.extend(self.course.problem.clone());
        alerts.extend(self.fault.iter().map(Error::to_string));
        alerts.extend(self.form.problems(self.classes()));
        alerts
    }

    /// `pointer` is where the mouse is, if it is over the chart.
    pub fn figure(&self, chart: &Chart, width: f64, pointer: Option<Point>) -> Figure {
        chart.figure(self.run.as_ref(), width, pointer)
    }

    pub fn table(&self, chart: &Chart) -> Table {
        chart.table(self.run.as_ref())
    }

    /// Whether a run or a study is under way, or waits its turn.
    pub(super) fn is_training(&self) -> bool {
        self.jobs.iter().any(|(job, _)| matches!(job, Job::Train { .. } | Job::Study | Job::Lesson))
    }

    pub(super) fn is_studying(&self) -> bool {
        matches!(self.jobs.front(), Some((Job::Study | Job::Lesson, _)))
    }

    /// The run whose steps are arriving.
    pub(super) fn live_run(&self) -> Option<&Run> {
        self.run
            .as_ref()
            .filter(|run| self.is_training() && run.file_name().is_none() && run.report().ending.is_none())
    }

    pub(super) fn classes(&self) -> Option<usize> {
        self.data.as_ref().map(|data| data.classes.len()).or(self.source.known_classes())
    }

    /// The form's settings with each `auto` settled, as far as the device is known.
    pub(super) fn resolved_config(&self) -> Config {
        let config = &self.form.config;
        self.probe
            .as_ref()
            .map_or_else(|| config.clone(), |probe| config.resolved_for(&probe.device, probe.machine.cores))
    }

    /// Sees to it that the device will be known and the data open before the next job.
    fn prepare(&mut self) {
        if self.probe.is_none() && !self.jobs.iter().any(|(job, _)| matches!(job, Job::Probe)) {
            let next_run = match self.mode() {
                Mode::Lessons => Lesson::first_workload(&self.form.config),
                Mode::Playground => self.form.config.clone(),
            };
            self.queue(Job::Probe, Task::Probe(next_run));
        }
        if self.data.is_none() && !self.is_opening() && !self.must_ask(false) {
            self.open(self.source.clone());
        }
    }

    fn open(&mut self, source: Source) {
        self.queue(Job::Open(source.clone()), Task::Open(source));
    }

    fn train(&mut self, origin: Origin) {
        let resumed = matches!(origin, Origin::Checkpoint(_));
        self.launch(Job::Train { resumed }, Task::Train(self.form.config.clone(), origin));
    }

    fn launch(&mut self, job: Job, task: Task) {
        self.complaints.clear();
        self.fault = None;
        self.prepare();
        if !self.must_ask(matches!(task, Task::Train(_, Origin::Fresh | Origin::Weights(_)))) {
            self.queue(job, task);
        }
    }

    fn queue(&mut self, job: Job, task: Task) {
        self.jobs.push_back((job, Some(task)));
        self.send_next_task();
    }

    fn send_next_task(&mut self) {
        if let Some(task) = self.jobs.front_mut().and_then(|(_, task)| task.take()) {
            self.effects.push(Effect::Send(Request::Task(Box::new(task))));
        }
    }
}
