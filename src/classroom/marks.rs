//! A class's marks: a row for each student and lesson, and what was left out.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::hand_in::HandIn;
use crate::error::{Error, Result};
use crate::study::lesson::Lesson;
use crate::study::{LessonRecord, Outcome};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Marks {
    /// By student. Never empty.
    pub rows: Vec<Row>,
    pub questions: Vec<Question>,
    /// Each file's name, and why.
    pub left_out: Vec<(String, String)>,
    pub csv: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The file's path, where it names no student.
    pub student: String,
    /// Counts the students of this name before this one.
    pub namesake: usize,
    pub file: String,
    pub record: LessonRecord,
    /// The index of its question.
    pub question: usize,
    /// What the lecturer should look into.
    pub note: String,
}

/// A lesson's question, in the reader's language if it is built in, and how the class answered it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub title: String,
    pub text: String,
    pub choices: Vec<Choice>,
    pub unanswered: usize,
    pub unavailable: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub text: String,
    pub is_right: bool,
    pub students: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Right,
    Wrong,
    Unanswered,
    /// The student's machine did not show the lesson.
    Excused,
    /// The file does not have the answer.
    Unknown,
}

impl Row {
    /// Tells students of one name apart.
    pub fn label(&self) -> String {
        match self.namesake {
            0 => self.student.clone(),
            before => format!("{} ({})", self.student, before + 1),
        }
    }

    pub fn mark(&self) -> Mark {
        let LessonRecord { prediction, answer, outcome, was_told, .. } = self.record;
        match (prediction, answer) {
            (Some(_), _) if prediction == answer => Mark::Right,
            _ if outcome != Outcome::Shown || was_told => Mark::Excused,
            (None, _) => Mark::Unanswered,
            (_, None) => Mark::Unknown,
            _ => Mark::Wrong,
        }
    }
}

impl Marks {
    /// For marks that come out of storage.
    pub fn is_sound(&self) -> bool {
        !self.rows.is_empty() && self.rows.iter().all(|row| row.question < self.questions.len())
    }

    pub(super) fn of(mut files: Vec<(String, Result<HandIn>)>) -> Result<Self> {
        // A copy's name is longer than its original's.
        tiny_sort::stable::sort_by_key(&mut files, |(path, _)| (path.len(), path.clone()));
        let root = shared_folder(&files);
        let (mut marks, mut keys) = (Self::default(), Vec::new());
        for (path, hand_in) in files {
            let file = path[root..].to_owned();
            let why = hand_in
                .map_or_else(|error| Some(error.to_string()), |hand_in| marks.add(&file, hand_in, &mut keys));
            marks.left_out.extend(why.map(|why| (file, why)));
        }
        if marks.rows.is_empty() {
            return Err(match &marks.left_out[..] {
                [(file, why)] => Error::file(why).within(file),
                left_out => Error::file(t!(hand_ins_none, files = left_out.len())),
            });
        }
        marks.count_answers();
        tiny_sort::stable::sort_by_key(&mut marks.rows, |row| {
            (folded(&row.student), row.namesake, row.question)
        });
        marks.csv = marks.to_csv();
        Ok(marks)
    }

    /// Returns why the file added nothing. `keys` has the folded name of each row's student.
    fn add(&mut self, file: &str, hand_in: HandIn, keys: &mut Vec<String>) -> Option<String> {
        let words = hand_in.student.split(|letter: char| letter.is_whitespace() || letter.is_control());
        let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
        let written: String = if name.is_empty() { file.into() } else { name.nfc().collect() };
        let key = folded(&written);
        let of_this_name = self.rows.iter().zip(&*keys).filter(|(_, other)| **other == key);
        let of_this_name = Vec::from_iter(of_this_name.map(|(row, _)| row));
        let namesake = whose(&hand_in.lessons, &of_this_name);
        let student = of_this_name.first().map_or(written, |row| row.student.clone());

        let (mut why, mut has_added) = (t!(hand_in_empty), false);
        for record in hand_in.lessons {
            let (mut note, mut own) = (String::new(), None);
            for row in self.rows.iter_mut().filter(|row| row.record.is_of_the_same_lesson(&record)) {
                let is_copy = row.record.fingerprint == record.fingerprint;
                if (&row.student, row.namesake) == (&student, namesake) || (is_copy && name.is_empty()) {
                    own = Some(row);
                } else if row.student == student {
                    note = t!(mark_same_name, file = row.file);
                    row.note = t!(mark_same_name, file);
                } else if is_copy && note.is_empty() {
                    note = t!(mark_same_figures, student = row.student);
                }
            }
            match own {
                Some(row) if row.record.tries >= record.tries => why = t!(hand_in_duplicate, file = row.file),
                Some(row) => {
                    (row.file, row.record) = (file.into(), record);
                    has_added = true;
                }
                None => {
                    let (student, file) = (student.clone(), file.into());
                    self.rows.push(Row { student, namesake, file, record, question: 0, note });
                    keys.push(key.clone());
                    has_added = true;
                }
            }
        }
        (!has_added).then_some(why)
    }

    /// The questions are in the order in which they are taught.
    fn count_answers(&mut self) {
        let (built_in, mut groups) = (Lesson::syllabus(), BTreeMap::<_, Vec<&mut Row>>::new());
        for row in &mut self.rows {
            let is_its = |lesson: &Lesson| row.record.built_in && row.record.lesson == lesson.name;
            let place = built_in.iter().position(is_its).unwrap_or(usize::MAX);
            groups.entry((place, row.record.lesson.clone())).or_default().push(row);
        }
        for ((place, _), rows) in groups {
            let (lesson, first) = (built_in.get(place), &rows[0].record);
            let asked = rows.iter().map(|row| &row.record.question).find(|text| !text.is_empty());
            let mut question = Question {
                title: lesson.map_or(&first.title, |lesson| &lesson.title).clone(),
                text: lesson.and_then(Lesson::general_question).or(asked.cloned()).unwrap_or_default(),
                choices: Vec::new(),
                unanswered: 0,
                unavailable: 0,
            };
            // Where students had different cases, no one choice is the right one.
            let has_one_answer = rows.iter().all(|row| row.record.seed == first.seed);
            for row in rows {
                question.count(&row.record, lesson);
                row.question = self.questions.len();
            }
            for choice in &mut question.choices {
                choice.is_right &= has_one_answer;
            }
            self.questions.push(question);
        }
    }
}

impl Question {
    fn count(&mut self, record: &LessonRecord, lesson: Option<&Lesson>) {
        for (number, seen) in (1..).zip(&record.choices) {
            let text = lesson.and_then(|lesson| lesson.choices.get(number - 1)).unwrap_or(seen);
            let index =
                self.choices.iter().position(|choice| choice.text == *text).unwrap_or(self.choices.len());
            if index == self.choices.len() {
                self.choices.push(Choice { text: text.clone(), is_right: false, students: 0 });
            }
            self.choices[index].is_right |= record.answer == Some(number);
            self.choices[index].students += usize::from(record.prediction == Some(number));
        }
        match (record.choice(record.prediction), record.outcome) {
            (Some(_), _) => {}
            (None, Outcome::Unavailable) => self.unavailable += 1,
            (None, _) => self.unanswered += 1,
        }
    }
}

/// Which of the students of one name these lessons are by. Tries that began alike are one student's, and two that
/// did not are two students'. A result is never dropped on a guess.
fn whose(lessons: &[LessonRecord], of_this_name: &[&Row]) -> usize {
    let students = of_this_name.iter().map(|row| row.namesake + 1).max().unwrap_or(0);
    let shared = |namesake: usize| {
        let rows = of_this_name.iter().filter(move |row| row.namesake == namesake);
        rows.filter_map(|row| {
            Some((&row.record, lessons.iter().find(|it| it.is_of_the_same_lesson(&row.record))?))
        })
    };
    let began_alike = |namesake: &usize| shared(*namesake).any(|(one, other)| one.origin() == other.origin());
    let has_other_lessons = |namesake: &usize| shared(*namesake).next().is_none();
    (0..students).find(began_alike).or((0..students).find(has_other_lessons)).unwrap_or(students)
}

fn folded(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

/// The length of the folder that all paths begin with.
fn shared_folder<T>(files: &[(String, T)]) -> usize {
    let Some((first, _)) = files.first() else { return 0 };
    let ends = first.rmatch_indices('/').map(|(at, _)| at + 1);
    ends.into_iter().find(|&end| files.iter().all(|(path, _)| path.starts_with(&first[..end]))).unwrap_or(0)
}
