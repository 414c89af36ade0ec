//! What each action does. A request is checked before it replaces anything, so a refusal changes nothing.

use super::App;
use crate::app::action::{Action, Anchor, Download, Effect, Field, Stored, Tab};
use crate::app::charted::Focus;
use crate::app::link::Mode;
use crate::app::queue::{Errand, Purpose};
use crate::app::run::RunId;
use crate::config::Config;
use crate::data::{Entry, Source};
use crate::error::{Error, Result};
use crate::lab::{StartFrom, Task};
use crate::study::Plan;
use crate::study::lesson::Attempt;
use crate::train::{Checkpoint, Command};

on_demand! {
    pub(in crate::app) CarryOn in Views: fn(&mut App) -> Result<()> = App::carry_on;
    pub(in crate::app) SaveFile in Views: fn(&mut App, Download) -> Result<()> = App::download;
}

impl App {
    pub fn act(&mut self, action: Action) {
        if let Err(refusal) = self.try_to(action) {
            self.complain(refusal);
        }
        self.update_address();
    }

    /// Shows a problem that a front end met, such as a file that it could not read.
    pub fn complain(&mut self, problem: impl ToString) {
        self.alerts.refuse(vec![problem.to_string()]);
    }

    fn try_to(&mut self, action: Action) -> Result<()> {
        match action {
            Action::Stop if self.traces.is_shown => self.stop_opening(),
            Action::Dismiss if self.traces.is_shown => self.alerts.dismiss_notices(),
            Action::CloseMarks => (self.marking.marks, self.marking.is_reading) = (None, false),
            Action::AskToForgetProgress(asks) => self.progress.is_asking_to_forget = asks,
            Action::ForgetProgress => {
                self.progress.forget();
                self.course.unsettle();
                self.store_progress();
            }
            Action::UndoForgetProgress => {
                self.progress.undo_forget();
                self.store_progress();
            }
            Action::Start | Action::CarryOn | Action::Retry if self.traces.is_shown => {}
            Action::OpenTraces(request) => self.read_traces(request),
            Action::SwapTraces => self.traces.swap(),
            Action::CompareTracesAnyway => {
                if let Some(open) = &mut self.traces.open {
                    open.opened.choices.compares_anyway = true;
                }
            }
            Action::ForgetEarlierTrace => self.traces.forget_before(),
            Action::Start if self.queue.is_paused() => self.command(Command::Resume),
            Action::Start
            | Action::TryChange
            | Action::Change(_)
            | Action::EndChallenge
            | Action::CarryOn
            | Action::Retry
            | Action::Sweep
            | Action::Tune
            | Action::TimeKernels
            | Action::Benchmark
            | Action::Estimate
                if !self.can_launch() => {}
            Action::Start if self.mode() == Mode::Lessons => self.start_lesson(),
            Action::Start => self.start(),
            Action::TryChange if self.mode() != Mode::Lessons => {}
            Action::TryChange if self.course.is_secret() => self.settle_prediction(),
            Action::Change(change) => {
                self.course.take_turn(|attempt| attempt.change(change));
                self.continue_lesson();
            }
            Action::EndChallenge => {
                self.course.take_turn(Attempt::close);
                self.continue_lesson();
            }
            Action::TryChange => {
                self.course.start();
                self.continue_lesson();
            }
            Action::CarryOn => CarryOn::get()?(self)?,
            Action::Retry => self.retry(),
            Action::Sweep => self.study(self.studies.plan(&self.form)?),
            Action::Tune => self.study(self.studies.tune_plan(&self.form)?),
            Action::TimeKernels => {
                self.launch(Errand {
                    task: Task::TimeKernels(self.form.config().clone()),
                    purpose: Purpose::Measure,
                });
            }
            Action::Estimate => {
                self.launch(Errand {
                    task: Task::Estimate(self.form.config().clone()),
                    purpose: Purpose::Measure,
                });
            }
            Action::Benchmark => {
                self.alerts.clear();
                self.enqueue(Errand {
                    task: Task::Benchmark(self.form.config().clone()),
                    purpose: Purpose::Benchmark,
                });
            }
            Action::Copy(text) => self.effects.push(Effect::Copy(text)),
            Action::Pause => self.command(Command::Pause),
            Action::Stop => {
                self.stop_opening();
                self.stop();
            }
            Action::Type(field, text) => self.fill(field, text, self.clock.now_ms)?,
            Action::Fill(field, text) => self.fill(field, text, f64::NEG_INFINITY)?,
            Action::Try(settings) => {
                self.check_editable()?;
                self.edit(|form| {
                    for (name, value) in settings {
                        form.fill(name, value);
                    }
                });
                self.go_to(None);
                self.try_to(Action::Start)?;
            }
            Action::Visit(query) => self.visit(&query),
            Action::Switch(mode) if mode == self.mode() => {}
            Action::Switch(Mode::Diagnose) => self.show_traces(),
            Action::Switch(mode) => self.go_to((mode == Mode::Lessons).then(String::new)),
            Action::Download(file @ (Download::HandIn | Download::Marks)) => SaveFile::get()?(self, file)?,
            Action::Explore | Action::Download(_) if self.is_secret() => {
                return Err(Error::settings(t!(mystery_withheld)));
            }
            Action::Explore => self.explore_lesson(),
            Action::Moment(moment) => self.screen.moment = moment,
            Action::Show(tab) => self.show(tab),
            Action::Reveal(anchor) => self.effects.push(Effect::Reveal(anchor)),
            Action::Select(_) if self.queue.is_training() => {
                return Err(Error::settings(t!(select_while_training)));
            }
            Action::Select(run) => {
                self.go_to(None);
                self.select(run);
            }
            Action::Focus(focus) => self.focus(focus),
            Action::OpenData(source) => self.choose_data(source, None)?,
            Action::OpenLabelled(source, labels) => self.choose_data(source, Some(labels))?,
            Action::Choose(choice) => self.recognise(choice),
            Action::AllowData => self.allow_data(),
            Action::ForgetDownload => self.effects.push(Effect::CheckDownload { forget: true }),
            Action::ForgetWeights => self.form.start_from(None),
            Action::ForgetHistory => self.effects.push(Effect::Store(Stored::History, self.history.forget())),
            Action::UndoForgetHistory => self
                .effects
                .extend(self.history.undo_forget().map(|runs| Effect::Store(Stored::History, runs))),
            Action::Download(download) => SaveFile::get()?(self, download)?,
            Action::Hide(hidden, now_ms) => self.hide(hidden, now_ms),
            Action::Dismiss => {
                self.alerts.clear();
                self.alerts.dismiss_notices();
                self.course.dismiss_problem();
                self.form.dismiss_problems();
            }
        }
        Ok(())
    }

    fn start(&mut self) {
        let from = self.form.initial_weights().cloned().map_or(StartFrom::Fresh, StartFrom::Weights);
        let purpose = Purpose::Train { from_step: None, adopts_settings: false };
        self.launch(Errand { task: Task::Train(self.form.config_to_run(), from), purpose });
    }

    fn carry_on(&mut self) -> Result<()> {
        let Some(saved) = self.trained_run()?.checkpoint.clone() else { return Ok(()) };
        let (checkpoint, config) = (saved.file.checkpoint()?, self.form.config_to_run());
        // A run whose length nobody chose may have gone on past the default epochs.
        let is_free = config.min_seconds != self.form.config().min_seconds;
        let config = if is_free {
            Config { epochs: config.epochs.max(checkpoint.config.epochs), ..config }
        } else {
            config
        };
        Checkpoint::check_single(&checkpoint.config)?;
        checkpoint.check_settings(&config)?;
        if checkpoint.progress.against(config.length()).is_ge() {
            return Err(checkpoint.progress.nothing_left(config.length()));
        }
        let purpose = Purpose::Train { from_step: Some(saved.step), adopts_settings: false };
        self.launch(Errand { task: Task::Train(config, StartFrom::Checkpoint(saved.file)), purpose });
        Ok(())
    }

    fn study(&mut self, plan: Plan) {
        self.go_to(None);
        self.launch(Errand { task: Task::Study(plan), purpose: Purpose::Sweep });
    }

    /// `typed_ms` is when the text was typed, if more may follow.
    fn fill(&mut self, field: Field, text: String, typed_ms: f64) -> Result<()> {
        // Whatever was refused may be mended by this, and is said again if it is not.
        self.alerts.refuse(Vec::new());
        match field {
            Field::Setting(name) => self.fill_setting(name, text, typed_ms)?,
            Field::Layers => self.fill_setting("model", text, typed_ms)?,
            Field::Trainer => self.focus(Focus { trainer: text.parse().unwrap_or(0), ..Focus::default() }),
            Field::TracedRun => self.traces.show_run(&text),
            // A number that is still being typed need not make sense yet.
            Field::Knob(name) => {
                if let Some(open) = &mut self.traces.open
                    && let Err(refusal) = open.turn_knob(name, &text)
                    && typed_ms.is_infinite()
                {
                    self.alerts.refuse(vec![refusal.to_string()]);
                }
            }
            Field::Lesson => {
                self.go_to(Some(text));
                self.effects.push(Effect::Reveal(Anchor::Lesson));
            }
            Field::Student => {
                self.progress.name(text);
                self.store_progress();
            }
            Field::MarkedStudent => self.marking.student = Some(text),
            // Once a later run is on show, it is too late to predict it.
            Field::Prediction if self.queue.is_training() => {}
            Field::Prediction => {
                if let Ok(choice) = text.parse() {
                    self.course.predict(choice);
                }
            }
            Field::SweepSetting(axis) => self.studies.vary(axis, text),
            Field::SweepValues(axis) => self.studies.set_values(axis, text),
            Field::MostWorkers => self.studies.set_most_workers(text),
            Field::Compare(number) => self.history.compare(number, text == "true"),
        }
        Ok(())
    }

    /// Opens this lesson, or the playground. Whatever was training for the one that is left is stopped.
    pub(super) fn go_to(&mut self, lesson: Option<String>) {
        self.leave_traces();
        let lesson = lesson.map(|name| self.course.whole_name(name));
        if self.course.name() != lesson.as_deref() {
            let comes_back =
                self.course.left_case.as_ref().is_some_and(|it| Some(&it.name) == lesson.as_ref());
            self.turn_to(lesson);
            self.effects.extend(self.course.look_up().map(Effect::Fetch));
            self.course.follow(self.progress.hand_in());
            self.lend_the_lessons_data();
            if comes_back {
                self.take_the_case_out();
            }
            if self.course.is_challenge() {
                self.screen.tab = Tab::Timeline;
            }
        }
    }

    pub(super) fn turn_to(&mut self, lesson: Option<String>) {
        self.leave_traces();
        let (leaves, enters) = (self.mode() == Mode::Lessons, lesson.is_some());
        if self.queue.has(Purpose::Lesson) || (enters && self.queue.is_training()) {
            self.stop();
        }
        self.alerts.clear();
        if self.course.is_secret() {
            self.put_the_case_away();
        }
        self.course.turn_to(lesson);
        if self.data.take_back() {
            self.prepare();
        }
        match self.runs.latest_own().map(|run| run.id) {
            _ if enters => self.runs.select(None),
            Some(latest) if self.run().is_none() => self.select(latest),
            _ => {}
        }
        // The overview has little to say until a lesson is over.
        match (leaves, enters) {
            (false, true) => self.screen.tab = Tab::Step,
            (true, false) if self.screen.tab == Tab::Step => self.screen.tab = Tab::Overview,
            _ => {}
        }
    }

    /// Carries the settings of the lesson's latest run over to the playground.
    fn explore_lesson(&mut self) {
        let latest =
            self.course.attempt().and_then(|it| it.trials().get(it.results().len().saturating_sub(1)));
        let Some(trial) = latest else { return };
        let config = Config {
            data: self.data.source().setting(),
            labels: self
                .lesson_data()
                .map_or_else(|| self.form.config().labels.clone(), |(_, labels)| labels),
            steps: None,
            seconds: 0.0,
            min_seconds: 0.0,
            ..trial.config.clone()
        };
        self.screen.explored_lesson = Some(self.query());
        // A frame that hides the lesson's menu would otherwise have nothing to turn.
        self.screen.page.controls.take_if(|names| names.is_empty());
        self.edit(|form| form.replace(config, Vec::new()));
        self.go_to(None);
    }

    fn show(&mut self, tab: Tab) {
        self.screen.tab = tab;
        match tab {
            Tab::Data => self.effects.push(Effect::CheckDownload { forget: false }),
            Tab::Timeline => self.effects.push(Effect::Reveal(Anchor::Timeline)),
            Tab::Class => self.effects.push(Effect::Reveal(Anchor::HandIn)),
            _ => {}
        }
    }

    pub(super) fn select(&mut self, id: RunId) {
        if self.runs.get(id).is_none() {
            return;
        }
        self.runs.select(Some(id));
        self.screen.looks_ahead = false;
    }

    /// Choosing a step opens the timeline, which follows its batch.
    fn focus(&mut self, focus: Focus) {
        if let Some(open) = &mut self.traces.open
            && self.traces.is_shown
        {
            let chooses_a_step = open.focus.step.is_none() && focus.step.is_some();
            open.focus = Focus { trainer: focus.trainer.min(open.run().facts.trainers - 1), ..focus };
            return self.effects.extend(chooses_a_step.then_some(Effect::Reveal(Anchor::Timeline)));
        }
        let Some(run) = self.runs.selected_mut() else { return };
        let chooses_a_step = run.focus.step.is_none() && focus.step.is_some();
        run.focus = Focus { trainer: focus.trainer.min(run.index.trends.len() - 1), ..focus };
        if chooses_a_step {
            self.show(Tab::Timeline);
        }
    }

    /// The data that is open stays so until the new data has opened.
    pub(super) fn choose_data(&mut self, source: Source, labels: Option<String>) -> Result<()> {
        if self.queue.is_training() {
            return Err(Error::settings(t!(data_while_training)));
        }
        self.alerts.clear();
        self.data.withdraw_question();
        // What labelled the user's last data set says nothing of the next.
        let typed = (*self.data.source() == Source::Sample).then(|| self.form.config().labels.clone());
        let labels = labels.or(typed).unwrap_or_else(|| Config::default().labels);
        self.enqueue(Errand { task: Task::Open(source, labels), purpose: Purpose::ChooseData });
        Ok(())
    }

    pub(super) fn classify(&mut self, picture: Entry) -> Result<()> {
        let run = self
            .trained_run()
            .map_err(|reason| Error::settings(t!(classify_refused, name = picture.path, reason)))?;
        let Some(saved) = &run.checkpoint else { return Ok(()) };
        let errand =
            Errand { task: Task::Classify(saved.file.clone(), picture), purpose: Purpose::Classify(run.id) };
        self.leave_traces();
        self.alerts.refuse(Vec::new());
        self.enqueue(errand);
        Ok(())
    }

    /// While the tab is hidden, a browser slows it down. A run trains on with its steps set aside. A lesson
    /// or a sweep is only there to measure, so it waits.
    fn hide(&mut self, hidden: bool, now_ms: f64) {
        self.clock.hidden_until_ms = Some(if hidden { f64::INFINITY } else { now_ms });
        if hidden {
            self.pause_study_for_tab();
        } else if self.queue.study_mut().is_some_and(|study| std::mem::take(&mut study.waits_for_tab)) {
            self.command(Command::Resume);
        }
    }

    pub(super) fn pause_study_for_tab(&mut self) {
        if let Some(study) = self.queue.study_mut().filter(|study| !study.paused) {
            study.waits_for_tab = true;
            self.command(Command::Pause);
        }
    }
}
