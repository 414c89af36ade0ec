//! One data set in many layouts. Each gives the clean digest, or a refusal that names the way out, and never other classes.

use proptest::prelude::*;

use super::make::{self, Files, Image, files, within};
use super::{Folder, assert_mentions, decoded};
use crate::error::Result;
use crate::{Dataset, Format};

const CLASSES: [&str; 3] = ["bird", "cat", "dog"];

/// Each with a number that no other has.
fn split(is_training: bool) -> Vec<(u32, Image)> {
    let (first, count) = if is_training { (10, 12) } else { (50, 6) };
    let labelled = |image: Image| Image { label: image.label % 3, ..image };
    (first..).zip(make::images(count, first.into()).into_iter().map(labelled)).collect()
}

/// In the pattern, `{n}` is the number, `{class}` and `{Class}` the name, and `{label}` its index.
fn filled(pattern: &str, (number, image): &(u32, Image)) -> String {
    let class = CLASSES[image.label as usize];
    let pattern = pattern.replace("{n}", &number.to_string()).replace("{label}", &image.label.to_string());
    pattern.replace("{class}", class).replace("{Class}", &class.to_uppercase())
}

fn pictures(pattern: &str, is_training: bool) -> Files {
    let encoded = |path: &str, pixels: &[u8]| {
        let (mut file, format) =
            (std::io::Cursor::new(Vec::new()), image::ImageFormat::from_path(path).unwrap());
        match format {
            image::ImageFormat::Png => return make::png(pixels, 32, 32),
            image::ImageFormat::Pnm => return [b"P6\n32 32\n255\n", pixels].concat(),
            _ => {
                image::RgbImage::from_raw(32, 32, pixels.into()).unwrap().write_to(&mut file, format).unwrap()
            }
        }
        file.into_inner()
    };
    split(is_training).iter().map(|it| (filled(pattern, it), encoded(pattern, &it.1.pixels))).collect()
}

fn both(train: &str, test: &str) -> Files {
    [pictures(train, true), pictures(test, false)].concat()
}

fn rows(pattern: &str, is_training: bool) -> String {
    split(is_training).iter().map(|it| filled(pattern, it)).collect()
}

fn text(name: &str, text: String) -> Files {
    files([(name, text.into())])
}

fn open_with(files: &Files, labels: &str) -> Result<Dataset> {
    Folder::with(&within("d", files.clone())).open_with("d", labels)
}

fn clean() -> Files {
    both("train/{class}/{n}.png", "test/{class}/{n}.png")
}

#[track_caller]
fn assert_clean(files: &Files, labels: &str) -> Dataset {
    let (data, wanted) = (
        open_with(files, labels).unwrap_or_else(|error| panic!("{error}")),
        open_with(&clean(), "auto").unwrap(),
    );
    assert_eq!(
        (&data.classes, data.train.len(), data.digest),
        (&wanted.classes, 12, wanted.digest),
        "{}",
        data.decision
    );
    data
}

#[track_caller]
fn assert_offers(files: &Files, choices: &[&str]) {
    let error = open_with(files, "auto").map(|data| data.classes).unwrap_err();
    assert_eq!(error.choices(), choices, "{error}");
    assert_mentions(&error.to_string(), &["labels"]);
}

#[test]
fn tables_open_as_people_save_them() {
    let flat = both("images/{n}.png", "images/{n}.png");
    let table = |head: &str, row: &str| {
        [head.into(), rows(&row.replace('$', "train"), true), rows(&row.replace('$', "test"), false)].concat()
    };
    let plain = table("file,label,split\n", "{n}.png,{class},$\n");
    let variants = [
        plain.clone().into_bytes(),
        format!(
            "\u{feff}{}",
            table("sep=;\r\nFile;Label;Split\r\n", "images\\{n}.PNG; {class} ;$\r\n;;\r\n")
        )
        .into(),
        table("Pets, 2024\n\nsplit\tanimal\tid\n", "$\t{class}\t{n}\n").into(),
        table(",image_id,class_id,class_name,set\n", "{label},{n},{label},\"{class}\",$\n").into(),
        table("", "./images/{n}.png {class} $\n").into(),
        table("", "{\"file_name\": \"{n}.png\", \"label\": \"{class}\", \"split\": \"$\"}\n").into(),
        plain.replacen("cat", "Cat", 1).into(),
        [0xfeff].into_iter().chain(plain.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
    ];
    for variant in variants {
        let data = assert_clean(&[flat.clone(), files([("labels.csv", variant)])].concat(), "auto");
        assert_mentions(&data.decision, &["labels.csv"]);
        assert_eq!(data.format, Format::IrregularImages);
    }
}

#[test]
fn a_mistyped_split_is_named_and_never_trained_on() {
    for head in ["file,label,split\n", "file,label,x\n", ""] {
        let tests = rows("{n}.png,{class},test\n", false).replacen("test", "tset", 1);
        let table = text("labels.csv", [head.into(), rows("{n}.png,{class},train\n", true), tests].concat());
        let error = open_with(&[both("{n}.png", "{n}.png"), table].concat(), "auto").map(|_| ()).unwrap_err();
        assert_mentions(&error.to_string(), &["labels.csv", "tset", "50.png"]);
    }
}

#[test]
fn a_table_for_training_says_nothing_of_test_images_with_the_same_names() {
    let mut all = both("train/{n}.png", "test/{n}.png");
    all[12..].iter_mut().zip(10..).for_each(|(file, number)| file.0 = format!("test/{number}.png"));
    all.extend(text("trainLabels.csv", "id,label\n".to_owned() + &rows("{n},{class}\n", true)));
    all.extend(text("sample_submission.csv", "id,label\n".to_owned() + &rows("{n},cat\n", true)));
    let data = open_with(&all, "auto").unwrap();
    assert_eq!((data.train.len() + data.test.len(), &data.classes[..]), (12, &CLASSES.map(String::from)[..]));
    assert_mentions(&data.notes.join(" "), &["6 images have no label"]);
}

#[test]
fn where_two_readings_are_likely_it_refuses_and_each_choice_opens() {
    let flat = both("train/{n}.png", "test/{n}.png");
    assert_offers(&flat, &["folders", "names"]);
    assert_eq!(open_with(&flat, "folders").unwrap().classes, ["test", "train"]);
    assert_offers(&both("part1/{n}.png", "part2/{n}.png"), &["folders", "names"]);

    let table = [
        "file,animal,place\n".into(),
        rows("{n}.png,{class},indoors\n", true),
        rows("{n}.png,{class},outdoors\n", false),
    ];
    let two_columns = [flat, text("info.csv", table.concat())].concat();
    assert_offers(&two_columns, &["animal", "place"]);
    assert_clean(&two_columns, "animal");

    let sites = both("garden/{class}/{n}.png", "kitchen/{class}/{n}.png");
    assert_offers(&sites, &["folders", "subfolders"]);
    assert_eq!(open_with(&sites, "subfolders").unwrap().classes, CLASSES);
    assert_eq!(open_with(&sites, "folders").unwrap().classes, ["garden", "kitchen"]);

    let labels =
        ["file,label\n".into(), rows("{n}.png,{class}\n", true), rows("{n}.png,{class}\n", false)].concat();
    let disagreeing = [both("garden/{n}.png", "kitchen/{n}.png"), text("labels.csv", labels)].concat();
    assert_offers(&disagreeing, &["label", "folders"]);
    assert_eq!(open_with(&disagreeing, "label").unwrap().classes, CLASSES);
}

#[test]
fn folders_that_names_speak_against_are_noted() {
    let mixed = both("garden/{class}.{n}.png", "kitchen/{class}.{n}.png");
    assert_mentions(&open_with(&mixed, "auto").unwrap().notes.join(" "), &["labels=names"]);
    assert_eq!(open_with(&mixed, "names").unwrap().classes, CLASSES);
}

#[test]
fn splits_may_lie_within_the_classes_and_shares_add_up() {
    assert_clean(&both("{class}/train/{n}.png", "{class}/test/{n}.png"), "auto");
    assert_clean(&both("{class}/{n}.png", "test/{class}/{n}.png"), "auto");
    let mut shared = clean();
    shared[..12]
        .iter_mut()
        .enumerate()
        .for_each(|(at, file)| file.0 = file.0.replace("train/", &format!("train/part{}/", at / 6)));
    assert_clean(&shared, "auto");
}

#[test]
fn a_real_class_stays_one_whatever_it_is_called_or_holds() {
    for classes in [
        ["car", "plane", "train"],
        ["bullet train", "freight train", "tram"],
        ["class_0", "class_1", "class_2"],
        ["A", "a", "docs"],
    ] {
        for inside in ["", "2024/", "{class}_x/"] {
            let mut all = pictures(&format!("{{label}}/{inside}{{n}}.png"), true);
            for (path, _) in all.iter_mut() {
                *path = classes[path[..1].parse::<usize>().unwrap()].to_owned() + &path[1..]
            }
            let folder = Folder::with(&files([("d.zip", make::zip(&all))]));
            assert_eq!(folder.open("d.zip").unwrap().classes, classes, "{inside}");
        }
    }
}

#[test]
fn other_formats_of_pictures_and_zips_give_the_same_pixels() {
    for (train, test) in [("webp", "bmp"), ("tif", "ppm")] {
        let all = both(&format!("train/{{class}}/{{n}}.{train}"), &format!("test/{{class}}/{{n}}.{test}"));
        assert_clean(&all, "auto");
        let (loose, clean) = (Folder::with(&all), Folder::with(&clean()));
        assert!(decoded(&loose.open("").unwrap().train) == decoded(&clean.open("").unwrap().train));
    }
    for zip in [
        &include_bytes!("../../../../tests/goldens/shades-bzip2.zip")[..],
        include_bytes!("../../../../tests/goldens/shades-lzma.zip"),
    ] {
        let data = open_with(&files([("d.zip", zip.into())]), "auto").unwrap();
        assert_eq!((decoded(&data.train).len(), data.skipped.len()), (4, 0));
    }
}

#[test]
fn zip_names_in_a_legacy_code_page_are_read_or_get_a_note() {
    let open = |encoding: &'static encoding_rs::Encoding, classes: [&str; 3]| {
        let names = classes.map(|class| encoding.encode(class).0);
        let filler = "#".repeat(names[0].len() - 1);
        let mut zip = make::zip(&pictures(&format!("{{label}}{filler}/{{n}}.png"), true));
        for (label, name) in names.iter().enumerate() {
            let stand_in = format!("{label}{filler}/");
            while let Some(at) = zip.windows(stand_in.len()).position(|it| it == stand_in.as_bytes()) {
                zip[at..at + name.len()].copy_from_slice(name);
            }
        }
        open_with(&files([("d.zip", zip)]), "auto").unwrap()
    };
    // So few letters leave the code page open.
    for (encoding, classes) in
        [(encoding_rs::GBK, ["狗", "猫", "鸟"]), (encoding_rs::IBM866, ["еж", "ил", "як"])]
    {
        assert_mentions(&open(encoding, classes).notes.join(" "), &["UTF-8"]);
    }
    let read = |encoding, classes: [&str; 3]| assert_eq!(open(encoding, classes).classes, classes);
    read(encoding_rs::GBK, ["小狗", "小猫", "小鸟"]);
    // The second byte of 表 is a backslash.
    read(encoding_rs::SHIFT_JIS, ["イヌ", "ネコ", "表示"]);
}

fn idx(is_training: bool) -> [Vec<u8>; 2] {
    let images = split(is_training);
    let header = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_be_bytes()));
    let (count, shades) =
        (images.len() as u32, images.iter().flat_map(|(number, _)| [*number as u8; 28 * 28]));
    [
        [header(&[2051, count, 28, 28]), shades.collect()].concat(),
        [header(&[2049, count]), images.iter().map(|it| it.1.label as u8).collect()].concat(),
    ]
}

#[test]
fn mnist_opens_once_though_torchvision_keeps_it_twice() {
    let mut all = Files::new();
    for (prefix, contents) in [("train", idx(true)), ("t10k", idx(false))] {
        for (kind, content) in ["images-idx3", "labels-idx1"].into_iter().zip(contents) {
            all.extend([
                (format!("raw/{prefix}-{kind}-ubyte.gz"), make::gzip(&content)),
                (format!("raw/{prefix}-{kind}-ubyte"), content),
            ]);
        }
    }
    let data = open_with(&all, "auto").unwrap();
    assert_eq!((data.train.len(), data.test.len(), data.classes.len()), (12, 6, 3));
    assert!(decoded(&data.test)[1] == Image { label: 1, pixels: vec![51; 3072] });
    assert_mentions(&open_with(&all[..2].into(), "auto").unwrap_err().to_string(), &["labels is missing"]);
}

fn parquet(is_training: bool, names: [&str; 3], label: fn(u32) -> i64) -> Vec<u8> {
    let rows = Vec::from_iter(
        split(is_training).into_iter().map(|(_, it)| (Some(make::png(&it.pixels, 32, 32)), label(it.label))),
    );
    make::parquet_rows(&rows, Some(&names))
}

#[test]
fn parquet_splits_are_matched_by_name_and_nothing_is_doubled_or_missing_in_silence() {
    let (train, test) = (parquet(true, CLASSES, i64::from), parquet(false, CLASSES, i64::from));
    let reversed = parquet(false, ["Dog", "Cat", "Bird"], |label| 2 - i64::from(label));
    assert_clean(
        &files([("pets_train/0.parquet", train.clone()), ("pets_eval/0.parquet", reversed)]),
        "auto",
    );
    let twice = files([
        ("train.parquet", train.clone()),
        ("train (1).parquet", train.clone()),
        ("dev.parquet", test),
    ]);
    assert_mentions(&assert_clean(&twice, "auto").notes.join(" "), &["copies", "train (1).parquet"]);
    let error = open_with(&files([("train-00001-of-00002.parquet", train)]), "auto").unwrap_err();
    assert_mentions(&error.to_string(), &["train-00000-of-00002.parquet is missing"]);
    let [zstd, lz4] = [
        &include_bytes!("../../../../tests/goldens/text-zstd.parquet")[..],
        include_bytes!("../../../../tests/goldens/text-lz4.parquet"),
    ];
    let data =
        open_with(&files([("train.parquet", zstd.into()), ("test.parquet", lz4.into())]), "auto").unwrap();
    assert!(
        data.classes == ["dark", "light"]
            && data.train.labels == [1, 0, 1, 0]
            && decoded(&data.train) == decoded(&data.test)
    );
}

#[test]
fn a_whole_file_that_cannot_be_read_is_unsupported_and_never_damaged() {
    let jpeg = make::jpeg(&[0; 3072], (32, 32), jpeg_encoder::ColorType::Rgb, |_| ());
    let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    let with = |offset: usize, byte| [&jpeg[..frame + offset], &[byte], &jpeg[frame + offset + 1..]].concat();
    let odd = files([
        ("train/cat/a.jpg", with(1, 0xc9)),
        ("train/cat/b.jpg", with(4, 12)),
        ("x.csv.gz", make::gzip(b"a,b")),
    ]);
    let data = assert_clean(&[clean(), odd].concat(), "auto");
    assert!(
        data.skipped.len() == 3 && data.skipped.iter().all(|it| it.reason.contains("not supported")),
        "{:?}",
        data.skipped
    );
    let saved = files([("dataset_info.json", b"{}".into()), ("data-00000-of-00001.arrow", vec![0xff; 64])]);
    assert_mentions(&open_with(&saved, "auto").unwrap_err().to_string(), &["not supported", "to_parquet"]);
}

#[test]
fn orientation_in_xmp_counts_as_it_does_in_exif() {
    let pixels = Vec::from_iter((0..3072).map(|index| if index < 1536 { 0 } else { 255 }));
    let xmp = b"http://ns.adobe.com/xap/1.0/\0<rdf:Description tiff:Orientation=\"3\"/>";
    let turned = make::jpeg(&pixels, (32, 32), jpeg_encoder::ColorType::Rgb, |it| {
        it.add_app_segment(1, xmp.into()).unwrap()
    });
    let mut out = [0; 3072];
    crate::picture::decode(&turned, &mut out).unwrap();
    assert!(out[0] > 250 && out[3071] < 5);
}

#[test]
fn a_balanced_subset_takes_each_class_in_turn() {
    let train = open_with(&clean(), "auto").unwrap().train;
    let labels =
        |is_balanced| Vec::from_iter(train.subset(4, is_balanced).into_iter().map(|at| train.labels[at]));
    assert_eq!((labels(false), labels(true)), (vec![0, 0, 0, 0], vec![0, 1, 2, 0]));
    assert_eq!(train.samples_for_all_classes(), 10);
}

const SPLITS: [[&str; 2]; 7] = [
    ["train", "test"],
    ["Training", "VAL"],
    ["pets_train", "pets_test"],
    ["train-set", "eval"],
    ["seg_train/seg_train", "seg_test/seg_test"],
    ["trainData", "dev"],
    ["train", "validation_v2"],
];

/// Within its split's folder.
fn labelled(source: usize, is_training: bool) -> Files {
    let with_table = |pattern, name, head: &str, row| {
        [pictures(pattern, is_training), text(name, head.to_owned() + &rows(row, is_training))].concat()
    };
    match source {
        0 => pictures(if is_training { "{class}/{n}.png" } else { "{Class}/{n}.png" }, is_training),
        1 => pictures("{class}.{n}.png", is_training),
        2 => with_table("{n}.png", "metadata.csv", "file_name,label\n", "{n}.png,{class}\n"),
        3 if is_training => pictures("{class}/images/{n}.png", true),
        3 => with_table("images/{n}.png", "annotations.txt", "", "{n}.png\t{class}\t0\t0\n"),
        _ => {
            let sidecars = split(is_training)
                .into_iter()
                .map(|it| (filled("s{n}.cls", &it), filled("{label}", &it).into()));
            [pictures("s{n}.png", is_training), sidecars.collect(), text("classes.txt", CLASSES.join("\r\n"))]
                .concat()
        }
    }
}

fn seeded(cases: u32) -> ProptestConfig {
    let cases = std::env::var("FUZZ_CASES").map_or(cases, |cases| cases.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(seeded(300))]
    #[test]
    fn any_container_split_naming_label_source_and_strays_give_the_clean_digest(
        (container, naming, source) in (0..8usize, 0..SPLITS.len(), 0..5usize),
        strays in any::<[bool; 4]>(),
    ) {
        let [train, test] = [0, 1].map(|which| (SPLITS[naming][which], labelled(source, which == 0)));
        let logo = make::png(&[9; 12], 2, 2);
        let all_strays = [("docs/readme.txt", b"Pets.".to_vec()), ("docs/figure.png", logo.clone()), ("logo.png", logo), ("metadata.parquet", include_bytes!("../../../../tests/goldens/no-images.parquet").into())];
        let strays = Files::from_iter(all_strays.into_iter().zip(strays).filter(|it| it.1).map(|((name, bytes), _)| (name.into(), bytes)));
        let whole = [within(train.0, train.1.clone()), within(test.0, test.1.clone()), strays.clone()].concat();
        let packed = |(name, content): &(&str, Files)| (format!("{}.zip", name.split('/').next().unwrap()), make::zip(content));
        let all = match container {
            0 => whole,
            1 => files([("pets.zip", make::zip(&whole))]),
            2 => files([("pets.tar.gz", make::gzip(&make::tar(&within("v1/pets", whole))))]),
            3 => files([("pets.zip", make::zip(&whole)), ("pets (1).zip", make::zip(&whole))]),
            4 => [files([("pets.zip", make::zip(&whole))]), within("pets", whole)].concat(),
            5 => [vec![packed(&train), packed(&test)], strays].concat(),
            6 => [within(train.0, train.1), vec![packed(&test)], strays].concat(),
            _ => [0, 1].map(|part| (format!("pets-00{part}.zip"), make::zip(&within("pets", whole.iter().skip(part).step_by(2).cloned().collect())))).into(),
        };
        assert_clean(&all, "auto");
    }

    #[test]
    fn no_damage_to_a_table_an_idx_file_or_a_picture_is_worse_than_a_refusal(
        victim in 0..7usize,
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..5),
    ) {
        let [images, labels] = idx(false);
        let mut all = match victim {
            0 => labelled(2, true).into_iter().rev().collect(),
            1 => files([("a-images-idx3-ubyte", images), ("a-labels-idx1-ubyte", labels)]),
            2 => files([("train.parquet", include_bytes!("../../../../tests/goldens/text-zstd.parquet").into())]),
            _ => pictures(&format!("{{class}}/{{n}}.{}", ["webp", "bmp", "tif", "ppm"][victim - 3]), false),
        };
        for (at, byte) in edits {
            let reach = if victim < 3 && victim != 1 { all[0].1.len() } else { 40 };
            all[0].1[at.index(reach)] = byte;
        }
        if let Err(error) = open_with(&all, "auto") {
            prop_assert!(victim == 2 || !error.to_string().contains("reader stopped"), "{error}");
        }
    }
}
