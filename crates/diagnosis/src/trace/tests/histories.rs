//! Histories of an imagined script, whose step loads, trains for 10 ms, and logs.

use proptest::prelude::*;

use super::*;

#[derive(Clone, Copy)]
struct Second {
    load_ms: f64,
    log_ms: f64,
}

const HEALTHY: Second = Second { load_ms: 0.2, log_ms: 0.2 };
const STARVED: Second = Second { load_ms: 30.0, ..HEALTHY };

fn history(source: &str, seconds: &[Second]) -> Value {
    let frames = [
        own_frame(1, "<module>", None),
        own_frame(7, "__getitem__", Some("time.sleep")),
        library_frame("torch.nn.modules.module", "forward"),
        own_frame(3, "report", Some("print")),
    ];
    let stretch = |&Second { load_ms, log_ms }: &Second| {
        let steps = 1e3 / (load_ms + 10.0 + log_ms);
        let sum = |at, stack, ms: f64| json!([at, stack, 10, steps * ms, 0, 0, steps * ms, false]);
        if source == "attach" {
            return json!({"seconds": 1, "samples": [sum("step", 1, load_ms), sum("step", 2, 10.0), sum("step", 3, log_ms)]});
        }
        let samples = [sum("waiting", 1, load_ms), sum("step", 3, log_ms), sum("step", 2, 10.0)];
        json!({"seconds": 1, "updates": steps, "waited": steps * load_ms / 1e3, "cpu_seconds": 0.5, "samples": samples})
    };
    let stacks =
        [vec![0], vec![0, 1], vec![0, 2], vec![0, 3]].map(|it| json!({"frames": it, "is_waiting": false}));
    let process = json!({"cpus": [], "pools": {}, "usage": [], "threads": [[]]});
    json!({
        "distributedInfo": {"rank": 0, "world_size": 1},
        "loaderlab": {"version": 2, "ending": "ended", "cores": 2, "local_ranks": 1, "loaders": [], "step_samples": 8},
        "loaderlabHistory": {
            "source": source, "began_s": 0, "has_device_events": false,
            "stretches": Vec::from_iter(seconds.iter().map(stretch)),
        },
        "loaderlabStacks": {"frames": frames, "stacks": stacks, "update_stack": 0, "processes": [process, process, process]},
        "traceEvents": [],
    })
}

fn watched(seconds: &[Second]) -> JobRun {
    open(history("watch", seconds).to_string())
}

#[test]
fn each_line_has_its_own_share_and_the_diagnosis_opens_again() {
    let opened = open_all(&[("t.json", history("watch", &[STARVED; 9]).to_string().as_bytes())]).unwrap();
    let summary = &opened.runs[0].summary;
    let lines = &summary.wall_clock.as_ref().unwrap().lines;
    assert_eq!(Vec::from_iter(lines.iter().map(|it| it.place.as_ref().unwrap().line)), [7]);
    assert_near(lines[0].share, 30.0 / 40.2, 1e-6);
    assert_near(summary.step_ms, 40.2, 1e-6);
    assert_near(summary.images_per_s, 8e3 / 40.2, 1e-6);
    assert_near(summary.cores_used().unwrap(), 0.5, 1e-6);
    let again = open(&opened.json.0).summary;
    assert_eq!((again.findings(), &again.wall_clock), (summary.findings(), &summary.wall_clock));
}

#[test]
fn from_outside_steps_are_unknown_and_stay_so() {
    let trace = history("attach", &[STARVED; 6]).to_string();
    let opened = open_all(&[("t.json", trace.as_bytes())]).unwrap();
    for run in [opened.runs[0].clone(), open(&opened.json.0)] {
        let summary = &run.summary;
        assert_eq!(summary.verdict, Verdict::LoaderBound);
        assert_eq!(
            [summary.known_step_ms(), summary.speed(), summary.wait_ms(), summary.cores_used()],
            [None; 4]
        );
        assert_eq!(summary.findings()[0].title(), "Slow input: 75%");
        assert!(crate::trace::why_unlike(("a", &run), ("b", &watched(&[STARVED; 6]))).is_some());
    }
}

#[test]
fn a_job_that_gets_quicker_is_told_so_and_one_stall_is_no_change() {
    let warming = watched(&[[STARVED; 5], [HEALTHY; 5], [HEALTHY; 5]].concat()).summary;
    assert!(warming.remarks().iter().any(|it| it.starts_with("At 5 s, a step went from 40 ms to 10 ms.")));
    assert!(warming.findings().iter().all(|it| it.kind != "slowing_down"));
    for stalls in [vec![10], vec![18, 19], vec![1, 4, 7, 10, 13, 16, 19]] {
        let seconds = Vec::from_iter((0..20).map(|it| if stalls.contains(&it) { STARVED } else { HEALTHY }));
        assert_eq!(watched(&seconds).summary.wall_clock.unwrap().changed_at_s, None, "{stalls:?}");
    }
}

#[test]
fn minutes_on_one_line_with_no_step_are_a_hang_and_on_several_are_not() {
    for stacks in [vec![1], vec![1, 3]] {
        let mut trace = history("watch", &[HEALTHY; 9]);
        let samples =
            Vec::from_iter(stacks.iter().map(|stack| json!(["pause", stack, 9, 4e5, 0, 0, 0, false])));
        let stretches = trace["loaderlabHistory"]["stretches"].as_array_mut().unwrap();
        stretches.push(json!({"seconds": 400, "samples": samples}));
        let run = open(trace.to_string());
        run.assert_notes("The last 6.7 min had no step");
        let hang = run.summary.findings().iter().find(|it| it.kind == "hang");
        assert_eq!(hang.map(|it| it.place.as_ref().unwrap().line), (stacks.len() == 1).then_some(7));
        assert_eq!(run.summary.verdict, Verdict::GpuBound);
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_slowing_is_found_with_its_moment_and_its_line(
        noise in prop::collection::vec(0.0..1.0, 20..60),
        at in 4..16usize,
        more_ms in 6.0..60.0,
        is_in_loading: bool,
    ) {
        let second = |(index, noise): (usize, &f64)| {
            let more_ms = if index >= at { more_ms } else { 0.0 };
            let (load_ms, log_ms) = if is_in_loading { (more_ms, 0.0) } else { (0.0, more_ms) };
            Second { load_ms: load_ms + 0.1 + noise, log_ms: log_ms + 0.1 }
        };
        let summary = watched(&Vec::from_iter(noise.iter().enumerate().map(second))).summary;
        assert_near(summary.wall_clock.as_ref().unwrap().changed_at_s.unwrap(), at as f64, 1e-6);
        let found = summary.findings().iter().find(|it| it.kind == "slowing_down").unwrap();
        prop_assert_eq!(found.place.as_ref().unwrap().line, if is_in_loading { 7 } else { 3 });
    }
}

#[test]
fn a_damaged_history_is_refused_or_read_and_never_panics() {
    for pointer in [
        "/loaderlabHistory/stretches",
        "/loaderlabHistory/stretches/2/seconds",
        "/loaderlabHistory/stretches/2/updates",
        "/loaderlabHistory/stretches/2/waited",
        "/loaderlabHistory/stretches/2/samples",
        "/loaderlabHistory/stretches/2/samples/1/1",
        "/loaderlabHistory/stretches/2/samples/1/3",
        "/loaderlabHistory/stretches/2/samples/1/6",
        "/loaderlabStacks/processes",
        "/loaderlabStacks/stacks/1/frames",
    ] {
        for value in [json!(-1), json!(0), json!(99), json!(1e300), json!([]), json!(null)] {
            let mut trace = history("watch", &[STARVED; 9]);
            *trace.pointer_mut(pointer).unwrap() = value.clone();
            match open_all(&[("t.json", trace.to_string().as_bytes())]) {
                Ok(opened) => assert_near(opened.runs[0].summary.time.unwrap().total(), 1.0, 1e-6),
                Err(error) => {
                    assert!(error.to_string().starts_with("t.json: "), "{pointer} {value}: {error}")
                }
            }
        }
    }
}
