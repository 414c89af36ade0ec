//! A lesson from one stage to the next, the student's progress, and marking.

use super::App;
use crate::app::action::{Anchor, Effect, Stored, Tab};
use crate::app::queue::{Errand, Purpose};
use crate::classroom::{Marks, Request};
use crate::data::Source;
use crate::error::Result;
use crate::lab::Task;
use crate::study::lesson::Lesson;

impl App {
    /// At the question, Start waits for a prediction.
    pub(super) fn start_lesson(&mut self) {
        if self.course.is_asking() && self.course.attempt().is_some_and(|it| it.prediction.is_none()) {
            return self.effects.push(Effect::Reveal(Anchor::Lesson));
        }
        self.course.start();
        self.continue_lesson();
    }

    pub(super) fn continue_lesson(&mut self) {
        let was_going = self.course.is_going();
        if let Some(stage) = self.course.next_stage(self.form.config(), self.progress.hand_in()) {
            return self.launch(Errand { task: Task::Lesson(stage), purpose: Purpose::Lesson });
        }
        if !was_going {
            return;
        }
        let Some(attempt) = self.course.attempt() else { return };
        // A frame that started by itself must not scroll the page around it.
        if !self.screen.page.embed || attempt.prediction.is_some() || self.course.is_asking() {
            self.effects.push(Effect::Reveal(Anchor::Lesson));
        }
        if let Some(record) = attempt.record() {
            self.progress.add(record);
            self.store_progress();
        }
    }

    /// The lesson that was turned to, from its file.
    pub(super) fn take_lesson(&mut self, lesson: Result<Lesson>) {
        self.course.take(lesson);
        self.course.follow(self.progress.hand_in());
        self.lend_the_lessons_data();
    }

    pub(super) fn lend_the_lessons_data(&mut self) {
        if let Some((data, _)) = self.lesson_data() {
            self.data.lend(Source::from_setting(Some(&data)));
            self.prepare();
        }
    }

    /// The `data` and `labels` settings of an open lesson that has its own.
    pub(super) fn lesson_data(&self) -> Option<(String, String)> {
        self.course.attempt()?.lesson.data()
    }

    /// A later run gives the answer away, so its first sight settles the prediction, or that there is none.
    pub(super) fn settle_prediction(&mut self) {
        if let Some(attempt) = self.course.attempt().filter(|it| !it.results().is_empty()) {
            self.progress.settle(&attempt.lesson, attempt.prediction);
            self.course.follow(self.progress.hand_in());
            self.store_progress();
        }
    }

    pub(super) fn store_progress(&mut self) {
        self.effects.push(Effect::Store(Stored::Progress, self.progress.begin_storing()));
    }

    /// Nothing changes until the new files have opened.
    pub(super) fn mark(&mut self, request: Request) {
        self.alerts.refuse(Vec::new());
        self.marking.requests += 1;
        self.marking.is_reading = true;
        self.effects.push(Effect::Mark(self.marking.requests, request));
    }

    /// The answer to [`Effect::Mark`].
    pub fn marker_replied(&mut self, request: u32, reply: Result<Marks>) {
        if request != self.marking.requests || !std::mem::take(&mut self.marking.is_reading) {
            return;
        }
        match reply {
            Ok(marks) => {
                let students = marks.students();
                self.marking.student = (students.len() == 1).then(|| students[0].clone());
                self.marking.revision += 1;
                self.leave_traces();
                self.screen.tab = Tab::Class;
                self.marking.marks = Some(marks);
                self.effects.push(Effect::Reveal(Anchor::Marks));
            }
            Err(error) => self.complain(error),
        }
        self.effects.push(Effect::CloseMarker);
        self.update_address();
    }
}
