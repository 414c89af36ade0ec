//! What is printed for each stored file, word for word. `UPDATE_DOCS=1` renews `tests/fixtures/printed/`.

use std::fs;

use crate::Folder;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

#[test]
fn stored_files_are_printed_as_they_were() {
    let folder = Folder::new();
    for (command, file) in [
        ("report", "v1/report.json"),
        ("report", "v1/study.json"),
        ("report --lang zh", "v1/report-in-chinese.json"),
        ("diagnose", "v1/diagnosis.json"),
        ("diagnose", "v1/probe-trace.json.gz"),
        ("diagnose", "v1/probe-trace-with-stacks.json.gz"),
        ("diagnose", "v1/probe-trace-with-trials.json.gz"),
        ("diagnose", "v2/watched.json.gz"),
        ("diagnose", "v2/attached.json.gz"),
        ("diagnose", "v1/trace.json.gz"),
        ("diagnose --lang zh", "v1/diagnosis-in-chinese.json"),
    ] {
        let output = folder.command(command).arg(format!("{FIXTURES}/{file}")).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let name = file.rsplit('/').next().unwrap().split('.').next().unwrap();
        let pinned = format!("{FIXTURES}/printed/{name}.txt");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&pinned, &printed).unwrap();
        }
        assert_eq!(printed, fs::read_to_string(pinned).unwrap().replace("\r\n", "\n"), "{file}");
    }
}
