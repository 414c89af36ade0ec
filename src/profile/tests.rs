use super::totals::Union;
use super::*;
use crate::config::Config;
use crate::device::Footprint;
use crate::span::Stage;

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
fn the_verdict_follows_its_thresholds() {
    let verdicts = [(0.2, 0.5), (0.19, 0.2), (0.05, 0.19), (0.049, 0.19)]
        .map(|(starved, idle)| Verdict::of(starved, idle).word());
    assert_eq!(verdicts, ["loader-bound", "overhead-bound", "mixed", "gpu-bound"]);
}

#[test]
fn the_warm_up_is_eight_steps_or_a_quarter() {
    for (steps, warmup) in [(1, 0), (4, 1), (31, 7), (200, 8)] {
        let summary = summary(&format!("steps={steps}"), REAL_GPU);
        assert_eq!((summary.warmup_steps, summary.steps), (warmup, steps - warmup));
    }
}

#[test]
fn a_starved_gpu_gets_its_cause_and_the_fewest_workers_that_feed_it() {
    let summary = summary("num_workers=1 read_latency_ms=1.2", REAL_GPU);
    assert_eq!(summary.verdict, Verdict::LoaderBound);
    assert!(summary.advice[0].contains("simulated read latency, at 100%"), "{:?}", summary.advice);
    assert_eq!(suggested(&summary), "num_workers=4");
    assert_close(summary.gpu_ceiling_images_per_s, 3200.0, 0.01);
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
fn predictions_see_through_contention_for_the_cores() {
    let shared = Imagined { cores: 2, software: true, decode_ms: 30.0, ..REAL_GPU };
    for imagined in [shared, Imagined { decode_ms: 150.0, ..REAL_GPU }] {
        for measured_with in [0, 8] {
            for prediction in summary(&format!("num_workers={measured_with}"), imagined).what_if {
                let (workers, steps) = (prediction.num_workers, fair_length(96, prediction.num_workers));
                let run = summary(&format!("num_workers={workers} steps={steps}"), imagined);
                assert_close(prediction.images_per_s, run.images_per_s, 0.05);
            }
        }
    }
}

#[test]
fn time_in_which_trainers_overlap_on_the_gpu_counts_once() {
    let (mut setup, steps) = simulated_run(&Config::with("num_workers=1 read_latency_ms=1.25"), &REAL_GPU);
    setup.config.trainers = 2;
    let mut record = Record::new(&setup);
    for step in steps {
        record.push(Step { trainer: 1, gpu_begin_ms: step.gpu_begin_ms + 10.0, ..step.clone() });
        record.push(step);
    }
    let summary = record.into_report().summary.unwrap();
    assert_close(summary.gpu_utilization, 30.0 / 80.0, 0.01);
    assert_close(summary.images_per_s, 1600.0, 0.01);
}

#[test]
fn a_union_merges_what_touches_and_remembers_what_it_lets_go() {
    let mut union = Union::default();
    [(0.0, 1.0), (5.0, 6.0), (2.0, 3.0), (2.5, 5.5)]
        .into_iter()
        .for_each(|(start, end)| union.add(start, end));
    assert_eq!(union.ms(), 5.0);
    (5..10_005).for_each(|place| union.add(2.0 * f64::from(place), 2.0 * f64::from(place) + 1.0));
    assert_eq!(union.ms(), 10_005.0);
}

#[test]
fn a_long_run_keeps_bounded_detail_and_a_summary_of_every_step() {
    let (setup, steps) =
        simulated_run(&Config::with("steps=100000 num_workers=2 read_latency_ms=1.25"), &REAL_GPU);
    let mut record = Record::keeping(&setup, 1000);
    steps.into_iter().for_each(|step| record.push(step));
    let report = record.into_report();
    assert_eq!((report.steps.len(), report.omitted_steps, report.steps[0].step), (1000, 99_000, 99_000));
    let summary = report.summary.unwrap();
    assert_eq!(summary.steps, 99_992);
    assert_close(summary.load_ms[&Stage::SimulatedRead], 80.0, 1e-6);
}

#[test]
fn the_summary_covers_the_steps_since_the_last_change() {
    let (setup, starved) = simulated_run(&Config::with("num_workers=0 read_latency_ms=1"), &REAL_GPU);
    let fed_config = Config::with("num_workers=8 read_latency_ms=1");
    let mut record = Record::new(&setup);
    starved.into_iter().for_each(|step| record.push(step));
    record.change(1, 96, &fed_config, Footprint::default());
    for step in simulated_run(&fed_config, &REAL_GPU).1 {
        record.push(Step { revision: 1, step: step.step + 96, ..step });
    }
    let report = Report::from_json(record.into_report().to_json().as_bytes()).unwrap();
    assert_eq!((report.changes[0].step, report.changes[0].label()), (96, "num_workers=8".into()));
    assert_eq!((report.config.num_workers, report.latest_config()), (0, fed_config));
    assert_eq!(report.summary.map(|summary| (summary.steps, summary.verdict)), Some((88, Verdict::GpuBound)));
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
