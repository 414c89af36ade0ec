//! Lays out files that each hold many labelled images: binary, Python and parquet batches.

use std::collections::BTreeSet;

use super::kind::Kind;
use super::scan::Found;
use super::splits::{self, Part};
use super::{Index, Sample, paths};
use crate::data::{CIFAR10_CLASSES, Format, Skipped, limits};
use crate::error::{Error, Result};

/// What Hugging Face gives the images of a test split whose labels are secret.
pub const UNLABELLED: i64 = -1;

const NUMBERED: &str = "The files do not name their classes, so they go by number.";

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Cifar10,
    Cifar100,
    Unknown,
}

pub struct BatchFile {
    path: String,
    kind: Kind,
    family: Family,
    pub class_names: Option<Vec<String>>,
    pub labels: Vec<i64>,
    /// In step with `labels`: each image's place, or the reason why it has none.
    pub records: Vec<Result<u32>>,
}

/// Class names from a file of their own, for the batches of that kind beside it.
pub struct ClassNames {
    pub path: String,
    pub kind: Kind,
    pub names: Vec<String>,
}

impl BatchFile {
    pub fn new(path: &str, kind: Kind, family: Family) -> Self {
        Self { path: path.into(), kind, family, class_names: None, labels: Vec::new(), records: Vec::new() }
    }
}

/// The folder that the files of one data set share. Each split may have a folder within it.
pub fn home(path: &str) -> &str {
    let folder = paths::folder(path).trim_end_matches('/');
    if Part::of_folder(paths::name(folder)).is_some() { paths::folder(folder) } else { paths::folder(path) }
}

/// Whether it is called what batches are called.
pub fn is_named(path: &str) -> bool {
    let (name, extension) = (paths::name(path).to_ascii_lowercase(), paths::extension(path));
    extension == "parquet"
        || ["", "bin"].contains(&&*extension) && (name.contains("_batch") || part(path).is_some())
}

fn part(path: &str) -> Option<Part> {
    Part::of_file(paths::name(path))
        .or_else(|| Part::of_folder(paths::name(paths::folder(path).trim_end_matches('/'))))
}

pub fn lay_out(mut found: Found, index: &mut Index) -> Result<()> {
    let mut files = std::mem::take(&mut found.batches);
    // `data_batch_10` comes after `data_batch_9`.
    files.sort_by_cached_key(|file| (!is_named(&file.path), file.kind, file.path.len(), file.path.clone()));
    let (kind, family, folder) = (files[0].kind, files[0].family, home(&files[0].path).to_owned());
    let (mut files, others): (Vec<_>, Vec<_>) = files
        .into_iter()
        .partition(|file| (file.kind, file.family, home(&file.path)) == (kind, family, &folder));
    if !others.is_empty() {
        let others: Vec<_> = others.iter().map(|file| &file.path).collect();
        index.notes.push(format!("Passed over {}, as part of another data set.", paths::a_few(&others)));
    }
    if let Some(broken) =
        found.others.iter().find(|other| home(&other.file) == folder && is_named(&other.file))
    {
        return Err(Error::file(&broken.reason).within(&broken.file));
    }
    check_numbering(&files, index)?;
    if files.iter().any(|file| file.labels.iter().any(|&label| label != UNLABELLED)) {
        for file in files.extract_if(.., |file| file.labels.iter().all(|&label| label == UNLABELLED)) {
            index.skipped.push(Skipped { file: file.path, reason: "it has no labelled images".into() });
        }
    }

    let listed = found
        .class_names
        .into_iter()
        .find(|list| list.kind == kind && home(&list.path) == folder && !list.names.is_empty());
    let origin = listed.as_ref().map_or(String::new(), |list| format!(" in {}", paths::name(&list.path)));
    index.classes = match listed.map(|list| list.names).or_else(|| files[0].class_names.clone()) {
        Some(names) => names,
        None => unlisted_classes(&files, index),
    };
    let (mut train, mut test, mut validation) = (Vec::new(), Vec::new(), Vec::new());
    for file in &files {
        let samples = match part(&file.path) {
            Some(Part::Test) => &mut test,
            Some(Part::Validation) => &mut validation,
            _ => &mut train,
        };
        add_samples(file, &origin, samples, index)?;
    }
    splits::assign(index, train, test, validation);
    if index.train.is_empty() {
        let first = index
            .skipped
            .first()
            .map_or(String::new(), |first| format!(" ({}: {})", first.file, first.reason));
        return Err(Error::file(format!("{}: it holds no usable image{first}", files[0].path)));
    }
    note_empty_classes(index);
    index.format = match kind {
        Kind::Binary => Format::CifarBinary,
        Kind::Pickle => Format::CifarPython,
        _ => Format::Parquet,
    };
    if family == Family::Cifar100 {
        index.name = "CIFAR-100".into();
    } else if index.classes == CIFAR10_CLASSES {
        index.name = "CIFAR-10".into();
    }
    Ok(())
}

fn add_samples(file: &BatchFile, origin: &str, samples: &mut Vec<Sample>, index: &mut Index) -> Result<()> {
    let classes = index.classes.len();
    for (number, (&label, record)) in (1..).zip(file.labels.iter().zip(&file.records)) {
        if !(0..classes as i64).contains(&label) {
            return Err(Error::file(format!(
                "{}: image {number} has label {label}, which is out of range: the {classes} classes{origin} are 0 to {}",
                file.path,
                classes as i64 - 1
            )));
        }
        match record {
            Ok(record) => samples.push(Sample { record: *record, label: label as u32 }),
            Err(reason) => {
                index.skipped.push(Skipped {
                    file: format!("{}, row {number}", file.path),
                    reason: reason.to_string(),
                });
            }
        }
    }
    Ok(())
}

/// A gap among numbered files is a mistake. Using only the first few may be meant, so that gets a note.
fn check_numbering(files: &[BatchFile], index: &mut Index) -> Result<()> {
    let names: BTreeSet<_> = files.iter().map(|file| paths::name(&file.path)).collect();
    let mut missing = Vec::new();
    for extension in ["", ".bin"] {
        let batch = |number: u32| format!("data_batch_{number}{extension}");
        let present: Vec<_> = (1..=5).filter(|&number| names.contains(&*batch(number))).collect();
        let (Some(&first), Some(&last)) = (present.first(), present.last()) else { continue };
        if let Some(gap) = (first..last).find(|number| !present.contains(number)) {
            let (folder, gap) = (paths::folder(&files[0].path), batch(gap));
            return Err(Error::file(format!(
                "{folder}{gap} is missing. Get it again, or open it with the others"
            )));
        }
        let official = (1..=5).map(batch).chain([format!("test_batch{extension}")]);
        missing.extend(official.filter(|name| !names.contains(name.as_str())));
    }
    // Shards are named like `train-00001-of-00004.parquet`.
    for name in &names {
        let Some((start, end)) = name.split_once("-00000-of-") else { continue };
        let shards = end.get(..5).and_then(|count| count.parse().ok()).unwrap_or(0u32);
        let shard = |number| format!("{start}-{number:05}-of-");
        let absent = (1..shards).map(shard).filter(|shard| !names.iter().any(|name| name.starts_with(shard)));
        missing.extend(absent.map(|shard| shard + end));
    }
    if !missing.is_empty() {
        index
            .notes
            .push(format!("This is only a part of the data set. Missing: {}.", paths::a_few(&missing)));
    }
    Ok(())
}

fn unlisted_classes(files: &[BatchFile], index: &mut Index) -> Vec<String> {
    let labels = || files.iter().flat_map(|file| &file.labels);
    let classes = match files[0].family {
        Family::Cifar10 => return CIFAR10_CLASSES.map(String::from).into(),
        Family::Cifar100 => 100,
        Family::Unknown => labels().max().map_or(0, |&last| last.clamp(0, limits::CLASSES as i64 - 1) + 1),
    };
    let called_cifar = files[0].path.to_lowercase().contains("cifar");
    if classes == 10 && called_cifar {
        index
            .notes
            .push("The files do not name their classes, so the names are taken to be CIFAR-10's.".into());
        return CIFAR10_CLASSES.map(String::from).into();
    }
    index.notes.push(NUMBERED.into());
    (0..classes).map(|label| label.to_string()).collect()
}

/// For data that has turned out to be the whole of CIFAR-10, whatever its files call it.
pub fn name_as_cifar10(index: &mut Index) {
    index.name = "CIFAR-10".into();
    if index.notes.extract_if(.., |note| note == NUMBERED).count() > 0 {
        index.classes = CIFAR10_CLASSES.map(String::from).into();
    }
}

fn note_empty_classes(index: &mut Index) {
    let used: BTreeSet<_> = index.train.iter().map(|sample| sample.label).collect();
    let empty: Vec<_> =
        (0..).zip(&index.classes).filter(|(label, _)| !used.contains(label)).map(|(_, name)| name).collect();
    if !empty.is_empty() {
        index.notes.push(format!("Some classes have no training images: {}.", paths::a_few(&empty)));
    }
}
