use super::*;

const BATCH: &str = "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__";

/// A trace of the host alone, in which each letter takes 1 ms: a batch, forward, backward, and two optimizers.
fn host(letters: &str) -> JobRun {
    let event = |(index, letter): (usize, char)| {
        let name = match letter {
            'n' => BATCH,
            'f' => "aten::linear",
            'b' => "autograd::engine::evaluate_function: AddmmBackward0",
            'o' => "Optimizer.step#SGD.step",
            _ => "Optimizer.step#Adam.step",
        };
        json!({"ph": "X", "cat": "cpu_op", "name": name, "pid": 1, "tid": 1, "ts": 1000 * index, "dur": 990})
    };
    open(trace_of(letters.replace(' ', "").chars().enumerate().map(event)))
}

#[test]
fn with_no_marks_steps_follow_the_batches_and_the_optimizer() {
    let cases = [
        ("plain", "nfbo nfbo nfbo", 3, 4.0),
        ("accumulation", "nfb nfbo nfb nfbo", 2, 7.0),
        ("accumulation that fetches first", "nnfbfbo nnfbfbo", 2, 7.0),
        ("a GAN", "nfbofba nfbofba nfbofba", 3, 7.0),
        ("validation", "nfbo nfbo nf nf nf nfbo", 3, 4.0),
        ("inference", "nf nf nf nf", 4, 2.0),
        ("no loader", "fbo fbo fbo", 3, 3.0),
        ("a GAN with no loader", "fbofba fbofba", 2, 6.0),
    ];
    for (case, letters, steps, step_ms) in cases {
        let summary = host(letters).summary;
        assert!(summary.steps == steps && (summary.step_ms - step_ms).abs() < 0.02, "{case}: {summary:?}");
    }
    host("nfbo nf nf nf nfbo").assert_notes("3 batches with no backward pass");
    host("ffff").assert_notes("one stretch");
}

#[test]
fn a_kernel_belongs_to_the_step_that_launched_it() {
    // The host is done with all the steps while the GPU is still on the first.
    let run = open(FED.trace());
    run.steps.iter().for_each(|step| assert_near(step.gpu_busy_ms, 20.51, 0.01));
    assert!(run.steps[11].start_ms < 20.0);
}

#[test]
fn what_a_trace_lacks_is_unknown_with_how_to_record_it() {
    let starved = Imagined { load_ms: Some(50.0), ..FED }.trace();
    let unmarked = without(&starved, |_, name| name.contains("DataLoader"));
    let mut elsewhere = events(&starved);
    elsewhere
        .iter_mut()
        .filter(|it| it["name"].to_string().contains("DataLoader"))
        .for_each(|it| it["tid"] = 8.into());
    for (trace, advice) in [(unmarked, "profile CPU activity"), (trace_of(elsewhere), "another thread")] {
        let opened = open_all(&[("trace.json", trace.as_bytes())]).unwrap();
        opened.runs[0].assert_notes(advice);
        let run = serde_json::from_slice::<Value>(&opened.json.0).unwrap()["runs"][0].take();
        assert_eq!(run["summary"]["verdict"], "unknown");
        let fields = "/rank /device/name /loader/num_workers /summary/loader_wait_ms /summary/gpu_starved_share \
            /summary/images_per_s /summary/what_if /steps/0/loader_wait_ms /steps/0/gpu_starved_ms";
        fields
            .split_whitespace()
            .for_each(|field| assert_eq!(run.pointer(field), Some(&Value::Null), "{field}"));
    }
    let no_gpu = open(without(&starved, |category, _| category == "kernel" || category == "gpu_memcpy"));
    no_gpu.assert_notes("ProfilerActivity.CUDA");
    assert!(
        no_gpu.summary.verdict == Verdict::LoaderBound
            && no_gpu.summary.headline.contains("No GPU was traced")
    );
}

#[test]
fn old_categories_ids_as_text_any_order_and_marks_on_the_gpus_lane_change_nothing() {
    let trace = Imagined::SAMPLE.trace();
    let mut events = events(&trace);
    let on_gpu = |it: &Value| json!({"ph": "X", "cat": "gpu_user_annotation", "name": it["name"], "pid": 0, "tid": 7, "ts": it["ts"], "dur": it["dur"]});
    events.extend(Vec::from_iter(events.iter().filter(|it| it["cat"] == "user_annotation").map(on_gpu)));
    for event in &mut events {
        let old = [
            ("kernel", "Kernel"),
            ("gpu_memcpy", "Memcpy"),
            ("cuda_runtime", "Runtime"),
            ("cpu_op", "Operator"),
            ("user_annotation", "Operator"),
        ];
        old.iter()
            .filter(|(new, _)| event["cat"] == *new)
            .collect::<Vec<_>>()
            .iter()
            .for_each(|it| event["cat"] = it.1.into());
        event["tid"] = event["tid"].to_string().into();
    }
    events.reverse();
    let (clean, old) = (open(trace), open(trace_of(events)));
    assert_eq!(old.summary.advice, clean.summary.advice);
    assert_near(old.summary.gpu_utilization, clean.summary.gpu_utilization, 1e-4);
}

#[test]
fn work_that_was_launched_before_the_trace_belongs_to_no_step() {
    // The profiler begins at the seventh step, while the GPU is still on the first.
    let events = events(&FED.trace());
    let began = events.iter().find(|it| it["name"] == "ProfilerStep#6").unwrap()["ts"].as_f64().unwrap();
    let is_seen = |event: &Value| event["ts"].as_f64().is_some_and(|ts| ts >= began);
    let run = open(trace_of(events.into_iter().filter(is_seen)));
    assert_eq!(run.summary.steps, 6);
    assert_near(run.summary.step_ms, 20.51, 0.01);
}

#[test]
fn with_no_schedule_a_long_first_step_is_set_apart_but_a_recurring_wait_is_not() {
    let warming = host(&format!("n{}bo {}", "f".repeat(30), "nfbo ".repeat(7)));
    assert_eq!((warming.summary.warmup_steps, warming.summary.steps), (1, 7));
    assert_near(warming.summary.step_ms, 4.0, 0.02);
    warming.assert_notes("The first step is warm-up, of 33 ms");
    let in_bursts = host(&format!("{}fbo nfbo nfbo nfbo ", "n".repeat(30)).repeat(2));
    assert_eq!((in_bursts.summary.warmup_steps, in_bursts.summary.steps), (0, 8));
}

#[test]
fn a_device_whose_events_are_not_read_is_named() {
    let run = open(
        FED.trace().replace(r#""cat":"kernel""#, r#""cat":"mtia_ccp_events""#).replace("gpu_memcpy", "x"),
    );
    run.assert_notes("The job ran on MTIA");
    assert!(!run.notices.iter().map(ToString::to_string).collect::<String>().contains("CUDA"));
}
