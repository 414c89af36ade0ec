//! Making files of many images agree with each other, before they are laid out.

use std::collections::{BTreeMap, BTreeSet};

use super::found::{BatchFile, UNLABELLED};
use super::kind::Kind;
use super::protocol::Index;
use super::splits::SplitName;
use super::words::{original, words};
use crate::error::{Error, Result};
use crate::paths;

/// Such as `train (1).parquet`, or an idx file beside the `.gz` that it came from.
pub fn without_copies(mut files: Vec<BatchFile>, index: &mut Index) -> Vec<BatchFile> {
    files.sort_by_key(|file| file.path.len());
    let mut seen = BTreeSet::new();
    let is_copy = |file: &mut BatchFile| {
        let name = paths::name(file.path.trim_end_matches(".gz"));
        let stem =
            original(name.rsplit_once('.').filter(|_| file.kind != Kind::Idx).map_or(name, |(stem, _)| stem));
        !seen.insert((
            paths::folder(&file.path).to_owned(),
            stem.to_owned(),
            file.kind,
            file.records.len(),
            file.labels.clone(),
        ))
    };
    let copies = Vec::from_iter(files.extract_if(.., is_copy).map(|file| file.path));
    if !copies.is_empty() {
        for file in files.iter_mut() {
            file.is_irregular = true;
        }
        index.notes.push(t!(reader_copied_files, files = paths::short_list(&copies)));
    }
    files
}

/// Gives each idx file of images the labels of its namesake. Of several data sets, as EMNIST has, the first is kept.
pub fn pair_idx_files(mut files: Vec<BatchFile>, index: &mut Index) -> Result<Vec<BatchFile>> {
    let name = |file: &BatchFile| {
        file.path
            .trim_end_matches(".gz")
            .replace("images", "")
            .replace("labels", "")
            .replace("idx3", "")
            .replace("idx1", "")
    };
    let is_of_labels = |file: &mut BatchFile| file.kind == Kind::Idx && file.records.is_empty();
    let mut labels = BTreeMap::from_iter(files.extract_if(.., is_of_labels).map(|file| (name(&file), file)));
    for file in files.iter_mut().filter(|file| file.kind == Kind::Idx) {
        let own = labels.remove(&name(file)).filter(|labels| labels.labels.len() == file.records.len());
        file.labels =
            own.ok_or_else(|| Error::file(t!(reader_idx_without_labels)).within(&file.path))?.labels;
    }
    if let Some(alone) = labels.into_values().next() {
        return Err(Error::file(t!(reader_idx_without_images)).within(alone.path));
    }
    let set_of = |file: &BatchFile| {
        let name = paths::name(file.path.trim_end_matches(".gz")).replace("t10k", "");
        Vec::from_iter(words(&name).into_iter().filter(|word| SplitName::within(word).is_none()))
    };
    let first = files.iter().find(|file| file.kind == Kind::Idx).map(set_of);
    let others = Vec::from_iter(
        files
            .extract_if(.., |file| file.kind == Kind::Idx && Some(set_of(file)) != first)
            .map(|file| file.path),
    );
    index
        .notes
        .extend((!others.is_empty()).then(|| t!(reader_other_batches, files = paths::short_list(&others))));
    Ok(files)
}

/// Where files name their classes, a class gets one number in all of them. Says whether any label changed.
pub fn number_classes_alike(files: &mut [BatchFile]) -> Result<bool> {
    let is_training = |file: &&BatchFile| {
        file.path.split('/').skip(1).all(|it| SplitName::within(it).is_none_or(|it| it == SplitName::Train))
    };
    let Some(leading) =
        files.iter().filter(|file| file.class_names.is_some()).min_by_key(|file| !is_training(file))
    else {
        return Ok(false);
    };
    let fold = |name: &str| if name.chars().count() > 1 { name.to_lowercase() } else { name.into() };
    let mut classes = leading.class_names.clone().unwrap_or_default();
    let is_text = leading.has_text_labels;
    let mut known = BTreeSet::new();
    let of_training = files.iter().filter(is_training).flat_map(|file| file.class_names.iter().flatten());
    if is_text {
        classes =
            classes.iter().chain(of_training).filter(|name| known.insert(fold(name))).cloned().collect();
        classes.sort_by_key(|name| (name.parse::<i64>().ok(), name.clone()));
    }
    let numbers = BTreeMap::from_iter(classes.iter().zip(0..).map(|(name, number)| (fold(name), number)));
    let mut has_changed = is_text;
    for file in files.iter_mut() {
        let Some(names) = file.class_names.replace(classes.clone()).filter(|names| *names != classes) else {
            continue;
        };
        for label in file.labels.iter_mut().filter(|label| **label != UNLABELLED) {
            let Some(class) = usize::try_from(*label).ok().and_then(|label| names.get(label)) else {
                continue;
            };
            *label = *numbers
                .get(&fold(class))
                .ok_or_else(|| Error::file(t!(reader_label_not_in_training, file = file.path, class)))?;
            has_changed = true;
        }
    }
    Ok(has_changed)
}
