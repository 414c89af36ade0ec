//! A file of every kind, by its name.

use super::fake_lab::checkpoint;
use super::imagined::{FED, Imagined as Job, Script};
use super::*;
use crate::classroom::tests::{HAND_IN, OLD_STUDY, zip};
use crate::lab::Asked;
use crate::report::simulated_report;
use crate::study::Study;
use crate::study::lesson::tests::OWN_LESSON;

/// These open as what they are at any door.
pub const OURS: [&str; 12] = [
    "report.json",
    "study.json",
    "weights.safetensors",
    "checkpoint.safetensors",
    "mine.toml",
    "slow.json",
    "fed.json",
    "recording.json",
    "diagnosis.json",
    "ranks.zip",
    "hand-in.json",
    "course.zip",
];
/// These begin well.
pub const DAMAGED: [&str; 4] = ["cut-report.json", "cut-trace.json", "cut-hand-in.json", "cut.toml"];
pub const OTHERS: [&str; 7] =
    ["other.json", "notes.txt", "essay.pdf", "cat.png", "pets.zip", "empty", "junk"];

/// `None` is a drop.
pub const DOORS: [Option<Asked>; 9] = [
    None,
    Some(Asked::File(FileKind::Report)),
    Some(Asked::File(FileKind::Weights)),
    Some(Asked::File(FileKind::Checkpoint)),
    Some(Asked::File(FileKind::Lesson)),
    Some(Asked::Traces),
    Some(Asked::HandIns),
    Some(Asked::Data),
    Some(Asked::Picture),
];

pub fn bytes_of(name: &str) -> Vec<u8> {
    let report = |mark| {
        let mut report = simulated_report(&Config::with("steps=3 prefetch_factor=7"), &MACHINE);
        report.device.name = format!("mark-{mark}");
        report
    };
    let stored = || checkpoint(&Config::with("steps=9"), 903, 3);
    let zipped = |files: &[(&'static str, &str)]| {
        zip(&Vec::from_iter(files.iter().map(|&(path, sample)| (path, bytes_of(sample)))))
    };
    match name {
        "report.json" => report(900).to_json().into(),
        "study.json" => {
            let mut study = Study::default();
            study.runs = vec![report(901), report(902)];
            study.to_json().into()
        }
        "weights.safetensors" => stored().weights_file().unwrap(),
        "checkpoint.safetensors" => stored().to_bytes().unwrap(),
        "mine.toml" => OWN_LESSON.into(),
        "slow.json" => Job { steps: 6, ..Job::SAMPLE }.trace().into(),
        "fed.json" => Job { steps: 6, ..FED }.trace().into(),
        "rank-1.json" => Job { steps: 6, rank: 1, load_ms: Some(50.0), ..FED }.trace().into(),
        "recording.json" => Script::STARVED.trace().into(),
        "diagnosis.json" => include_bytes!("../../../tests/fixtures/v1/diagnosis.json").into(),
        "ranks.zip" => zipped(&[("0.json", "fed.json"), ("1.json", "rank-1.json")]),
        "hand-in.json" => HAND_IN.into(),
        "lesson-report.json" => OLD_STUDY.into(),
        "course.zip" => zipped(&[
            ("a/screen.png", "cat.png"),
            ("a/work.json", "hand-in.json"),
            ("b/screen.png", "cat.png"),
            ("b/work.json", "lesson-report.json"),
            ("c/work.json", "hand-in.json"),
        ]),
        "cut-report.json" => bytes_of("report.json")[..300].into(),
        "cut-trace.json" => br#"{"traceEvents": [{"ph": "X", "#.into(),
        "cut-hand-in.json" => HAND_IN[..200].into(),
        "cut.toml" => "version = 1\ntitle = [".into(),
        "other.json" => r#"{"a": 1}"#.into(),
        "notes.txt" => "Remember the milk.\n".into(),
        "essay.pdf" => "%PDF-1.7".into(),
        "cat.png" => b"\x89PNG\r\n\x1a\n".into(),
        "pets.zip" => {
            zipped(&[("cat/1.png", "cat.png"), ("dog/1.png", "cat.png"), ("x.json", "hand-in.json")])
        }
        "empty" => Vec::new(),
        "junk" => b"\x89\x01junk".into(),
        _ => panic!("there is no sample called {name}"),
    }
}
