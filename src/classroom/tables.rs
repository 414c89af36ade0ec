//! Marks as tables, each a head and then rows, for the screen, the terminal and a spreadsheet.

use super::marks::{Mark, Marks, Question, Row};
use crate::study::Outcome;
use crate::text::{UNKNOWN, fixed, percent, shortened, spreadsheet_text};

/// Without the byte order mark, Excel reads the file in the system's code page.
pub const CSV_OPENING: &str =
    "\u{feff}student,lesson,outcome,prediction,answer,mark,points,tries,chosen,reason,file,note";

impl Mark {
    fn word(self) -> &'static str {
        match self {
            Self::Right => "right",
            Self::Wrong => "wrong",
            Self::Unanswered => "unanswered",
            Self::Excused => "excused",
            Self::Unknown => "unknown",
        }
    }

    /// `None` counts neither for nor against.
    fn points(self) -> Option<usize> {
        matches!(self, Self::Right | Self::Wrong | Self::Unanswered).then(|| (self == Self::Right).into())
    }
}

impl Marks {
    /// In the rows' order.
    pub fn students(&self) -> Vec<String> {
        let mut students = Vec::from_iter(self.rows.iter().map(Row::label));
        students.dedup();
        students
    }

    pub fn headline(&self) -> String {
        let points = Vec::from_iter(self.rows.iter().filter_map(|row| row.mark().points()));
        let right: usize = points.iter().sum();
        t!(
            marks_headline,
            students = self.students().len(),
            right,
            counted = points.len(),
            files = self.left_out.len()
        )
    }

    /// Its columns are left out for a class that has not taken it.
    fn has_challenge(&self) -> bool {
        self.rows.iter().any(|row| row.record.seed.is_some())
    }

    pub fn table(&self) -> Vec<Vec<String>> {
        let has_challenge = self.has_challenge();
        let has_notes = self.rows.iter().any(|row| !row.note.is_empty());
        let mut head = vec![
            t!(column_student),
            t!(label_lesson),
            t!(column_outcome),
            t!(column_prediction),
            t!(column_mark),
        ];
        let row = |row: &Row| {
            let mut cells = vec![
                shortened(&row.label(), 60),
                shortened(&self.questions[row.question].title, 60),
                row.record.outcome.label(),
                row.record.prediction.map_or(UNKNOWN.into(), |number| number.to_string()),
                t!(mark_label, mark = row.mark().word()),
            ];
            if has_challenge {
                cells.push(row.record.seed.map_or(UNKNOWN.into(), |seed| seed.to_string()));
                cells.push(row.record.reached.map_or(UNKNOWN.into(), percent));
            }
            cells.extend(has_notes.then(|| shortened(&row.note, 120)));
            cells
        };
        if has_challenge {
            head.extend([t!(column_case), t!(column_reached)]);
        }
        head.extend(has_notes.then(|| t!(column_note)));
        [head].into_iter().chain(self.rows.iter().map(row)).collect()
    }

    pub(super) fn to_csv(&self) -> Vec<u8> {
        let has_challenge = self.has_challenge();
        let head = [CSV_OPENING, if has_challenge { ",seed,reached" } else { "" }, "\r\n"].concat();
        let mut builder = csv::WriterBuilder::new();
        let mut writer = builder.terminator(csv::Terminator::CRLF).from_writer(head.into_bytes());
        let number = |number: Option<usize>| number.map(|it| it.to_string()).unwrap_or_default();
        for row @ Row { student, file, record, note, .. } in &self.rows {
            let outcome = match record.outcome {
                Outcome::Shown => "shown",
                Outcome::NotShown => "not-shown",
                Outcome::Unavailable => "unavailable",
            };
            let cells = [
                student,
                &record.lesson,
                outcome,
                &number(record.prediction),
                &number(record.answer),
                row.mark().word(),
                &number(row.mark().points()),
                &record.tries.to_string(),
                record.choice(record.prediction).unwrap_or_default(),
                &record.reason,
                file,
                note,
            ];
            let mut cells = Vec::from(cells.map(spreadsheet_text));
            if has_challenge {
                cells.push(record.seed.map(|seed| seed.to_string()).unwrap_or_default());
                cells.push(record.reached.map(|share| fixed(share, 2)).unwrap_or_default());
            }
            writer.write_record(cells).expect("memory takes any write");
        }
        writer.into_inner().expect("memory takes any write")
    }
}

impl Question {
    pub fn table(&self) -> Vec<Vec<String>> {
        let answered: usize = self.choices.iter().map(|choice| choice.students).sum();
        let share = |students: usize| {
            if answered == 0 { UNKNOWN.into() } else { percent(students as f64 / answered as f64) }
        };
        let mut rows = vec![vec![t!(column_prediction), t!(column_students), t!(column_of_answers)]];
        for (number, choice) in (1..).zip(&self.choices) {
            let text = format!("{number}. {}", shortened(&choice.text, 200));
            let text = if choice.is_right { t!(choice_is_right, text) } else { text };
            rows.push(vec![text, choice.students.to_string(), share(choice.students)]);
        }
        let others = [(t!(choice_none), self.unanswered), (t!(choice_unavailable), self.unavailable)];
        let others = others.into_iter().filter(|(_, students)| *students > 0);
        rows.extend(others.map(|(text, students)| vec![text, students.to_string(), UNKNOWN.into()]));
        rows
    }
}
