//! Writes small data sets in every format.

use std::io::{Cursor, Write};
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, Int64Type};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::CIFAR10_CLASSES;
use crate::IMAGE_LEN;

pub type Files = Vec<(String, Vec<u8>)>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Image {
    pub label: u32,
    pub pixels: Vec<u8>,
}

pub fn files<const N: usize>(files: [(&str, Vec<u8>); N]) -> Files {
    files.into_iter().map(|(name, content)| (name.into(), content)).collect()
}

pub fn within(folder: &str, files: Files) -> Files {
    files.into_iter().map(|(name, content)| (format!("{folder}/{name}"), content)).collect()
}

/// Noise, labelled 0 to 9 in turn.
pub fn images(count: u32, seed: u64) -> Vec<Image> {
    let mut rng = Pcg32::seed_from_u64(seed);
    (0..count)
        .map(|index| Image { label: index % 10, pixels: (0..IMAGE_LEN).map(|_| rng.random()).collect() })
        .collect()
}

fn planar(image: &Image) -> impl Iterator<Item = u8> {
    (0..3).flat_map(|channel| image.pixels.iter().copied().skip(channel).step_by(3))
}

pub fn binary(images: &[Image]) -> Vec<u8> {
    images.iter().flat_map(|image| [image.label as u8].into_iter().chain(planar(image))).collect()
}

pub fn binary100(images: &[Image]) -> Vec<u8> {
    images.iter().flat_map(|image| [19, image.label as u8].into_iter().chain(planar(image))).collect()
}

fn pickled_text(text: &str) -> Vec<u8> {
    [&[b'U', text.len() as u8], text.as_bytes()].concat()
}

/// The opcodes that Python 2 and NumPy wrote for the official files.
pub fn pickle(images: &[Image], labels_key: &str) -> Vec<u8> {
    let pixels: Vec<u8> = images.iter().flat_map(planar).collect();
    let labels: Vec<u8> = images.iter().flat_map(|image| [b'K', image.label as u8]).collect();
    [
        &b"\x80\x02}(U\x04datacnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\0\x85U\x01b\x87R(K\x01K"[..],
        &[images.len() as u8],
        b"M\0\x0c\x86cnumpy\ndtype\nU\x02u1K\0K\x01\x87R(K\x03U\x01|NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\0tb\x89T",
        &(pixels.len() as u32).to_le_bytes(),
        &pixels,
        b"tb",
        &pickled_text(labels_key),
        b"](",
        &labels,
        b"eu.",
    ]
    .concat()
}

pub fn pickled_names(key: &str, names: &[impl AsRef<str>]) -> Vec<u8> {
    let names: Vec<u8> = names.iter().flat_map(|name| pickled_text(name.as_ref())).collect();
    [&b"\x80\x02}("[..], &pickled_text(key), b"](", &names, b"eu."].concat()
}

pub fn png(pixels: &[u8], width: u32, height: u32) -> Vec<u8> {
    png_with(pixels, png::Info::with_size(width, height), png::ColorType::Rgb)
}

pub fn png_with(data: &[u8], mut info: png::Info<'_>, color: png::ColorType) -> Vec<u8> {
    let mut file = Vec::new();
    info.color_type = color;
    png::Encoder::with_info(&mut file, info).unwrap().write_header().unwrap().write_image_data(data).unwrap();
    file
}

pub fn jpeg(
    pixels: &[u8],
    (width, height): (u16, u16),
    color: jpeg_encoder::ColorType,
    adjust: impl FnOnce(&mut jpeg_encoder::Encoder<&mut Vec<u8>>),
) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, 100);
    adjust(&mut encoder);
    encoder.encode(pixels, width, height, color).unwrap();
    file
}

pub fn heic() -> Vec<u8> {
    b"\0\0\0\x18ftypheic\0\0\0\0mif1heic".into()
}

pub fn class_folders(images: &[Image]) -> Files {
    let file = |(index, image): (usize, &Image)| {
        (format!("{}/{index:03}.png", CIFAR10_CLASSES[image.label as usize]), png(&image.pixels, 32, 32))
    };
    images.iter().enumerate().map(file).collect()
}

/// Rows of an encoded picture, if any, and a label.
pub fn parquet_rows(rows: &[(Option<Vec<u8>>, i64)], names: Option<&[&str]>) -> Vec<u8> {
    let schema = "message rows { optional group img { optional binary bytes; } required int64 label; }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let metadata = names.map(|names| {
        let json =
            serde_json::json!({"info": {"features": {"label": {"names": names, "_type": "ClassLabel"}}}});
        vec![KeyValue::new("huggingface".into(), json.to_string())]
    });
    let properties =
        WriterProperties::builder().set_compression(Compression::SNAPPY).set_key_value_metadata(metadata);
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::new(properties.build())).unwrap();
    for rows in rows.chunks(7) {
        let mut group = writer.next_row_group().unwrap();
        let pictures: Vec<ByteArray> = rows.iter().filter_map(|row| row.0.clone().map(Into::into)).collect();
        let levels: Vec<i16> = rows.iter().map(|row| if row.0.is_some() { 2 } else { 1 }).collect();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(&pictures, Some(&levels), None).unwrap();
        column.close().unwrap();
        let labels: Vec<i64> = rows.iter().map(|row| row.1).collect();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<Int64Type>().write_batch(&labels, None, None).unwrap();
        column.close().unwrap();
        group.close().unwrap();
    }
    writer.into_inner().unwrap()
}

pub fn parquet(images: &[Image]) -> Vec<u8> {
    let rows: Vec<_> =
        images.iter().map(|image| (Some(png(&image.pixels, 32, 32)), image.label.into())).collect();
    parquet_rows(&rows, Some(&CIFAR10_CLASSES))
}

pub fn tar(files: &Files) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_entry_type(if name.ends_with('/') {
            tar::EntryType::Directory
        } else {
            tar::EntryType::Regular
        });
        archive.append_data(&mut header, name, &content[..]).unwrap();
    }
    archive.into_inner().unwrap()
}

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

/// Every other member is compressed.
pub fn zip(files: &Files) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let methods = [zip::CompressionMethod::Deflated, zip::CompressionMethod::Stored];
    for ((name, content), method) in files.iter().zip(methods.into_iter().cycle()) {
        archive
            .start_file(name, zip::write::SimpleFileOptions::default().compression_method(method))
            .unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The same images in each of the four formats.
pub fn forms(train: &[Image], test: &[Image]) -> [Files; 4] {
    let (first, second) = train.split_at(train.len() / 2);
    [
        files([
            ("batches.meta.txt", (CIFAR10_CLASSES.join("\n") + "\n\n").into()),
            ("data_batch_1.bin", binary(first)),
            ("data_batch_2.bin", binary(second)),
            ("test_batch.bin", binary(test)),
            ("readme.html", b"<html>".into()),
        ]),
        files([
            ("batches.meta", pickled_names("label_names", &CIFAR10_CLASSES)),
            ("data_batch_2", pickle(second, "labels")),
            ("data_batch_1", pickle(first, "labels")),
            ("test_batch", pickle(test, "labels")),
        ]),
        files([
            ("test-00000-of-00001.parquet", parquet(test)),
            ("train-00000-of-00002.parquet", parquet(first)),
            ("train-00001-of-00002.parquet", parquet(second)),
        ]),
        [within("train", class_folders(train)), within("test", class_folders(test))].concat(),
    ]
}
