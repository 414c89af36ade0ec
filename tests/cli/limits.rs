//! Data beyond the limits is refused before the memory is spent: the program is given less than it would take.

use std::io::{Cursor, Write};
use std::process::Command;

use bytes::Bytes;
use parquet::file::metadata::{ParquetMetaDataBuilder, ParquetMetaDataReader, ParquetMetaDataWriter};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::Folder;

const MEMORY_KB: u32 = 250_000;

/// All that `loaderlab data` says of a folder with these files, and whether it opened.
fn open_under_cap(files: &[(&str, &[u8])]) -> (bool, String) {
    let folder = Folder::new();
    for (name, content) in files {
        folder.write(name, content);
    }
    let output = Command::new("sh")
        .args([
            "-c",
            &format!("ulimit -d {MEMORY_KB} && exec \"$0\" data ."),
            env!("CARGO_BIN_EXE_loaderlab"),
        ])
        .current_dir(&folder.0)
        .env("LANGUAGE", "en")
        .output()
        .unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{}: {said}", output.status);
    (output.status.success(), Vec::from_iter(said.split_whitespace()).join(" "))
}

#[track_caller]
fn assert_refused(files: &[(&str, &[u8])], cause: &str) {
    let (has_opened, said) = open_under_cap(files);
    assert!(!has_opened && said.contains(cause), "{said}");
}

/// Beside two classes that open.
#[track_caller]
fn assert_skipped(name: &str, content: &[u8], cause: &str) {
    let (has_opened, said) =
        open_under_cap(&[("cat/a.pgm", b"P5 1 1 255 a"), ("dog/b.pgm", b"P5 1 1 255 b"), (name, content)]);
    assert!(has_opened && said.contains(name) && said.contains(cause), "{name}: {said}");
}

/// The starts of square RGB pictures.
fn headers(side: u32) -> [(&'static str, Vec<u8>); 4] {
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let tags = [(256, side), (257, side), (258, 8), (262, 2), (273, 8), (277, 3), (279, side * side * 3)];
    let tags = tags.map(|(tag, value)| words(&[tag | 4 << 16, 1, value])).concat();
    let webp_size = (side - 1) | (side - 1) << 14;
    [
        ("cat/big.ppm", format!("P6 {side} {side} 255 ").into()),
        ("cat/big.bmp", [b"BM", &words(&[54, 0, 54, 40, side, side, 1 | 24 << 16])[..], &[0; 24]].concat()),
        ("cat/big.tif", [b"II*\0\x08\0\0\0\x07\0", &tags[..], &[0; 4]].concat()),
        (
            "cat/big.webp",
            [b"RIFF\x18\0\0\0WEBPVP8L\x0c\0\0\0\x2f", &words(&[webp_size])[..], &[0; 7]].concat(),
        ),
    ]
}

#[test]
fn a_picture_of_too_many_pixels_or_bytes_is_skipped() {
    for (side, cause) in [(16_200, "256 megapixels"), (15_000, "512 MB")] {
        headers(side).iter().for_each(|(name, header)| assert_skipped(name, header, cause));
    }
}

#[test]
fn an_idx_file_of_too_many_images_or_bytes_is_refused() {
    for (sizes, cause) in [([3_000_000, 28, 28], "2000000 files"), ([1000, 4096, 4096], "8000 MB")] {
        let header = [[2051].as_slice(), &sizes].concat().into_iter().flat_map(u32::to_be_bytes);
        assert_refused(&[("train-images-idx3-ubyte", &Vec::from_iter(header))], cause);
    }
}

#[test]
fn a_table_of_too_many_bytes_or_cells_or_too_long_a_line_is_skipped() {
    let row = format!("a.pgm{}\n", ",x".repeat(99));
    assert_skipped("labels.csv", row.repeat(500_000).as_bytes(), "100 MB");
    assert_skipped("labels.csv", row.repeat(201_000).as_bytes(), "20 million cells");
    assert_skipped("labels.csv", format!("a.pgm,{}", "x".repeat(2 << 20)).as_bytes(), "1 MB a line");
}

/// With `word` at `offset` from where `mark` first is.
fn patched(zip: &[u8], mark: &[u8], offset: usize, word: u32) -> Vec<u8> {
    let at = zip.windows(mark.len()).position(|it| it == mark).unwrap() + offset;
    [&zip[..at], &word.to_le_bytes(), &zip[at + 4..]].concat()
}

#[test]
fn a_zip_member_that_unpacks_to_too_much_is_skipped() {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let bzip2 = SimpleFileOptions::default().compression_method(CompressionMethod::Bzip2);
    zip.start_file("big.pgm", bzip2).unwrap();
    zip.write_all(&[&b"P5 300 300 255 "[..], &[0; 90_000]].concat()).unwrap();
    let zip = patched(zip.finish().unwrap().get_ref(), b"PK\x01\x02", 24, 600_000_000);
    assert_skipped("cat/more.zip", &zip, "500 MB");
}

#[test]
fn an_lzma_dictionary_is_no_larger_than_its_member() {
    let zip = patched(include_bytes!("../goldens/shades-lzma.zip"), b"\x05\0\x5d", 3, 1 << 30);
    let (has_opened, said) = open_under_cap(&[("d.zip", &zip)]);
    assert!(has_opened && said.contains("4 training"), "{said}");
}

#[test]
fn a_parquet_file_that_unpacks_to_too_much_is_refused() {
    for file in
        [&include_bytes!("../goldens/text-zstd.parquet")[..], include_bytes!("../goldens/text-lz4.parquet")]
    {
        let metadata = ParquetMetaDataReader::new().parse_and_finish(&Bytes::from_static(file)).unwrap();
        let mut group = metadata.row_group(0).clone();
        let images = &mut group.columns_mut()[0];
        *images = images.clone().into_builder().set_total_uncompressed_size(9_000_000_000).build().unwrap();
        let metadata = ParquetMetaDataBuilder::from(metadata).set_row_groups(vec![group]).build();
        // The last footer is the one that counts.
        let mut file = file.to_vec();
        ParquetMetaDataWriter::new(&mut file, &metadata).finish().unwrap();
        assert_refused(&[("train.parquet", &file)], "8000 MB");
    }
}
