//! `diagnose`, and what `record` does without PyTorch. `tests/python/` has the rest.

use crate::{Folder, SMALL};

#[test]
fn our_own_trace_gives_its_reports_figures_and_the_diagnosis_opens_again() {
    let folder = Folder::new();
    folder.run(&format!("train {SMALL} --device cpu --steps 40 --num-workers 0 --read-latency-ms 1 --report r.json --trace t.json"));
    let printed = folder.run("diagnose t.json --report d.json");
    let (report, diagnosis) = (folder.json("r.json"), folder.json("d.json"));
    for figure in
        ["steps", "step_ms", "gpu_utilization", "loader_wait_ms", "gpu_starved_share", "images_per_s"]
    {
        let [ours, opened] =
            [&report, &diagnosis["runs"][0]].map(|it| it["summary"][figure].as_f64().unwrap());
        assert!((opened / ours - 1.0).abs() < 1e-3, "{figure}: {opened} and {ours}");
    }
    assert!(printed.starts_with("loader-bound: "), "{printed}");
    assert_eq!(folder.run("diagnose d.json"), printed);
    folder.fails("diagnose r.json", 1, &["own reports", "loaderlab report"]);
    folder.fails("report t.json", 1, &["loaderlab diagnose"]);
    folder.fails("diagnose t.json --report t.json", 2, &["t.json"]);
}

#[test]
fn a_name_from_a_trace_cannot_steer_the_terminal() {
    let folder = Folder::new();
    let events = r#"{"ph":"X","cat":"kernel","name":"k","pid":0,"ts":0,"dur":5}"#;
    let trace = format!(r#"{{"deviceProperties":[{{"name":"A\u001b[2J\nB"}}],"traceEvents":[{events}]}}"#);
    std::fs::write(folder.path("t.json"), trace).unwrap();
    assert!(folder.run("diagnose t.json").contains("A [2J B"));
}

#[test]
fn any_diagnosis_or_report_makes_a_page_that_stands_alone_with_names_as_text() {
    let folder = Folder::new();
    let events = r#"{"ph":"X","cat":"kernel","name":"k","pid":0,"ts":0,"dur":5}"#;
    let trace = format!(r#"{{"deviceProperties":[{{"name":"<script>x"}}],"traceEvents":[{events}]}}"#);
    folder.write("secret.json", trace.as_bytes());
    folder.write("watched.json.gz", include_bytes!("../fixtures/v2/watched.json.gz"));
    folder.write("report.json", include_bytes!("../fixtures/v1/report.json"));
    folder.write("study.json", include_bytes!("../fixtures/v1/study.json"));
    for (command, expected) in [
        ("diagnose secret.json", "&lt;script&gt;x"),
        ("diagnose watched.json.gz", "Flame graph of the loop"),
        ("diagnose --lang zh watched.json.gz", "<html lang=\"zh-CN\">"),
        ("report report.json", "<h2>Loss</h2>"),
        ("report study.json", "<h2>Throughput</h2>"),
    ] {
        folder.run(&format!("{command} --html page.html"));
        let page = folder.text("page.html");
        assert!(page.contains(expected) && page.contains("<svg"), "{command}");
        assert!(
            ["<script", "<link", "<button", " src=", "secret."].iter().all(|it| !page.contains(it)),
            "{command}"
        );
    }
    folder.fails("diagnose secret.json --html secret.json", 2, &["secret.json"]);
}

#[test]
fn a_command_that_cannot_be_recorded_is_refused_with_the_way_out() {
    let folder = Folder::new();
    folder.fails("record -- no-such-python train.py", 1, &["Cannot run no-such-python"]);
    folder.fails("watch -- no-such-python train.py", 1, &["Cannot run no-such-python"]);
    folder.fails("sweep --vary lr=0.1,0.2 -- python train.py", 2, &["lr cannot be set from outside"]);
    folder.fails("tune --batch-size 8 -- python train.py", 2, &["--batch-size is for loaderlab's own model"]);
    assert!(!folder.run("tune --help").contains("--lr"));
    assert!(folder.run("probe").contains("def install()"));
}

#[test]
fn verbose_says_which_loader_was_chosen_and_why_nothing_is_predicted() {
    let folder = Folder::new();
    folder.write("probe.json.gz", include_bytes!("../fixtures/v1/probe-trace.json.gz"));
    let log = |words| String::from_utf8(folder.command(words).output().unwrap().stderr).unwrap();
    assert!(log("-v diagnose probe.json.gz").contains("The training loader is Samples[100000]"));
    assert!(!log("diagnose probe.json.gz").contains("The training loader"));
    assert!(log(&format!("train {SMALL} --device cpu --steps 2 --verbose")).contains("doubt: TooShort"));
}
