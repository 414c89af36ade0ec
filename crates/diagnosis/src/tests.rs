//! The recordings here are written down from arithmetic, and the right answers are arithmetic or were measured
//! with PyTorch 2.16. So the simulator, which makes the predictions, has no part in judging them.

use super::*;
use crate::scheduler::Policy;

const BATCH: usize = 64;

fn facts(workers: usize, cores: usize) -> Facts {
    let loader = LoaderFacts {
        policy: Policy { workers, prefetch_factor: 2, in_order: true },
        persistent_workers: true,
        steps_in_flight: 1,
        cache: Cache::None,
        batch_size: BATCH,
        samples: 1000 * BATCH,
        batches: 1000,
        straggler_every: 0,
        pause_every: 0,
        simulated_start_ms: 0.0,
        batch_bytes: 1000,
        decoded_sample_bytes: 1,
        processes: None,
    };
    let device = DeviceFacts { kind: DeviceKind::Gpu, trains: true, threads: 0, submits_per_step: 1 };
    Facts {
        device,
        trainers: 1,
        cores: Some(cores),
        loader: Some(loader),
        is_warm: false,
        knows_loader_wait: true,
    }
}

/// A loop that waits for each loss. `load` gives a batch's start and end of loading, given when it is asked for.
fn diagnose(facts: Facts, stage: Stage, device_ms: f64, load: impl Fn(usize, f64) -> (f64, f64)) -> Summary {
    let (mut recording, mut asked_ms) = (Recording::new(facts), 0.0);
    let workers = facts.loader.map_or(0, |loader| loader.policy.workers);
    for batch in 0..200 {
        let (start_ms, end_ms) = load(batch, asked_ms);
        let wait_ms = (end_ms - asked_ms).max(0.0);
        recording.push(&Step {
            batch,
            samples: BATCH,
            worker: batch.checked_rem(workers),
            start_ms: asked_ms,
            wall_ms: wait_ms + device_ms,
            loader_wait_ms: wait_ms,
            gpu_wait_ms: device_ms,
            gpu_starved_ms: wait_ms,
            gpu_begin_ms: asked_ms + wait_ms,
            gpu_busy_ms: device_ms,
            gpu_span_ms: device_ms,
            load: Load { queued_ms: start_ms, spans: vec![Span { stage, start_ms, end_ms }], cpu_ms: None },
            ..Step::default()
        });
        asked_ms += wait_ms + device_ms;
    }
    Summary::of(&Evidence::of(&recording).unwrap(), &OF_OUR_TRAINER)
}

fn inline(load_ms: f64) -> impl Fn(usize, f64) -> (f64, f64) {
    move |_, asked_ms| (asked_ms, asked_ms + load_ms)
}

/// Workers that never rest, and finish one batch each in every round.
fn in_rounds(workers: usize, round_ms: f64) -> impl Fn(usize, f64) -> (f64, f64) {
    move |batch, _| ((batch / workers) as f64 * round_ms, (batch / workers + 1) as f64 * round_ms)
}

#[track_caller]
fn assert_steps(summary: &Summary, expected: &[(usize, f64)], tolerance: f64) {
    for &(workers, expected_ms) in expected {
        let prediction = summary.what_if.iter().find(|it| it.num_workers == workers).unwrap();
        let step_ms = 1e3 * BATCH as f64 / prediction.images_per_s;
        assert!(
            (step_ms / expected_ms - 1.0).abs() < tolerance,
            "{workers}: {step_ms} ms, not {expected_ms}"
        );
    }
}

#[test]
fn one_recording_predicts_what_pytorch_does_with_other_numbers_of_workers() {
    // Each has about half a millisecond of Python in it.
    let pytorch = [(0, 100.7), (1, 80.6), (2, 40.3), (4, 20.7), (8, 20.5)];
    assert_steps(&diagnose(facts(0, 2), Stage::Reading, 20.0, inline(80.0)), &pytorch, 0.04);
    assert_steps(&diagnose(facts(2, 2), Stage::Reading, 20.0, in_rounds(2, 80.0)), &pytorch, 0.04);
}

#[test]
fn stragglers_are_predicted_to_cost_what_they_do_in_pytorch() {
    let mut facts = facts(0, 2);
    facts.loader.as_mut().unwrap().straggler_every = 8;
    let load = |batch, asked_ms| (asked_ms, asked_ms + if batch % 8 == 7 { 400.0 } else { 80.0 });
    assert_steps(&diagnose(facts, Stage::Reading, 20.0, load), &[(4, 60.1)], 0.04);
}

#[test]
fn predictions_see_through_contention_for_the_cores() {
    // Eight workers on two cores take four times as long as the 100 ms that a batch needs.
    let crowded = diagnose(facts(8, 2), Stage::Decoding, 10.0, in_rounds(8, 400.0));
    assert_steps(&crowded, &[(0, 110.0), (1, 100.0), (2, 50.0), (16, 50.0)], 0.02);
    assert!(crowded.remarks().iter().any(|remark| remark.contains("the 2 cores are already taken")));
    assert_eq!(crowded.suggestion.unwrap().setting, "cache");
}

#[test]
fn a_device_that_takes_the_cores_leaves_workers_nothing_to_gain_beyond_them() {
    let mut facts = facts(0, 2);
    facts.device.threads = 2;
    // A step is 2 × 20 + 30 ms of a core, on two cores.
    assert_steps(&diagnose(facts, Stage::Decoding, 20.0, inline(30.0)), &[(0, 50.0), (8, 35.0)], 0.02);
}

#[test]
fn a_starved_gpu_gets_its_cause_and_the_fewest_workers_that_feed_it() {
    let summary = diagnose(facts(1, 2), Stage::Reading, 20.0, in_rounds(1, 80.0));
    assert_eq!(summary.headline, "The GPU is starved: it waits for data 75% of the time.");
    assert!(
        summary.advice[0].starts_with("Loading a batch takes 80 ms")
            && summary.advice[0].contains("reading, at 100%")
    );
    let [finding] = summary.findings() else { panic!("{summary:?}") };
    assert_eq!(
        (&finding.kind[..], finding.share, finding.gain_is),
        ("loader_settings", 0.75, Some(GainIs::Predicted))
    );
    assert!(finding.remedy.text.starts_with("Set num_workers=4 to load more batches at once: predicted 31"));
    assert!(finding.remedy.text.contains("8.00 kB") && summary.advice[1] == finding.remedy.text);
}

#[test]
fn what_depends_on_an_unknown_fact_is_left_out() {
    for facts in [Facts { cores: None, ..facts(0, 2) }, Facts { loader: None, ..facts(0, 2) }] {
        for (stage, kind) in [(Stage::Reading, "slow_storage"), (Stage::Decoding, "slow_input")] {
            let summary = diagnose(facts, stage, 20.0, inline(80.0));
            assert_eq!(
                (summary.verdict, summary.what_if.len(), summary.advice.len()),
                (Verdict::LoaderBound, 0, 1)
            );
            assert_eq!(
                (&summary.findings()[0].kind[..], summary.findings()[0].gain_is),
                (kind, Some(GainIs::BestCase))
            );
        }
    }
}

#[test]
fn a_healthy_job_has_no_findings() {
    assert_eq!(diagnose(facts(0, 2), Stage::Decoding, 20.0, inline(0.1)).findings(), []);
}

#[test]
fn the_verdict_follows_its_thresholds() {
    let verdicts = [(0.2, 0.5), (0.19, 0.2), (0.05, 0.19), (0.049, 0.19)]
        .map(|(starved, idle)| Verdict::of(starved, idle).word());
    assert_eq!(verdicts, ["loader-bound", "overhead-bound", "mixed", "gpu-bound"]);
}
