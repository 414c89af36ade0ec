//! What a reload brings back, and what earlier releases stored.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::fake_lab::checkpoint;
use super::page::Page;
use super::samples::bytes_of;
use super::*;
use crate::app::{Files, Origin, Visit};
use crate::train::Evaluation;

const SNAPSHOT_V1: &str = include_str!("snapshot-v1.json");
/// The files of a visit by their names, less its weights.
const VISIT_V1: &str = include_str!("visit-v1.json");

impl Page {
    fn trained_runs(&self) -> Vec<(String, bool)> {
        let trained = self.app.runs.all().iter().filter(|run| run.origin == Origin::Playground);
        trained.map(|run| (run.report().device.name.clone(), run.checkpoint.is_some())).collect()
    }

    fn assert_a_reload_changes_nothing_in(&mut self, tabs: &[Tab]) {
        let shown = |page: &mut Self| Vec::from_iter(tabs.iter().map(|tab| page.text(*tab)));
        let before = shown(self);
        // The second shows that what was brought back is stored again.
        for _ in 0..2 {
            self.reload();
            assert_eq!((shown(self), self.app.problems()), (before.clone(), Vec::new()));
        }
    }
}

#[test]
fn a_run_and_its_weights_outlast_a_sweep_and_a_reload() {
    for study in [Action::Sweep, Action::Tune] {
        let mut page = Page::trained("");
        page.act(study);
        page.assert_a_reload_changes_nothing_in(&[Tab::Sweep]);
        assert_eq!(page.trained_runs(), [("mark-1".into(), true)]);
    }
}

#[test]
fn a_confusion_matrix_comes_back() {
    let mut page = Page::open("");
    page.app.act(Action::Start);
    page.settle(3);
    let evaluation = Evaluation {
        accuracy: serde_json::from_value(json!({"trainer": 0, "step": 1, "accuracy": 0.7})).unwrap(),
        confusion: [((0, 0), 5), ((0, 1), 2)].into(),
        examples: Vec::new(),
    };
    page.app.event(Event::Evaluated(Box::new(evaluation.clone())));
    page.settle(usize::MAX);
    page.reload();
    assert_eq!(page.app.run().unwrap().evaluation.as_ref().unwrap().confusion, evaluation.confusion);
}

#[test]
fn picked_data_is_asked_for_by_name_and_then_the_run_carries_on() {
    let mut page = Page::open("steps=3");
    page.drop_file("pets.zip");
    page.act(Action::Tune);
    page.act(Action::Start);
    page.reload();
    assert!(page.app.data_question().unwrap().0.contains("pets.zip"));
    assert!(page.app.problems().is_empty() && !page.text(Tab::Sweep).contains("Run with these"));
    page.app.set("steps", "9");
    assert_eq!(page.act(Action::CarryOn), []);
    assert_eq!(page.app.problems(), ["Choose pets.zip again first, or use the sample."]);

    page.drop_file("pets.zip");
    assert!(page.app.data_question().is_none());
    assert!(matches!(page.act(Action::CarryOn)[..], [Task::Train(_, StartFrom::Checkpoint(_))]));
}

#[test]
fn a_lessons_file_and_open_marks_come_back() {
    let mut page = Page::open("");
    page.drop_file("mine.toml");
    page.drop_file("course.zip");
    page.act(Action::Start);
    let question = page.app.lesson_text();
    page.assert_a_reload_changes_nothing_in(&[Tab::Class]);
    assert_eq!(page.app.lesson_text(), question);
    assert!(page.app.course.is_asking() && page.text(Tab::Class).contains("Download hand-in"));
}

#[test]
fn a_diagnosis_comes_back_with_its_choices_and_they_are_in_its_file() {
    let rank = Action::Fill(Field::TracedRun, "Rank 0".into());
    let what_if = Action::Fill(Field::Knob("num_workers"), "4".into());
    let cases = [
        (["slow.json", "fed.json"], Action::SwapTraces),
        (["diagnosis.json", "ranks.zip"], rank),
        (["slow.json", "recording.json"], what_if),
    ];
    for (names, choice) in cases {
        let mut page = Page::open("");
        for name in names {
            page.drop_file(name);
        }
        page.act(choice);
        let cards = page.app.cards();
        page.act(Action::Switch(Mode::Playground));
        page.reload();
        page.reload();
        page.act(Action::Switch(Mode::Diagnose));
        assert_eq!(page.app.cards(), cards);

        let (file, mut other) = (page.app.saved(Download::Report), Page::open(""));
        other.open_file(FileKind::Report, file.into());
        let seen = |page: &Page| {
            let (open, before) = (page.app.trace().unwrap(), page.app.traces.before.as_ref().unwrap());
            (
                open.shown(),
                open.what_if().map(|it| it.0),
                open.run().summary.step_ms,
                before.run().summary.step_ms,
            )
        };
        assert_eq!(seen(&other), seen(&page));
    }
}

#[test]
fn a_damaged_part_costs_only_itself() {
    let mut page = Page::trained("");
    page.act(Action::Sweep);
    page.visit.iter_mut().find(|(name, _)| name.starts_with("study")).unwrap().1.truncate(40);
    page.reload();
    assert!(page.app.problems()[0].contains("could not be brought back") && page.trained_runs().len() == 1);
}

#[test]
fn storage_that_fails_is_reported_at_once_and_later_gets_everything() {
    let mut page = Page::trained("");
    page.visit.clear();
    page.app.storing_the_visit_failed();
    assert!(page.app.problems()[0].contains("will not outlast a reload"));
    page.act(Action::Start);
    page.reload();
    assert_eq!(page.trained_runs(), [("mark-1".into(), true), ("mark-2".into(), true)]);
}

#[test]
fn a_snapshot_of_version_1_opens_with_its_own_weights_its_study_and_its_diagnosis() {
    let weights = checkpoint(&Config::default(), 7, 4).to_bytes().unwrap();
    let mut snapshot: Value = serde_json::from_str(SNAPSHOT_V1).unwrap();
    snapshot["run"]["checkpoint"] = json!({"step": 4, "crc32": crc32fast::hash(&weights)});
    snapshot["study"] =
        serde_json::from_slice(include_bytes!("../../../tests/fixtures/v1/study.json")).unwrap();
    snapshot["diagnosis"] =
        json!([["first.json", "job.json"], String::from_utf8(bytes_of("diagnosis.json")).unwrap()]);
    let another_tabs = checkpoint(&Config::default(), 8, 4).to_bytes().unwrap();
    for (stored, is_its_own) in [(weights, true), (another_tabs, false)] {
        let files =
            [(Visit::SNAPSHOT_FILE, snapshot.to_string().into()), (Visit::SNAPSHOT_CHECKPOINT_FILE, stored)];
        let mut page =
            Page::with_visit("seed=1", Files::from(files.map(|(name, bytes)| (name.into(), bytes))));
        page.assert_a_reload_changes_nothing_in(&[Tab::Sweep]);
        assert_eq!((page.app.steps().len(), page.app.trained_run().is_ok()), (4, is_its_own));
        assert!(page.app.studies.study().is_some() && !page.visit.contains_key(Visit::SNAPSHOT_FILE));
        page.act(Action::Switch(Mode::Diagnose));
        assert_eq!(page.app.trace().unwrap().name(), "job.json");
    }
}

#[test]
fn a_visit_of_version_1_opens() {
    let texts: BTreeMap<String, String> = serde_json::from_str(VISIT_V1).unwrap();
    let files = Files::from_iter(texts.into_iter().map(|(name, text)| (name, text.into())));
    let mut page = Page::with_visit("lesson=mine.toml", files);
    assert_eq!((page.app.problems().len(), page.trained_runs().len()), (0, 1));
    assert!(page.app.course.is_asking() && page.app.studies.study().unwrap().best.is_some());
    assert_eq!(page.app.marking.marks.as_ref().unwrap().students().len(), 2);
    page.act(Action::Switch(Mode::Diagnose));
    assert_eq!(page.app.trace().unwrap().name(), "recording.json");
}
