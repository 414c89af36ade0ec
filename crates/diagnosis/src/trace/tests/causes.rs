use proptest::prelude::*;

use super::*;
use crate::trace::run::Straggler;
use crate::trace::{Activity, before_and_after};

#[test]
fn each_injected_cause_comes_first_and_curing_it_gains_what_was_promised() {
    let slow_host = Imagined { logging_ms: 12.0, ..FED };
    let many_kernels = Imagined { kernels: 400, kernel_ms: 0.01, ..FED };
    let cases = [
        (Imagined { load_ms: Some(50.0), ..FED }, FED, Cause::Loader, None),
        (Imagined { calls_item: true, ..slow_host }, slow_host, Cause::Synchronisation, Some("aten::item")),
        (
            many_kernels,
            Imagined { launch_ms: 0.0, ..many_kernels },
            Cause::Launching,
            Some("ConvolutionBackward0"),
        ),
        (Imagined { logging_ms: 50.0, ..FED }, FED, Cause::HostCode, Some("train.py(28): log_metrics")),
        (Imagined { barrier_ms: 50.0, ..FED }, FED, Cause::OtherRanks, None),
    ];
    for (ill, cured, cause, place) in cases {
        let (ill, cured) = (open(ill.trace()), open(cured.trace()));
        let first = &ill.summary.idle_causes[0];
        assert_eq!(first.cause, cause);
        assert!(place.is_none_or(|place| first.places[0].label().text.contains(place)), "{:?}", first.places);
        assert_eq!(ill.summary.findings()[0].kind, cause.word());
        assert!(ill.summary.advice[0].contains("Best case"));
        assert_near(ill.summary.step_ms / cured.summary.step_ms / first.best_case_gain, 1.0, 0.06);
        assert_eq!(cured.summary.verdict, Verdict::GpuBound);
        assert_eq!(cured.summary.findings(), []);
    }
}

#[test]
fn a_blocking_copy_is_blamed_for_the_lead_that_it_costs() {
    // The copy waits for the long all-reduce, and then the small kernels keep the GPU waiting.
    let job = Imagined { kernels: 200, kernel_ms: 0.01, all_reduce_ms: 20.0, ..FED };
    let (ill, cured) = (open(Imagined { is_copy_blocking: true, ..job }.trace()), open(job.trace()));
    let first = &ill.summary.idle_causes[0];
    assert_eq!(
        (first.cause, first.places[0].label().text.as_str()),
        (Cause::BlockingCopy, "aten::to in train.py(41): train_step")
    );
    assert_near(first.ms, ill.summary.step_ms - cured.summary.step_ms, 0.5);
}

#[test]
fn a_synchronisation_that_costs_no_lead_is_not_blamed() {
    let run = open(Imagined { kernels: 400, kernel_ms: 0.01, calls_item: true, ..FED }.trace());
    assert!(run.ms_of(Cause::Synchronisation) < 0.05 * run.ms_of(Cause::Launching));
}

#[test]
fn work_that_was_queued_and_did_not_start_is_unexplained() {
    let mut events = events(&FED.trace());
    for event in events.iter_mut().filter(|event| event["name"] == "convolution") {
        event["dur"] = 400.into();
    }
    let run = open(trace_of(events));
    assert_eq!(run.summary.idle_causes[0].cause, Cause::Unexplained);
    assert_near(run.ms_of(Cause::Unexplained), 12.0, 0.3);
    assert!(
        run.summary.advice[0].contains("had launched") && !run.summary.advice[0].contains("Profile with")
    );
}

#[test]
fn a_saved_finding_has_its_place_its_gain_and_a_lesson_that_exists() {
    let opened =
        open_all(&[("job.json", Imagined { logging_ms: 90.0, ..Imagined::SAMPLE }.trace().as_bytes())]);
    let saved: Value = serde_json::from_slice(&opened.unwrap().json.0).unwrap();
    let first = &saved["runs"][0]["summary"]["findings"][0];
    assert_eq!([&first["kind"], &first["gain_is"]], ["host_code", "best_case"]);
    assert_eq!(first["place"], json!({"file": "train.py", "line": 28, "function": "log_metrics"}));
    assert_near(first["gain"].as_f64().unwrap(), 1.0 / (1.0 - first["share"].as_f64().unwrap()), 1e-9);
    assert!(first["text"].as_str().unwrap().starts_with("The host runs") && first["code"].is_string());

    let mut lessons = Vec::new();
    for job in [Imagined::SAMPLE, Imagined { barrier_ms: 9.0, logging_ms: 40.0, kernel_ms: 0.01, ..FED }] {
        for finding in open(job.trace()).summary.findings() {
            let fitting = match finding.kind.as_str() {
                "loader" => Some("starved-gpu"),
                "host_code" => Some("metric-every-step"),
                "synchronisation" => Some("loss-item"),
                "launching" => Some("small-batches"),
                _ => None,
            };
            assert_eq!(finding.lesson.as_deref(), fitting, "{}", finding.kind);
            lessons.extend(fitting);
        }
    }
    assert!(lessons.contains(&"metric-every-step"));
    for lesson in lessons.into_iter().chain(["read-a-diagnosis", "checkpoint-pause"]) {
        assert!(std::path::Path::new(&format!("../../assets/lessons/{lesson}.toml")).exists(), "{lesson}");
    }
}

#[test]
fn the_straggler_is_the_rank_that_waits_least_in_collectives() {
    let rank = |rank, load_ms, all_reduce_ms| {
        Imagined { rank, load_ms: Some(load_ms), all_reduce_ms, calls_item: true, ..FED }.trace()
    };
    let traces = [rank(2, 1.0, 31.0), rank(0, 1.0, 31.0), rank(1, 30.0, 2.0)];
    let opened = open_all(&traces.each_ref().map(|trace| ("logs/trace.json", trace.as_bytes()))).unwrap();
    assert_eq!(Vec::from_iter(opened.runs.iter().map(|run| run.rank.unwrap())), [0, 1, 2]);
    let Straggler { sentence, index, .. } = opened.straggler.unwrap();
    assert!(index == 1 && sentence.starts_with("Rank 1 is the straggler"), "{sentence}");
    assert_near(opened.runs[0].summary.communication_ms.unwrap(), 31.0, 0.01);
    let even = open_all(&[("a.json", traces[0].as_bytes()), ("b.json", traces[1].as_bytes())]).unwrap();
    assert!(even.straggler.unwrap().sentence.starts_with("None of these 2 ranks"));
}

#[test]
fn before_and_after_names_what_moved_and_never_takes_unknown_for_zero() {
    let [before, after, unmarked] =
        [Some(50.0), Some(0.1), None].map(|load_ms| open(Imagined { load_ms, ..FED }.trace()));
    assert!(before_and_after(&before, &after).0.contains("What moved most: Starved by the loader"));
    assert_eq!(before_and_after(&before, &unmarked).1[2][2..], ["unknown", "unknown"]);
}

proptest! {
    #![proptest_config(seeded(64))]
    #[test]
    fn the_parts_add_up(
        [load_ms, copy_ms, all_reduce_ms, barrier_ms, logging_ms] in [0.0..30.0, 0.0..3.0, 0.0..9.0, 0.0..4.0, 0.0..9.0],
        (kernels, kernel_ms, launch_ms) in (1..60usize, 0.005..1.0, 0.0..0.9),
        [is_copy_blocking, calls_item] in any::<[bool; 2]>(),
    ) {
        let job = Imagined { load_ms: Some(load_ms), copy_ms, all_reduce_ms, barrier_ms, logging_ms, kernels, kernel_ms, launch_ms, is_copy_blocking, calls_item, ..FED };
        let run = open(job.trace());
        let summary = &run.summary;
        assert_near(summary.gpu_busy_ms, copy_ms + kernels as f64 * kernel_ms + all_reduce_ms + 0.01, 0.01);
        assert_near(summary.wait_ms().unwrap(), load_ms, 0.01);
        assert_near(summary.gpu_busy_ms + summary.idle_causes.iter().map(|idle| idle.ms).sum::<f64>(), summary.step_ms, 0.01);
        assert_near(run.ms_of(Cause::Loader), summary.starved_share().unwrap() * summary.step_ms, 0.01);
        assert_near(run.ms_of(Cause::Unexplained), 0.0, 0.01);
        prop_assert!(calls_item || run.ms_of(Cause::Synchronisation) == 0.0);
        prop_assert!(is_copy_blocking || run.ms_of(Cause::BlockingCopy) == 0.0);
        let on_device = run.timeline.iter().filter(|it| matches!(it.activity, Activity::Busy | Activity::Idle(_)));
        assert_near(on_device.map(|it| it.ms[1] - it.ms[0]).sum::<f64>() / 12.0, summary.step_ms, 0.01);
    }
}
