//! Folders of pictures as people really arrange them.

use super::make::{self, Files, files, within};
use super::{Folder, assert_mentions, decoded};
use crate::Dataset;

/// A picture under each name, all one shade: its position in the list.
fn pictures(names: &[&str]) -> Files {
    (0..).zip(names).map(|(shade, name)| (name.to_string(), make::png(&[shade; 12], 2, 2))).collect()
}

fn shades(split: &crate::Split) -> Vec<u8> {
    decoded(split).iter().map(|image| image.pixels[0]).collect()
}

/// Opens the files loose and zipped, which must agree.
fn open(files: Files) -> (Dataset, Folder) {
    let folder = Folder::with(&[make::files([("d.zip", make::zip(&files))]), within("d", files)].concat());
    let (loose, zipped) = (folder.open("d").unwrap(), folder.open("d.zip").unwrap());
    assert!(decoded(&loose.train) == decoded(&zipped.train) && decoded(&loose.test) == decoded(&zipped.test));
    assert_eq!((&loose.classes, loose.skipped.len()), (&zipped.classes, zipped.skipped.len()));
    (loose, folder)
}

#[test]
fn splits_are_found_under_their_usual_names() {
    let layouts = [
        ("Train", "VAL"),
        ("x/y/train", "x/y/Test"),
        ("seg_train/seg_train", "seg_test/seg_test"),
        ("training_set", "valid"),
    ];
    for (train, test) in layouts {
        let names = [format!("{train}/a/1.PNG"), format!("{train}/b/1.JPG"), format!("{test}/b/1.png")];
        let (data, _folder) = open(pictures(&names.each_ref().map(String::as_str)));
        assert_eq!(
            (shades(&data.train), shades(&data.test), data.test.labels),
            (vec![0, 1], vec![2], vec![1])
        );
    }
}

#[test]
fn test_is_preferred_to_val_unless_it_has_no_labels() {
    let (data, _folder) = open(pictures(&["train/a/1.png", "train/b/1.png", "val/a/1.png", "test/a/1.png"]));
    assert_eq!(shades(&data.test), [3]);
    assert_mentions(&data.notes[0], &["1 validation image is not used"]);
    let (data, _folder) = open(pictures(&["train/a/1.png", "train/b/1.png", "val/a/1.png", "test/1.png"]));
    assert_eq!((shades(&data.test), &*data.skipped[0].file), (vec![2], "d/test/1.png"));
}

#[test]
fn a_zip_for_each_split_adds_up() {
    let train = make::zip(&pictures(&["train/a/1.png", "train/b/1.png"]));
    let folder =
        Folder::with(&files([("d/train.zip", train), ("d/test.zip", make::zip(&pictures(&["b/1.png"])))]));
    let data = folder.open("d").unwrap();
    assert_eq!((data.train.labels, data.test.labels), (vec![0, 1], vec![1]));
}

#[test]
fn a_class_may_be_called_train() {
    let (data, _folder) = open(pictures(&["bus/1.png", "test/1.png", "train/1.png"]));
    assert_eq!(data.classes, ["bus", "test", "train"]);
}

#[test]
fn classes_and_files_are_sorted_as_image_folder_sorts_them() {
    let names = [
        "10/1.png",
        "9/1.png",
        "Zebra/1.png",
        "a/10.png",
        "a/2.png",
        "a/0/1.png",
        "a b/1.png",
        "é/1.png",
        "猫/ねこ.png",
    ];
    let (data, _folder) = open(pictures(&names));
    assert_eq!(data.classes, ["10", "9", "Zebra", "a", "a b", "é", "猫"]);
    assert_eq!(shades(&data.train), [0, 1, 2, 3, 4, 5, 6, 7, 8]);
}

#[test]
fn with_no_split_the_same_tenth_of_each_class_is_held_out() {
    let images = make::images(200, 1);
    let (data, _folder) = open(make::class_folders(&images));
    assert_eq!(data.test.labels, (0..20).map(|index| index / 2).collect::<Vec<_>>());
    assert_mentions(&data.notes[0], &["seeded tenth (20 of 200)"]);
    let (mut all, mut images) = ([decoded(&data.train), decoded(&data.test)].concat(), images);
    all.sort();
    images.sort();
    assert!(all == images);
}

#[test]
fn clutter_is_ignored_and_every_other_unused_file_is_named() {
    let clutter =
        ["a/._1.png", "__MACOSX/a/1.png", ".git/1.png", "a/.thumbs/1.png", "a/Thumbs.db", ".DS_Store"];
    let mut cut_off = make::png(&make::images(1, 1)[0].pixels, 32, 32);
    cut_off.truncate(2000);
    let unusable = files([
        ("a/cut.png", cut_off),
        ("a/empty.jpg", vec![]),
        ("b/IMG.HEIC", make::heic()),
        ("b/notes.txt", b"hi".into()),
    ]);
    let usable = pictures(&["a/1.png", "b/no extension", "stray.png"]);
    let (data, _folder) = open([pictures(&clutter), unusable, usable].concat());
    assert_eq!((data.train.len(), data.classes), (2, vec!["a".into(), "b".into()]));
    let skipped: Vec<_> =
        data.skipped.iter().map(|skipped| format!("{}: {}", skipped.file, skipped.reason)).collect();
    let expected = [
        "d/stray.png: it is not in a class",
        "d/a/cut.png: the PNG is damaged",
        "d/a/empty.jpg: the file is empty",
        "d/b/IMG.HEIC: HEIC",
        "d/b/notes.txt: it is not",
    ];
    assert_eq!(skipped.len(), expected.len());
    skipped.iter().zip(expected).for_each(|(line, start)| assert_mentions(line, &[start]));
}

#[test]
fn an_empty_class_is_refused_by_name() {
    let refuses = |extra: Files, words: &[&str]| {
        let all = [pictures(&["train/a/1.png", "train/b/1.png"]), extra].concat();
        let folder = Folder::with(&[files([("d.zip", make::zip(&all))]), within("d", all)].concat());
        folder.refuses("d", words);
        folder.refuses("d.zip", words);
    };
    refuses(files([("train/c/", vec![])]), &["train/c", "empty"]);
    refuses(files([("train/c/1.heic", make::heic())]), &["train/c", "empty", "1.heic: HEIC"]);
    refuses(pictures(&["test/a/1.png", "test/c/1.png"]), &["test/c/1.png", "empty", "train/c"]);
}

#[test]
fn pictures_with_no_class_folders_are_refused_with_the_way_out() {
    let folder = Folder::with(
        &[pictures(&["d/1.png", "d/2.png"]), files([("e/", vec![]), ("x.heic", make::heic())])].concat(),
    );
    folder.refuses("d", &["d: put the images in a folder for each class"]);
    folder.refuses("e", &["e: no data found"]);
    folder.refuses("x.heic", &["x.heic: HEIC"]);
}

#[test]
fn pictures_stay_in_their_files_and_one_that_goes_is_named() {
    let (data, folder) = open(pictures(&["a/1.png", "b/1.png"]));
    assert_eq!(data.counts().in_files, 2);
    std::fs::remove_file(folder.path().join("d/b/1.png")).unwrap();
    assert_mentions(&data.train.records[1].read().unwrap_err().to_string(), &["d/b/1.png", "no such file"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_a_loop_or_a_broken_one_is_named() {
    let folder = Folder::with(&pictures(&["d/a/1.png", "elsewhere/1.png"]));
    for (target, link) in [("elsewhere", "d/b"), ("d", "d/a/loop"), ("gone", "d/a/2.png")] {
        std::os::unix::fs::symlink(folder.path().join(target), folder.path().join(link)).unwrap();
    }
    let data = folder.open("d").unwrap();
    assert_eq!(shades(&data.train), [0, 1]);
    assert_eq!(
        data.skipped.iter().map(|skipped| &skipped.file).collect::<Vec<_>>(),
        ["d/a/2.png", "d/a/loop"]
    );
}
