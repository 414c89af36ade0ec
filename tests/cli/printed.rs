//! What is printed for each stored file, word for word. `UPDATE_DOCS=1` renews `tests/fixtures/printed/`.

use std::fs;

use crate::Folder;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

#[test]
fn stored_files_are_printed_as_they_were() {
    let folder = Folder::new();
    for (command, file) in [
        ("report", "report.json"),
        ("report", "study.json"),
        ("report --lang zh", "report-in-chinese.json"),
        ("diagnose", "diagnosis.json"),
        ("diagnose", "probe-trace.json.gz"),
        ("diagnose", "probe-trace-with-stacks.json.gz"),
        ("diagnose", "probe-trace-with-trials.json.gz"),
        ("diagnose", "trace.json.gz"),
        ("diagnose --lang zh", "diagnosis-in-chinese.json"),
    ] {
        let output = folder.command(command).arg(format!("{FIXTURES}/v1/{file}")).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let pinned = format!("{FIXTURES}/printed/{}.txt", file.split('.').next().unwrap());
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&pinned, &printed).unwrap();
        }
        assert_eq!(printed, fs::read_to_string(pinned).unwrap().replace("\r\n", "\n"), "{file}");
    }
}
