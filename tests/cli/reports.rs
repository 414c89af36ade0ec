use serde_json::{Value, json};

use crate::{Folder, SMALL, column};

#[test]
fn training_lowers_the_loss_and_fills_every_field_of_the_report() {
    let folder = Folder::new();
    let printed = folder.run("train --device gpu --model tiny --steps 32 --num_workers 2 --report r.json");
    let report = folder.json("r.json");
    assert_eq!((&report["format"], &report["version"]), (&json!("loaderlab-report"), &json!(1)));
    assert_eq!((&report["config"]["num_workers"], &report["config"]["device"]), (&json!(2), &json!("gpu")));
    assert_eq!((&report["data"]["train"], &report["data"]["test"]), (&json!(2000), &json!(500)));
    assert_eq!(report["data"]["classes"][0], "airplane");
    let fields = "trainer step epoch batch samples worker loss wall_ms loader_wait_ms upload_ms submit_ms \
                  gpu_wait_ms other_ms gpu_busy_ms gpu_starved_ms gpu_idle_ms";
    for field in fields.split_whitespace() {
        assert_eq!(column(&report, field).len(), 32);
    }
    let losses = column(&report, "loss");
    assert!(losses[24..].iter().sum::<f64>() < 0.95 * losses[..8].iter().sum::<f64>(), "{losses:?}");

    let summary = &report["summary"];
    assert!(summary["test_accuracy"].as_f64().unwrap() > 0.2);
    assert!(summary["cpu_cores_used"].as_f64().unwrap() > 0.0);
    assert!(printed.contains(summary["verdict"].as_str().unwrap()), "{printed}");
}

#[test]
fn the_summary_the_csv_and_the_trace_agree_with_the_steps() {
    let folder = Folder::new();
    folder.run(&format!(
        "train {SMALL} --steps 40 --read-latency-ms 2 --report r.json --csv s.csv --trace t.json"
    ));
    let report = folder.json("r.json");
    let warmup = report["summary"]["warmup_steps"].as_u64().unwrap() as usize;
    let total = |field| column(&report, field)[warmup..].iter().sum::<f64>();
    let lane_ms = total("gpu_busy_ms") + total("gpu_starved_ms") + total("gpu_idle_ms");
    let figures = [
        ("gpu_utilization", total("gpu_busy_ms")),
        ("gpu_starved_share", total("gpu_starved_ms")),
        ("images_per_s", 1e3 * total("samples")),
    ];
    for (figure, amount) in figures {
        assert!((report["summary"][figure].as_f64().unwrap() - amount / lane_ms).abs() < 1e-6, "{figure}");
    }

    let (csv, trace) = (folder.text("s.csv"), folder.json("t.json"));
    let rows: Vec<Vec<_>> = csv.lines().map(|line| line.split(',').collect()).collect();
    for (field, slice) in
        [("gpu_busy_ms", "busy"), ("loader_wait_ms", "loader wait"), ("gpu_wait_ms", "GPU wait")]
    {
        let index = rows[0].iter().position(|name| *name == field).unwrap();
        assert!(rows[1..].iter().map(|row| row[index].parse::<f64>().unwrap()).eq(column(&report, field)));
        let named = |event: &&Value| event["name"].as_str().unwrap().starts_with(slice);
        let slices = trace["traceEvents"].as_array().unwrap().iter().filter(named);
        assert!(slices.map(|event| event["dur"].as_f64().unwrap() / 1e3).eq(column(&report, field)));
    }
    assert!(folder.text("t.json").contains("simulated read latency"));
}

#[test]
fn a_simulated_gpu_is_labelled_and_gets_the_same_diagnosis_on_a_browsers_clocks() {
    let folder = Folder::new();
    folder.fails("train --gpu-step-ms 2", 2, &["dry_run=true"]);
    let words = "train --dry-run --gpu-step-ms 50 --batch-size 8 --read-latency-ms 25 --num-workers 0 --steps 8 --report r.json";
    for coarse in ["0", "1"] {
        assert!(
            folder.command(words).env("LOADERLAB_COARSE_CLOCKS", coarse).output().unwrap().status.success()
        );
        let report = folder.json("r.json");
        let (summary, notices) = (&report["summary"], report["notices"].to_string());
        assert!(notices.contains("The GPU is simulated") && notices.contains("coarse") == (coarse == "1"));
        assert_eq!(column(&report, "loader_wait_ms").iter().all(|ms| ms.fract() == 0.0), coarse == "1");
        assert_eq!(summary["verdict"], "loader-bound");
        let what_if = summary["what_if"].as_array().unwrap();
        assert!(
            [0, 1, 2, 4, 8].iter().all(|workers| what_if.iter().any(|row| row["num_workers"] == *workers))
        );
    }
}

#[test]
fn export_writes_its_file_as_utf_8() {
    let folder = Folder::new();
    folder.run("export --model tiny --output train.py");
    assert_eq!(folder.text("train.py"), folder.run("export --model tiny"));
}

#[test]
fn a_saved_report_opens_with_what_the_run_printed() {
    let folder = Folder::new();
    let printed = folder.run(&format!("train {SMALL} --steps 8 --report r.json --csv first.csv"));
    assert_eq!(folder.run("report r.json --csv again.csv"), printed);
    assert_eq!(folder.text("again.csv"), folder.text("first.csv"));
}

#[test]
fn sweep_and_tune_write_studies() {
    let folder = Folder::new();
    folder.run(&format!(
        "sweep {SMALL} --steps 6 --vary num_workers=0,2 --vary fuse=True,False --report s.json"
    ));
    let study = folder.json("s.json");
    assert_eq!((&study["format"], &study["version"]), (&json!("loaderlab-study"), &json!(1)));
    let runs = study["runs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|run| json!([run["config"]["num_workers"], run["config"]["fuse"]]));
    assert_eq!(Value::from_iter(runs), json!([[0, true], [0, false], [2, true], [2, false]]));
    assert!(folder.run("report s.json").contains("4. num_workers=2 fuse=false"));

    folder.run(&format!("sweep {SMALL} --device cpu --train-limit 8 --vary epochs=4,5,6 --report e.json"));
    let steps = [0, 1, 2].map(|run| column(&folder.json("e.json")["runs"][run], "step").len());
    assert_eq!(steps, [4, 5, 6]);

    folder.run(&format!("tune {SMALL} --steps 8 --report t.json"));
    let study = folder.json("t.json");
    let was_run = |run: &Value| {
        ["num_workers", "prefetch_factor"].iter().all(|name| run["config"][name] == study["best"][name])
    };
    assert!(study["runs"].as_array().unwrap().iter().any(was_run));
}

#[test]
fn version_1_files_still_open() {
    let folder = Folder::new();
    let files: [(&str, &[u8]); 4] = [
        ("report.json", include_bytes!("../fixtures/v1/report.json")),
        ("study.json", include_bytes!("../fixtures/v1/study.json")),
        ("checkpoint", include_bytes!("../fixtures/v1/checkpoint.safetensors")),
        ("weights", include_bytes!("../fixtures/v1/weights.safetensors")),
    ];
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path(name), bytes).unwrap());
    let stored = folder.json("report.json");
    let reopened = loaderlab::Report::from_json(files[0].1).unwrap().to_json();
    assert_holds(&serde_json::from_str(&reopened).unwrap(), &stored);
    assert!(folder.run("report study.json").contains("2. num_workers=1"));

    // The stored report has four steps, and the checkpoint is the same run after two.
    folder.run("train --resume checkpoint --steps 4 --report resumed.json");
    let resumed = column(&folder.json("resumed.json"), "loss");
    assert_eq!(resumed.len(), 2);
    assert!(resumed.iter().zip(&column(&stored, "loss")[2..]).all(|(now, then)| (now - then).abs() < 1e-5));
    folder.run(&format!(
        "train --model {} --init weights --steps 1",
        stored["config"]["model"].as_str().unwrap()
    ));
}

/// Later releases may add fields, but must lose none.
fn assert_holds(new: &Value, old: &Value) {
    match old {
        Value::Object(fields) => fields.iter().for_each(|(name, old)| assert_holds(&new[name], old)),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, old)| assert_holds(&new[index], old))
        }
        _ => assert_eq!(new, old),
    }
}
