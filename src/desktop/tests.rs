//! The window, worked by its accessible names as a user works it, with real training behind it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use futures::FutureExt;
use futures::future::BoxFuture;
use tempfile::TempDir;

use super::files::{Ask, Dialogs};
use super::*;
use crate::app::{App, Phase};
use crate::lab::FileKind;
use crate::report::Report;

const SMALL: &str =
    "model=conv:4:3:4,relu,flatten,linear&device=gpu&batch_size=8&train_limit=80&evaluate=false";
/// Generous, because it only decides how soon a hang is reported.
const PATIENCE: Duration = Duration::from_secs(180);

/// Answers each dialog with the file of the usual name in this folder.
struct InFolder(PathBuf);

impl Dialogs for InFolder {
    fn show(&self, ask: Ask) -> BoxFuture<'static, Result<Vec<PathBuf>>> {
        let name = match ask {
            Ask::Save(name) => name,
            Ask::Browse(FileKind::Checkpoint) => "loaderlab-checkpoint.safetensors".into(),
            Ask::Pick(crate::view::Pick::HandIns) => "loaderlab-hand-in.json".into(),
            Ask::Pick(crate::view::Pick::Traces) => "trace.json.gz".into(),
            Ask::Browse(_) | Ask::Pick(_) => "missing".into(),
        };
        std::future::ready(Ok(vec![self.0.join(name)])).boxed()
    }
}

struct Window<'a> {
    harness: Harness<'a, Option<AppWindow>>,
    folder: &'a TempDir,
}

impl<'a> Window<'a> {
    fn open(folder: &'a TempDir, query: &str) -> Self {
        let query = query.to_owned();
        let frame = move |ui: &mut Ui, app: &mut Option<AppWindow>| {
            let (dialogs, runs) = (Box::new(InFolder(folder.path().into())), folder.path().join("stored"));
            let app = app.get_or_insert_with(|| AppWindow::new(ui.ctx(), &query, dialogs, Some(runs)));
            app.catch_up();
            app.draw(ui);
        };
        // Tall enough that nothing has to be scrolled to.
        let harness = Harness::builder().with_size([1366.0, 2400.0]).build_ui_state(frame, None);
        let mut window = Self { harness, folder };
        window.wait_for(Phase::Ready);
        window
    }

    fn app(&self) -> &App {
        &self.harness.state().as_ref().unwrap().app
    }

    fn until(&mut self, reached: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        self.harness.step();
        while !reached(self) {
            let app = self.app();
            let stuck = app.phase() == Phase::Error || began.elapsed() > PATIENCE;
            assert!(!stuck, "{:?}: {:?}", app.progress(), app.problems());
            std::thread::sleep(Duration::from_millis(10));
            self.harness.step();
        }
        self.harness.run_steps(2);
    }

    fn wait_for(&mut self, phase: Phase) {
        self.until(|window| window.app().phase() == phase);
    }

    fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    fn press(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.harness.run_steps(2);
    }

    fn saved(&mut self, button: &str, name: &str) -> Vec<u8> {
        let path = self.folder.path().join(name);
        _ = std::fs::remove_file(&path);
        self.press(button);
        self.until(|_| path.exists());
        std::fs::read(path).unwrap()
    }

    fn report(&mut self) -> Report {
        Report::from_json(&self.saved("Save report", "loaderlab-report.json")).unwrap()
    }
}

#[test]
fn start_brings_steps_and_a_change_of_workers_is_marked_in_the_run() {
    let folder = TempDir::new().unwrap();
    let mut window = Window::open(&folder, &format!("{SMALL}&epochs=100000&num_workers=0&read_latency_ms=2"));
    window.press("Start");
    window.until(|window| window.shows("steps, epoch 2") || window.shows("loader-bound"));
    window.press("Larger num_workers");
    window.until(|window| window.shows("With num_workers=1, utilization went from"));
    window.press("Pause");
    window.wait_for(Phase::Paused);
    window.press("Stop");
    window.wait_for(Phase::Finished);

    let report = window.report();
    assert_eq!(report.changes[0].label(), "num_workers=1");
    assert!(report.steps.iter().all(|step| step.gpu_busy_ms > 0.0 && step.loss.is_some()));
    assert_eq!((report.steps[0].worker, report.steps.back().unwrap().worker), (None, Some(0)));
    for tab in window.app().tabs() {
        window.harness.get_by_role_and_label(egui::Role::Button, &tab.title()).click();
        window.harness.run_steps(2);
        assert!(window.app().cards().iter().all(|card| window.shows(&card.title)), "{tab:?}");
        assert_eq!(window.app().tab(), tab);
    }
}

#[test]
fn a_checkpoint_and_the_past_runs_open_in_the_next_window() {
    let folder = TempDir::new().unwrap();
    let mut first = Window::open(&folder, &format!("{SMALL}&steps=100&read_latency_ms=5&num_workers=0"));
    first.press("Start");
    first.until(|window| window.shows("loader-bound"));
    first.press("Stop");
    first.wait_for(Phase::Finished);
    first.press("Files");
    first.saved("Save checkpoint", "loaderlab-checkpoint.safetensors");
    let before = first.report();
    drop(first);

    let mut second = Window::open(&folder, "device=gpu");
    second.press("Compare");
    assert!(second.shows("Run 1"));
    second.press("Files");
    second.press("Run 1");
    assert_eq!(second.report(), before);
    assert!(second.app().trained_run().is_ok(), "the last window's run has its weights");
    second.press("Open checkpoint");
    second.until(|window| window.app().runs.all().len() == 2);
    second.wait_for(Phase::Finished);
    let losses = |report: &Report| Vec::from_iter(report.steps.iter().map(|step| step.loss.unwrap()));
    let unbroken = crate::train(&before.config).unwrap();
    assert_eq!([losses(&before), losses(&second.report())].concat(), losses(&unbroken));
}

#[test]
fn two_windows_each_keep_their_own_run_and_old_visits_are_cleared() {
    let folder = TempDir::new().unwrap();
    let visits = folder.path().join("stored/visits");
    let windows = [3, 4].map(|steps| Window::open(&folder, &format!("{SMALL}&steps={steps}")));
    for number in 0..20 {
        std::fs::create_dir_all(visits.join(format!("old-{number}"))).unwrap();
        std::fs::write(visits.join(format!("old-{number}/visit.json")), "{}").unwrap();
    }
    let trained = windows.map(|mut window| {
        window.press("Start");
        window.wait_for(Phase::Finished);
        window
    });
    drop(trained);

    let windows = [SMALL; 2].map(|query| Window::open(&folder, query));
    let mut steps =
        windows.each_ref().map(|window| window.app().runs.all()[0].checkpoint.as_ref().unwrap().step);
    steps.sort();
    assert_eq!(steps, [3, 4]);
    assert!(std::fs::read_dir(visits).unwrap().count() <= 12);
}

#[test]
fn a_snapshot_in_the_data_folder_becomes_a_visit() {
    let folder = TempDir::new().unwrap();
    let stored = folder.path().join("stored");
    let weights = include_bytes!("../../tests/fixtures/v1/checkpoint.safetensors");
    let mut snapshot: serde_json::Value =
        serde_json::from_str(include_str!("../view/tests/snapshot-v1.json")).unwrap();
    snapshot["run"]["checkpoint"] = serde_json::json!({"step": 4, "crc32": crc32fast::hash(weights)});
    std::fs::create_dir(&stored).unwrap();
    std::fs::write(stored.join("snapshot.json"), snapshot.to_string()).unwrap();
    std::fs::write(stored.join("snapshot.safetensors"), weights).unwrap();
    for _ in 0..2 {
        let window = Window::open(&folder, SMALL);
        let run = &window.app().runs.all()[0];
        assert_eq!(run.report().steps.len(), 4);
        assert_eq!(run.checkpoint.as_ref().unwrap().file.bytes.0, weights);
        drop(window);
        assert!(!stored.join("snapshot.json").exists());
    }
}

#[test]
fn text_and_files_that_cannot_be_used_are_explained() {
    let folder = TempDir::new().unwrap();
    let mut window = Window::open(&folder, SMALL);
    window.harness.get_by_role_and_label(egui::Role::TextInput, "batch_size").focus();
    for letter in ["x", "y"] {
        window.harness.step();
        window.harness.event(egui::Event::Text(letter.into()));
        window.until(|window| window.app().problems().concat().contains(&format!("{letter}\"")));
    }
    assert!(window.shows("\"8xy\""), "the field keeps the focus when the alert appears");
    window.press("Dismiss");
    assert!(window.app().problems().is_empty() && window.app().form.draft("batch_size") == Some("8xy"));
    window.press("Open data");
    window.until(|window| window.shows("missing: there is no such file"));
    assert!(window.shows("CIFAR-10 sample: 2,000 training images"));
}

#[test]
fn a_lesson_is_taken_beside_its_first_chart_and_handed_in_from_the_next_window() {
    let folder = TempDir::new().unwrap();
    let mut window = Window::open(&folder, "");
    window.press("Start");
    window.until(|window| window.shows("Your turn"));
    window.press("Nothing: the GPU sets the pace.");
    window.press("Try num_workers=4");
    window.until(|window| window.shows("In PyTorch"));
    assert!(window.shows("Before: No workers"));
    drop(window);

    let mut window = Window::open(&folder, "");
    assert!(window.shows("You chose: Nothing") && window.shows("The starved GPU (done)"));
    window.press("Hand in");
    window.harness.get_by_role_and_label(egui::Role::TextInput, "Your name").focus();
    window.harness.step();
    window.harness.event(egui::Event::Text("Student A".into()));
    window.harness.run_steps(2);
    window.saved("Save hand-in", "loaderlab-hand-in.json");
    window.press("Open hand-ins");
    window.until(|window| window.shows("1 student. Right: 0"));
}

#[test]
fn the_window_opens_on_a_lessons_file_wherever_it_is() {
    let folder = TempDir::new().unwrap();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/lesson-example.toml");
    let query = form_urlencoded::Serializer::new(String::new()).append_pair("lesson", path).finish();
    let window = Window::open(&folder, &query);
    assert!(window.shows("Read it once") && window.app().problems().is_empty());
}

#[test]
fn the_sample_job_is_diagnosed_labelled_and_saved() {
    let folder = TempDir::new().unwrap();
    let mut window = Window::open(&folder, "diagnose=true");
    window.press("See a sample diagnosis");
    window.until(|window| window.shows("This sample is simulated"));
    assert!(window.shows("num_workers"), "the remedy is a line of PyTorch");
    let saved = window.saved("Save report", "loaderlab-diagnosis.json");
    let saved: serde_json::Value = serde_json::from_slice(&saved).unwrap();
    assert_eq!(saved["format"], "loaderlab-diagnosis");
}

#[test]
fn a_recording_names_its_line_and_saves_its_stacks() {
    let folder = TempDir::new().unwrap();
    let trace = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1/probe-trace-with-stacks.json.gz");
    std::fs::copy(trace, folder.path().join("trace.json.gz")).unwrap();
    let mut window = Window::open(&folder, "diagnose=true");
    window.press("Open trace");
    window.until(|window| window.shows("through pandas' iloc"));
    assert!(window.shows("Flame graph of the workers"));
    // The button is below the window's edge, where no pointer reaches.
    window.harness.get_by_label("Save stacks for speedscope").click_accesskit();
    let stacks = folder.path().join("loaderlab-stacks.txt");
    window.until(|_| stacks.exists());
    assert!(std::fs::read(stacks).unwrap().starts_with(b"loop;"));
}
