//! The lesson that is open. Start calibrates and makes the first run; the student predicts; the other runs follow.

use crate::classroom::HandIn;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::lab::NamedFile;
use crate::report::Report;
use crate::study::lesson::{Attempt, Lesson, Stage, challenge};
use crate::study::{Calibration, LessonRecord, Role};
use crate::versioned::parse;

const MOST_FILES: usize = 16;

on_demand! {
    pub(super) ReadLesson in Views: fn(&str, &[u8]) -> Result<Lesson> = Lesson::from_file;
    /// Says whether what was stored could be read.
    pub(super) ResumeAttempt in Views: fn(&mut Attempt, &[u8]) -> bool =
        |attempt, stored| parse(stored).map(|so_far| attempt.resume(so_far)).is_ok();
}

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
    /// A run that has ended, and may yet be made again for longer. Until that is known it has no part in the outcome.
    last_run: Option<Report>,
    /// The lessons' files that the user has opened, which no address can fetch. The latest is last.
    pub(super) files: Vec<NamedFile>,
    /// How far a lesson had come before a reload, until its file is there.
    pub(super) unfinished: Option<Unfinished>,
    /// The last case of the challenge that was left before its end.
    pub(super) left_case: Option<Unfinished>,
    /// It changes whenever that may have.
    pub(super) revision: u32,
}

pub(super) struct Unfinished {
    /// As the address has it.
    pub name: String,
    pub so_far: Vec<u8>,
    pub prediction: Option<usize>,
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

    pub fn is_challenge(&self) -> bool {
        self.attempt.as_ref().is_some_and(|attempt| attempt.lesson.seed.is_some())
    }

    /// The challenge is open, and not over.
    pub fn is_secret(&self) -> bool {
        self.attempt.as_ref().is_some_and(Attempt::is_secret)
    }

    /// The challenge's bare name stands for the case that was begun, or else for a new one.
    pub(super) fn whole_name(&self, name: String) -> String {
        if !challenge::is_named(&name) {
            return name;
        }
        let waiting = self.unfinished.iter().chain(&self.left_case).map(|it| &it.name);
        let seed = self.name.iter().chain(waiting).find_map(|name| challenge::seed_in(name));
        challenge::name_of(seed.unwrap_or_else(challenge::draw_seed))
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
        if is_fresh { done.record_of(&attempt.lesson).cloned() } else { attempt.record() }
    }

    pub(super) fn is_going(&self) -> bool {
        self.going.is_some()
    }

    /// Leaves the open lesson for this one, which is still to be taken.
    pub(super) fn turn_to(&mut self, name: Option<String>) {
        let mut syllabus = std::mem::take(&mut self.syllabus);
        if name.is_some() && syllabus.is_empty() {
            syllabus.extend(Lesson::syllabus().into_iter().map(|lesson| (lesson.name, lesson.title)));
        }
        let is_wanted = |it: &mut Unfinished| Some(&it.name) == name.as_ref();
        let unfinished = self.unfinished.take_if(is_wanted).or_else(|| self.left_case.take_if(is_wanted));
        let just_left = self.unfinished.take_if(|it| challenge::seed_in(&it.name).is_some());
        let left_case = just_left.or(self.left_case.take());
        let (files, revision) = (std::mem::take(&mut self.files), self.revision + 1);
        *self = Self { syllabus, name, unfinished, left_case, revision, files, ..Self::default() };
    }

    pub(super) fn keep_file(&mut self, file: NamedFile) {
        self.files.retain(|other| other.name != file.name);
        if self.files.len() == MOST_FILES {
            self.files.remove(0);
        }
        self.files.push(file);
    }

    /// Takes the lesson that was turned to, unless it is a file. Then this returns the path to fetch.
    pub(super) fn look_up(&mut self) -> Option<String> {
        let lesson = match self.name.as_deref()? {
            "" => Lesson::named(&self.syllabus[0].0),
            name if let Some(file) = self.files.iter().find(|file| file.name == name) => {
                ReadLesson::get().and_then(|read| read(name, &file.bytes.0))
            }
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
        if let (Some(attempt), Some(unfinished), None) =
            (&mut self.attempt, self.unfinished.take(), &self.problem)
            && let Ok(resume) = ResumeAttempt::get()
            && resume(attempt, &unfinished.so_far)
        {
            attempt.prediction = unfinished.prediction.filter(|&index| index < attempt.lesson.choices.len());
        }
    }

    /// For when the student's lessons have been forgotten. One that has not begun is then a first try.
    pub(super) fn unsettle(&mut self) {
        self.left_case = None;
        if let Some(unbegun) = self.attempt.take_if(|attempt| attempt.calibration.is_none()) {
            self.attempt = Some(Attempt::new(unbegun.lesson));
        }
    }

    /// `done` may have changed in another tab.
    pub(super) fn follow(&mut self, done: &HandIn) {
        if let Some(attempt) = &mut self.attempt {
            done.inform(attempt);
        }
    }

    /// Goes on from where the lesson stands, or begins it again if it is over.
    pub(super) fn start(&mut self) {
        if let Some(over) = self.attempt.take_if(|attempt| attempt.outcome().is_some()) {
            self.attempt = Some(Attempt::new(over.lesson));
        }
        let was_asked = self.attempt.as_ref().is_some_and(|attempt| !attempt.results().is_empty());
        (self.going, self.problem) = (Some(if was_asked { Until::TheEnd } else { Until::TheQuestion }), None);
    }

    /// Lets the student take a turn in the challenge, and then makes the runs that come of it.
    pub(super) fn take_turn(&mut self, turn: impl FnOnce(&mut Attempt)) {
        if let Some(attempt) = self.attempt.as_mut().filter(|attempt| attempt.can_change()) {
            turn(attempt);
            self.going = Some(Until::TheEnd);
        }
    }

    /// Goes to the end without stopping at the question.
    pub(super) fn autostart(&mut self) {
        self.going = self.problem.is_none().then_some(Until::TheEnd);
    }

    pub(super) fn halt(&mut self) {
        self.going = None;
        self.last_run = None;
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

    pub(super) fn next_stage(&mut self, base: &Config, done: &HandIn) -> Option<Stage> {
        let (until, attempt) = (self.going?, self.attempt.as_mut()?);
        done.inform(attempt);
        attempt.recalibrate_if_needed();
        let waits = until == Until::TheQuestion && !attempt.results().is_empty() && attempt.can_predict();
        let stage = if waits { None } else { Stage::next_of(attempt, base) };
        if stage.is_none() {
            self.going = None;
        }
        stage
    }

    pub(super) fn calibrated(&mut self, calibration: Calibration) {
        if let Some(attempt) = self.under_way() {
            attempt.calibration = Some(calibration);
        }
    }

    pub(super) fn add(&mut self, report: &Report, role: Role) {
        if role != Role::Longer {
            self.count_the_last_run();
        }
        match self.under_way() {
            Some(attempt) if attempt.calibration.is_none() => attempt.add(report.clone(), role),
            Some(_) => self.last_run = Some(report.clone()),
            None => {}
        }
    }

    /// For when the lab has gone on to other settings, or is done.
    pub(super) fn count_the_last_run(&mut self) {
        if let (Some(report), Some(attempt)) = (self.last_run.take(), self.under_way()) {
            attempt.add(report, Role::New);
        }
    }

    pub fn holds_a_run_back(&self) -> bool {
        self.last_run.is_some()
    }

    /// After a stop, what the lab still sends is of no use.
    fn under_way(&mut self) -> Option<&mut Attempt> {
        if self.going.is_some() { self.attempt.as_mut() } else { None }
    }
}

/// Whether `path` leads to a file in the site's own folder, or below it.
fn is_beside_the_site(path: &str) -> bool {
    let plain = |letter: char| letter.is_alphanumeric() || "-_. ".contains(letter);
    path.split('/').all(|part| !part.trim().is_empty() && !part.starts_with('.') && part.chars().all(plain))
}
