//! CIFAR's Python batches, as torchvision downloads them. A pickle is read as plain values: what
//! Python would call to build a NumPy array is never looked up, and only its arguments are used.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde_pickle::{DeOptions, HashableValue, Value};

use crate::IMAGE_LEN;
use crate::error::{Error, Result};
use crate::reader::found::{BatchFile, ClassNames, Family};
use crate::reader::kind::Kind;
use crate::reader::member::Member;
use crate::reader::scan::{Activity, Scan};

const IMAGES_PER_YIELD: usize = 1024;

pub async fn read(mut member: Member<'_>, scan: &mut Scan<'_>) -> Result<()> {
    scan.check_memory(member.len)?;
    let options = DeOptions::new().keep_restore_state().replace_unresolved_globals();
    let value = serde_pickle::value_from_slice(&member.take_all()?, options)
        .map_err(|_| Error::file(t!(reader_pickle_damaged)))?;
    let Value::Dict(mut fields) = value else { return Err(not_a_batch()) };

    if let Some(Value::List(names)) =
        take(&mut fields, "fine_label_names").or_else(|| take(&mut fields, "label_names"))
    {
        let names = names.into_iter().map(text).collect::<Option<_>>().ok_or_else(not_a_batch)?;
        scan.found.class_names.push(ClassNames { path: member.path.into(), kind: Kind::Pickle, names });
        return Ok(());
    }
    let (family, labels) = match take(&mut fields, "fine_labels") {
        Some(labels) => (Family::Cifar100, Some(labels)),
        None => (Family::Cifar10, take(&mut fields, "labels")),
    };
    let mut batch = BatchFile::new(member.path, Kind::Pickle, family);
    batch.labels = labels.and_then(integers).ok_or_else(not_a_batch)?;
    let images =
        take(&mut fields, "data").and_then(|data| rows(data, batch.labels.len())).ok_or_else(not_a_batch)?;
    for chunk in images.chunks(IMAGES_PER_YIELD * IMAGE_LEN) {
        batch.records.extend(scan.add_planar(&images.slice_ref(chunk), 0)?);
        scan.report_progress(Activity::Reading, member.path).await;
    }
    scan.found.batches.push(batch);
    Ok(())
}

fn not_a_batch() -> Error {
    Error::file(t!(reader_pickle_not_batch))
}

/// Python 2 wrote its keys as bytes.
fn take(fields: &mut BTreeMap<HashableValue, Value>, key: &str) -> Option<Value> {
    fields
        .remove(&HashableValue::Bytes(key.into()))
        .or_else(|| fields.remove(&HashableValue::String(key.into())))
}

fn text(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text),
        Value::Bytes(bytes) => Some(String::from_utf8_lossy(&bytes).into()),
        _ => None,
    }
}

fn integers(value: Value) -> Option<Vec<i64>> {
    let (Value::List(items) | Value::Tuple(items)) = value else { return None };
    items.into_iter().map(|item| if let Value::I64(number) = item { Some(number) } else { None }).collect()
}

/// An array's bytes, an image after another. It is pickled as `(version, shape, type, is_fortran, bytes)`,
/// or from protocol 5 as `(bytes, type, shape, order)`.
fn rows(array: Value, images: usize) -> Option<Bytes> {
    let Value::Tuple(mut parts) = array else { return None };
    let (bytes, shape, by_column) = match &mut parts[..] {
        [_, shape, _, Value::Bool(is_fortran), Value::Bytes(bytes)] => (bytes, shape, *is_fortran),
        [Value::Bytes(bytes), _, shape, Value::String(order)] => (bytes, shape, order == "F"),
        _ => return None,
    };
    if integers(shape.clone())? != [images as i64, IMAGE_LEN as i64]
        || Some(bytes.len()) != images.checked_mul(IMAGE_LEN)
    {
        return None;
    }
    if by_column {
        return Some(
            (0..bytes.len()).map(|index| bytes[index % IMAGE_LEN * images + index / IMAGE_LEN]).collect(),
        );
    }
    Some(std::mem::take(bytes).into())
}
