//! Hugging Face's image parquet: a column of encoded pictures, a column of label numbers, and the
//! class names as JSON in the file's metadata.

use std::io::{Read, Seek, SeekFrom};
use std::sync::Mutex;

use bytes::Bytes;
use parquet::basic::{Compression, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::{ChunkReader, FileReader, Length, RowGroupReader, SerializedFileReader};
use parquet::schema::types::SchemaDescriptor;

use super::pictures;
use crate::data::limits;
use crate::data::reader::found::{BatchFile, Family, UNLABELLED};
use crate::data::reader::kind::Kind;
use crate::data::reader::member::Member;
use crate::data::reader::scan::{Activity, Scan};
use crate::data::reader::stream::Stream;
use crate::error::{Error, Result};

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
    let file_len = chunks.len();
    let file = SerializedFileReader::new(chunks).map_err(damaged)?;
    let schema = file.metadata().file_metadata().schema_descr();
    let (image_column, label_column) = columns(schema)?;
    check_chunks(file.metadata(), [image_column, label_column], file_len, scan)?;
    let mut batch = BatchFile::new(path, Kind::Parquet, Family::Unknown);
    batch.class_names = class_names(file.metadata(), schema.column(label_column).name());

    for group in 0..file.num_row_groups() {
        let group = file.get_row_group(group).map_err(damaged)?;
        let ColumnReader::ByteArrayColumnReader(mut images) =
            group.get_column_reader(image_column).map_err(damaged)?
        else {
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
        read_labels(&*group, label_column, schema.column(label_column).max_def_level(), &mut batch.labels)?;
        if batch.labels.len() != batch.records.len() {
            return Err(inconsistent("lengths"));
        }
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

/// The indices of the image column and the label column.
fn columns(schema: &SchemaDescriptor) -> Result<(usize, usize)> {
    let find = |name: &str, types: &[Type]| {
        schema.columns().iter().position(|column| {
            column.name().eq_ignore_ascii_case(name)
                && column.max_rep_level() == 0
                && types.contains(&column.physical_type())
        })
    };
    let image = ["bytes", "image", "img"].iter().find_map(|name| find(name, &[Type::BYTE_ARRAY]));
    let label = LABEL_COLUMNS.iter().find_map(|name| find(name, &[Type::INT32, Type::INT64]));
    image.zip(label).ok_or_else(|| {
        let names: Vec<_> = schema.columns().iter().map(|column| column.path().string()).collect();
        Error::file(t!(reader_parquet_columns, columns = names.join(", ")))
    })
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
                Compression::UNCOMPRESSED | Compression::SNAPPY | Compression::GZIP(_)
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

fn read_labels(group: &dyn RowGroupReader, column: usize, present: i16, labels: &mut Vec<i64>) -> Result<()> {
    fn read<T: DataType<T: Into<i64>>>(
        mut column: ColumnReaderImpl<T>,
        present: i16,
        labels: &mut Vec<i64>,
    ) -> Result<()> {
        while let Some(rows) = next_rows(&mut column, present)? {
            labels.extend(rows.into_iter().map(|label| label.map_or(UNLABELLED, Into::into)));
            limits::check_files(labels.len())?;
        }
        Ok(())
    }
    match group.get_column_reader(column).map_err(damaged)? {
        ColumnReader::Int32ColumnReader(column) => read(column, present, labels),
        ColumnReader::Int64ColumnReader(column) => read(column, present, labels),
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
