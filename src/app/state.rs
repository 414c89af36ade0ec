//! The owners side by side, and what can be read off them together. Only the modules under this one change
//! them: `actions` for the user, `replies` for the lab.

pub(super) mod actions;
mod classroom;
mod errands;
mod experiment;
mod files;
mod keeping;
mod other_actions;
mod replies;
mod settings;
mod traces;

use super::action::{Action, Choice, Effect, Stored, Tab};
use super::alerts::Alerts;
use super::charted::Charted;
use super::course::Course;
use super::data::Data;
use super::form::Form;
use super::gradebook::{Marking, Progress};
use super::history::History;
use super::link::{self, Link, Mode, PageOptions};
use super::queue::Queue;
use super::run::Run;
use super::runs::Runs;
use super::studies::Studies;
use super::traces::{OpenTrace, Traces};
use super::visit::{Keeper, Kept};
use crate::config::Config;
use crate::data::Source;
use crate::device::benchmark::Benchmark;
use crate::device::{DeviceKind, KernelProfile};
use crate::error::{Error, Result};
use crate::lab::{Hardware, Task};
use crate::report::Ending;

pub struct App {
    pub form: Form,
    pub data: Data,
    pub runs: Runs,
    pub history: History,
    pub studies: Studies,
    pub course: Course,
    pub progress: Progress,
    pub marking: Marking,
    pub traces: Traces,
    pub queue: Queue,
    pub alerts: Alerts,
    /// The device that the form asks for, and the adapters, which stay known while another is being opened.
    hardware: Option<Hardware>,
    adapters: Vec<String>,
    /// With the settings that were timed.
    kernel_times: Option<(Config, KernelProfile)>,
    benchmark: Option<Box<Benchmark>>,
    /// The settings and the generation of the data that it is for, and its seconds.
    estimate: Option<(Config, u32, f64)>,
    door: Door,
    keeper: Keeper,
    screen: Screen,
    clock: Clock,
    effects: Vec<Effect>,
}

/// The files that are being recognised.
#[derive(Default)]
struct Door {
    choice: Option<Choice>,
    /// Counts the requests, so that the reply to one that was given up is known as such.
    requests: u32,
}

/// Where the user is looking.
struct Screen {
    page: PageOptions,
    tab: Tab,
    /// How far the sequence diagram has been stepped through.
    moment: Option<usize>,
    /// The settings have been changed since the run was selected, so the next run is what the user has in mind.
    looks_ahead: bool,
    /// The query that the browser has, and whether it got there by Back.
    address: String,
    came_by_history: bool,
    /// The query of the lesson whose settings are being explored.
    explored_lesson: Option<String>,
}

#[derive(Default)]
struct Clock {
    now_ms: f64,
    /// When the summary is next brought up to date, if steps have come since the last time.
    summary_due_ms: Option<f64>,
    /// When the run under way was last stored.
    stored_ms: f64,
    /// When the tab last came back into sight, or infinity while it is hidden.
    hidden_until_ms: Option<f64>,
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

impl App {
    /// Opens on the settings of a link's query.
    pub fn new(query: &str) -> Self {
        let link = Link::parse(query);
        let mut app = Self::with_settings_of(&link);
        app.go_to(link.lesson.clone());
        app.follow(link);
        app
    }

    /// The same, with what was stored.
    pub fn open(query: &str, Kept { history, progress, mut visit }: Kept) -> Self {
        let mut link = Link::parse(query);
        let mut app = Self::with_settings_of(&link);
        for (what, stored) in [(Stored::History, history), (Stored::Progress, progress)] {
            if let Some(stored) = stored {
                app.restore_stored(what, &stored);
            }
        }
        let mut problems = visit.as_mut().map(|visit| app.take_back(visit)).unwrap_or_default();
        app.go_to(link.lesson.clone());
        if app.course.name().is_none() {
            app.course.unfinished = None;
        }
        problems.extend(visit.map(|visit| app.take_back_runs(visit)).unwrap_or_default());
        link.errors.extend(problems.first().map(|cause| t!(visit_unreadable, cause)));
        app.follow(link);
        app
    }

    fn with_settings_of(link: &Link) -> Self {
        let Link { config, given, page, .. } = link.clone();
        let screen = Screen {
            page,
            tab: Tab::Overview,
            moment: None,
            looks_ahead: false,
            address: String::new(),
            came_by_history: false,
            explored_lesson: None,
        };
        Self {
            data: Data::new(Source::from_setting(config.data.as_deref())),
            form: Form::new(config, given),
            runs: Runs::default(),
            history: History::default(),
            studies: Studies::default(),
            course: Course::default(),
            progress: Progress::default(),
            marking: Marking::default(),
            traces: Traces::default(),
            queue: Queue::default(),
            alerts: Alerts::default(),
            hardware: None,
            adapters: Vec::new(),
            kernel_times: None,
            benchmark: None,
            estimate: None,
            door: Door::default(),
            keeper: Keeper::default(),
            screen,
            clock: Clock::default(),
            effects: Vec::new(),
        }
    }

    /// Does the rest of what the link asks for, once its lesson or the playground is open.
    fn follow(&mut self, Link { lesson, autostart, diagnose, errors, .. }: Link) {
        if diagnose {
            self.show_traces();
        } else {
            self.prepare();
        }
        self.screen.address = self.query();
        // A case that was drawn goes into the address, so that a reload or a copied link has the same one.
        if lesson.as_deref() != self.course.name() {
            self.effects.push(Effect::Address { query: self.query(), replace: true });
        }
        self.alerts.refuse(errors);
        match self.mode() {
            Mode::Lessons if autostart && self.can_launch() => {
                self.course.autostart();
                self.continue_lesson();
            }
            Mode::Playground if autostart => self.act(Action::Start),
            _ => {}
        }
    }

    /// To be called about ten times a second. Says whether anything on screen has changed.
    pub fn tick(&mut self, now_ms: f64) -> bool {
        self.clock.now_ms = now_ms;
        let typed = self.form.has_due_drafts(now_ms);
        if typed {
            self.edit(|form| form.apply_drafts(now_ms));
            self.update_address();
        }
        let due = self.clock.summary_due_ms.take_if(|due_ms| *due_ms <= now_ms).is_some();
        if due && self.is_the_live_run_due() {
            self.keep_the_live_run();
        } else if due {
            self.summarize();
        }
        typed || due
    }

    fn summarize(&mut self) {
        if let Some(run) = self.queue.live_run().and_then(|id| self.runs.get_mut(id)) {
            run.summarize();
        }
    }

    /// What the front end has to do, in order, since the last call.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    /// A frame has no header, so it needs another way back from the playground.
    pub fn way_back(&self) -> Option<&str> {
        let is_stuck = self.screen.page.embed && self.mode() == Mode::Playground;
        if is_stuck { self.screen.explored_lesson.as_deref() } else { None }
    }

    pub fn phase(&self) -> Phase {
        let is_opening = self.file_being_opened().is_some();
        if self.mode() == Mode::Diagnose {
            return match &self.traces {
                _ if is_opening => Phase::Loading,
                Traces { open: Some(_), .. } => Phase::Finished,
                _ => Phase::Ready,
            };
        }
        let has_outcome = self.course.attempt().is_some_and(|it| it.outcome().is_some());
        let is_over = self.run().is_some() || has_outcome || self.marking.marks.is_some();
        match self.queue.current().map(|errand| &errand.task) {
            _ if self.queue.is_paused() => Phase::Paused,
            _ if self.queue.is_training() => Phase::Running,
            Some(Task::Open(..)) => Phase::Loading,
            _ if self.course.is_fetching() || is_opening => Phase::Loading,
            Some(Task::FindHardware(_)) if self.run().is_none() => Phase::Loading,
            _ if self.alerts.failure().is_some_and(|failure| failure.is_fatal) => Phase::Error,
            _ if is_over => Phase::Finished,
            _ => Phase::Ready,
        }
    }

    /// The selected run.
    pub fn run(&self) -> Option<&Run> {
        self.runs.selected()
    }

    /// The selected run, if its steps are arriving.
    pub fn live_run(&self) -> Option<&Run> {
        self.run().filter(|run| self.queue.live_run() == Some(run.id))
    }

    pub fn mode(&self) -> Mode {
        match self.course.name() {
            _ if self.traces.is_shown => Mode::Diagnose,
            Some(_) => Mode::Lessons,
            None => Mode::Playground,
        }
    }

    /// The trace on show.
    pub fn trace(&self) -> Option<&OpenTrace> {
        if self.traces.is_shown { self.traces.open.as_ref() } else { None }
    }

    /// What the step chart and the timeline show, once there is a step.
    pub fn charted(&self) -> Option<Charted<'_>> {
        let charted = if self.traces.is_shown { self.trace()?.charted() } else { self.run()?.charted() };
        (!charted.trend().steps().is_empty()).then_some(charted)
    }

    /// In a lesson, its first run and that run's label, once a later one is on show.
    pub fn run_before(&self) -> Option<(&Run, &str)> {
        let label = self.course.attempt()?.results().first()?.0;
        self.charted()?;
        let shown = self.run()?;
        self.runs.pinned().filter(|first| first.id != shown.id).map(|first| (first, label))
    }

    /// The challenge is on show and not over, so whatever tells its settings or gives advice is withheld.
    pub fn is_secret(&self) -> bool {
        self.mode() == Mode::Lessons && self.course.is_secret()
    }

    pub fn can_show(&self, tab: Tab) -> bool {
        !self.is_secret() || matches!(tab, Tab::Overview | Tab::Timeline | Tab::Class)
    }

    pub fn tab(&self) -> Tab {
        if self.can_show(self.screen.tab) { self.screen.tab } else { Tab::Timeline }
    }

    pub fn moment(&self) -> Option<usize> {
        self.screen.moment
    }

    pub fn page(&self) -> &PageOptions {
        &self.screen.page
    }

    pub fn hardware(&self) -> Option<&Hardware> {
        self.hardware.as_ref()
    }

    pub fn adapters(&self) -> &[String] {
        &self.adapters
    }

    /// The query that stands for the present settings.
    pub fn query(&self) -> String {
        let query = link::query(
            self.form.config(),
            |name| self.form.was_given(name),
            self.course.name(),
            &self.screen.page,
        );
        if self.traces.is_shown { format!("diagnose=true&{query}") } else { query }
    }

    /// Everything that is wrong, a sentence or two each.
    pub fn problems(&self) -> Vec<String> {
        let mut problems = self.alerts.refusals.clone();
        if !self.traces.is_shown {
            problems = self.alerts.texts().chain(self.course.problem().map(String::from)).collect();
            problems.extend(self.form.shown_problems(self.data.classes()));
        }
        // A sandboxed frame never has storage, and its lesson says so beside the hand-in.
        if self.alerts.has_storage_failed && !self.screen.page.embed {
            problems.push(t!(visit_not_stored));
        }
        problems
    }

    /// The device of the selected run, or else of the next one. Until that is known, a GPU is hoped for.
    pub fn device_kind(&self) -> DeviceKind {
        let next = self.hardware.as_ref().map(|hardware| hardware.device.kind);
        self.run().map(|run| run.report().device.kind).or(next).unwrap_or(DeviceKind::Gpu)
    }

    /// The form's settings with each `auto` settled, as far as the device is known.
    pub fn resolved_config(&self) -> Config {
        self.resolved(self.form.config())
    }

    fn resolved(&self, config: &Config) -> Config {
        self.hardware.as_ref().map_or_else(
            || config.clone(),
            |hardware| config.resolved_for(&hardware.device, hardware.machine.cores),
        )
    }

    pub fn benchmark(&self) -> Option<&Benchmark> {
        self.benchmark.as_deref()
    }

    /// Of the next run, while the settings and the data are those that were timed.
    pub fn estimated_seconds(&self) -> Option<f64> {
        let (config, generation, seconds) = self.estimate.as_ref()?;
        (config == self.form.config() && *generation == self.data.generation()).then_some(*seconds)
    }

    /// The selected run, if it has a checkpoint and is not moving on from it.
    pub fn trained_run(&self) -> Result<&Run> {
        let refuse = |reason| Err(Error::settings(reason));
        match self.run() {
            Some(run) if self.queue.live_run() == Some(run.id) => refuse(t!(weights_still_training)),
            Some(run) if run.checkpoint.is_some() => Ok(run),
            Some(run)
                if matches!(run.report().ending, Some(Ending::Failed(_))) && run.file_name().is_none() =>
            {
                refuse(t!(weights_of_failed_run))
            }
            Some(run) => refuse(t!(weights_not_in_run, run = run.name())),
            None => refuse(t!(weights_need_a_run)),
        }
    }
}
