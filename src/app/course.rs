//! The lesson that is open. Start calibrates and makes the first run; the student predicts; the other runs follow.

use crate::classroom::HandIn;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::report::Report;
use crate::study::lesson::{Attempt, Lesson};
use crate::study::{Calibration, LessonRecord, Plan, Role};

#[derive(Default)]
pub struct Course {
    /// The names and titles of the built-in lessons, read when lessons are first shown.
    syllabus: Vec<(String, String)>,
    /// As the address has it. `None` is the playground, and an empty name is the first lesson.
    name: Option<String>,
    /// `None` in the playground, and while a lesson's file is fetched.
    attempt: Option<Attempt>,
    /// Why the lesson in the address is not the one on show.
    problem: Option<String>,
    /// Until when one of the lab's tasks leads to the next.
    going: Option<Until>,
}

#[derive(Clone, Copy, PartialEq)]
enum Until {
    TheQuestion,
    TheEnd,
}

impl Course {
    pub fn syllabus(&self) -> &[(String, String)] {
        &self.syllabus
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    pub fn attempt(&self) -> Option<&Attempt> {
        self.attempt.as_ref()
    }

    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    /// Where the open lesson stands in the syllabus, unless it is from a file.
    pub fn built_in_index(&self) -> Option<usize> {
        let lesson = &self.attempt.as_ref().filter(|it| it.lesson.is_built_in())?.lesson;
        self.syllabus.iter().position(|(name, _)| *name == lesson.name)
    }

    pub fn is_fetching(&self) -> bool {
        self.name.is_some() && self.attempt.is_none()
    }

    /// The first run is done, and the others wait for the student.
    pub fn is_asking(&self) -> bool {
        self.going.is_none()
            && self.attempt.as_ref().is_some_and(|it| it.results().len() == 1 && it.can_predict())
    }

    /// How the open lesson ended: just now, or earlier if it has not been begun again.
    pub fn record(&self, done: &HandIn) -> Option<LessonRecord> {
        let attempt = self.attempt.as_ref()?;
        let is_fresh = self.going.is_none() && attempt.calibration.is_none();
        attempt.record().or_else(|| done.record_of(&attempt.lesson).filter(|_| is_fresh).cloned())
    }

    pub(super) fn is_going(&self) -> bool {
        self.going.is_some()
    }

    /// Leaves the open lesson for this one, which is still to be taken.
    pub(super) fn turn_to(&mut self, name: Option<String>) {
        let mut syllabus = std::mem::take(&mut self.syllabus);
        if name.is_some() && syllabus.is_empty() {
            syllabus.extend(Lesson::built_in().into_iter().map(|lesson| (lesson.name, lesson.title)));
        }
        *self = Self { syllabus, name, ..Self::default() };
    }

    /// Takes the lesson that was turned to, unless it is a file. Then this returns the path to fetch.
    pub(super) fn look_up(&mut self) -> Option<String> {
        let lesson = match self.name.as_deref()? {
            "" => Lesson::named(&self.syllabus[0].0),
            path if Lesson::is_path(path) && is_beside_the_site(path) => return Some(path.into()),
            path if Lesson::is_path(path) => Err(Error::settings(t!(lesson_not_beside_the_site))),
            name => Lesson::named(name),
        };
        self.take(lesson);
        None
    }

    /// One that cannot be opened gives way to the first lesson, which then does not start by itself.
    pub(super) fn take(&mut self, lesson: Result<Lesson>) {
        let lesson = lesson.or_else(|error| {
            (self.problem, self.going) = (Some(error.to_string()), None);
            Lesson::named(&self.syllabus[0].0)
        });
        self.attempt = lesson.ok().map(Attempt::new);
    }

    /// Goes on from where the lesson stands, or begins it again if it is over.
    pub(super) fn start(&mut self) {
        if let Some(over) = self.attempt.take_if(|attempt| attempt.outcome().is_some()) {
            self.attempt = Some(Attempt::new(over.lesson));
        }
        let was_asked = self.attempt.as_ref().is_some_and(|attempt| !attempt.results().is_empty());
        (self.going, self.problem) = (Some(if was_asked { Until::TheEnd } else { Until::TheQuestion }), None);
    }

    /// Goes to the end without stopping at the question.
    pub(super) fn autostart(&mut self) {
        self.going = self.problem.is_none().then_some(Until::TheEnd);
    }

    pub(super) fn halt(&mut self) {
        self.going = None;
    }

    pub(super) fn dismiss_problem(&mut self) {
        self.problem = None;
    }

    pub(super) fn predict(&mut self, choice: usize) {
        if let Some(attempt) =
            self.attempt.as_mut().filter(|it| choice < it.lesson.choices.len() && it.can_predict())
        {
            attempt.prediction = Some(choice);
        }
    }

    pub(super) fn next_plan(&mut self, base: &Config, done: &HandIn) -> Option<Plan> {
        let (until, attempt) = (self.going?, self.attempt.as_mut()?);
        if let Some(earlier) = done.record_of(&attempt.lesson).filter(|_| attempt.calibration.is_none()) {
            attempt.follow(earlier);
        }
        attempt.recalibrate_if_needed();
        let waits = until == Until::TheQuestion && !attempt.results().is_empty() && attempt.can_predict();
        let plan = Plan::next_of(attempt, base).filter(|_| !waits);
        self.going = self.going.filter(|_| plan.is_some());
        plan
    }

    pub(super) fn calibrated(&mut self, calibration: Calibration) {
        if let Some(attempt) = self.under_way() {
            attempt.calibration = Some(calibration);
        }
    }

    pub(super) fn add(&mut self, report: &Report, role: Role) {
        if let Some(attempt) = self.under_way() {
            attempt.add(report.clone(), role);
        }
    }

    /// After a stop, what the lab still sends is of no use.
    fn under_way(&mut self) -> Option<&mut Attempt> {
        self.attempt.as_mut().filter(|_| self.going.is_some())
    }
}

/// Whether `path` leads to a file in the site's own folder, or below it.
fn is_beside_the_site(path: &str) -> bool {
    let plain = |letter: char| letter.is_alphanumeric() || "-_. ".contains(letter);
    path.split('/').all(|part| !part.trim().is_empty() && !part.starts_with('.') && part.chars().all(plain))
}
