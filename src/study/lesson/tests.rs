use std::cell::RefCell;
use std::collections::BTreeSet;

use futures::executor::block_on;

use super::workload::Workload;
use super::*;
use crate::config::{AugmentOn, Cache, Config, DeviceChoice, Encoding, Precision};
use crate::device::DeviceKind;
use crate::error::Result;
use crate::messages::{Language, in_language};
use crate::report::{Ending, Imagined, Report, simulated_report};
use crate::study::lesson::Stage;
use crate::study::{Outcome, Role, Runner, Study, StudyEvent};
use crate::train::Halt;

/// A machine in virtual time.
#[derive(Clone, Copy, Debug)]
pub struct Virtual {
    pub cores: usize,
    pub software: bool,
    /// A step's part that no workload changes, and the rest of it for `tiny` at batch 64.
    pub fixed_ms: f64,
    pub tiny_ms: f64,
    pub has_gpu: bool,
    pub f16: bool,
    /// How long the runs so far would have taken.
    pub elapsed_ms: f64,
}

pub const LAPTOP: Virtual = Virtual {
    cores: 8,
    software: false,
    fixed_ms: 0.3,
    tiny_ms: 0.5,
    has_gpu: true,
    f16: true,
    elapsed_ms: 0.0,
};

impl Virtual {
    pub fn imagine(&self, config: &Config) -> Imagined {
        let work = Workload::of(config).flops() / Workload { model: "tiny".into(), batch_size: 64 }.flops();
        let launches = if config.fuse { 1.0 } else { 3.0 };
        let decode_ms = 0.02 + 0.5 * (config.stored_size as f64 / 256.0).powi(2);
        let augment_ms = if config.augment_on == AugmentOn::Gpu { 0.0 } else { 0.01 };
        // One core does `tiny` at batch 64 in 10 ms, and threads share three quarters of that.
        let on_cpu_ms = 10.0 * work * (0.25 + 0.75 / config.threads.unwrap_or(self.cores) as f64);
        let on_gpu_ms = launches * self.fixed_ms + work * self.tiny_ms;
        Imagined {
            cores: self.cores,
            software: self.software,
            train_images: 2000,
            device_ms: if config.device == DeviceChoice::Cpu { on_cpu_ms } else { on_gpu_ms },
            decode_ms: config.batch_size as f64 * (decode_ms + augment_ms),
            host_ms: 0.1,
        }
    }
}

impl Runner for Virtual {
    async fn check(&mut self, _: &Config) -> Result<(), Halt> {
        Ok(())
    }

    async fn run(&mut self, config: &Config) -> (Option<Report>, Result<(), Halt>) {
        let imagined = self.imagine(config);
        let mut report = simulated_report(config, &imagined);
        self.elapsed_ms += report.steps.back().map_or(0.0, |step| step.gpu_end_ms());
        report.device.f16 = self.f16;
        if let Some(summary) = &mut report.summary {
            summary.gpu_bytes = if config.precision == Precision::F16 { 600_000 } else { 1_000_000 };
            summary.test_accuracy = config.evaluate.then_some(if config.shuffle { 0.4 } else { 0.2 });
        }
        if !self.has_gpu {
            report.device.kind = DeviceKind::Cpu;
        }
        (Some(report), Ok(()))
    }
}

pub fn advance(attempt: &mut Attempt, machine: &mut Virtual) -> bool {
    advance_on(attempt, machine, &Config::default())
}

fn advance_on(attempt: &mut Attempt, machine: &mut Virtual, base: &Config) -> bool {
    let Some(stage) = Stage::next_of(attempt, base) else { return false };
    let calibration = RefCell::new(attempt.calibration.clone());
    let tell = |event| {
        if let StudyEvent::Calibrated(found) = event {
            calibration.replace(Some(found));
        }
    };
    let (study, ending) = block_on(stage.run(machine, &tell));
    assert_eq!(ending, Ok(()));
    study.runs.into_iter().for_each(|report| attempt.add(report, Role::New));
    attempt.calibration = calibration.take();
    attempt.recalibrate_if_needed();
    true
}

pub fn take(lesson: Lesson, machine: &mut Virtual) -> Attempt {
    let mut attempt = Attempt::new(lesson);
    while advance(&mut attempt, machine) {}
    attempt
}

pub fn take_named(name: &str, mut machine: Virtual) -> Attempt {
    take(Lesson::named(name).unwrap(), &mut machine)
}

pub const OWN_LESSON: &str = include_str!("../../../docs/lesson-example.toml");

pub fn own_with(from: &str, to: &str) -> Result<Lesson> {
    assert!(OWN_LESSON.contains(from), "the example has no {from}");
    Lesson::from_file("week-3/mine.toml", OWN_LESSON.replacen(from, to, 1).as_bytes())
}

#[test]
fn every_file_in_the_folder_is_built_in_and_names_its_source() {
    let lessons = Lesson::built_in();
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/lessons");
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), lessons.len());
    for lesson in lessons {
        assert!(lesson.source.is_some());
        // Reading the file itself also puts it through every check that a lecturer's own gets.
        let path = format!("{folder}/{}.toml", lesson.name);
        let from_file = Lesson::from_file(&path, &std::fs::read(&path).unwrap()).unwrap();
        assert_eq!(Lesson { folder: None, ..from_file }, lesson);
    }
}

#[test]
fn lessons_show_their_effect_within_a_minute_for_steps_of_half_a_millisecond_to_two_seconds() {
    // The fastest does `classic` at batch 64 in half a millisecond, and the slowest needs 2 s for `tiny`.
    let speeds = [(0.1, 0.008), (0.3, 0.2), (0.5, 4.0), (2.0, 35.0), (5.0, 200.0), (30.0, 1970.0)];
    let mut faults = Vec::new();
    for lesson in Lesson::built_in() {
        for ((fixed_ms, tiny_ms), cores) in
            speeds.into_iter().flat_map(|speed| [2, 8, 32].map(|it| (speed, it)))
        {
            // Only a program is as slow as the last three.
            let mut machine = Virtual { cores, fixed_ms, tiny_ms, software: tiny_ms > 30.0, ..LAPTOP };
            let (outcome, reason) = take(lesson.clone(), &mut machine).outcome().unwrap();
            let unavailable = lesson.needs.hardware_gpu && machine.software;
            // Dozens of workers on the slowest device need many steps, which nothing can shorten.
            let in_time = machine.elapsed_ms < 60e3 || (tiny_ms > 1e3 && cores > 2);
            if outcome != if unavailable { Outcome::Unavailable } else { Outcome::Shown } || !in_time {
                faults.push(format!("{} on {machine:?}: {reason}", lesson.name));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_step_that_no_workload_can_change_still_gets_a_load_to_match() {
    for fixed_ms in [0.5, 20.0, 2000.0] {
        let attempt = take_named("starved-gpu", Virtual { fixed_ms, tiny_ms: 0.0, ..LAPTOP });
        // Three steps are asked for, and the images' own decoding comes on top.
        let before = attempt.results()[0].1;
        let load = before.load_ms.values().sum::<f64>() / fixed_ms;
        assert!((2.9..4.1).contains(&load), "{load} steps at {fixed_ms} ms");
        assert_eq!(attempt.outcome().unwrap().0, Outcome::Shown);
    }
}

#[test]
fn jobs_follow_the_cores_and_a_run_that_would_repeat_another_is_left_out() {
    for (cores, expected) in [(2, vec![1, 1, 2, 4]), (6, vec![1, 1, 6, 12]), (32, vec![1, 1, 16])] {
        let mut attempt = Attempt::new(Lesson::named("whole-cpu").unwrap());
        advance(&mut attempt, &mut Virtual { cores, ..LAPTOP });
        assert_eq!(attempt.trials().iter().map(|trial| trial.config.trainers).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn real_decoding_is_preferred_and_a_simulated_cost_is_named_with_its_reason() {
    let real = take_named("starved-gpu", LAPTOP);
    let config = &real.trials()[0].config;
    assert_eq!((config.encoding, config.simulated()), (Encoding::Jpeg, Vec::new()));
    assert!(real.note().unwrap().contains("The load is real"));

    let simulated = take_named("starved-gpu", Virtual { cores: 2, ..LAPTOP });
    assert!(simulated.trials()[0].config.read_latency_ms > 0.0);
    let note = simulated.note().unwrap();
    assert!(note.contains("simulated") && note.contains("too few cores"), "{note}");
}

#[test]
fn a_machine_that_cannot_show_a_lesson_says_why_and_runs_nothing() {
    let with_f16 = own_with("cache=memory", "precision=f16").unwrap();
    for (lesson, mut machine, cause) in [
        (Lesson::named("work-on-gpu").unwrap(), Virtual { software: true, ..LAPTOP }, "hardware GPU"),
        (
            Lesson::named("loss-item").unwrap(),
            Virtual { has_gpu: false, ..LAPTOP },
            "the CPU does the training",
        ),
        (Lesson::named("whole-cpu").unwrap(), Virtual { cores: 1, ..LAPTOP }, "this machine has 1"),
        (Lesson::named("storage-or-decoding").unwrap(), Virtual { cores: 96, ..LAPTOP }, "has 96"),
        (with_f16, Virtual { f16: false, ..LAPTOP }, "f16"),
    ] {
        let study = take(lesson, &mut machine).study("");
        let findings = study.lesson_result.unwrap();
        assert_eq!((findings.outcome, study.runs.len()), (Outcome::Unavailable, 0));
        assert!(findings.reason.contains(cause), "{}", findings.reason);
    }
}

#[test]
fn the_outcome_follows_the_measured_runs() {
    let outcome = |from, to| take(own_with(from, to).unwrap(), &mut { LAPTOP }).outcome().unwrap().0;
    assert_eq!(outcome("cache=memory", "cache=memory"), Outcome::Shown);
    assert_eq!(outcome("cache=memory", "shuffle=false"), Outcome::NotShown);
    assert_eq!(outcome("\"up\"", "\"down\""), Outcome::NotShown);
    assert_eq!(outcome("by = 1.5", "by = 50"), Outcome::NotShown);
    let holds = "[holds]\nmetric = \"loader_wait_ms\"\nat_least = 0.9\n[claim]";
    assert_eq!(outcome("[claim]", holds), Outcome::NotShown);
}

#[test]
fn a_prediction_is_called_right_only_if_the_runs_bore_it_out() {
    let answer = |by, choice: usize| {
        let mut attempt = take(own_with("by = 1.5", by).unwrap(), &mut { LAPTOP });
        attempt.prediction = Some(choice);
        attempt.record().unwrap().answer_text()
    };
    assert!(answer("by = 1.5", 1).starts_with("You predicted it"));
    assert!(answer("by = 1.5", 0).starts_with("You chose"));
    assert!(answer("by = 50", 1).starts_with("You chose: Training speeds up. Expected, but not measured"));
}

#[test]
fn a_run_that_was_stopped_does_not_count_and_is_planned_again() {
    let (mut attempt, mut machine) = (Attempt::new(Lesson::named("starved-gpu").unwrap()), LAPTOP);
    advance(&mut attempt, &mut machine);
    advance(&mut attempt, &mut machine);
    let stage = Stage::next_of(&attempt, &Config::default());
    let mut report = block_on(machine.run(&attempt.trials()[1].config)).0.unwrap();
    report.ending = Some(Ending::Stopped);
    attempt.add(report, Role::New);
    assert_eq!((attempt.outcome(), Stage::next_of(&attempt, &Config::default())), (None, stage));
    assert_eq!(attempt.study("").lesson_result.unwrap().outcome, Outcome::NotShown);
}

#[test]
fn the_study_file_has_the_claim_and_keeps_calibration_out_of_the_runs() {
    let study = take_named("decode-once", LAPTOP).study("");
    let json: serde_json::Value = serde_json::from_str(&study.to_json()).unwrap();
    assert_eq!((&json["format"], &json["outcome"]), (&"loaderlab-study".into(), &"shown".into()));
    assert_eq!(json["claim"], serde_json::json!({"metric": "images_per_s", "direction": "up", "by": 1.4}));
    assert_eq!(
        study.runs.iter().map(|run| run.config.cache).collect::<Vec<_>>(),
        [Cache::None, Cache::Memory]
    );
    assert!(!study.calibration.is_empty());
    assert_eq!(Study::from_any_json(study.to_json().as_bytes()).unwrap().lesson_result, study.lesson_result);
}

#[test]
fn texts_quote_the_students_own_numbers() {
    for lesson in Lesson::built_in() {
        let attempt = take(lesson, &mut { LAPTOP });
        for text in [attempt.observation(), attempt.question(), attempt.explanation(), attempt.pytorch()] {
            assert!(!text.is_empty() && !text.contains('{'), "{}: {text}", attempt.lesson.name);
        }
    }
    let attempt = take_named("starved-gpu", LAPTOP);
    let speed = format!("to {:.0} images/s", attempt.results()[1].1.images_per_s);
    assert!(attempt.explanation().contains(&speed), "{}", attempt.explanation());
    let python = "print(f\"{loss:.3f}\", {'a': 1}) {";
    assert_eq!(placeholders::fill(python, &[]).unwrap(), python);
}

#[test]
fn a_mistake_in_a_file_is_named_before_anything_runs() {
    for (from, to, cause) in [
        ("version = 1", "version = 2\nnew = 1", "Update loaderlab"),
        ("title =", "titel =", "unknown field `titel`"),
        ("answer = 2", "answer = 9", "answer must be"),
        ("answer = 2", "answer = = 2", "line 8"),
        ("cache=memory", "num_wrokers=2", "Did you mean num_workers?"),
        ("cache=memory", "batch_size=0", "batch_size cannot be"),
        ("cache=memory", "cache", "has no value"),
        ("cache=memory", "data=elsewhere", "one data set"),
        ("{before.gpu_utilization}", "{before.speed}", "no metric \"speed\""),
        ("{before.gpu_utilization}", "{after.gpu_utilization}", "only the first run"),
        ("{before.gpu_utilization}", "{later.step_ms}", "before, second and after"),
        ("load = 3", "load = nan", "from 0 to 100"),
        ("[\"waiting\"]", "[]", "load_by must"),
        ("by = 1.5", "by = 0.5", "above 1"),
        ("[claim]", "[source]\nsays = \"\"\ntitle = \"\"\nurl = \"javascript:go()\"\n[claim]", "https://"),
    ] {
        let message = own_with(from, to).unwrap_err().to_string();
        assert!(message.starts_with("week-3/mine.toml: ") && message.contains(cause), "{to}: {message}");
    }
    assert!(Lesson::named("starvd").unwrap_err().to_string().contains("starved-gpu"));
}

#[test]
fn on_the_simulated_gpu_each_lesson_is_shown_for_long_enough_to_watch_or_says_why_not() {
    for (lesson, step_ms) in
        Lesson::built_in().iter().flat_map(|lesson| [0.5, 2.0, 10.0, 100.0].map(|ms| (lesson, ms)))
    {
        let (mut attempt, mut machine) = (Attempt::new(lesson.clone()), LAPTOP);
        while advance_on(
            &mut attempt,
            &mut machine,
            &Config::with(&format!("dry_run=true gpu_step_ms={step_ms}")),
        ) {}
        let (outcome, reason) = attempt.outcome().unwrap();
        let needs_real_steps = ["work-on-gpu", "small-batches", "faster-gpu", "more-jobs", "mixed-precision"]
            .contains(&&*lesson.name);
        assert_eq!(
            outcome,
            if needs_real_steps { Outcome::Unavailable } else { Outcome::Shown },
            "{} at {step_ms}: {reason}",
            lesson.name
        );
        let least_ms = if lesson.name == "starved-gpu" { 1500.0 } else { 2000.0 };
        assert!(attempt.study("").runs.iter().all(|run| run.steps.back().unwrap().gpu_end_ms() >= least_ms));
    }
}

#[test]
fn a_machine_whose_speed_changes_after_calibration_is_calibrated_again() {
    let (mut attempt, mut machine) = (Attempt::new(Lesson::named("periodic-stall").unwrap()), LAPTOP);
    advance(&mut attempt, &mut machine);
    attempt.prediction = Some(1);
    (machine.fixed_ms, machine.tiny_ms) = (2.5 * machine.fixed_ms, 2.5 * machine.tiny_ms);
    while advance(&mut attempt, &mut machine) {}
    assert_eq!((attempt.outcome().unwrap().0, attempt.prediction), (Outcome::Shown, Some(1)));
    assert!(attempt.note().unwrap().contains("speed changed"));
}

#[test]
fn about_as_fast_is_not_claimed_of_a_run_that_was_much_faster() {
    let holds = |bounds| format!("[holds]\nmetric = \"images_per_s\"\n{bounds}\n[claim]");
    let outcome =
        |bounds| take(own_with("[claim]", &holds(bounds)).unwrap(), &mut { LAPTOP }).outcome().unwrap().0;
    assert_eq!(
        [outcome("at_least = 0.75"), outcome("at_least = 0.75\nat_most = 1.33")],
        [Outcome::Shown, Outcome::NotShown]
    );
    let says_about_as_fast =
        |lesson: &Lesson| lesson.choices[lesson.answer - 1].starts_with("Training is about as fast");
    assert!(
        Lesson::built_in().into_iter().filter(says_about_as_fast).all(|lesson| lesson
            .holds
            .unwrap()
            .at_most
            .is_some())
    );
}

#[test]
fn a_lesson_saved_on_windows_is_the_same_lesson() {
    let windows = format!("\u{feff}{}", OWN_LESSON.replace('\n', "\r\n"));
    let wanted = Lesson::from_file("week 3\\mine.toml", OWN_LESSON.as_bytes()).unwrap();
    assert_eq!(wanted.name, "mine");
    assert_eq!(Lesson::from_file("week 3\\mine.TOML", windows.as_bytes()).unwrap(), wanted);
    assert!(Lesson::is_path("mine.TOML"));
}

#[test]
fn a_lecturer_can_claim_any_figure_or_that_nothing_changes() {
    let attempt = |first: &str, second: &str, claim: &str| {
        let (lesson, _) = OWN_LESSON.split_once("[scale]").unwrap();
        let lesson = lesson.replace("num_workers=0", first).replace("cache=memory", second);
        let lesson = Lesson::from_file("mine.toml", format!("{lesson}[claim]\n{claim}").as_bytes());
        take(lesson.unwrap(), &mut { LAPTOP })
    };
    let claim = |metric, direction| format!("metric = '{metric}'\ndirection = '{direction}'\nby = 1.2");
    for (first, second, metric, direction, outcome) in [
        ("precision=f32", "precision=f16", "gpu_bytes", "down", Outcome::Shown),
        ("shuffle=false", "shuffle=true", "test_accuracy", "up", Outcome::Shown),
        ("num_workers=2", "num_workers=4", "images_per_s", "same", Outcome::Shown),
        ("num_workers=2", "num_workers=4", "skipped_steps", "same", Outcome::Shown),
        ("read_latency_ms=5", "read_latency_ms=0", "images_per_s", "same", Outcome::NotShown),
        ("read_latency_ms=0", "read_latency_ms=5", "images_per_s", "same", Outcome::NotShown),
        ("evaluate=false", "shuffle=true", "test_accuracy", "same", Outcome::NotShown),
    ] {
        let (found, reason) = attempt(first, second, &claim(metric, direction)).outcome().unwrap();
        assert_eq!(found, outcome, "{first} to {second}: {reason}");
    }
    let runs = attempt("num_workers=0", "batch_size=4", &claim("test_accuracy", "up")).study("").runs;
    assert_eq!(runs[0].steps.len(), runs[1].steps.len(), "accuracy is compared after as many steps");

    let summary = serde_json::to_value(runs[0].summary()).unwrap();
    let figures = summary.as_object().unwrap().iter().filter(|(_, value)| value.is_number());
    figures.for_each(|(name, _)| assert!(metric::Metric::named(name).is_ok(), "{name}"));
}

#[test]
fn a_lessons_own_data_is_found_from_its_file() {
    let data = |setting: &str| own_with("num_workers=0", setting).unwrap().data();
    assert_eq!(data("data=pets.zip labels=folders"), Some(("week-3/pets.zip".into(), "folders".into())));
    for whole in ["/srv/pets", "https://example.org/pets.zip", "download:cifar10"] {
        assert_eq!(data(&format!("data={whole}")).unwrap().0, whole);
    }
    assert_eq!(data("seed=1"), None);
}

#[test]
fn every_language_has_every_text_of_every_lesson_and_the_right_choice_is_never_the_longest() {
    let placeholders = |text: &str| {
        BTreeSet::from_iter(
            text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.to_owned())),
        )
    };
    for language in Language::others().map(Some).chain([None]) {
        for (mut lesson, mut english) in
            in_language(language, Lesson::built_in).into_iter().zip(Lesson::built_in())
        {
            let (name, lengths) = (lesson.name.clone(), lesson.choices.iter().map(|it| it.chars().count()));
            assert!(lesson.choices[lesson.answer - 1].chars().count() < lengths.max().unwrap(), "{name}");
            for ((attribute, text), (_, english)) in lesson.texts().into_iter().zip(english.texts()) {
                // A run may be named by its settings.
                let is_translated =
                    text != english || language.is_none() || english.split(' ').all(|it| it.contains('='));
                assert!(
                    is_translated && placeholders(text) == placeholders(english),
                    "{name}.{attribute}: {text}"
                );
            }
        }
    }
}

#[test]
fn a_factor_is_never_rounded_across_its_claim() {
    let shown = [1.48, 1.4996, 1.52, 2.34].map(|factor| attempt::beside(factor, 1.5));
    assert_eq!(shown, ["1.48", "1.4996", "1.5", "2.3"]);
}
