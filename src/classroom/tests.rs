use std::io::{Cursor, Write};

use super::marks::Mark;
use super::*;
use crate::error::Result;
use crate::messages::{Language, in_language};
use crate::study::lesson::tests::{LAPTOP, Virtual, take_named};
use crate::study::{LessonRecord, Outcome};

pub const OLD_STUDY: &[u8] = include_bytes!("../../tests/fixtures/v1/lesson-study.json");
pub const HAND_IN: &[u8] = include_bytes!("../../tests/fixtures/v1/hand-in.json");

/// Of the first lesson, whose right choice is 3. `seed` makes its figures its own.
fn record(prediction: Option<usize>, seed: u32) -> LessonRecord {
    let first = HandIn::from_json(HAND_IN).unwrap().lessons.remove(0);
    LessonRecord { prediction, fingerprint: seed, outcome: Outcome::Shown, ..first }
}

fn file(student: &str, lessons: &[LessonRecord]) -> Vec<u8> {
    let mut hand_in = HandIn::default();
    (hand_in.student, hand_in.lessons) = (student.into(), lessons.into());
    hand_in.to_json().into()
}

pub fn zip(files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn marks(files: &[(&str, Vec<u8>)]) -> Result<Marks> {
    Marker::mark(Request::Read("class.zip".into(), crate::platform::Bulk(zip(files))))
}

#[test]
fn a_lesson_that_a_machine_did_not_show_does_not_count_against_its_student() {
    let mut unavailable = take_named("work-on-gpu", Virtual { software: true, ..LAPTOP });
    unavailable.prediction = None;
    let not_shown =
        |prediction, seed| LessonRecord { outcome: Outcome::NotShown, ..record(prediction, seed) };
    let marks = marks(&[
        ("1.json", file("a", &[record(Some(3), 1)])),
        ("2.json", file("b", &[record(Some(1), 2)])),
        ("3.json", file("c", &[record(None, 3)])),
        ("4.json", file("d", &[not_shown(Some(1), 4)])),
        ("5.json", file("e", &[not_shown(Some(3), 5)])),
        ("6.json", unavailable.study("f").to_json().into()),
    ])
    .unwrap();
    let found = Vec::from_iter(marks.rows.iter().map(|row| row.mark()));
    assert_eq!(
        found,
        [Mark::Right, Mark::Wrong, Mark::Unanswered, Mark::Excused, Mark::Right, Mark::Excused]
    );
    assert_eq!(marks.headline(), "6 students. Right: 2 of the 4 that count. Files left out: 0.");
    let [first, second] = &marks.questions[..] else { panic!("{:?}", marks.questions) };
    let answers = Vec::from_iter(first.choices.iter().map(|choice| (choice.students, choice.is_right)));
    assert_eq!(
        (answers, first.unanswered, second.unavailable),
        (vec![(2, false), (0, false), (2, true)], 1, 1)
    );
}

#[test]
fn duplicates_and_unreadable_files_are_listed_and_the_rest_still_open() {
    let (whole, unfinished) =
        (file("Student A", &[record(Some(3), 1)]), crate::study::lesson::Lesson::named("slow-batch"));
    let unfinished = crate::study::lesson::Attempt::new(unfinished.unwrap()).study("Student E").to_json();
    let marks = marks(&[
        ("week/a.json", whole.clone()),
        ("week/a (1).json", file(" student  a", &[record(Some(3), 1)])),
        (
            "week/b_7_assignsubmission_file_/mine.zip",
            zip(&[("x.txt", [b"\xef\xbb\xbf", &file("Student B", &[record(Some(1), 2)])[..]].concat())]),
        ),
        ("week/copied.json", file("Student C", &[record(Some(3), 1)])),
        ("week/cut.json", whole[..whole.len() / 2].into()),
        ("week/essay.pdf", b"%PDF-1.7".into()),
        ("week/broken.zip", b"PK".into()),
        ("week/newer.json", br#"{"format":"loaderlab-hand-in","version":2}"#.into()),
        ("week/stopped.json", unfinished.into()),
        ("__MACOSX/week/._a.json", vec![0]),
    ])
    .unwrap();
    assert_eq!(marks.students(), ["Student A", "Student B", "Student C"]);
    assert_eq!(marks.rows[2].note, "The same figures as Student A");
    assert_eq!(marks.left_out.len(), 6, "{:?}", marks.left_out);
    for (file, cause) in [
        ("a (1).json", "duplicate of a.json"),
        ("cut.json", "cut off"),
        ("essay.pdf", "neither a hand-in"),
        ("broken.zip", "damaged"),
        ("newer.json", "Update loaderlab"),
        ("stopped.json", "not taken to the end"),
    ] {
        assert!(
            marks.left_out.iter().any(|it| it.0 == file && it.1.contains(cause)),
            "{file}: {:?}",
            marks.left_out
        );
    }
}

#[test]
fn a_later_try_replaces_an_earlier_one_however_the_name_is_typed() {
    let again = [LessonRecord { tries: 2, first_fingerprint: Some(1), ..record(Some(1), 2) }];
    let first = ("1.json", file("Étudiant A", &[record(Some(1), 1)]));
    for name in ["Étudiant A", "étudiant  a", "E\u{301}tudiant A", "Étudiant\u{7}A"] {
        let later = ("2.json", file(name, &again));
        for files in [[first.clone(), later.clone()], [later, first.clone()]] {
            let rows = marks(&files).unwrap().rows;
            assert_eq!(Vec::from_iter(rows.iter().map(|row| &*row.file)), ["2.json"], "{name}");
        }
    }
}

#[test]
fn two_students_with_one_name_and_one_prediction_both_stay() {
    let on_a_second_try = LessonRecord { tries: 2, first_fingerprint: Some(2), ..record(Some(3), 3) };
    for other in [record(Some(3), 2), on_a_second_try] {
        let files =
            [("1.json", file("Student A", &[record(Some(3), 1)])), ("2.json", file("Student A", &[other]))];
        let marks = marks(&files).unwrap();
        assert_eq!(marks.students(), ["Student A", "Student A (2)"]);
        assert!(marks.rows[0].note.contains("2.json") && marks.rows[1].note.contains("1.json"));
    }
}

#[test]
fn no_control_character_reaches_the_csv() {
    let csv = marks(&[("a\u{7}.json", file("Student\u{1b}\0A", &[record(Some(3), 1)]))]).unwrap().csv;
    assert!(csv.iter().all(|byte| *byte >= b' ' || b"\r\n".contains(byte)));
}

#[test]
fn names_stay_text_in_a_spreadsheet_that_excel_reads_as_utf8() {
    let names = ["=1+1", "@x", "<b>", "a,\"b\"", "学生甲"];
    let files =
        Vec::from_iter((0..).zip(names).map(|(seed, name)| (name, file(name, &[record(Some(3), seed)]))));
    let csv = marks(&files).unwrap().csv;
    let mut reader = csv::Reader::from_reader(csv.strip_prefix(b"\xef\xbb\xbf").unwrap());
    let rows = Vec::from_iter(reader.records().map(Result::unwrap));
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row[0])), ["<b>", "'=1+1", "'@x", "a,\"b\"", "学生甲"]);
    assert_eq!(Vec::from_iter(&rows[1])[1..8], ["starved-gpu", "shown", "3", "3", "right", "1", "1"]);
    assert_eq!(&rows[1][10], "'=1+1");
}

#[test]
fn files_of_version_1_are_marked_together_in_any_language() {
    let files = [
        ("Student B/lesson.json", OLD_STUDY.into()),
        ("again/copy of lesson.json", OLD_STUDY.into()),
        ("a.json", HAND_IN.into()),
    ];
    for language in [None, Language::others().find(|it| it.tag == "zh-CN")] {
        let marks = in_language(language, || marks(&files)).unwrap();
        let old = marks.rows.iter().find(|row| row.student == "Student B/lesson.json").unwrap();
        assert_eq!(
            (old.record.choice(old.record.prediction), old.mark()),
            (Some("Each batch loads faster."), Mark::Wrong)
        );
        assert_eq!((old.record.table.len(), marks.left_out.len()), (3, 1));
        assert_eq!(Vec::from_iter(marks.questions[0].choices.iter().map(|it| it.students)), [0, 1, 1]);
    }
    let json = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).unwrap();
    let written = json(HandIn::from_json(HAND_IN).unwrap().to_json().as_bytes());
    assert_eq!(written["student"], json(HAND_IN)["student"]);
    for (number, record) in json(HAND_IN)["lessons"].as_array().unwrap().iter().enumerate() {
        for (field, value) in record.as_object().unwrap() {
            assert_eq!(written["lessons"][number][field], *value);
        }
    }
}

#[test]
fn a_disturbed_try_does_not_replace_one_that_was_shown() {
    let mut hand_in = HandIn::default();
    hand_in.add(record(Some(1), 1));
    hand_in.add(LessonRecord { outcome: Outcome::NotShown, tries: 2, ..record(Some(1), 2) });
    assert_eq!(hand_in.lessons, [LessonRecord { tries: 2, ..record(Some(1), 1) }]);
}
