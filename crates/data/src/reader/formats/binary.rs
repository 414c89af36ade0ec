//! CIFAR's binary batches: for each image its label, then 3,072 bytes of pixels. CIFAR-100 has two
//! labels, a coarse one and then the fine one that is used here. Class names are in a text file.

use crate::IMAGE_LEN;
use crate::error::{Error, Result};
use crate::reader::found::{BatchFile, ClassNames, Family};
use crate::reader::kind::{Kind, holds_whole_records};
use crate::reader::member::Member;
use crate::reader::scan::{Activity, Scan};
use crate::reader::words;
use crate::{limits, paths};

const IMAGES_PER_READ: u64 = 1024;

pub async fn read(mut member: Member<'_>, scan: &mut Scan<'_>) -> Result<()> {
    let name = paths::name(member.path).to_ascii_lowercase();
    let is_cifar100 = match (holds_whole_records(member.len, 1), holds_whole_records(member.len, 2)) {
        _ if name.contains("_batch") => false,
        (one, two) if one != two => two,
        _ => name == "train.bin" || name == "test.bin",
    };
    let (family, label_bytes) = if is_cifar100 { (Family::Cifar100, 2) } else { (Family::Cifar10, 1) };
    let record_len = (label_bytes + IMAGE_LEN) as u64;
    limits::check_bytes(limits::Measure::File, member.len, limits::FILE_BYTES)?;
    scan.check_memory(member.len)?;
    if !holds_whole_records(member.len, label_bytes) {
        return Err(Error::file(t!(reader_batch_cut_off, bytes = member.len, image_bytes = record_len)));
    }
    let mut batch = BatchFile::new(member.path, Kind::Binary, family);
    let images = member.len / record_len;
    for first in (0..images).step_by(IMAGES_PER_READ as usize) {
        let chunk = member.take((IMAGES_PER_READ.min(images - first) * record_len) as usize)?;
        batch
            .labels
            .extend(chunk.chunks(record_len as usize).map(|record| i64::from(record[label_bytes - 1])));
        batch.records.extend(scan.add_planar(&chunk, label_bytes)?);
        scan.report_progress(Activity::Reading, member.path).await;
    }
    member.check_end()?;
    scan.found.batches.push(batch);
    Ok(())
}

/// One name on each line, in whichever encoding an editor saved them.
pub fn class_names(member: &mut Member<'_>) -> Result<ClassNames> {
    let text = words::text(&member.take_all()?);
    let lines = text.split(['\n', '\r']).map(str::trim);
    let names = lines.filter(|name| !name.is_empty()).map(String::from).collect();
    Ok(ClassNames { path: member.path.into(), kind: Kind::Binary, names })
}
