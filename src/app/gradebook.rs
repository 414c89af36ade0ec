//! The lessons that this student has finished, which outlast the visit, and a class's files that are open for marking.

use crate::classroom::{HandIn, Marks};
use crate::study::LessonRecord;
use crate::study::lesson::Lesson;

#[derive(Default)]
pub struct Progress {
    hand_in: HandIn,
    /// What storage holds, if that cannot be read, and so is not written over.
    foreign: Option<String>,
    is_failing: bool,
    pub is_asking_to_forget: bool,
    /// What was last forgotten, until that is undone.
    forgotten: Option<(HandIn, Option<String>)>,
}

#[derive(Default)]
pub struct Marking {
    pub marks: Option<Marks>,
    /// Whose lessons are shown in full.
    pub student: Option<String>,
    pub is_reading: bool,
    /// Counts the marks that have been opened.
    pub(super) revision: u32,
    /// Counts the requests, so that the reply to one that was given up is known as such.
    pub(super) requests: u32,
}

impl Progress {
    pub fn hand_in(&self) -> &HandIn {
        &self.hand_in
    }

    pub fn is_stored(&self) -> bool {
        !self.is_failing && self.foreign.is_none()
    }

    pub fn can_forget(&self) -> bool {
        self.hand_in != HandIn::default() || self.foreign.is_some()
    }

    pub fn can_undo_forget(&self) -> bool {
        self.forgotten.is_some()
    }

    /// Another tab may have stored it. What this one could not store is not given up for that.
    pub(super) fn restore(&mut self, stored: &str) {
        match HandIn::from_json(stored.as_bytes()) {
            Ok(_) if self.is_failing => {}
            Ok(hand_in) => (self.hand_in, self.foreign) = (hand_in, None),
            Err(_) => self.foreign = Some(stored.into()),
        }
    }

    pub(super) fn storing_failed(&mut self) {
        self.is_failing = true;
    }

    pub(super) fn begin_storing(&mut self) -> String {
        self.is_failing = false;
        self.foreign.clone().unwrap_or_else(|| self.hand_in.to_json())
    }

    pub(super) fn name(&mut self, student: String) {
        self.hand_in.student = student;
    }

    pub(super) fn add(&mut self, record: LessonRecord) {
        self.hand_in.add(record);
    }

    pub(super) fn settle(&mut self, lesson: &Lesson, choice: Option<usize>) {
        self.hand_in.settle(lesson, choice);
    }

    pub(super) fn forget(&mut self) {
        self.is_asking_to_forget = false;
        if self.can_forget() {
            self.forgotten = Some((std::mem::take(&mut self.hand_in), self.foreign.take()));
        }
    }

    /// Lessons that have been finished since stay.
    pub(super) fn undo_forget(&mut self) {
        if let Some((hand_in, foreign)) = self.forgotten.take() {
            self.foreign = foreign;
            std::mem::replace(&mut self.hand_in, hand_in)
                .lessons
                .into_iter()
                .for_each(|record| self.add(record));
        }
    }
}
