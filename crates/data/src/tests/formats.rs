//! Every format gives the same images, and batch files are checked against each other.

use futures::executor::block_on;

use super::make::{self, files, within};
use super::{Folder, assert_mentions, decoded};
use crate::{CIFAR10_CLASSES, Format};

#[test]
fn every_format_in_every_container_gives_the_same_images_and_digest() {
    let (train, test) = (make::images(20, 1), make::images(10, 2));
    let formats = [Format::CifarBinary, Format::CifarPython, Format::Parquet, Format::Images];
    let mut digests = Vec::new();
    for (form, format) in make::forms(&train, &test).into_iter().zip(formats) {
        let form = within("set", form);
        // The archives' names say nothing, or lie.
        let archives = [
            ("a/x", make::zip(&form)),
            ("b/x.zip", make::gzip(&make::tar(&form))),
            ("c/x", make::tar(&form)),
        ];
        let folder = Folder::with(&[files(archives), within("parent", form)].concat());
        for name in ["parent/set", "parent", "a/x", "b/x.zip", "b", "c/x"] {
            let data = folder.open(name).unwrap();
            let mut expected = train.clone();
            if format == Format::Images {
                expected.sort_by_key(|image| image.label);
            }
            assert!(decoded(&data.train) == expected && decoded(&data.test) == test, "{format:?} in {name}");
            assert_eq!((data.format, data.skipped), (format, vec![]));
            assert_eq!(data.classes, CIFAR10_CLASSES);
            digests.push(data.digest.unwrap());
        }
    }
    digests.dedup();
    assert_eq!(digests.len(), 1);
}

#[test]
fn the_digest_changes_with_a_pixel_a_label_or_the_split() {
    let digest = |train: &[make::Image], test: &[make::Image]| {
        let batches =
            files([("data_batch_1.bin", make::binary(train)), ("test_batch.bin", make::binary(test))]);
        Folder::with(&batches).open("").unwrap().digest.unwrap()
    };
    let [images, mut repainted, mut relabelled] = [(); 3].map(|()| make::images(4, 1));
    repainted[0].pixels[3071] ^= 1;
    (relabelled[0].label, relabelled[1].label) = (1, 0);
    let original = digest(&images[..2], &images[2..]);
    assert_ne!(original, digest(&repainted[..2], &images[2..]));
    assert_ne!(original, digest(&relabelled[..2], &images[2..]));
    assert_ne!(original, digest(&images[..3], &images[3..]));
}

#[test]
fn cifar_100_uses_its_fine_labels() {
    let mut images = make::images(12, 1);
    images[3].label = 99;
    let names: Vec<_> = (0..100).map(|label| format!("fine {label}")).collect();
    let folder = Folder::with(&files([
        ("bin/train.bin", make::binary100(&images)),
        ("bin/test.bin", make::binary100(&images[..5])),
        ("bin/fine_label_names.txt", names.join("\n").into()),
        ("bin/coarse_label_names.txt", b"coarse".into()),
        ("py/train", make::pickle(&images, "fine_labels")),
        ("py/test", make::pickle(&images[..5], "fine_labels")),
        ("py/meta", make::pickled_names("fine_label_names", &names)),
    ]));
    for name in ["bin", "py"] {
        let data = folder.open(name).unwrap();
        assert_eq!((&*data.name, &data.classes), ("CIFAR-100", &names));
        assert!(decoded(&data.train) == images && decoded(&data.test) == images[..5]);
    }
}

#[test]
fn a_folder_with_the_same_data_twice_opens_one_and_says_so() {
    let [_, python, ..] = make::forms(&make::images(20, 1), &make::images(10, 2));
    let python = within("cifar-10-batches-py", python);
    let archive = files([("cifar-10-python.tar.gz", make::gzip(&make::tar(&python)))]);
    let data = Folder::with(&within("data", [python, archive].concat())).open("data").unwrap();
    assert_eq!(data.train.len(), 20);
    assert_eq!(
        data.notes[0],
        "Opened data/cifar-10-batches-py, and passed over data/cifar-10-python.tar.gz."
    );
}

#[test]
fn a_pickle_that_would_run_a_command_does_not() {
    let folder = Folder::with(&Vec::new());
    let witness = folder.path().join("ran");
    let call = format!("}}(Vdata\ncos\nsystem\n(Vtouch {}\ntRu.", witness.display());
    std::fs::write(folder.path().join("data_batch_1"), [b"\x80\x02", call.as_bytes()].concat()).unwrap();
    folder.refuses("data_batch_1", &["data_batch_1", "not a CIFAR batch"]);
    assert!(!witness.exists());
}

#[test]
fn class_names_are_read_however_an_editor_saved_them() {
    let utf16 = "\u{feff}café\r\nb\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for names in ["\u{feff}café \r\n\r\nb".into(), "café\rb\r".into(), b"caf\xe9\nb\n".to_vec(), utf16] {
        let batch = make::binary(&make::images(2, 1));
        let folder = Folder::with(&files([("data_batch_1.bin", batch), ("batches.meta.txt", names)]));
        assert_eq!(folder.open("").unwrap().classes, ["café", "b"]);
    }
}

#[test]
fn a_gap_among_the_batches_is_refused_and_a_short_set_is_noted() {
    let batch = || make::binary(&make::images(20, 1));
    let folder = Folder::with(&files([("d/data_batch_1.bin", batch()), ("d/data_batch_3.bin", batch())]));
    folder.refuses("d", &["d/data_batch_2.bin is missing"]);
    let data = folder.open("d/data_batch_1.bin").unwrap();
    assert_eq!((data.train.len(), data.test.len()), (18, 2));
    assert_mentions(&data.notes.join(" "), &["Missing: data_batch_2.bin", "tenth (2 of 20)"]);
    folder.refuses("nowhere", &["nowhere", "no such file"]);
}

#[test]
fn parquet_names_its_bad_rows_and_passes_over_a_split_with_no_labels() {
    let picture = || Some(make::png(&make::images(1, 1)[0].pixels, 32, 32));
    let train = [(picture(), 0), (None, 0), (Some(make::heic()), 1), (picture(), 2)];
    let folder = Folder::with(&files([
        ("d/train/0.parquet", make::parquet_rows(&train, None)),
        ("d/test/0.parquet", make::parquet_rows(&[(picture(), -1)], None)),
        ("d/validation/0.parquet", make::parquet_rows(&[(picture(), 1)], None)),
    ]));
    let data = folder.open("d").unwrap();
    assert_eq!((data.train.labels, data.test.labels), (vec![0, 2], vec![1]));
    assert_eq!(data.classes, ["0", "1", "2"]);
    let skipped: Vec<_> = data.skipped.iter().map(|skipped| &skipped.file).collect();
    assert_eq!(skipped, ["d/test/0.parquet", "d/train/0.parquet, row 2", "d/train/0.parquet, row 3"]);
}

#[test]
fn the_overview_counts_each_class_and_shows_its_first_images() {
    let images = make::images(95, 1);
    let batches =
        files([("data_batch_1.bin", make::binary(&images)), ("test_batch.bin", make::binary(&images[..3]))]);
    let overview = block_on(Folder::with(&batches).open("").unwrap().overview());
    let bird = &overview.classes[2];
    assert_eq!((&*bird.name, bird.train, bird.test, bird.thumbnails.len()), ("bird", 10, 1, 4));
    assert!(bird.thumbnails[1] == images[12].pixels);
    assert_eq!(
        (overview.classes[9].train, overview.classes[9].test, overview.stored_bytes),
        (9, 0, 98 * 3072)
    );
}

#[test]
fn a_list_of_classes_that_starts_like_a_picture_is_still_a_list() {
    let batch = make::binary(&make::images(2, 1));
    for first in ["BMW saloon car", "GIFT box"] {
        let list = format!("{first}\nother\n");
        let folder =
            Folder::with(&files([("data_batch_1.bin", batch.clone()), ("batches.meta.txt", list.into())]));
        assert_eq!(folder.open("").unwrap().classes, [first, "other"]);
    }
}
