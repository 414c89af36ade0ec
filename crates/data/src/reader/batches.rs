//! Lays out files that each hold many labelled images: binary, Python and parquet batches.

use std::collections::BTreeSet;

use super::batch_files::{number_classes_alike, pair_idx_files, without_copies};
use super::found::{BatchFile, Family, Found, UNLABELLED};
use super::kind::Kind;
use super::protocol::{Index, Sample};
use super::splits::{self, SplitName};
use crate::error::{Error, Result};
use crate::text::sentences;
use crate::{CIFAR10_CLASSES, Format, Skipped, limits, paths};

/// The folder that the files of one data set share. Each split may have a folder or an archive within it.
pub fn dataset_folder(path: &str) -> &str {
    let above = path.rmatch_indices('/').map(|(slash, _)| &path[..slash]).take(3).enumerate();
    let is_a_split = |(depth, folder): &(usize, &str)| {
        let is_called_so = *depth == 0
            && paths::extension(path) == "parquet"
            && SplitName::within(paths::name(folder)).is_some();
        is_called_so || SplitName::of_folder(paths::name(folder)).is_some()
    };
    paths::folder(above.filter(is_a_split).last().map_or(path, |(_, folder)| folder))
}

/// Whether it is called what batches are called.
pub fn is_named(path: &str) -> bool {
    let (name, extension) = (paths::name(path).to_ascii_lowercase(), paths::extension(path));
    extension == "parquet" && !name.starts_with("metadata")
        || Kind::by_name(path) == Kind::Idx
        || ["", "bin"].contains(&&*extension) && (name.contains("_batch") || part(path).is_some())
}

fn part(path: &str) -> Option<SplitName> {
    let folder = path[dataset_folder(path).len()..].split_once('/').map_or("", |(folder, _)| folder);
    let own = SplitName::within(paths::name(path))
        .or(paths::name(path).starts_with("t10k").then_some(SplitName::Test));
    // `test/train-00000.parquet` is what Hugging Face makes of any one split.
    own.filter(|&split| split != SplitName::Train).or(SplitName::within(folder)).or(own)
}

pub fn build_index(mut found: Found, index: &mut Index) -> Result<()> {
    let mut files = pair_idx_files(without_copies(std::mem::take(&mut found.batches), index), index)?;
    // `data_batch_10` comes after `data_batch_9`.
    files.sort_by_cached_key(|file| (!is_named(&file.path), file.kind, file.path.len(), file.path.clone()));
    let (kind, family, folder) = (files[0].kind, files[0].family, dataset_folder(&files[0].path).to_owned());
    let (mut files, others): (Vec<_>, Vec<_>) = files
        .into_iter()
        .partition(|file| (file.kind, file.family, dataset_folder(&file.path)) == (kind, family, &folder));
    if !others.is_empty() {
        let others: Vec<_> = others.iter().map(|file| &file.path).collect();
        index.notes.push(t!(reader_other_batches, files = paths::short_list(&others)));
    }
    if let Some(broken) =
        found.others.iter().find(|other| dataset_folder(&other.file) == folder && is_named(&other.file))
    {
        return Err(Error::file(&broken.reason).within(&broken.file));
    }
    check_numbering(&files, index)?;
    let is_renumbered = number_classes_alike(&mut files)?;
    let mut withheld = 0;
    if files.iter().any(|file| file.labels.iter().any(|&label| label != UNLABELLED)) {
        for file in files.extract_if(.., |file| file.labels.iter().all(|&label| label == UNLABELLED)) {
            withheld += file.labels.len();
            index.skipped.push(Skipped { file: file.path, reason: t!(reader_no_labels) });
        }
    }

    let listed = found
        .class_names
        .into_iter()
        .find(|list| list.kind == kind && dataset_folder(&list.path) == folder && !list.names.is_empty());
    let list_name = listed.as_ref().map(|list| paths::name(&list.path).to_owned());
    index.classes = match listed.map(|list| list.names).or_else(|| files[0].class_names.clone()) {
        Some(names) => names,
        None => unlisted_classes(&files, index),
    };
    let (mut samples, split_of) =
        (<[Vec<Sample>; 4]>::default(), |file: &BatchFile| part(&file.path).map_or(0, |it| it as usize));
    for file in &files {
        add_samples(file, list_name.as_deref(), &mut samples[split_of(file)], index)?;
    }
    let [train, test] = splits::assign(index, samples).map(|split| {
        let of_split = files.iter().filter(|file| Some(split_of(file)) == split);
        paths::short_list(&Vec::from_iter(of_split.map(|file| &file.path[folder.len()..])))
    });
    let of_classes = files[0]
        .label_column
        .as_ref()
        .map_or_else(|| t!(reader_from_batches), |column| t!(reader_from_column, column));
    index.decision = sentences(&[
        of_classes,
        if test.is_empty() { t!(reader_one_split) } else { t!(reader_splits_by_name, train, test) },
    ]);
    let unlabelled =
        files.iter().flat_map(|file| &file.labels).filter(|&&label| label == UNLABELLED).count() + withheld;
    index.notes.extend((unlabelled > 0).then(|| t!(reader_unlabelled_left_out, images = unlabelled)));
    if index.train.is_empty() {
        let message = match index.skipped.first() {
            Some(Skipped { file, reason }) => t!(reader_no_usable_image_because, file, reason),
            None => t!(reader_no_usable_image),
        };
        return Err(Error::file(message).within(&files[0].path));
    }
    note_empty_classes(index);
    index.format = match kind {
        Kind::Binary => Format::CifarBinary,
        Kind::Pickle => Format::CifarPython,
        Kind::Idx => Format::Idx,
        _ if is_renumbered
            || files.iter().any(|file| file.is_irregular || split_of(file) == SplitName::Other as usize) =>
        {
            Format::IrregularParquet
        }
        _ => Format::Parquet,
    };
    if family == Family::Cifar100 {
        index.name = "CIFAR-100".into();
    } else if index.classes == CIFAR10_CLASSES {
        index.name = "CIFAR-10".into();
    }
    Ok(())
}

/// `list_name` is the file that named the classes.
fn add_samples(
    file: &BatchFile,
    list_name: Option<&str>,
    samples: &mut Vec<Sample>,
    index: &mut Index,
) -> Result<()> {
    let classes = index.classes.len();
    for (number, (&label, record)) in (1usize..).zip(file.labels.iter().zip(&file.records)) {
        if label == UNLABELLED && file.kind == Kind::Parquet {
            index.skipped.push(Skipped {
                file: t!(reader_row, file = file.path, number),
                reason: t!(reader_has_no_label),
            });
            continue;
        }
        if !(0..classes as i64).contains(&label) {
            let (label, last) = (label.to_string(), classes as i64 - 1);
            let message = match list_name {
                Some(list) => t!(reader_label_not_in_list, number, label, classes, last, list),
                None => t!(reader_label_out_of_range, number, label, classes, last),
            };
            return Err(Error::file(message).within(&file.path));
        }
        match record {
            Ok(record) => samples.push(Sample { record: *record, label: label as u32 }),
            Err(reason) => {
                index.skipped.push(Skipped {
                    file: t!(reader_row, file = file.path, number),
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
            let file = paths::folder(&files[0].path).to_owned() + &batch(gap);
            return Err(Error::file(t!(reader_batch_missing, file)));
        }
        let official = (1..=5).map(batch).chain([format!("test_batch{extension}")]);
        missing.extend(official.filter(|name| !names.contains(name.as_str())));
    }
    let has = |opening: &str| names.range(opening..).next().is_some_and(|name| name.starts_with(opening));
    // Shards are named like `train-00001-of-00004.parquet`.
    for name in &names {
        let Some((numbered, end)) = name.split_once("-of-") else { continue };
        let Some((start, number)) = numbered.rsplit_once('-').filter(|(_, it)| it.len() == 5) else {
            continue;
        };
        if number != "00000" {
            let first = format!("{start}-00000-of-");
            // Some tools count from 1, and then the last has the number of them all.
            let counts_from_one = || end.get(..5).is_some_and(|count| has(&format!("{start}-{count}-of-")));
            if has(&first) || counts_from_one() {
                continue;
            } else {
                return Err(Error::file(t!(reader_batch_missing, file = first + end)));
            }
        }
        let shards = end.get(..5).and_then(|count| count.parse().ok()).unwrap_or(0u32);
        let shard = |number| format!("{start}-{number:05}-of-");
        let absent = (1..shards).map(shard).filter(|shard| !has(shard));
        missing.extend(absent.map(|shard| shard + end));
    }
    if !missing.is_empty() {
        index.notes.push(t!(reader_partial_dataset, files = paths::short_list(&missing)));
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
        index.notes.push(t!(reader_classes_assumed));
        return CIFAR10_CLASSES.map(String::from).into();
    }
    index.numbered_note = Some(index.notes.len());
    index.notes.push(t!(reader_classes_numbered));
    (0..classes).map(|label| label.to_string()).collect()
}

/// For data that has turned out to be the whole of CIFAR-10, whatever its files call it.
pub fn name_as_cifar10(index: &mut Index) {
    index.name = "CIFAR-10".into();
    if let Some(note) = index.numbered_note.take() {
        index.notes.remove(note);
        index.classes = CIFAR10_CLASSES.map(String::from).into();
    }
}

fn note_empty_classes(index: &mut Index) {
    let used: BTreeSet<_> = index.train.iter().map(|sample| sample.label).collect();
    let empty: Vec<_> =
        (0..).zip(&index.classes).filter(|(label, _)| !used.contains(label)).map(|(_, name)| name).collect();
    if !empty.is_empty() {
        index.notes.push(t!(reader_classes_untrained, classes = paths::short_list(&empty)));
    }
}
