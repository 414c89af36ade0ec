//! The probe's traces, written here for imagined scripts. `tests/python/` has real ones.

use super::*;
use crate::{GainIs, Knobs};

fn predicted(run: &JobRun, workers: usize) -> f64 {
    run.summary.what_if.iter().find(|row| row.num_workers == workers).unwrap().images_per_s
}

#[test]
fn a_recording_predicts_each_number_of_workers_and_begins_with_the_line_to_paste() {
    let run = open(Script::STARVED.trace());
    for (workers, step_ms) in [(0, 45.0), (1, 35.0), (2, 17.5), (4, 10.2), (8, 10.2)] {
        assert_near(predicted(&run, workers) * step_ms / 8e3, 1.0, 0.02);
    }
    assert!(run.summary.advice[0].ends_with(" DataLoader(dataset, batch_size=8, num_workers=4)"));
}

#[test]
fn workers_are_not_advised_where_handing_over_costs_more_than_loading() {
    let quick = Script { batches: 400, load_ms: 0.2, loop_ms: 0.3, trial_receive_ms: Some(1.0) };
    let run = open(quick.trace());
    assert_eq!(run.summary.advised.unwrap().num_workers, 0);
    assert_near(predicted(&run, 0) / predicted(&run, 4), 2.6, 0.1);
    let untried = open(Script { trial_receive_ms: None, ..quick }.trace());
    untried.assert_notes("Nothing is predicted");
    assert_eq!(untried.summary.what_if, []);
}

#[test]
fn an_older_traces_untimed_stretch_gives_the_speed_with_no_workers_and_no_false_gain() {
    let mut trace = Script { batches: 400, load_ms: 0.2, loop_ms: 0.3, trial_receive_ms: Some(1.0) }.value();
    trace["loaderlab"]["alone_step"] = json!(0.0004);
    let run = open(trace.to_string());
    assert_near(predicted(&run, 0), 20_000.0, 1e-6);
    assert_eq!(run.summary.advised_images_per_s, Some(predicted(&run, 0)));
    assert!(run.summary.advice.iter().any(|it| it.starts_with("No other loader settings")));
}

#[test]
fn the_gpus_time_comes_from_the_profiled_steps_and_the_steps_own_from_the_others() {
    // One loop only launches, and one waits for the GPU's 20.5 ms. The profiler's steps were slower than either.
    for (loop_ms, utilization, fed_ms) in [(2.0, 20.5 / 37.0, 20.5), (25.0, 20.5 / 60.0, 25.2)] {
        let mut trace = Script { loop_ms, ..Script::STARVED }.value();
        let profiled = events(&Imagined { load_ms: Some(35.0), logging_ms: 60.0, ..FED }.trace());
        trace["traceEvents"].as_array_mut().unwrap().extend(profiled);
        let run = open(trace.to_string());
        assert_near(run.summary.step_ms, 35.0 + loop_ms, 0.01);
        assert_near(run.summary.gpu_utilization, utilization, 0.005);
        assert_near(8e3 / predicted(&run, 8), fed_ms, 0.3);
        assert_near(run.summary.idle_causes.iter().map(|idle| idle.share).sum(), 1.0 - utilization, 0.005);
    }
}

/// The loop only launches, and the GPU takes 20.5 ms for each batch.
fn with_device_events(load_ms: f64) -> Value {
    let script = Script { load_ms, loop_ms: 2.0, trial_receive_ms: None, ..Script::STARVED };
    let (mut events, mut host_ms, mut free_ms, mut last_ms) = (Vec::new(), 0.0_f64, 0.0_f64, 0.0);
    for _ in 0..script.batches {
        for (kind, after_ms, work_ms) in
            [("asked", 0.0, 0.0), ("given", load_ms, 0.0), ("updated", 2.0, 20.5)]
        {
            free_ms = free_ms.max(host_ms) + work_ms;
            host_ms += after_ms;
            let device_ms = free_ms.max(host_ms);
            events.push(json!([host_ms / 1e3, (device_ms - last_ms) / 1e3, kind]));
            last_ms = device_ms;
        }
    }
    let mut trace = script.value();
    trace["loaderlab"]["device_events"] = json!(events);
    trace
}

#[test]
fn device_events_tell_what_the_gpu_lost_and_the_profiler_counts_by_batches() {
    for (load_ms, step_ms) in [(35.0, 37.0), (10.0, 20.5)] {
        for is_profiled in [false, true] {
            let mut trace = with_device_events(load_ms);
            if is_profiled {
                trace["loaderlab"]["is_profiled_by_batches"] = json!(true);
                // As where the optimizer's step is skipped.
                let all = trace["traceEvents"].as_array_mut().unwrap();
                let mut count = 0..;
                all.retain(|it| it["args"]["kind"] != "optimizer" || count.next().unwrap() % 5 != 2);
                all.extend(events(&FED.trace()));
            }
            let summary = open(trace.to_string()).summary;
            assert_near(summary.step_ms, step_ms, 0.2);
            assert_near(summary.gpu_starved_share, 1.0 - 20.5 / step_ms, 0.01);
            assert_near(summary.gpu_utilization, 20.5 / step_ms, 0.01);
        }
    }
}

/// Each feed has its workers, or is of loaded batches, and has a step's milliseconds in each round.
fn with_trials(feeds: &[(Option<usize>, &[f64])]) -> Value {
    let (mut described, mut turns) = (Vec::new(), Vec::new());
    for &(workers, rounds) in feeds {
        let feed = workers.map(|_| described.len());
        described.extend(workers.map(|it| {
            json!({"num_workers": it, "prefetch_factor": 2, "persistent_workers": false, "in_order": true})
        }));
        for (round, ms) in rounds.iter().enumerate().filter(|(_, ms)| **ms > 0.0) {
            turns.push(
                json!({"feed": feed, "round": round, "steps": 10, "seconds": ms / 100.0, "waited": 0.0}),
            );
        }
    }
    let mut trace = Script::STARVED.value();
    trace["loaderlab"]["trials"] = json!({"feeds": described, "turns": turns});
    trace
}

#[test]
fn what_was_measured_overrules_the_prediction_also_on_a_machine_that_slows_down() {
    let run = open(
        with_trials(&[
            (Some(0), &[45.0, 45.0, 90.0, 90.0]),
            (None, &[10.0, 10.0]),
            (Some(4), &[15.0, 15.0]),
            (Some(6), &[0.0, 0.0, 21.0, 21.0]),
        ])
        .to_string(),
    );
    let summary = &run.summary;
    assert_eq!((summary.advised.unwrap().num_workers, summary.advised_is), (6, Some(GainIs::Measured)));
    assert_near(summary.ceiling_gain.unwrap(), 4.5, 0.01);
    assert_near(summary.findings()[0].gain.unwrap(), 90.0 / 21.0, 0.01);
    assert_near(predicted(&run, 4) / predicted(&run, 0), 3.0, 0.01);
    assert!(predicted(&run, 16) / predicted(&run, 0) < 4.51);
}

#[test]
fn advice_that_does_not_gain_is_not_given_and_nor_is_any_on_an_unsteady_machine() {
    for (rounds, words) in
        [([44.0, 45.0, 44.5], "None of the other settings"), ([25.0, 70.0, 40.0], "changed too much")]
    {
        let trace = with_trials(&[(Some(0), &[45.0; 3]), (None, &[10.0; 3]), (Some(4), &rounds)]);
        let summary = open(trace.to_string()).summary;
        assert_eq!(summary.advised.unwrap().num_workers, 0);
        assert!(summary.findings().iter().all(|finding| finding.kind != "loader_settings"));
        assert!(summary.advice.iter().any(|text| text.contains(words)), "{:?}", summary.advice);
    }
}

#[test]
fn advice_is_in_the_scripts_own_terms() {
    let advice = |options: Value, is_of_the_trainer: bool| {
        let mut trace = Script::STARVED.value();
        trace["loaderlab"]["loaders"][0]["origin"] = json!({
            "place": {"file": "train.py", "line": 7, "function": "main"}, "options": options,
            "is_of_the_trainer": is_of_the_trainer, "workers_keyword": "num_workers", "sets_prefetch_factor": true,
        });
        let run = open(trace.to_string());
        let finding = run.summary.findings()[0].clone();
        assert_eq!(finding.place.unwrap().line, 7);
        (finding.code.unwrap(), run)
    };
    assert_eq!(advice(json!({}), false).0, "num_workers=4");
    assert_eq!(advice(json!({}), true).0, "TrainingArguments(..., dataloader_num_workers=4)");
    let (code, run) = advice(json!({"num_workers": "-j "}), false);
    assert_eq!(code, "-j 4");
    let (origin, none) = (run.loader.origin.as_ref().unwrap(), run.knobs().unwrap());
    let kept = Knobs { num_workers: 2, persistent_workers: true, ..none };
    let undone = "-j 0  # on the command line\nprefetch_factor=None, persistent_workers=False  # in the code";
    assert_eq!(origin.change(kept, none), undone);
}
