//! The probe's traces, written here for imagined scripts. `tests/python/` has real ones.

use super::*;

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
fn quick_steps_that_ran_left_alone_give_the_speed_with_no_workers_and_no_false_gain() {
    let mut trace = Script { batches: 400, load_ms: 0.2, loop_ms: 0.3, trial_receive_ms: Some(1.0) }.value();
    trace["loaderlab"]["alone_step"] = json!(0.0004);
    let run = open(trace.to_string());
    assert_near(predicted(&run, 0), 20_000.0, 1e-6);
    assert_eq!(run.summary.advised_images_per_s, Some(predicted(&run, 0)));
    assert!(run.summary.advice.iter().any(|it| it.starts_with("No other loader settings")));
    run.assert_notes("the script ran at 20000 samples/s");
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
