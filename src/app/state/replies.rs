//! Taking in the lab's replies. Each goes to the run or the errand that it is about, whatever is on screen by then.

use super::App;
use crate::app::action::{Anchor, Effect, Stored, Tab};
use crate::app::link::Mode;
use crate::app::queue::{Errand, Purpose};
use crate::app::run::{Origin, Run, RunId, SavedCheckpoint};
use crate::config::Part;
use crate::data::Overview;
use crate::diagnosis::Away;
use crate::error::{Error, Result};
use crate::lab::{Reply, StartFrom, Task};
use crate::report::{Ending, Setup};
use crate::study::{Role, StudyEvent};
use crate::train::{Event, Halt};

const SUMMARY_EVERY_MS: f64 = 500.0;

impl App {
    /// An error means that the lab itself has died.
    pub fn receive(&mut self, reply: Result<Reply>) {
        match reply {
            Ok(Reply::Run(Event::Steps(mut steps))) => {
                if let Some(until_ms) = self.clock.hidden_until_ms {
                    for step in &mut steps {
                        step.set_aside_if_before(until_ms, Away::Hidden);
                    }
                }
                let is_first = self.recording_run().is_some_and(|run| run.summary().is_none());
                self.clock
                    .summary_due_ms
                    .get_or_insert(self.clock.now_ms + if is_first { 0.0 } else { SUMMARY_EVERY_MS });
                return self.record(Event::Steps(steps));
            }
            Ok(Reply::Run(event)) => self.run_event(event),
            Ok(Reply::Hardware(hardware)) => {
                self.adapters.clone_from(&hardware.adapters);
                // Its answer is out of date if the settings have asked for another since.
                self.hardware = (self.queue.errands().filter(|errand| errand.finds_hardware()).count() == 1)
                    .then_some(hardware);
            }
            Ok(Reply::Opened(overview)) => self.data_opened(overview),
            Ok(Reply::Checkpoint { step, bytes }) => {
                if let Some(run) = self.recording_run() {
                    run.checkpoint = Some(SavedCheckpoint::new(step, bytes.0));
                }
            }
            Ok(Reply::Study(event)) => self.study_event(event),
            Ok(Reply::KernelTimes(profile)) => {
                if let Some(Errand { task: Task::TimeKernels(config), .. }) = self.queue.current() {
                    (self.kernel_times, self.screen.looks_ahead) =
                        (Some((self.resolved(config), profile)), true);
                }
            }
            Ok(Reply::Benchmarked(benchmark)) => self.benchmark = Some(benchmark),
            Ok(Reply::Estimated(seconds)) => {
                if let Some(Errand { task: Task::Estimate(config), .. }) = self.queue.current() {
                    self.estimate = Some((config.clone(), self.data.generation(), seconds));
                }
            }
            Ok(Reply::Classified(result)) => {
                if let Some(&Errand { purpose: Purpose::Classify(id), .. }) = self.queue.current()
                    && let Some(run) = self.runs.get_mut(id)
                {
                    run.classified = Some(result);
                    run.revision += 1;
                    self.screen.tab = Tab::Data;
                    self.effects.push(Effect::Reveal(Anchor::Picture));
                }
            }
            Ok(Reply::Done(outcome)) => self.errand_done(outcome),
            Err(error) => self.lab_died(error.within(t!(lab_died))),
        }
        self.update_address();
    }

    fn recording_run(&mut self) -> Option<&mut Run> {
        self.runs.get_mut(self.queue.live_run()?)
    }

    fn record(&mut self, event: Event) {
        self.queue.progress = None;
        if let Some(run) = self.recording_run() {
            run.record(event);
        }
    }

    fn run_event(&mut self, event: Event) {
        match event {
            Event::Working { doing, done } => self.queue.progress = Some((doing, done)),
            Event::Began(setup) => self.run_began(&setup),
            Event::ChangeRefused { wanted, error } => self.change_refused(&wanted, &error),
            Event::Paused | Event::Resumed => self.queue.set_paused(matches!(event, Event::Paused)),
            Event::Ended(ending) => self.run_ended(ending),
            event => self.record(event),
        }
    }

    fn run_began(&mut self, setup: &Setup) {
        let Some(Errand { task, purpose }) = self.queue.current().cloned() else { return };
        let origin = match purpose {
            Purpose::Sweep => Origin::Sweep,
            Purpose::Lesson => Origin::Lesson,
            _ => Origin::Playground,
        };
        // The user may have left for a lesson, or left one, while this was being prepared.
        let is_wanted =
            if origin == Origin::Lesson { self.course.is_going() } else { self.mode() == Mode::Playground };
        if origin == Origin::Lesson && is_wanted {
            self.settle_prediction();
        }
        let run = self.runs.begin(origin, setup);
        let id = run.id;
        if let (
            Task::Train(config, StartFrom::Checkpoint(file)),
            Purpose::Train { from_step: Some(step), adopts_settings },
        ) = (task, purpose)
        {
            run.checkpoint = Some(SavedCheckpoint::new(step, file.bytes.0));
            if adopts_settings {
                let before = self.form.config().clone();
                self.form.replace(config.taking(&before, |setting| setting.local), Vec::new());
                if before.rebuilds(self.form.config(), Part::Backend) {
                    self.find_hardware();
                }
            }
        }
        self.queue.progress = None;
        self.queue.run_began(id);
        self.clock.stored_ms = self.clock.now_ms;
        if is_wanted {
            self.select(id);
        }
        if self.clock.hidden_until_ms == Some(f64::INFINITY) {
            self.pause_study_for_tab();
        }
        // The form may have changed while the run was being prepared.
        self.pass_on_changes(&setup.config);
    }

    fn run_ended(&mut self, ending: Ending) {
        let (Some(id), Some(errand)) = (self.queue.live_run(), self.queue.current()) else { return };
        let purpose = errand.purpose;
        let role =
            self.queue.study_mut().and_then(|study| Some(study.next.as_ref()?.role)).unwrap_or(Role::New);
        self.record(Event::Ended(ending));
        self.queue.run_ended();
        let Some(run) = self.runs.get(id) else { return };
        match purpose {
            Purpose::Sweep if run.summary().is_none() || run.report().ending != Some(Ending::Finished) => {}
            Purpose::Sweep => {
                if self
                    .queue
                    .study_mut()
                    .is_some_and(|study| !std::mem::replace(&mut study.has_results, true))
                {
                    self.studies.begin(self.data.generation());
                }
                self.studies.add(run.report(), role);
            }
            Purpose::Lesson => {
                let has_finished = self.course.is_going() && run.report().ending == Some(Ending::Finished);
                self.course.add(run.report(), role);
                let is_first = self
                    .course
                    .attempt()
                    .is_some_and(|it| it.calibration.is_some() && it.results().is_empty());
                if has_finished && is_first {
                    self.runs.pin(id);
                }
                // The list of past runs would show a challenge's settings.
                if self.course.is_going()
                    && self.course.attempt().is_some_and(|it| it.calibration.is_some() && !it.is_secret())
                {
                    self.add_to_history(id);
                }
            }
            _ => self.add_to_history(id),
        }
    }

    pub(super) fn add_to_history(&mut self, id: RunId) {
        if let Some(run) = self.runs.get_mut(id) {
            run.number = self.history.add(run);
            self.effects
                .extend(self.history.begin_storing().map(|runs| Effect::Store(Stored::History, runs)));
        }
    }

    fn study_event(&mut self, event: StudyEvent) {
        match event {
            StudyEvent::Next(next) => {
                if next.role == Role::New {
                    self.course.count_the_last_run();
                }
                if let Some(study) = self.queue.study_mut() {
                    study.next = Some(next);
                }
            }
            StudyEvent::Best(config) => self.studies.set_best(*config),
            StudyEvent::Calibrated(calibration) => self.course.calibrated(calibration),
        }
    }

    fn data_opened(&mut self, overview: Overview) {
        let Some(Errand { task: Task::Open(source, labels), purpose }) = self.queue.current().cloned() else {
            return;
        };
        let was_chosen = purpose == Purpose::ChooseData;
        if !was_chosen && Task::Open(source.clone(), labels.clone()) != self.opening() {
            // The settings have named other data since, which the next start opens.
            return self.data.closed();
        }
        if was_chosen {
            self.go_to(None);
            self.form.set_data(source.setting(), labels);
        }
        let is_other_data = was_chosen && !self.data.was_chosen(&source);
        if is_other_data {
            // The run on screen was of other data. It stays on the Files tab.
            self.runs.select(None);
        }
        if is_other_data || !overview.skipped.is_empty() {
            self.screen.tab = Tab::Data;
        }
        self.data.opened(source, overview);
        self.effects.push(Effect::CheckDownload { forget: false });
    }

    fn errand_done(&mut self, outcome: Result<(), Halt>) {
        let Some(errand) = self.queue.finish() else { return };
        if outcome.is_ok() {
            self.course.count_the_last_run();
        }
        // What is on show may be a calibration run.
        if errand.purpose == Purpose::Lesson
            && self.course.attempt().is_some_and(|it| it.results().is_empty())
            && outcome.is_ok()
        {
            self.runs.select(None);
        }
        match outcome {
            // The hardware for newer settings may still be found.
            Err(Halt::Failed(_))
                if errand.finds_hardware() && self.queue.errands().any(Errand::finds_hardware) => {}
            Err(Halt::Failed(error)) => {
                let run = self.run_ended_by(&errand, &error);
                self.fail(Some(errand), error, run);
            }
            Ok(()) if errand.purpose == Purpose::Lesson => self.continue_lesson(),
            Ok(()) | Err(Halt::Stopped) => {}
        }
        self.send_next_task();
    }

    fn run_ended_by(&self, errand: &Errand, error: &Error) -> Option<RunId> {
        if !matches!(errand.purpose, Purpose::Train { .. }) {
            return None;
        }
        let latest = self.runs.all().last()?;
        matches!(&latest.report().ending, Some(Ending::Failed(cause)) if cause == error).then_some(latest.id)
    }

    /// The steps so far and the checkpoint stay. The next task starts a new lab, which has to open the data again.
    fn lab_died(&mut self, error: Error) {
        self.run_ended(Ending::Failed(error.clone()));
        let errand = self.queue.finish();
        let run = errand.as_ref().and_then(|errand| self.run_ended_by(errand, &error));
        self.fail(errand, error, run);
        self.queue = Default::default();
        self.data.closed();
        self.effects.push(Effect::CloseLab);
    }
}
