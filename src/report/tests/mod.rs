//! From settings to a report, on simulated runs. The predictions' own checks are in `diagnosis`.

mod advice;

use super::setup::Quirk;
use super::*;
use crate::config::Config;
use crate::diagnosis::{Prediction, Stage, Step, Verdict};

const REAL_GPU: Imagined = Imagined {
    cores: 4,
    software: false,
    train_images: 50_000,
    device_ms: 20.0,
    decode_ms: 0.0,
    host_ms: 0.1,
};

fn summary(words: &str, imagined: Imagined) -> Summary {
    simulated_report(&Config::with(words), &imagined).summary.unwrap()
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance * expected.abs(), "{found} is not {expected}");
}

fn suggested(summary: &Summary) -> String {
    summary.suggestion.iter().map(|change| format!("{}={}", change.setting, change.value)).collect()
}

#[test]
fn loader_wait_is_not_starvation_while_the_gpu_has_queued_work() {
    let overlapped = summary("num_workers=0 read_latency_ms=1.25 steps_in_flight=2", REAL_GPU);
    assert_close(overlapped.loader_wait_ms, 80.0, 0.01);
    assert_close(overlapped.gpu_starved_share * overlapped.step_ms, 60.0, 0.01);
    let waiting = summary("num_workers=0 read_latency_ms=1.25 steps_in_flight=1", REAL_GPU);
    assert_close(waiting.gpu_starved_share * waiting.step_ms, 80.0, 0.01);
    assert_close(waiting.gpu_utilization, 0.2, 0.01);
}

#[test]
fn the_warm_up_goes_by_steps_and_by_time_and_leaves_whole_rounds_or_epochs() {
    for (words, device_ms, warmup) in [
        ("num_workers=0 steps=1", 100.0, 0),
        ("num_workers=0 steps=31", 100.0, 7),
        ("num_workers=0 steps=200", 100.0, 8),
        ("num_workers=0 steps=4000", 0.5, 502),
        ("num_workers=12 steps=30", 100.0, 18),
        ("train_limit=640 steps=10", 100.0, 0),
        ("train_limit=640 steps=47", 100.0, 17),
        ("batch_size=32 steps=3126", 100.0, 1563),
    ] {
        let summary = summary(words, Imagined { device_ms, ..REAL_GPU });
        let steps = Config::with(words).steps.unwrap() as usize;
        assert_eq!((summary.warmup_steps, summary.steps), (warmup, steps - warmup), "{words}");
    }
}

#[test]
fn evaluations_are_bounded_and_each_trainers_first_and_latest_stay() {
    let mut recorder = Recorder::new(&simulated_run(&Config::with("trainers=2 steps=1"), &REAL_GPU).0);
    (0..20_000).for_each(|number| {
        recorder.evaluated(Accuracy {
            evaluating_ms: None,
            trainer: number % 2,
            step: number as u64 / 2,
            accuracy: 0.5,
            trained_ms: None,
        })
    });
    let evaluations = recorder.into_report().evaluations;
    let ends = [0, 1, evaluations.len() - 2, evaluations.len() - 1]
        .map(|index| (evaluations[index].trainer, evaluations[index].step));
    assert!(evaluations.len() <= 1000);
    assert_eq!(ends, [(0, 0), (1, 0), (0, 9999), (1, 9999)]);
}

#[test]
fn a_browser_that_keeps_something_from_the_page_gets_a_notice() {
    let (chrome, safari) = (
        "AppleWebKit/537.36 Chrome/156.0 Safari/537.36",
        "AppleWebKit/605.1.15 Version/26.0 Safari/605.1.15",
    );
    for (system, engine, adapter, expected) in [
        ("Windows NT 10.0", chrome, "intel gen-12lp", "force-high-performance-gpu"),
        ("Windows NT 10.0", chrome, "nvidia ampere", ""),
        ("Macintosh", chrome, "apple metal-3", ""),
        ("Macintosh", safari, "apple", "4 or 8 cores"),
        ("Windows NT 10.0", "Gecko/20100101 Firefox/153.0", "intel", ""),
    ] {
        let Setup { config, mut device, machine, .. } = simulated_run(&Config::with("steps=1"), &REAL_GPU).0;
        device.name = adapter.into();
        let machine = Machine { quirk: Quirk::of(&format!("Mozilla/5.0 ({system}) {engine}")), ..machine };
        let text: String =
            notices(&config, &device, machine, None).into_iter().map(|notice| notice.sentence.text).collect();
        assert!(
            text.contains(expected) && text.is_empty() == expected.is_empty(),
            "{system} {adapter}: {text}"
        );
    }
}

#[test]
fn a_starved_gpu_gets_its_cause_and_the_fewest_workers_that_feed_it() {
    let summary = summary("num_workers=1 read_latency_ms=1.2", REAL_GPU);
    assert_eq!(summary.verdict, Verdict::LoaderBound);
    assert!(summary.advice[0].contains("simulated read latency, at 100%"), "{:?}", summary.advice);
    assert_eq!(suggested(&summary), "num_workers=4");
    assert_close(summary.gpu_ceiling_images_per_s.unwrap(), 3200.0, 0.01);
    assert_close(summary.loader_ceiling_images_per_s.unwrap(), 1e3 / 1.2, 0.01);
}

#[test]
fn with_nothing_to_load_the_loader_has_no_ceiling() {
    assert_eq!(summary("cache=gpu", REAL_GPU).loader_ceiling_images_per_s, None);
}

#[test]
fn each_kind_of_stall_gets_its_own_cure() {
    let cases = [
        ("num_workers=16 read_latency_ms=0.1 steps_in_flight=1", REAL_GPU, "num_workers=1"),
        ("num_workers=4", Imagined { decode_ms: 400.0, ..REAL_GPU }, "cache=memory"),
        (
            "train_limit=768 worker_start_ms=300 persistent_workers=false cpu_work_ms=0.4",
            REAL_GPU,
            "persistent_workers=true",
        ),
        ("steps_in_flight=1", Imagined { host_ms: 10.0, ..REAL_GPU }, "steps_in_flight=3"),
        ("num_workers=0", Imagined { host_ms: 40.0, ..REAL_GPU }, "batch_size=256"),
    ];
    for (words, imagined, expected) in cases {
        let summary = summary(words, imagined);
        assert_eq!(suggested(&summary), expected, "{words}: {:?}", summary.advice);
    }
}

#[test]
fn workers_beyond_the_cores_are_said_not_to_help_with_computation() {
    let report = simulated_report(&Config::with("num_workers=8 cpu_work_ms=5"), &REAL_GPU);
    let advice = report.summary.unwrap().advice.join(" ");
    assert!(
        advice.contains("More workers will not help: loading is computation, and the 4 cores"),
        "{advice}"
    );
    let kinds: Vec<_> = report.notices.iter().map(|notice| notice.kind).collect();
    assert_eq!(kinds, [NoticeKind::Simulated, NoticeKind::TooManyWorkers]);
}

#[test]
fn time_in_which_trainers_overlap_on_the_gpu_counts_once() {
    let (mut setup, steps) = simulated_run(&Config::with("num_workers=1 read_latency_ms=1.25"), &REAL_GPU);
    setup.config.trainers = 2;
    let mut recorder = Recorder::new(&setup);
    for step in steps {
        recorder.push(Step { trainer: 1, gpu_begin_ms: step.gpu_begin_ms + 10.0, ..step.clone() });
        recorder.push(step);
    }
    let summary = recorder.into_report().summary.unwrap();
    assert_close(summary.gpu_utilization, 30.0 / 80.0, 0.01);
    assert_close(summary.images_per_s, 1600.0, 0.01);
}

#[test]
fn a_long_run_keeps_bounded_detail_and_a_summary_of_every_step() {
    let (setup, steps) =
        simulated_run(&Config::with("steps=100000 num_workers=2 read_latency_ms=1.25"), &REAL_GPU);
    let mut recorder = Recorder::with_detail(&setup, 1000);
    steps.into_iter().for_each(|step| recorder.push(step));
    let report = recorder.into_report();
    assert_eq!((report.steps.len(), report.omitted_steps, report.steps[0].step), (1000, 99_000, 99_000));
    let summary = report.summary.unwrap();
    assert_eq!(summary.steps, 99_992);
    assert_close(summary.load_ms[&Stage::SimulatedRead], 80.0 * 50_000.0 / (782.0 * 64.0), 1e-4);
}

#[test]
fn the_summary_covers_the_steps_since_the_last_change() {
    let (setup, starved) = simulated_run(&Config::with("num_workers=0 read_latency_ms=1"), &REAL_GPU);
    let fed_config = Config::with("num_workers=8 read_latency_ms=1");
    let mut recorder = Recorder::new(&setup);
    starved.into_iter().for_each(|step| recorder.push(step));
    recorder.change(1, 96, &fed_config, Workload::default());
    for step in simulated_run(&fed_config, &REAL_GPU).1 {
        recorder.push(Step { revision: 1, step: step.step + 96, ..step });
    }
    let report = Report::from_json(recorder.into_report().to_json().as_bytes()).unwrap();
    assert_eq!((report.changes[0].step, report.changes[0].label()), (96, "num_workers=8".into()));
    assert_eq!((report.config.num_workers, report.latest_config()), (0, fed_config));
    assert_eq!(report.summary.map(|summary| (summary.steps, summary.verdict)), Some((80, Verdict::GpuBound)));
}

#[test]
fn a_run_that_ends_just_after_a_change_has_the_figures_from_before_it() {
    let config = Config::with("num_workers=0 read_latency_ms=1");
    let (setup, steps) = simulated_run(&config, &REAL_GPU);
    let mut recorder = Recorder::new(&setup);
    steps.into_iter().for_each(|step| recorder.push(step));
    for (revision, words) in [(1, "num_workers=1"), (2, "num_workers=2")] {
        recorder.change(revision, 96, &Config::with(words), Workload::default());
    }
    assert_eq!(recorder.report().summary, None);
    recorder.end(Ending::Finished);
    assert_eq!(recorder.into_report(), simulated_report(&config, &REAL_GPU));
}

#[test]
fn a_report_reads_back_whole_and_a_bad_one_is_explained() {
    let report = simulated_report(&Config::with("steps=4 read_latency_ms=1"), &REAL_GPU);
    let json = report.to_json();
    assert_eq!(Report::from_json(format!("\u{feff}{json}").as_bytes()).unwrap(), report);
    let bad = [
        (json[..json.len() / 2].to_owned(), "not a whole loaderlab-report file"),
        ("{}".into(), "not a loaderlab-report file"),
        (json.replace(r#""version":1"#, r#""version":2"#), "Update loaderlab"),
        (json.replace(r#""batch_size":64"#, r#""batch_size":0"#), "damaged: batch_size cannot be"),
        (json.replace(r#""trainer":0"#, r#""trainer":900"#), "damaged: step 0"),
    ];
    for (json, expected) in bad {
        let error = Report::from_json(json.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn host_work_and_pauses_get_their_findings_and_following_the_suggestion_gains() {
    let machine = Imagined {
        cores: 8,
        software: false,
        train_images: 2000,
        device_ms: 10.0,
        decode_ms: 1.0,
        host_ms: 0.01,
    };
    let summary = |config: &Config| simulated_report(config, &machine).summary.unwrap();
    for (words, kind, share) in [
        ("host_work_ms=30 steps_in_flight=1", "slow_host", 0.75),
        // The queue hides as much of it as a step is long.
        ("host_work_ms=30", "slow_host", 0.67),
        ("pause_every=10 pause_ms=100", "checkpoint", 0.5),
    ] {
        let mut config = Config::with(&format!("{words} steps=400"));
        let before = summary(&config);
        let finding = &before.findings()[0];
        assert!(finding.kind == kind && (finding.share - share).abs() < 0.03, "{words}: {finding:?}");
        let suggestion = before.suggestion.as_ref().unwrap();
        config.set(&suggestion.setting, &suggestion.value).unwrap();
        assert!(summary(&config).images_per_s > 1.5 * before.images_per_s, "{words}: {suggestion:?}");
    }
    let hidden = summary(&Config::with("host_work_ms=8 steps=400"));
    assert!(hidden.findings().is_empty(), "the device never waits for it: {:?}", hidden.findings());
}
