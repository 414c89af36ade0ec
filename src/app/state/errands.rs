//! From a request to the lab: what must be done before it, and what happens when it ends.

use super::App;
use crate::app::action::Effect;
use crate::app::alerts::Failure;
use crate::app::link::Mode;
use crate::app::queue::{Errand, Purpose};
use crate::app::run::RunId;
use crate::data::Source;
use crate::error::Error;
use crate::lab::{Request, Task};
use crate::study::lesson::Lesson;
use crate::train::Command;

impl App {
    /// Takes in what is still being typed, then says whether the lab is free and the settings are sound.
    pub(super) fn can_launch(&mut self) -> bool {
        self.edit(|form| form.apply_drafts(f64::INFINITY));
        if let Some(name) = self.data.missing() {
            self.complain(t!(data_is_missing, name));
            return false;
        }
        !self.queue.is_training() && self.form.is_sound(self.data.classes())
    }

    /// Queues an errand that needs the device and the data.
    pub(super) fn launch(&mut self, errand: Errand) {
        self.alerts.clear();
        if self.must_ask() { self.data.ask(Some(errand)) } else { self.prepare_and_enqueue(errand) }
    }

    fn prepare_and_enqueue(&mut self, errand: Errand) {
        self.prepare();
        self.enqueue(errand);
    }

    /// Sees to it that the device will be known and the data open before the next errand.
    pub(super) fn prepare(&mut self) {
        if self.hardware.is_none() && !self.queue.errands().any(Errand::finds_hardware) {
            self.find_hardware();
        }
        if self.must_ask() {
            self.data.ask(None);
        } else if !self.will_have_data() && self.data.missing().is_none() {
            self.enqueue(Errand { task: self.opening(), purpose: Purpose::Prepare });
        }
    }

    /// Of the data that the settings or the lesson name.
    pub(super) fn opening(&self) -> Task {
        let labels =
            self.lesson_data().map_or_else(|| self.form.config().labels.clone(), |(_, labels)| labels);
        Task::Open(self.data.source().clone(), labels)
    }

    pub(super) fn find_hardware(&mut self) {
        let next_run = match self.mode() {
            Mode::Lessons => Lesson::first_workload(self.form.config()),
            Mode::Playground | Mode::Diagnose => self.form.config().clone(),
        };
        self.hardware = None;
        self.enqueue(Errand { task: Task::FindHardware(next_run), purpose: Purpose::Prepare });
    }

    /// Once the queue is done, whether the lab holds the data that the user chose last.
    fn will_have_data(&self) -> bool {
        match self.queue.errands().filter(|errand| errand.opens().is_some()).last() {
            Some(errand) => errand.purpose == Purpose::ChooseData || errand.task == self.opening(),
            None => self.data.overview().is_some(),
        }
    }

    /// Whether the data is on another site that the user has not agreed to. A stored download would settle that.
    fn must_ask(&mut self) -> bool {
        let must = !self.will_have_data() && self.data.needs_consent();
        self.effects.extend(must.then_some(Effect::CheckDownload { forget: false }));
        must
    }

    pub(super) fn allow_data(&mut self) {
        match self.data.allow() {
            Some(errand) if errand.purpose == Purpose::Lesson && !self.course.is_going() => self.prepare(),
            Some(errand) => self.prepare_and_enqueue(errand),
            None => self.prepare(),
        }
    }

    /// The answer to [`Effect::CheckDownload`].
    pub fn download_found(&mut self, bytes: Option<u64>) {
        self.data.download_bytes = bytes;
        // What is stored needs no fetching, so there is nothing to ask.
        if bytes.is_some() && *self.data.source() == Source::Cifar10 && self.data.site_in_question().is_some()
        {
            self.allow_data();
        }
    }

    /// Shows what a front end is busy with before it can hand files over, or that it is done.
    pub fn listing(&mut self, under_way: bool) {
        if self.queue.current().is_none() {
            self.queue.progress = under_way.then(|| (t!(working_listing), None));
        }
    }

    pub(super) fn enqueue(&mut self, errand: Errand) {
        self.queue.push(errand);
        self.send_next_task();
    }

    pub(super) fn send_next_task(&mut self) {
        self.effects.extend(self.queue.start_next().map(|task| Effect::Send(Request::Task(Box::new(task)))));
    }

    pub(super) fn command(&mut self, command: Command) {
        self.effects.push(Effect::Send(Request::Command(command)));
    }

    pub(super) fn stop(&mut self) {
        self.course.halt();
        self.queue.cancel_waiting();
        if self.queue.current().is_some_and(|errand| !errand.finds_hardware()) {
            self.command(Command::Stop);
        }
    }

    /// Calls off what waited behind `failed`. `run` is the one that it ended.
    pub(super) fn fail(&mut self, failed: Option<Errand>, error: Error, run: Option<RunId>) {
        let errands = failed.into_iter().chain(self.queue.cancel_waiting()).collect();
        self.course.halt();
        self.alerts.fail(Failure::new(error, errands, run));
    }

    pub(super) fn retry(&mut self) {
        for errand in self.alerts.take_retry() {
            match errand.purpose {
                Purpose::Prepare => self.prepare(),
                Purpose::ChooseData | Purpose::Classify(_) | Purpose::Benchmark => self.enqueue(errand),
                // Some of its runs may have been done.
                Purpose::Lesson => {
                    self.course.start();
                    self.continue_lesson();
                }
                Purpose::Train { .. } | Purpose::Sweep | Purpose::Measure => self.launch(errand),
            }
        }
    }
}
