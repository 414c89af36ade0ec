//! Damaged files are refused by name and cause, and never panic or hang the reader.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::Folder;
use super::make::{self, Files, files, within};

fn containers() -> Files {
    let images = make::images(4, 1);
    let batches = files([("data_batch_1.bin", make::binary(&images))]);
    let mut pictures = make::class_folders(&images);
    pictures[0].1 = make::jpeg(&images[0].pixels, (32, 32), jpeg_encoder::ColorType::Rgb, |_| ());
    pictures[1].1 = make::jpeg(&images[1].pixels, (32, 32), jpeg_encoder::ColorType::Rgb, |jpeg| {
        jpeg.set_progressive(true)
    });
    files([
        ("data_batch_1.bin", make::binary(&images)),
        ("data_batch_1", make::pickle(&images, "labels")),
        ("train.parquet", make::parquet(&images)),
        ("batches.tar.gz", make::gzip(&make::tar(&batches))),
        ("batches.zip", make::zip(&batches)),
        ("pictures.tar", make::tar(&pictures)),
        ("pictures.tar.gz", make::gzip(&make::tar(&pictures))),
        ("pictures.zip", make::zip(&pictures)),
    ])
}

#[test]
fn a_cut_off_file_is_refused() {
    for (name, content) in containers() {
        let folder = Folder::with(&files([(&name, content[..content.len() * 3 / 5].into())]));
        folder.refuses(&name, &[&name, "cut off"]);
    }
    let (name, archive) = &containers()[3];
    Folder::with(&files([(name, archive[..archive.len() - 2].into())])).refuses(name, &[name, "cut off"]);
}

#[test]
fn what_a_failed_download_leaves_is_recognised() {
    let leftovers = [
        ("\n<!DOCTYPE html><html><body>404</body></html>", "web page (HTML)"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("", "empty"),
    ];
    for (name, _) in containers() {
        for (content, cause) in leftovers {
            Folder::with(&files([(&name, content.into())])).refuses("", &[&name, cause]);
        }
    }
}

#[test]
fn one_bad_batch_among_good_ones_is_not_passed_over() {
    let [binary, python, parquet, _] = make::forms(&make::images(4, 1), &make::images(2, 2));
    for mut form in [binary, python, parquet] {
        form[2].1 = b"<html>".into();
        let folder = Folder::with(
            &[files([("d.tgz", make::gzip(&make::tar(&form)))]), within("d", form.clone())].concat(),
        );
        folder.refuses("d", &[&form[2].0, "web page"]);
        folder.refuses("d.tgz", &[&form[2].0, "web page"]);
    }
}

#[test]
fn a_label_out_of_range_is_refused_with_its_image_number() {
    let mut images = make::images(4, 1);
    images[2].label = 10;
    let forms = [
        ("data_batch_1.bin", make::binary(&images)),
        ("data_batch_1", make::pickle(&images, "labels")),
        ("train.parquet", make::parquet(&images)),
    ];
    for (name, content) in forms {
        Folder::with(&files([(name, content)])).refuses(name, &[name, "image 3 has label 10", "0 to 9"]);
    }
}

#[test]
fn an_archive_that_claims_too_much_is_refused_from_its_header() {
    for (bytes, words) in [(9_000_000_000, "limit is 8000 MB"), (3073 * 1_000_000, "limit is 2000 MB")] {
        let mut header = tar::Header::new_gnu();
        header.set_path("data_batch_1.bin").unwrap();
        header.set_size(bytes);
        header.set_cksum();
        let archive = make::gzip(&[header.as_bytes(), &[0; 4096][..]].concat());
        Folder::with(&files([("big.tar.gz", archive)])).refuses("big.tar.gz", &["big.tar.gz", words]);
    }
}

#[test]
fn an_unsupported_archive_is_named_as_such() {
    Folder::with(&files([("x.7z", b"7z\xbc\xaf\x27\x1c".into())]))
        .refuses("x.7z", &["x.7z: 7z archives", "Unpack"]);
}

#[derive(Clone, Debug)]
enum Damage {
    /// Near the start, where headers are.
    Head(usize, u8),
    /// Near the end, where zip and parquet have their tables.
    Tail(usize, u8),
    Anywhere(Index, u8),
    Cut(Index),
}

fn damage() -> impl Strategy<Value = Damage> {
    prop_oneof![
        3 => (0..700usize, any::<u8>()).prop_map(|(offset, byte)| Damage::Head(offset, byte)),
        3 => (0..700usize, any::<u8>()).prop_map(|(offset, byte)| Damage::Tail(offset, byte)),
        3 => any::<(Index, u8)>().prop_map(|(offset, byte)| Damage::Anywhere(offset, byte)),
        1 => any::<Index>().prop_map(Damage::Cut),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    /// A panic in the reader comes back as "the reader stopped".
    #[test]
    fn a_damaged_file_is_refused_by_name_or_gives_images_that_decode(harms in prop::collection::vec(damage(), 1..5)) {
        for (name, mut content) in containers() {
            for damage in &harms {
                let len = content.len();
                match *damage {
                    Damage::Head(offset, byte) => content[offset % len] = byte,
                    Damage::Tail(offset, byte) => content[len - 1 - offset % len] = byte,
                    Damage::Anywhere(offset, byte) => content[offset.index(len)] = byte,
                    Damage::Cut(offset) => content.truncate(offset.index(len) + 1),
                }
            }
            let folder = Folder::with(&files([(&name, content)]));
            match folder.open(&name) {
                Ok(data) => {
                    prop_assert!(data.train.records.iter().all(|record| record.pixels().is_ok()), "{name}");
                    prop_assert!(data.train.labels.iter().all(|&label| (label as usize) < data.classes.len()));
                }
                Err(error) => {
                    let message = error.to_string();
                    prop_assert!(message.contains(&name) && !message.contains("the reader stopped"), "{name}: {message}");
                }
            }
        }
    }
}
