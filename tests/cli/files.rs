//! Files that are of another kind than a flag wants, that have been edited, or that lie among the data.

use serde_json::json;

use crate::{Folder, SMALL};

#[test]
fn a_file_of_another_kind_is_named_as_what_it_is() {
    let folder = Folder::new();
    folder.run(&format!("train {SMALL} --device cpu --steps 1 --save w --checkpoint c --report r.json"));
    for (words, named) in [
        ("train --init c", "c is a checkpoint"),
        ("train --init r.json", "r.json is a report"),
        ("train --resume r.json", "r.json is a report"),
        ("train --data r.json", "r.json is a report"),
        ("report c", "c is a checkpoint"),
        ("report w", "w holds weights"),
    ] {
        folder.fails(words, 1, &[named]);
    }
}

#[test]
fn no_output_replaces_a_file_inside_the_data_but_its_own_earlier_one() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("data")).unwrap();
    let batch = vec![1; 16 * 3073];
    std::fs::write(folder.path("data/data_batch_1.bin"), &batch).unwrap();
    for flag in ["report", "csv", "trace", "save", "checkpoint"] {
        folder.fails(
            &format!("train --data data --{flag} ./data/../data/data_batch_1.bin"),
            2,
            &["inside the data"],
        );
    }
    folder.fails("tune --data . --report data/data_batch_1.bin", 2, &["inside the data"]);
    assert_eq!(std::fs::read(folder.path("data/data_batch_1.bin")).unwrap(), batch);
    let outputs =
        "--report data/r.json --csv data/s.csv --trace data/t.json --save data/w --checkpoint data/c";
    for _ in 0..2 {
        folder.run(&format!("train {SMALL} --device cpu --steps 1 --data data {outputs}"));
    }
}

#[test]
fn a_report_with_any_figures_and_texts_is_shown() {
    let folder = Folder::new();
    folder.run(&format!("train {SMALL} --steps 4 --kernel-times --report r.json"));
    fn replace(value: &mut serde_json::Value, name: &str, figure: f64) {
        match value {
            serde_json::Value::Object(fields) => {
                fields.iter_mut().for_each(|(name, value)| replace(value, name, figure))
            }
            serde_json::Value::Array(items) => items.iter_mut().for_each(|item| replace(item, name, figure)),
            // A loss is an f32, so such a one is refused as out of range.
            _ if value.is_f64() && name != "loss" => *value = json!(figure),
            _ if ["name", "layer", "kernel", "headline", "advice", "text"].contains(&name) => {
                *value = json!("x".repeat(70_000))
            }
            _ => {}
        }
    }
    for figure in [1e308, -1e308, 0.0] {
        let mut report = folder.json("r.json");
        let config = report["config"].take();
        replace(&mut report, "", figure);
        report["config"] = config;
        report["config"]["adapter"] = json!("x".repeat(70_000));
        std::fs::write(folder.path("edited.json"), report.to_string()).unwrap();
        assert!(folder.run("report edited.json --csv s.csv --trace t.json").contains("Throughput"));
        assert!(folder.run("report r.json edited.json").contains("2. adapter=xxx"));
    }
}
