//! One student's name and finished lessons. It is the file that they hand in, and their progress as it is stored.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::kind::Kind;
use crate::report::Summary;
use crate::study::lesson::{Attempt, Lesson, OldResult};
use crate::study::{Claim, LessonRecord, Outcome, Study};
use crate::versioned::{check_header, parse, read_versioned};

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandIn {
    format: String,
    version: u32,
    pub student: String,
    pub lessons: Vec<LessonRecord>,
    /// Lessons whose answer has been seen, though they may not be finished.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    settled: Vec<Settled>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Settled {
    lesson: String,
    /// `None` for a built-in lesson. A lecturer's own is another once its choices change.
    choices: Option<Vec<String>>,
    /// Counted from 1.
    prediction: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
}

impl Settled {
    fn of(lesson: &Lesson, prediction: Option<usize>) -> Self {
        let choices = (!lesson.is_built_in()).then(|| lesson.choices.clone());
        Self { lesson: lesson.name.clone(), choices, prediction, seed: lesson.seed }
    }
}

impl Default for HandIn {
    fn default() -> Self {
        Self {
            format: Self::FORMAT.into(),
            version: VERSION,
            student: String::new(),
            lessons: Vec::new(),
            settled: Vec::new(),
        }
    }
}

/// A hand-in or a lesson's study, in one pass that skips the steps: a class's studies come to hundreds of megabytes.
#[derive(Default, Deserialize)]
#[serde(default)]
struct AnyFile {
    format: Option<String>,
    version: Option<u32>,
    student: String,
    lessons: Vec<LessonRecord>,
    record: Option<LessonRecord>,
    unfinished: bool,
    lesson: Option<String>,
    outcome: Option<Outcome>,
    reason: String,
    claim: Option<Claim>,
    workload: Option<String>,
    prediction: Option<String>,
    runs: Vec<AnyRun>,
}

#[derive(Deserialize)]
struct AnyRun {
    summary: Option<Summary>,
}

impl HandIn {
    pub const FORMAT: &str = "loaderlab-hand-in";

    pub fn from_json(json: &[u8]) -> Result<Self> {
        read_versioned(json, Self::FORMAT, VERSION)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a hand-in has only string keys")
    }

    pub fn record_of(&self, lesson: &Lesson) -> Option<&LessonRecord> {
        self.lessons.iter().find(|record| record.is_of(lesson))
    }

    /// Once the answer has been seen: the number of the choice that was made before that, if any was.
    fn first_prediction(&self, lesson: &Lesson) -> Option<Option<usize>> {
        let settled = self.settled.iter().find(|it| **it == Settled::of(lesson, it.prediction));
        self.record_of(lesson).map(|record| record.prediction).or(settled.map(|it| it.prediction))
    }

    /// `choice` is an index. Only the first time counts.
    pub fn settle(&mut self, lesson: &Lesson, choice: Option<usize>) {
        if self.first_prediction(lesson).is_none() {
            self.settled.push(Settled::of(lesson, choice.map(|index| index + 1)));
        }
    }

    /// Tells the attempt of the tries before it, and of a prediction that stands.
    pub fn inform(&self, attempt: &mut Attempt) {
        if let Some(earlier) = self.record_of(&attempt.lesson)
            && attempt.outcome().is_none()
        {
            attempt.follow(earlier);
        }
        if let Some(number) = self.first_prediction(&attempt.lesson) {
            attempt.settle(number);
        }
    }

    /// A try that was disturbed does not cost the student an earlier one that showed their prediction's fate.
    pub fn add(&mut self, record: LessonRecord) {
        self.settled.retain(|it| {
            (&it.lesson, it.choices.is_none(), it.seed) != (&record.lesson, record.built_in, record.seed)
        });
        match self.lessons.iter_mut().find(|old| old.is_of_the_same_lesson(&record)) {
            Some(old)
                if (old.outcome, old.prediction) == (Outcome::Shown, record.prediction)
                    && record.outcome != Outcome::Shown
                    && record.tries > 1 =>
            {
                old.tries = record.tries
            }
            Some(old) => *old = record,
            None => self.lessons.push(record),
        }
    }

    /// Also takes a lesson's study, of any release. `built_in` has the lessons in English.
    pub(super) fn from_any_json(json: &[u8], built_in: &[Lesson]) -> Result<Self> {
        let unreadable = |error: serde_json::Error| match Kind::of("", json) {
            Kind::HandIn | Kind::LessonReport => Error::file(t!(hand_in_damaged, cause = error.to_string())),
            _ => Error::file(t!(hand_in_is_not_one)),
        };
        let file: AnyFile = parse(json).map_err(unreadable)?;
        let (format, student) = (file.format.as_deref(), file.student);
        if format == Some(Self::FORMAT) {
            check_header(format, file.version, Self::FORMAT, VERSION)?;
            return Ok(Self { student, lessons: file.lessons, ..Self::default() });
        }
        let (Some(lesson), Some(outcome), Some(claim)) = (file.lesson, file.outcome, file.claim) else {
            return Err(Error::file(t!(hand_in_is_not_one)));
        };
        check_header(format, file.version, Study::FORMAT, Study::VERSION)?;
        let summaries = file.runs.into_iter().filter_map(|run| run.summary).collect();
        let (reason, workload, prediction) = (file.reason, file.workload, file.prediction);
        let old = OldResult { lesson, outcome, reason, claim, workload, prediction, summaries };
        let record = file.record.or_else(|| old.into_record(built_in, crc32fast::hash(json)));
        let record =
            record.filter(|_| !file.unfinished).ok_or_else(|| Error::file(t!(hand_in_unfinished)))?;
        Ok(Self { student, lessons: vec![record], ..Self::default() })
    }
}
