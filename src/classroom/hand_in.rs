//! One student's name and finished lessons. It is the file that they hand in, and their progress as it is stored.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::report::Summary;
use crate::study::lesson::{Lesson, OldResult};
use crate::study::{Claim, LessonRecord, Outcome, Study};
use crate::versioned::{check_header, parse, read_versioned};

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandIn {
    format: String,
    version: u32,
    pub student: String,
    pub lessons: Vec<LessonRecord>,
}

impl Default for HandIn {
    fn default() -> Self {
        Self { format: Self::FORMAT.into(), version: VERSION, student: String::new(), lessons: Vec::new() }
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

    /// A try that was disturbed does not cost the student an earlier one that showed their prediction's fate.
    pub fn add(&mut self, record: LessonRecord) {
        let is_same =
            |old: &&mut LessonRecord| (&old.lesson, old.built_in) == (&record.lesson, record.built_in);
        match self.lessons.iter_mut().find(is_same) {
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
        let head = String::from_utf8_lossy(&json[..json.len().min(200)]);
        let unreadable =
            |error: serde_json::Error| match [Self::FORMAT, Study::FORMAT].map(|it| head.contains(it)) {
                [false, false] => Error::file(t!(hand_in_is_not_one)),
                _ => Error::file(t!(hand_in_damaged, cause = error.to_string())),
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
