use unicode_width::UnicodeWidthStr;

use super::{Folder, SMALL};

/// Four English words in a row. Names of settings and PyTorch's own terms come in ones and twos.
fn english_in(text: &str) -> Option<&str> {
    let is_word = |word: &&str| word.len() > 1 && word.bytes().all(|letter| letter.is_ascii_alphabetic());
    text.lines()
        .find(|line| Vec::from_iter(line.split(' ')).windows(4).any(|words| words.iter().all(is_word)))
}

#[test]
fn help_results_and_errors_are_in_chinese_and_a_report_stays_english() {
    let folder = Folder::new();
    let train = format!(
        "train {SMALL} --device cpu --steps 30 --read-latency-ms 2 --num-workers 0 --report run.json"
    );
    let helps = ["", "train", "sweep", "tune", "lesson", "mark", "record", "diagnose", "data", "export"];
    let others =
        [&train, "report run.json", "lesson", "lesson loss-item --device cpu", "data"].map(String::from);
    for words in helps.map(|command| format!("{command} --help")).iter().chain(&others) {
        let printed = folder.run(&format!("--lang zh-CN {words}"));
        assert!(!printed.is_ascii() && english_in(&printed).is_none(), "{words}: {:?}", english_in(&printed));
    }
    let report = folder.json("run.json");
    assert!(english_in(report["summary"]["headline"].as_str().unwrap()).is_some());
    assert!(english_in(report["summary"]["advice"][0].as_str().unwrap()).is_some());
    assert!(english_in(report["notices"][0]["text"].as_str().unwrap()).is_some());
    folder.fails("train --num-wrokers 2 --lang=zh", 2, &["是不是", "--num-workers"]);
    folder.fails("train --num-workers 99 --lang zh-CN", 2, &["num_workers 不能为"]);
    folder.fails("train --lang tlh", 2, &["en, zh-CN"]);
}

#[test]
fn a_table_with_chinese_in_it_lines_up() {
    let folder = Folder::new();
    std::fs::write(folder.path("a.json"), include_bytes!("../fixtures/v1/hand-in.json")).unwrap();
    let printed = folder.run("mark a.json --lang zh-CN");
    let table = printed.lines().skip_while(|line| !line.contains("人数")).take(4);
    let widths = Vec::from_iter(table.map(UnicodeWidthStr::width));
    assert_eq!(widths, [widths[0]; 4], "{printed}");
}
