//! What each action does, and which requests it sends.

use super::{Dashboard, Job};
use crate::config::{Config, MidRun, Setting};
use crate::data::Source;
use crate::lab::{NamedFile, Origin, Request, Task};
use crate::platform::Bulk;
use crate::study::{Plan, Study};
use crate::train::Command;
use crate::view::kept::KeptRuns;
use crate::view::link::Link;
use crate::view::run::Focus;
use crate::view::{Action, Chart, Effect, Field, Mode, Tab};

impl Dashboard {
    pub fn act(&mut self, action: Action) {
        match action {
            Action::Start if self.paused => self.command(Command::Resume),
            Action::Start if self.can_launch() && self.mode() == Mode::Lessons => self.start_lesson(),
            Action::Start if self.can_launch() => {
                let file =
                    self.weights.clone().map(|(name, bytes)| NamedFile { name, bytes: Bulk(bytes.into()) });
                self.train(file.map_or(Origin::Fresh, Origin::Weights));
            }
            Action::Recover if self.can_launch() => {
                self.checkpoint_file().into_iter().for_each(|file| self.train(Origin::Checkpoint(file)))
            }
            Action::Sweep if self.can_launch() => match self.sweep.plan(&self.form.config) {
                Ok(plan) => self.study(plan),
                Err(error) => self.complain(error),
            },
            Action::Tune if self.can_launch() => self.study(Plan::Tune(self.form.config.clone())),
            Action::TimeKernels if self.can_launch() => {
                let job = Job::TimeKernels(Box::new(self.resolved_config()));
                self.launch(job, Task::TimeKernels(self.form.config.clone()));
            }
            Action::Start | Action::Recover | Action::Sweep | Action::Tune | Action::TimeKernels => {}
            Action::Pause => self.command(Command::Pause),
            Action::Stop => {
                self.course.halt();
                self.jobs.truncate(1);
                self.command(Command::Stop);
            }
            Action::Type(Field::Setting(name), text) => self.form.type_in(name, text, self.now_ms),
            Action::Type(Field::Layers, text) => self.form.type_in("model", text, self.now_ms),
            Action::Type(field, text) | Action::Fill(field, text) => {
                self.editing(|this| this.fill(field, text))
            }
            Action::Try(settings) => {
                let known = settings
                    .into_iter()
                    .filter_map(|(name, value)| Some((Setting::named(&name).ok()?, value)));
                self.editing(|this| known.for_each(|(setting, value)| this.form.fill(setting.name, value)));
                self.act(Action::Switch(Mode::Playground));
                self.act(Action::Start);
            }
            Action::Visit(query) => {
                let (link, before) = (Link::parse(&query), self.form.config.clone());
                self.form.replace(link.config);
                self.page = link.page;
                self.follow_address();
                self.settings_changed(&before);
                self.complaints = link.errors;
            }
            Action::Switch(mode) if mode == self.mode() => {}
            Action::Switch(mode) => {
                self.editing(|this| this.page.lesson = (mode == Mode::Lessons).then(String::new))
            }
            Action::Explore => self.explore_lesson(),
            Action::Moment(moment) => self.moment = moment,
            Action::Show(tab) => {
                self.tab = tab;
                self.effects.extend((tab == Tab::Data).then_some(Effect::Download { forget: false }));
            }
            Action::Gesture(chart, width, gesture) => {
                let Some(run) = &mut self.run else { return };
                let chosen_before = run.focus.step;
                chart.gesture(run, width, gesture);
                if chart == Chart::Steps && chosen_before.is_none() && run.focus.step.is_some() {
                    self.tab = Tab::Timeline;
                }
            }
            Action::OpenData(source) => self.choose_data(source),
            Action::Data(action) => self.act_on_data(action),
            Action::Open(purpose, name, bytes) => self.open_file(purpose, name, bytes),
            Action::ForgetWeights => self.weights = None,
            Action::ForgetRuns => {
                (self.kept, self.compared, self.storage_is_foreign) = (KeptRuns::default(), None, false);
                self.store();
            }
            Action::Download(download) => self.download(download),
            Action::Hide(hidden, now_ms) => self.hide(hidden, now_ms),
            Action::Dismiss => {
                self.course.problem = None;
                self.complaints.clear();
                self.fault = None;
                self.form.replace(self.form.config.clone());
            }
        }
    }

    /// Shows a problem that a front end met, such as a file that it could not read.
    pub fn complain(&mut self, problem: impl ToString) {
        self.complaints = vec![problem.to_string()];
    }

    /// Takes in what is still being typed, then says whether the lab is free and the settings are sound.
    pub(super) fn can_launch(&mut self) -> bool {
        self.editing(|this| this.form.take_drafts(f64::INFINITY));
        !self.is_training() && self.form.problems(self.classes()).is_empty()
    }

    fn study(&mut self, plan: Plan) {
        self.act(Action::Switch(Mode::Playground));
        self.sweep.show(Study::default());
        self.launch(Job::Study, Task::Study(plan));
    }

    pub(super) fn command(&mut self, command: Command) {
        self.effects.push(Effect::Send(Request::Command(command)));
    }

    fn fill(&mut self, field: Field, text: String) {
        match field {
            Field::Setting(name) => self.form.fill(name, text),
            Field::Layers => self.form.fill("model", text),
            Field::Trainer => {
                if let Some((run, trainer)) = self.run.as_mut().zip(text.parse::<usize>().ok()) {
                    run.focus = Focus { trainer: trainer.min(run.trends.len() - 1), ..Focus::default() };
                }
            }
            Field::Lesson => self.page.lesson = self.lesson_titled(&text).or(self.page.lesson.take()),
            // Once a later run is on show, it is too late to predict it.
            Field::Prediction if self.is_training() => {}
            Field::Prediction => self.course.prediction = Some(text),
            Field::SweepSetting(axis) => self.sweep.vary(axis, text),
            Field::SweepValues(axis) => self.sweep.axes[axis].1 = text,
            Field::Compare(number) => {
                let others =
                    self.compared_runs().into_iter().map(|run| run.number).filter(|&other| other != number);
                self.compared = Some(others.chain((text == "true").then_some(number)).collect());
            }
        }
    }

    /// Runs `edit`, then brings the address, the lab and the run into line with what it changed.
    pub(super) fn editing<T>(&mut self, edit: impl FnOnce(&mut Self) -> T) -> T {
        let (config, page) = (self.form.config.clone(), self.page.clone());
        let result = edit(self);
        // A lesson has its own settings, so changing one is a step into the playground.
        if self.form.config != config {
            self.page.lesson = None;
        }
        self.follow_address();
        if self.form.config != config || self.page != page {
            self.effects.push(Effect::Address(self.query()));
            self.settings_changed(&config);
        }
        result
    }

    fn settings_changed(&mut self, before: &Config) {
        self.complaints.clear();
        let now = self.form.config.clone();
        let changed = |names: &[&str]| before.differences(&now).any(|setting| names.contains(&setting.name));
        // Data is opened at the next start, not for each pause in the typing of its address.
        if changed(&["data"]) {
            (self.source, self.data) = (Source::from_setting(now.data.as_deref()), None);
        }
        if changed(&["device", "adapter", "timing", "dry_run"]) {
            self.probe = None;
            self.fault = None;
            self.queue(Job::Probe, Task::Probe(now.clone()));
        }
        self.pass_on_changes(before);
    }

    /// Tells the run under way of the form's settings, if it can take any that differ from `before`.
    pub(super) fn pass_on_changes(&mut self, before: &Config) {
        let config = &self.form.config;
        let matters = before.differences(config).any(|setting| setting.mid_run != MidRun::NextRun);
        if matters && self.started_with.is_some() && config.check().is_ok() {
            self.command(Command::Change(Box::new(config.clone())));
        }
    }
}
