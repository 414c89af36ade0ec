//! Taking a lesson. Start calibrates and makes the first run; the student predicts; the other runs follow.

use super::{Dashboard, Job};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::lab::Task;
use crate::study::StudyNews;
use crate::study::lesson::{Lesson, Outcome, Sitting};
use crate::view::{Action, Effect, Mode, Tab};

#[derive(Default)]
pub(in crate::view) struct Course {
    /// The names and titles of the built-in lessons, read when lessons are first shown.
    pub syllabus: Vec<(String, String)>,
    /// The name in the address that `sitting` was opened for.
    opened: Option<String>,
    /// `None` in the playground, and while a lesson's file is fetched.
    pub sitting: Option<Sitting>,
    pub prediction: Option<String>,
    /// Why the lesson in the address is not the one on show.
    pub problem: Option<String>,
    /// Until when one of the lab's tasks leads to the next.
    going: Option<Until>,
}

#[derive(Clone, Copy, PartialEq)]
enum Until {
    TheQuestion,
    TheEnd,
}

impl Course {
    pub fn is_fetching(&self) -> bool {
        self.opened.is_some() && self.sitting.is_none()
    }

    pub fn halt(&mut self) {
        self.going = None;
    }
}

impl Dashboard {
    /// The answer to [`Effect::Fetch`].
    pub fn lesson_fetched(&mut self, path: &str, bytes: Result<Vec<u8>>) {
        if self.course.is_fetching() && self.course.opened.as_deref() == Some(path) {
            let bytes = bytes.map_err(|error| error.within(path));
            self.take_lesson(bytes.and_then(|bytes| Lesson::from_file(path, &bytes)));
            self.lesson_goes_on();
        }
    }

    pub(super) fn open_lesson_file(&mut self, name: String, bytes: &[u8]) {
        match Lesson::from_file(&name, bytes) {
            Ok(lesson) => {
                self.page.lesson = Some(name);
                self.leave_lesson();
                self.take_lesson(Ok(lesson));
                self.effects.push(Effect::Address(self.query()));
            }
            Err(error) => self.complain(error),
        }
    }

    /// Opens the lesson that the address names, if it is not open.
    pub(super) fn follow_address(&mut self) {
        if self.course.opened == self.page.lesson {
            return;
        }
        self.leave_lesson();
        match self.page.lesson.clone() {
            None => {}
            Some(name) if name.is_empty() => self.take_lesson(Lesson::named(&self.course.syllabus[0].0)),
            Some(path) if path.ends_with(".toml") && is_beside_the_site(&path) => {
                self.effects.push(Effect::Fetch(path));
            }
            Some(path) if path.ends_with(".toml") => self.take_lesson(Err(Error::settings(
                "A lesson's file must lie beside the site, and be named as in lesson=week-3/mine.toml.",
            ))),
            Some(name) => self.take_lesson(Lesson::named(&name)),
        }
    }

    fn leave_lesson(&mut self) {
        let enters = self.page.lesson.is_some();
        if self.jobs.iter().any(|(job, _)| matches!(job, Job::Lesson)) || (enters && self.is_training()) {
            self.act(Action::Stop);
        } else if enters {
            (self.run, self.finished, self.fault) = (None, false, None);
        }
        // The overview's advice would give the answers away.
        match (self.course.opened.is_some(), enters) {
            (false, true) => self.tab = Tab::Step,
            (true, false) if self.tab == Tab::Step => self.tab = Tab::Overview,
            _ => {}
        }
        let mut syllabus = std::mem::take(&mut self.course.syllabus);
        if enters && syllabus.is_empty() {
            syllabus.extend(Lesson::built_in().into_iter().map(|lesson| (lesson.name, lesson.title)));
        }
        self.course = Course { syllabus, opened: self.page.lesson.clone(), ..Course::default() };
    }

    /// One that cannot be opened gives way to the first lesson, which then does not start by itself.
    fn take_lesson(&mut self, lesson: Result<Lesson>) {
        let lesson = lesson.or_else(|error| {
            (self.course.problem, self.course.going) = (Some(error.to_string()), None);
            Lesson::named(&self.course.syllabus[0].0)
        });
        self.course.sitting = lesson.ok().map(Sitting::new);
    }

    /// Goes on from where the lesson stands, or begins it again if it is over.
    pub(super) fn start_lesson(&mut self) {
        let course = &mut self.course;
        if let Some(over) = course.sitting.take_if(|sitting| sitting.outcome().is_some()) {
            (course.sitting, course.prediction) = (Some(Sitting::new(over.lesson)), None);
        }
        let asked = course.sitting.as_ref().is_some_and(|sitting| !sitting.results().is_empty());
        (course.going, course.problem) = (Some(if asked { Until::TheEnd } else { Until::TheQuestion }), None);
        self.lesson_goes_on();
    }

    pub(super) fn run_lesson_through(&mut self) {
        if self.course.problem.is_none() && self.can_launch() {
            self.course.going = Some(Until::TheEnd);
            self.lesson_goes_on();
        }
    }

    fn lesson_goes_on(&mut self) {
        let (Some(until), Some(sitting)) = (self.course.going, &self.course.sitting) else { return };
        let waits = until == Until::TheQuestion && !sitting.results().is_empty();
        match sitting.next_plan(&self.form.config).filter(|_| !waits) {
            Some(plan) => self.launch(Job::Lesson, Task::Study(plan)),
            None => self.course.halt(),
        }
    }

    /// The lesson that the lab is working on. After a stop, what it still sends is of no use.
    fn sitting_under_way(&mut self) -> Option<&mut Sitting> {
        self.course.sitting.as_mut().filter(|_| self.course.going.is_some())
    }

    pub(super) fn hear_of_lesson(&mut self, news: StudyNews) {
        match (news, self.sitting_under_way()) {
            (StudyNews::Calibrated(calibration), Some(sitting)) => sitting.calibration = Some(calibration),
            (StudyNews::Next { label, .. }, _) => self.sweep.status = Some(format!("{label}…")),
            _ => {}
        }
    }

    pub(super) fn lesson_run_ended(&mut self) {
        let report = self.run.as_ref().map(|run| run.report().clone());
        if let Some((sitting, report)) = self.sitting_under_way().zip(report) {
            sitting.add(report);
            if sitting.calibration.is_some() {
                self.keep_run();
            }
        }
    }

    pub(super) fn lesson_job_ended(&mut self) {
        // What is on show may be a calibration run, or one of a lesson that has since been left.
        if self.course.sitting.as_ref().is_some_and(|sitting| sitting.results().is_empty()) {
            let outcome = self.course.sitting.as_ref().and_then(Sitting::outcome);
            (self.run, self.finished) = (None, matches!(outcome, Some((Outcome::Unavailable, _))));
        }
        self.lesson_goes_on();
    }

    /// Carries the settings of the lesson's latest run over to the playground.
    pub(super) fn explore_lesson(&mut self) {
        let Some(sitting) = &self.course.sitting else { return };
        let Some(trial) = sitting.trials().get(sitting.results().len().saturating_sub(1)) else { return };
        let config =
            Config { data: self.form.config.data.clone(), steps: None, seconds: 0.0, ..trial.config.clone() };
        self.editing(|this| this.form.replace(config));
        self.act(Action::Switch(Mode::Playground));
    }
}

/// Whether `path` leads to a file in the site's own folder, or below it.
fn is_beside_the_site(path: &str) -> bool {
    let plain = |letter: char| letter.is_alphanumeric() || "-_. ".contains(letter);
    path.split('/').all(|part| !part.trim().is_empty() && !part.starts_with('.') && part.chars().all(plain))
}
