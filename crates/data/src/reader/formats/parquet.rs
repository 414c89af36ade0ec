//! Hugging Face's image parquet: a column of encoded pictures, and one of labels. Those are text, or numbers
//! whose names are JSON in the file's metadata.

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use parquet::basic::{Compression, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::SchemaDescriptor;

use super::{pictures, zstd_pages};
use crate::error::{Error, Result};
use crate::limits;
use crate::reader::found::{BatchFile, Family, Labels, UNLABELLED};
use crate::reader::kind::Kind;
use crate::reader::member::Member;
use crate::reader::scan::{Activity, Scan};
use crate::reader::stream::Stream;

const ROWS_PER_READ: usize = 64;
/// In order of preference.
const LABEL_COLUMNS: [&str; 6] = ["label", "labels", "fine_label", "class", "target", "category"];

pub async fn read(mut member: Member<'_>, scan: &mut Scan<'_>) -> Result<()> {
    match member.range.clone().filter(|range| range.inflated_len.is_none()) {
        Some(range) => {
            read_from(Chunks(Mutex::new(scan.stream(range, Bytes::new()))), member.path, scan).await
        }
        None => read_from(member.take_all()?, member.path, scan).await,
    }
}

async fn read_from(chunks: impl ChunkReader + 'static, path: &str, scan: &mut Scan<'_>) -> Result<()> {
    let (file_len, chunks) = (chunks.len(), Arc::new(chunks));
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&*chunks).map_err(damaged)?;
    let schema = metadata.file_metadata().schema_descr();
    let Some(image_column) = column_of(schema, &["bytes", "image", "img"], &[Type::BYTE_ARRAY]) else {
        // Such as a `metadata.parquet`. Beside real batches, one that is named as they are is still refused.
        scan.skip(path, &wrong_columns(schema));
        return Ok(());
    };
    let label_column = label_column(schema, image_column, scan.labels)?;
    check_chunks(&metadata, [image_column, label_column], file_len, scan)?;
    let mut batch = BatchFile::new(path, Kind::Parquet, Family::Unknown);
    batch.class_names = class_names(&metadata, schema.column(label_column).name());
    batch.label_column = Some(schema.column(label_column).name().into());
    batch.is_irregular = *scan.labels != Labels::Auto;
    let mut numbers = BTreeMap::new();

    for group in metadata.row_groups() {
        let column = |index: usize| {
            let pages = zstd_pages::pages(chunks.clone(), group.column(index), group.num_rows() as usize);
            Ok::<_, Error>(get_column_reader(schema.column(index), pages.map_err(damaged)?))
        };
        let ColumnReader::ByteArrayColumnReader(mut images) = column(image_column)? else {
            return Err(inconsistent("image_type"));
        };
        let present = schema.column(image_column).max_def_level();
        while let Some(rows) = next_rows(&mut images, present)? {
            for image in rows {
                let name = t!(reader_row, file = path, number = batch.records.len() + 1);
                batch.records.push(match image {
                    Some(image) => pictures::add(Bytes::copy_from_slice(image.data()), &name, None, scan)?,
                    None => Err(Error::file(t!(reader_row_without_image))),
                });
                scan.report_progress(Activity::Reading, path).await;
            }
            limits::check_files(batch.records.len())?;
        }
        read_labels(
            column(label_column)?,
            schema.column(label_column).max_def_level(),
            &mut batch.labels,
            &mut numbers,
        )?;
        if batch.labels.len() != batch.records.len() {
            return Err(inconsistent("lengths"));
        }
    }
    if !numbers.is_empty() {
        let mut names = Vec::from_iter(numbers);
        names.sort_by_key(|(_, number)| *number);
        (batch.class_names, batch.has_text_labels) =
            (Some(names.into_iter().map(|(name, _)| name).collect()), true);
    }
    scan.found.batches.push(batch);
    Ok(())
}

fn damaged(cause: ParquetError) -> Error {
    Error::file(t!(reader_parquet_damaged, cause = cause.to_string()))
}

/// `fault` selects the wording.
fn inconsistent(fault: &str) -> Error {
    Error::file(t!(reader_parquet_inconsistent, fault))
}

/// The first of `names` that there is, with one of these types.
fn column_of(schema: &SchemaDescriptor, names: &[&str], types: &[Type]) -> Option<usize> {
    names.iter().find_map(|name| {
        schema.columns().iter().position(|column| {
            column.name().eq_ignore_ascii_case(name)
                && column.max_rep_level() == 0
                && types.contains(&column.physical_type())
        })
    })
}

fn label_column(schema: &SchemaDescriptor, images: usize, labels: &Labels) -> Result<usize> {
    let names = if let Labels::Named(name) = labels { &[name.as_str()][..] } else { &LABEL_COLUMNS };
    let found = column_of(schema, names, &[Type::INT32, Type::INT64])
        .or_else(|| column_of(schema, names, &[Type::BYTE_ARRAY]));
    let others =
        schema.columns().iter().map(|column| column.name()).filter(|name| !["bytes", "path"].contains(name));
    found.filter(|&column| column != images).ok_or_else(|| wrong_columns(schema).offering(others))
}

fn wrong_columns(schema: &SchemaDescriptor) -> Error {
    let names: Vec<_> = schema.columns().iter().map(|column| column.path().string()).collect();
    Error::file(t!(reader_parquet_columns, columns = crate::text::shortened(&names.join(", "), 300)))
}

/// What the footer says is checked first: the parquet crate takes some of it on trust.
fn check_chunks(
    metadata: &ParquetMetaData,
    columns: [usize; 2],
    file_len: u64,
    scan: &Scan<'_>,
) -> Result<()> {
    let mut unpacked_bytes = 0u64;
    for group in metadata.row_groups() {
        for column in columns {
            let chunk = group.columns().get(column).ok_or_else(|| inconsistent("missing"))?;
            let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
            let sizes = [start, chunk.compressed_size(), chunk.uncompressed_size()];
            if sizes.iter().any(|&size| size < 0) || start as u64 + sizes[1] as u64 > file_len {
                return Err(inconsistent("outside"));
            }
            if !matches!(
                chunk.compression(),
                Compression::UNCOMPRESSED
                    | Compression::SNAPPY
                    | Compression::GZIP(_)
                    | Compression::ZSTD(_)
                    | Compression::LZ4
                    | Compression::LZ4_RAW
            ) {
                return Err(Error::file(t!(reader_parquet_compression)));
            }
            unpacked_bytes = unpacked_bytes.saturating_add(sizes[2] as u64);
        }
    }
    scan.check_memory(unpacked_bytes)
}

fn class_names(metadata: &ParquetMetaData, column: &str) -> Option<Vec<String>> {
    let entry =
        metadata.file_metadata().key_value_metadata()?.iter().find(|entry| entry.key == "huggingface")?;
    let json: serde_json::Value = serde_json::from_str(entry.value.as_ref()?).ok()?;
    json["info"]["features"][column]["names"]
        .as_array()?
        .iter()
        .map(|name| name.as_str().map(String::from))
        .collect()
}

/// Text labels get their `numbers` as they come.
fn read_labels(
    column: ColumnReader,
    present: i16,
    labels: &mut Vec<i64>,
    numbers: &mut BTreeMap<String, i64>,
) -> Result<()> {
    fn read<T: DataType>(
        mut column: ColumnReaderImpl<T>,
        present: i16,
        labels: &mut Vec<i64>,
        mut number: impl FnMut(T::T) -> i64,
    ) -> Result<()> {
        while let Some(rows) = next_rows(&mut column, present)? {
            labels.extend(rows.into_iter().map(|label| label.map_or(UNLABELLED, &mut number)));
            limits::check_files(labels.len())?;
        }
        Ok(())
    }
    match column {
        ColumnReader::Int32ColumnReader(column) => read(column, present, labels, i64::from),
        ColumnReader::Int64ColumnReader(column) => read(column, present, labels, |label| label),
        ColumnReader::ByteArrayColumnReader(column) => read(column, present, labels, |label| {
            let (name, next) = (
                crate::text::shortened(String::from_utf8_lossy(label.data()).trim(), 200),
                numbers.len() as i64,
            );
            if name.is_empty() { UNLABELLED } else { *numbers.entry(name).or_insert(next) }
        }),
        _ => Err(inconsistent("label_type")),
    }
}

/// Only rows whose level is `present` have a value stored.
fn next_rows<T: DataType>(
    column: &mut ColumnReaderImpl<T>,
    present: i16,
) -> Result<Option<Vec<Option<T::T>>>> {
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    let (rows, ..) =
        column.read_records(ROWS_PER_READ, Some(&mut levels), None, &mut values).map_err(damaged)?;
    levels.resize(rows, present);
    let mut values = values.into_iter();
    Ok((rows > 0)
        .then(|| levels.iter().map(|&level| if level == present { values.next() } else { None }).collect()))
}

/// Shares one stream's read-ahead among the many small reads that the parquet crate makes.
struct Chunks(Mutex<Stream>);

impl Chunks {
    fn stream(&self) -> std::sync::MutexGuard<'_, Stream> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

impl Length for Chunks {
    fn len(&self) -> u64 {
        self.stream().len()
    }
}

impl ChunkReader for Chunks {
    type T = Stream;

    fn get_read(&self, start: u64) -> Result<Stream, ParquetError> {
        let mut stream = self.stream();
        stream.seek(SeekFrom::Start(start))?;
        stream.peek(1)?;
        Ok(stream.clone())
    }

    fn get_bytes(&self, start: u64, len: usize) -> Result<Bytes, ParquetError> {
        let mut stream = self.stream();
        if start.saturating_add(len as u64) > stream.len() {
            return Err(ParquetError::EOF(t!(reader_parquet_page_outside)));
        }
        let mut bytes = vec![0; len];
        stream.seek(SeekFrom::Start(start))?;
        stream.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
