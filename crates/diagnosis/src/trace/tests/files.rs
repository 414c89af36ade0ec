use std::io::{Read, Write};

use flate2::write::GzEncoder;
use proptest::prelude::*;

use super::*;
use crate::messages::{Language, in_language};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
}

#[test]
fn a_trace_as_releases_really_write_it_gives_the_clean_figures() {
    // Longer than the scanner's window.
    let clean = Imagined { steps: 40, ..Imagined::SAMPLE }.trace();
    let with_names = |name: &[u8]| Vec::from_iter(clean.split("convolution").map(str::as_bytes)).join(name);
    let variants = [
        gzip(clean.as_bytes()),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace(",\n", ",,\n").replace("]}", ",]}").into(),
        clean.replace(r#""args":{"#, r#""args":{"memory bandwidth (GB/s)": inf,"#).into(),
        clean.replace(r#""args":{"#, r#""args":{"Input": "say "hi"","#).into(),
        clean.replace(r#""traceEvents""#, r#""traceName": "C:\Users\me\logs", "traceEvents""#).into(),
        clean.replace("train.py", r"C:\Users\me\train.py").into(),
        with_names(b"conv\xff\x01"),
        clean[clean.find(r#"[{"ph""#).unwrap()..clean.len() - 1].into(),
    ];
    let wanted = open(&clean).summary;
    for (index, variant) in variants.iter().enumerate() {
        assert_eq!(open(variant).summary, wanted, "variant {index}");
    }
}

#[test]
fn ranks_open_from_an_archive_as_from_a_folder_however_each_is_packed() {
    let [first, second] = [0, 1].map(|rank| Imagined { rank, ..FED }.trace());
    let zstd =
        ruzstd::encoding::compress_to_vec(first.as_bytes(), ruzstd::encoding::CompressionLevel::Fastest);
    let files = [
        ("logs/b.json.gz", &gzip(second.as_bytes())[..]),
        ("logs/._a.json.zst", b"junk"),
        ("logs/a.json.zst", &zstd),
        ("logs/out.log", b"hello"),
    ];
    let (mut zip, mut tar) =
        (zip::ZipWriter::new(std::io::Cursor::new(Vec::new())), tar::Builder::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, path, bytes).unwrap();
    }
    let (zip, tar) = (zip.finish().unwrap().into_inner(), tar.into_inner().unwrap());
    let wanted = open_all(&[("a.json", first.as_bytes()), ("b.json", second.as_bytes())]).unwrap();
    for (name, bytes) in [("ranks.zip", &zip), ("ranks.tar", &tar), ("ranks.tar.gz", &gzip(&tar))] {
        assert_eq!(open_all(&[(name, bytes)]).unwrap().runs, wanted.runs, "{name}");
    }
    assert!(refusal("ranks.tar", &tar[..1]).contains("not a trace"));
    let empty = zip::ZipWriter::new(std::io::Cursor::new(Vec::new())).finish().unwrap().into_inner();
    assert!(refusal("photos.zip", empty).contains("no trace in it"));
}

#[test]
fn a_cut_off_trace_gives_its_whole_steps_and_never_takes_lost_kernels_for_idle_time() {
    let trace = Imagined { calls_item: true, ..FED }.trace();
    let mut host_first = events(&trace);
    host_first.sort_by_key(|event| event["pid"] == 0);
    let (whole, host_first) = (open(&trace).summary, trace_of(host_first));
    for bytes in [trace.as_bytes(), host_first.as_bytes(), &gzip(trace.as_bytes())] {
        let run = open(&bytes[..bytes.len() * 85 / 100]);
        run.assert_notes("cut off");
        assert!((4..12).contains(&run.summary.steps), "{}", run.summary.steps);
        assert_near(run.summary.gpu_utilization, whole.gpu_utilization, 0.01);
    }
    open(&host_first[..host_first.len() / 2]).assert_notes("No GPU was traced");
    assert!(refusal("trace.json", &trace[..900]).contains("before its first whole step"));
}

#[test]
fn other_files_are_named_as_what_they_are() {
    let cases: [(&str, &[u8], &str); 10] = [
        ("et.json", br#"{"schema": "1.0.1", "pid": 1, "nodes": []}"#, "execution trace"),
        ("snapshot.pickle", b"\x80\x04\x95\x00}\x94(\x8c\x08segments", "memory snapshot"),
        ("events.out.tfevents.1.host", b"H\0\0\0\0\0\0\0\x1a\x0dbrain.Event:2", "TensorBoard events"),
        ("run.nsys-rep", b"NVIDIA Tegra Profiler Report", "Nsight"),
        ("traces.zip", b"PK\x03\x04", "cannot be unpacked"),
        ("trace.json", b"\xff\xfe{\0", "UTF-16"),
        ("trace.json", b"", "empty"),
        ("config.json", br#"{"lr": 0.1}"#, "no traceEvents"),
        (
            "chrome.json",
            br#"{"traceEvents": [{"ph": "X", "cat": "v8", "name": "GC", "ts": 1, "dur": 1}]}"#,
            "no operator",
        ),
        ("notes.txt", b"hello", "not a trace"),
    ];
    for (name, bytes, words) in cases {
        let said = refusal(name, bytes);
        assert!(said.starts_with(name) && said.contains(words), "{said}");
    }
}

#[test]
fn what_is_beyond_a_limit_is_refused() {
    let in_event = |value: String| format!(r#"{{"traceEvents": [{{"ph": "X", "args": {{"a": {value}}}}}]}}"#);
    assert!(refusal("deep.json", in_event("[".repeat(65) + &"]".repeat(65))).contains("nested more than 64"));
    assert!(refusal("deep.json", "[".repeat(3_000_000)).contains("nested more than 64"));
    assert!(
        refusal("long.json", in_event(format!("{:?}", "a".repeat(40_000_000))))
            .contains("longer than 16.0 MB")
    );
    let bomb = [gzip(br#"{"traceEvents": ["#), gzip(&vec![b' '; 4_000_000]).repeat(1000)].concat();
    assert!(refusal("bomb.json.gz", bomb).contains("500 times"));
}

#[test]
fn one_bad_file_does_not_keep_a_folder_shut() {
    let trace = FED.trace();
    let files =
        [("logs/a.json", &b"junk"[..]), ("logs/b.json", trace.as_bytes()), ("logs/out.log", b"hello")];
    open_all(&files).unwrap().runs[0].assert_notes("1 file is left out. a.json");
}

#[test]
fn what_is_sent_on_opens_again_has_no_paths_and_no_formulas() {
    let trace = Imagined { logging_ms: 90.0, ..Imagined::SAMPLE }.trace();
    let trace = trace
        .replace("train.py", "/home/secret/job/train.py")
        .replace("aten::item", "=HYPERLINK(a::b,c) ~/secret/x");
    let opened = open_all(&[("secret.json", trace.as_bytes())]).unwrap();
    let [json, csv] = [&opened.json, &opened.csv].map(|file| String::from_utf8(file.0.clone()).unwrap());
    for text in [&json, &csv, &opened.briefs[0]] {
        assert!(text.contains("train.py(28): log_metrics") && !text.contains("secret"), "{text}");
    }
    assert!(csv.contains(",\"'=HYPERLINK(a::b,c) x\","), "{csv}");
    let again = open_all(&[("diagnosis.json", &opened.json.0)]).unwrap();
    assert_eq!((again.json, again.briefs), (opened.json, opened.briefs));
    assert!(refusal("new.json", json.replace(r#""version":1"#, r#""version":9"#)).contains("version 9"));
}

/// Fields may have been added, but nothing that was stored is changed or gone.
fn assert_holds(written: &Value, stored: &Value) {
    match stored {
        Value::Object(fields) => {
            for (name, value) in fields {
                assert_holds(written.get(name).expect(name), value);
            }
        }
        Value::Array(values) => {
            assert_eq!(written.as_array().unwrap().len(), values.len());
            for (index, value) in values.iter().enumerate() {
                assert_holds(&written[index], value);
            }
        }
        _ => assert_eq!(written, stored),
    }
}

#[test]
fn a_saved_diagnosis_reads_in_any_language_as_its_trace_does() {
    let read = |file: &[u8]| {
        let run = open(file);
        let titles = run.summary.findings().iter().map(|finding| finding.title());
        let sentences = run.summary.sentences().into_iter().chain(run.notices.clone());
        Vec::from_iter(titles.chain(sentences.map(|sentence| sentence.to_string())))
    };
    let chinese = Language::others().next();
    for trace in [Imagined::SAMPLE.trace(), Script::STARVED.trace()].map(String::into_bytes) {
        for (written_in, read_in) in [(None, chinese), (chinese, None)] {
            let saved = in_language(written_in, || open_all(&[("job.json", &trace)]).unwrap().json.0);
            let (wanted, found) = in_language(read_in, || (read(&trace), read(&saved)));
            assert_eq!(found, wanted);
            assert_ne!(found[1], in_language(written_in, || read(&trace))[1]);
        }
    }
}

#[test]
fn files_of_version_1_open_whole() {
    let stored = include_bytes!("../../../../../tests/fixtures/v1/diagnosis.json");
    let written = serde_json::from_slice(&open_all(&[("d.json", stored)]).unwrap().json.0).unwrap();
    assert_holds(&written, &serde_json::from_slice(stored).unwrap());
    let kinds = |run: usize| &written["runs"][run]["summary"]["findings"][0]["kind"];
    assert_eq!([kinds(0), kinds(1)], ["loader", "loader_settings"]);
    let recorded = open(include_bytes!("../../../../../tests/fixtures/v1/probe-trace.json.gz"));
    assert!(recorded.summary.verdict == Verdict::LoaderBound && recorded.summary.advised.is_some());
    let exported = open(include_bytes!("../../../../../tests/fixtures/v1/trace.json.gz"));
    assert!(exported.summary.verdict == Verdict::LoaderBound && exported.steps.len() == 24);
}

fn victims() -> &'static [Vec<u8>; 4] {
    static VICTIMS: std::sync::OnceLock<[Vec<u8>; 4]> = std::sync::OnceLock::new();
    VICTIMS.get_or_init(|| {
        let mut export = String::new();
        let packed = include_bytes!("../../../../../tests/fixtures/v1/trace.json.gz");
        flate2::read::GzDecoder::new(&packed[..]).read_to_string(&mut export).unwrap();
        let recording = Script { batches: 12, ..Script::STARVED }.trace();
        let saved = open_all(&[("r.json", recording.as_bytes())]).unwrap().json.0;
        [
            Imagined { steps: 3, kernels: 3, ..Imagined::SAMPLE }.trace().into(),
            export.into(),
            recording.into(),
            saved,
        ]
    })
}

proptest! {
    #![proptest_config(seeded(std::env::var("FUZZ_CASES").map_or(600, |cases| cases.parse().unwrap())))]
    #[test]
    fn no_damage_makes_the_reader_panic_or_hang(victim in 0..4usize, edits in prop::collection::vec((any::<prop::sample::Index>(), 0..20usize), 1..6)) {
        const NUMBERS: [&str; 8] = ["0", "-1", "1e300", "-1e300", "1e-300", "4294967296", "18446744073709551615", "null"];
        const OTHERS: [&str; 10] = ["", "\"", "{", "}", "[", "]", "\\", "\0", "inf", "{\"ph\""];
        let mut bytes = victims()[victim].clone();
        for (at, edit) in edits {
            let at = at.index(bytes.len() + 1);
            let number = (at..bytes.len()).find(|&it| it > 0 && bytes[it].is_ascii_digit() && b":[,".contains(&bytes[it - 1]));
            match (NUMBERS.get(edit % 9).filter(|_| edit < 17).zip(number), OTHERS.get(edit % 11)) {
                (Some((text, from)), _) => {
                    let len = bytes[from..].iter().take_while(|it| !b",]}".contains(it)).count();
                    bytes.splice(from..from + len, text.bytes());
                }
                (None, Some(text)) => drop(bytes.splice(at..(at + 1).min(bytes.len()), text.bytes())),
                (None, None) => bytes.truncate(at),
            }
        }
        if let Ok(opened) = open_all(&[("damaged.json", &bytes)]) {
            prop_assert!(opened.runs.iter().all(|run| (0.0..=1.0).contains(&run.summary.gpu_utilization)));
        }
    }
}
