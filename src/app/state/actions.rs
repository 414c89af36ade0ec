//! What the actions do that steer a run or a lesson. A request is checked before it replaces anything,
//! so a refusal changes nothing.

use super::App;
use crate::app::action::{Action, Anchor, Effect, Field, Tab};
use crate::app::charted::Focus;
use crate::app::link::Mode;
use crate::app::queue::{Errand, Purpose};
use crate::app::run::RunId;
use crate::config::Config;
use crate::data::{Entry, Source};
use crate::error::{Error, Result};
use crate::lab::{StartFrom, Task};
use crate::train::Command;

on_demand! {
    pub(in crate::app) OtherAction in Views: fn(&mut App, Action) -> Result<()> = App::try_other;
    pub(in crate::app) TakeCaseOut in Views: fn(&mut App) = App::take_the_case_out;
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

    pub(super) fn try_to(&mut self, action: Action) -> Result<()> {
        match action {
            Action::Stop if self.traces.is_shown => self.stop_opening(),
            Action::Dismiss if self.traces.is_shown => self.alerts.dismiss_notices(),
            Action::Start | Action::Retry if self.traces.is_shown => {}
            Action::Start if self.queue.is_paused() => self.command(Command::Resume),
            Action::Start | Action::TryChange | Action::Retry if !self.can_launch() => {}
            Action::Start if self.mode() == Mode::Lessons => self.start_lesson(),
            Action::Start => self.start(),
            Action::TryChange if self.mode() != Mode::Lessons => {}
            Action::TryChange if self.course.is_secret() => self.settle_prediction(),
            Action::TryChange => {
                self.course.start();
                self.continue_lesson();
            }
            Action::Retry => self.retry(),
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
            Action::Moment(moment) => self.screen.moment = moment,
            Action::Hide(hidden, now_ms) => self.hide(hidden, now_ms),
            Action::Dismiss => {
                self.alerts.clear();
                self.alerts.dismiss_notices();
                self.course.dismiss_problem();
                self.form.dismiss_problems();
            }
            other => OtherAction::get()?(self, other)?,
        }
        Ok(())
    }

    fn start(&mut self) {
        let from = self.form.initial_weights().cloned().map_or(StartFrom::Fresh, StartFrom::Weights);
        let purpose = Purpose::Train { from_step: None, adopts_settings: false };
        self.launch(Errand { task: Task::Train(self.form.config_to_run(), from), purpose });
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
            if comes_back && let Ok(take_out) = TakeCaseOut::get() {
                take_out(self);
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

    pub(super) fn show(&mut self, tab: Tab) {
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
    pub(super) fn focus(&mut self, focus: Focus) {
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
