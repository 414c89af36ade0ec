//! Sampled stacks of an imagined script, whose step loads for 35 ms, trains for 5, and spends 5 on something else.

use super::*;

fn script(loading_call: &str, after_the_model: Value) -> Value {
    Script::STARVED.with_stacks(own_frame(7, "__getitem__", Some(loading_call)), after_the_model)
}

fn logging() -> Value {
    own_frame(3, "report", Some("print"))
}

fn kinds(run: &JobRun) -> Vec<&str> {
    run.summary.findings().iter().map(|finding| finding.kind.as_str()).collect()
}

#[test]
fn the_line_comes_before_the_workers_that_would_hide_it_and_outlasts_saving() {
    let opened = open_all(&[("t.json", script("time.sleep", logging()).to_string().as_bytes())]).unwrap();
    let run = &opened.runs[0];
    assert_eq!(kinds(run), ["slow_input", "loader_settings", "slow_host"]);
    let (time, first) = (run.summary.time.unwrap(), &run.summary.findings()[0]);
    for (share, ms) in [(time.input, 35.0), (first.share, 35.0), (time.model, 5.0), (time.host, 5.0)] {
        assert_near(share, ms / 45.0, 0.005);
    }
    assert_eq!(first.location.as_ref().unwrap().text, "train.py:7 in __getitem__, through time.sleep");
    let again = open(&opened.json.0).summary;
    assert_eq!((again.findings(), &again.wall_clock), (run.summary.findings(), &run.summary.wall_clock));
}

#[test]
fn time_off_a_core_is_storage_only_where_a_file_is_read() {
    for (call, is_storage) in [("file.read", true), ("time.sleep", false), ("lock.acquire", false)] {
        let run = open(script(call, logging()).to_string());
        assert_eq!(kinds(&run)[0] == "slow_storage", is_storage, "{call}");
        assert_eq!(run.summary.load_parts[0].name.text == "waiting for storage", is_storage, "{call}");
    }
}

#[test]
fn what_a_step_also_does_is_told_by_its_kind() {
    for (frame, kind) in [
        (library_frame("torch.cuda.memory", "empty_cache"), "empty_cache"),
        (library_frame("torch._dynamo.convert_frame", "_compile"), "recompiling"),
        (library_frame("torch.serialization", "save"), "checkpoint"),
        (library_frame("torchmetrics.metric", "forward"), "slow_host"),
        (own_frame(3, "tidy", Some("gc.collect")), "garbage_collection"),
    ] {
        let run = open(script("time.sleep", frame).to_string());
        let found = run.summary.findings().last().unwrap();
        assert_eq!(found.kind, kind);
        assert_near(found.share, 5.0 / 45.0, 0.005);
    }
    let in_the_model = open(script("time.sleep", library_frame("torch.autograd.graph", "run")).to_string());
    assert_eq!(kinds(&in_the_model), ["slow_input", "loader_settings"]);
}

#[test]
fn loading_and_host_code_that_a_gpu_hides_are_no_findings() {
    let hidden = Script { load_ms: 8.0, loop_ms: 12.0, ..Script::STARVED };
    let mut trace = hidden.with_stacks(own_frame(7, "__getitem__", None), logging());
    assert!(kinds(&open(trace.to_string())).starts_with(&["slow_input"]));
    trace["traceEvents"].as_array_mut().unwrap().extend(events(&FED.trace()));
    let run = open(trace.to_string());
    assert_eq!((run.summary.verdict, kinds(&run)), (Verdict::GpuBound, vec![]));
}

#[test]
fn no_more_workers_are_advised_than_there_are_shards_or_shared_memory_for() {
    let advised = |change: fn(&mut Value)| {
        let mut trace = script("time.sleep", logging());
        change(&mut trace["loaderlab"]);
        open(trace.to_string()).summary.advised.unwrap().num_workers
    };
    assert_eq!(advised(|_| ()), 4);
    assert_eq!(advised(|about| about["loaders"][0]["shards"] = json!(2)), 2);
    let with_little_memory = |about: &mut Value| {
        about["loaders"][0]["batch_bytes"] = json!(7_000_000);
        about["shared_memory_bytes"] = json!(64_000_000);
    };
    assert_eq!(advised(with_little_memory), 3);
}

#[test]
fn batches_that_would_fill_shared_memory_are_told_with_both_sizes() {
    let mut trace = script("time.sleep", logging());
    trace["loaderlab"]["loaders"][0]["num_workers"] = json!(4);
    trace["loaderlab"]["loaders"][0]["batch_bytes"] = json!(7_000_000);
    trace["loaderlab"]["shared_memory_bytes"] = json!(64_000_000);
    let run = open(trace.to_string());
    let found = run.summary.findings().iter().find(|finding| finding.kind == "shared_memory").unwrap();
    assert!(found.remedy.text.contains("56.0 MB, and /dev/shm has 64.0 MB"));
}

#[test]
fn on_a_cpu_clock_that_ticks_as_windows_does_a_load_that_computes_does_not_wait() {
    let mut trace = Script { batches: 400, load_ms: 5.0, loop_ms: 2.0, trial_receive_ms: None }.value();
    for event in
        trace["traceEvents"].as_array_mut().unwrap().iter_mut().filter(|it| it["args"]["kind"] == "next")
    {
        for moment in ["from", "to"] {
            let seconds = event["args"]["load"][moment][0].as_f64().unwrap();
            let ticked = (seconds * 64.0).floor() / 64.0;
            event["args"]["load"][moment] = json!([seconds, ticked, ticked, null]);
        }
    }
    let parts = open(trace.to_string()).summary.load_parts;
    let computing = parts.iter().find(|part| part.stage == Some(crate::Stage::Computing)).unwrap();
    assert_near(computing.ms, 5.0, 0.2);
}

/// Its lengths are no round numbers in binary, so their sums and differences are a little off.
#[test]
fn a_short_sample_that_wakes_beside_a_loading_thread_is_all_that_threads() {
    let mut trace = script("time.sleep", logging());
    let stacks = &mut trace["loaderlabStacks"];
    stacks["frames"][2]["marks"] = json!(["hands_over"]);
    stacks["frames"][4]["call"] = json!("time.sleep");
    let threads = stacks["processes"][0]["threads"].as_array_mut().unwrap();
    let mut of_the_rival = Vec::new();
    for sample in threads[0].as_array_mut().unwrap() {
        (sample[2], sample[4]) = (json!(0.9), json!(0.9));
        of_the_rival.push(json!([0, sample[1], 0.9, 0.9, 0.9, false, false]));
    }
    threads.push(json!(of_the_rival));
    assert_near(open(trace.to_string()).summary.time.unwrap().model, 4.0 / 45.0, 0.005);
}

#[test]
fn damaged_stacks_leave_the_steps_diagnosis() {
    for (pointer, value) in [
        ("/stacks/0/frames/0", json!(99)),
        ("/update_stack", json!(99)),
        ("/processes/0/threads", json!([])),
        ("/processes/0/threads/0/5/2", json!(-1)),
        ("/frames", json!("none")),
    ] {
        let mut trace = script("time.sleep", logging());
        *trace["loaderlabStacks"].pointer_mut(pointer).unwrap() = value;
        let summary = open(trace.to_string()).summary;
        assert_eq!((summary.verdict, summary.time), (Verdict::LoaderBound, None), "{pointer}");
    }
}
