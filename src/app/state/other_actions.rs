//! The actions that a first lesson does without, which the page loads on demand.

use super::App;
use crate::app::action::{Action, Download, Effect, Stored};
use crate::app::link::Mode;
use crate::app::queue::{Errand, Purpose};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::lab::{StartFrom, Task};
use crate::study::Plan;
use crate::study::lesson::Attempt;
use crate::train::Checkpoint;

impl App {
    pub(super) fn try_other(&mut self, action: Action) -> Result<()> {
        match action {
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
            Action::OpenTraces(request) => self.read_traces(request),
            Action::SwapTraces => self.traces.swap(),
            Action::CompareTracesAnyway => {
                if let Some(open) = &mut self.traces.open {
                    open.opened.choices.compares_anyway = true;
                }
            }
            Action::ForgetEarlierTrace => self.traces.forget_before(),
            Action::CarryOn if self.traces.is_shown => {}
            Action::Change(_)
            | Action::EndChallenge
            | Action::CarryOn
            | Action::Sweep
            | Action::Tune
            | Action::TimeKernels
            | Action::Benchmark
            | Action::Estimate
                if !self.can_launch() => {}
            Action::Change(change) => {
                self.course.take_turn(|attempt| attempt.change(change));
                self.continue_lesson();
            }
            Action::EndChallenge => {
                self.course.take_turn(Attempt::close);
                self.continue_lesson();
            }
            Action::CarryOn => self.carry_on()?,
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
            Action::Visit(query) => self.visit(&query),
            Action::Switch(mode) if mode == self.mode() => {}
            Action::Switch(Mode::Diagnose) => self.show_traces(),
            Action::Switch(mode) => self.go_to((mode == Mode::Lessons).then(String::new)),
            Action::Download(file @ (Download::HandIn | Download::Marks)) => self.download(file)?,
            Action::Explore | Action::Download(_) if self.is_secret() => {
                return Err(Error::settings(t!(mystery_withheld)));
            }
            Action::Explore => self.explore_lesson(),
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
            Action::Download(download) => self.download(download)?,
            // These are named so that the compiler asks where a new action belongs.
            Action::Start
            | Action::TryChange
            | Action::Retry
            | Action::Pause
            | Action::Stop
            | Action::Type(..)
            | Action::Fill(..)
            | Action::Try(_)
            | Action::Moment(_)
            | Action::Hide(..)
            | Action::Dismiss => self.try_to(action)?,
        }
        Ok(())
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
}
