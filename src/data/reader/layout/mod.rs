//! The one place that decides which pictures are of which split and class. It weighs folders against tables,
//! `.cls` files and file names, and says what it decided. Where two readings are likely, it refuses.

mod labels;
mod parts;
mod placing;
mod samples;
mod table;
mod tree;

use std::collections::{BTreeMap, BTreeSet};

use self::labels::Said;
use self::parts::Finder;
use self::placing::Placing;
use self::tree::Tree;
use super::found::{Found, Labels};
use super::protocol::Index;
use super::splits::SplitName;
use crate::data::{Skipped, paths};
use crate::error::{Error, Result};

pub fn build_index(mut found: Found, labels: &Labels, index: &mut Index) -> Result<()> {
    found.pictures.sort_by(|a, b| sort_key(&a.path).cmp(&sort_key(&b.path)));
    if found.pictures.is_empty() {
        return Err(nothing_found(&found, &index.name));
    }
    let (tree, pictures) = (Tree::of(&found), &found.pictures[..]);
    let find = |is_labelled_otherwise| {
        let (parts, left_out, notes) = Default::default();
        let mut finder = Finder { tree: &tree, labels, is_labelled_otherwise, parts, left_out, notes };
        finder.descend("", None, 0).map(|()| finder).map_err(|error| error.within(&index.name))
    };
    let said = match labels {
        Labels::Folders | Labels::Subfolders => Ok(None),
        Labels::Names => Ok(labels::from_names(&found, true)),
        Labels::Named(name) if name != "cls" => labels::from_tables(&found, labels),
        _ => labels::from_sidecars(&found)
            .map_or_else(|| labels::from_tables(&found, labels), |said| Ok(Some(said))),
    };
    let of_folders = find(false);
    let mut by_folders = of_folders.as_ref().ok().map(|finder| placing::by_folders(pictures, finder));
    by_folders
        .take_if(|placing| classes_in(placing) < 2 || matches!(labels, Labels::Names | Labels::Named(_)));

    let (finder, said) = match (by_folders, said) {
        (Some(mut placing), said)
            if !is_overruled(&placing, said.as_ref().ok().and_then(Option::as_ref), &index.name)? =>
        {
            let helper = said.ok().flatten().filter(|said| label_held_out(&mut placing, said));
            return samples::fill(
                index,
                &found,
                of_folders.as_ref().map_err(Error::clone)?,
                placing,
                None,
                helper.as_ref(),
            );
        }
        (_, said) => (
            find(true)?,
            said?.or_else(|| labels::from_names(&found, false).filter(|_| *labels == Labels::Auto)),
        ),
    };
    let placed = said.as_ref().map(|said| (placing::as_said(pictures, &finder, said), said));
    let is_enough = |(placing, said): &(Placing, &Said)| {
        let training = || placing.iter().flatten().filter(|placed| placed.split == SplitName::Train);
        let share = training().filter(|placed| placed.label.is_some()).count() as f64
            / training().count().max(1) as f64;
        said.is_sure
            || *labels != Labels::Auto
            || share >= if said.files.is_empty() { 0.9 } else { 0.5 }
            || training().next().is_none()
    };
    match (placed.filter(is_enough), of_folders) {
        (Some((placing, said)), _) => samples::fill(index, &found, &finder, placing, Some(said), Some(said)),
        (None, Err(ambiguous)) if *labels == Labels::Auto => Err(ambiguous),
        (None, _) => Err(no_labels(&found, &tree, labels).within(&index.name)),
    }
}

/// As `ImageFolder` sorts them.
fn sort_key(path: &str) -> (&str, &str) {
    (paths::folder(path).trim_end_matches('/'), paths::name(path))
}

fn classes_in(placing: &Placing) -> usize {
    BTreeSet::from_iter(placing.iter().flatten().filter_map(|placed| placed.label.as_ref())).len()
}

/// Labels that are called so, and sort most of the training pictures otherwise than the folders do, cast doubt on them.
fn is_overruled(placing: &Placing, said: Option<&Said>, name: &str) -> Result<bool> {
    let Some(said) = said.filter(|said| said.is_sure) else { return Ok(false) };
    let training = || {
        placing.iter().zip(&said.labels).filter_map(|(placed, label)| {
            Some((placed.as_ref().filter(|it| it.split == SplitName::Train)?, label))
        })
    };
    let mut pairs = BTreeMap::<_, BTreeSet<_>>::new();
    for (placed, label) in training().filter(|(_, label)| label.is_some()) {
        pairs.entry(&placed.label).or_default().insert(label);
    }
    let is_small = 2 * training().filter(|(_, label)| label.is_some()).count() < training().count();
    match pairs.values().all(|labels| labels.len() == 1) {
        _ if is_small => Ok(false),
        true => Ok(false),
        // Shards are no classes, whatever they are called.
        false if said.setting == "cls" => Ok(true),
        false => Err(Error::file(t!(reader_folders_or_table, source = said.source))
            .within(name)
            .offering([&said.setting, "folders"])),
    }
}

/// Tiny ImageNet has folders for training and a table for validation. Says whether this labelled any picture.
fn label_held_out(placing: &mut Placing, said: &Said) -> bool {
    let known = placing.iter().flatten().filter_map(|placed| placed.label.clone());
    let classes = BTreeMap::from_iter(
        known.collect::<BTreeSet<_>>().into_iter().map(|name| (name.to_lowercase(), name)),
    );
    let mut is_used = false;
    for ((placed, label), split) in placing.iter_mut().zip(&said.labels).zip(&said.splits) {
        let Some(placed) = placed else { continue };
        if placed.label.is_none() && placed.split != SplitName::Train {
            placed.label = label.as_ref().and_then(|label| classes.get(&label.to_lowercase()).cloned());
            is_used |= placed.label.is_some();
        }
        // Or a list such as `test.txt` holds some pictures of the class folders out.
        if let Some(split) = split.filter(|&split| placed.part.split.is_none() && split != SplitName::Train) {
            (placed.split, is_used) = (split, true);
        }
    }
    is_used
}

fn no_labels(found: &Found, tree: &Tree, labels: &Labels) -> Error {
    let unusable =
        found.pictures.iter().find_map(|it| Some((&it.path, it.record.as_ref().err()?.to_string())));
    let other = found.others.first().map(|other| (&other.file, other.reason.clone()));
    let folders = tree.with_pictures(tree.unwrapped(""));
    match (labels, unusable.or(other)) {
        (Labels::Named(wanted), _) => Error::file(t!(reader_no_such_labels, wanted)),
        (Labels::Names, _) => Error::file(t!(reader_no_labels_in_names)),
        (Labels::Auto, _) if folders.len() > 1 => {
            let folders = paths::short_list(&Vec::from_iter(folders.into_iter().map(tree::folder_name)));
            Error::file(t!(reader_folders_are_no_classes, folders)).offering(["folders", "names"])
        }
        (_, Some((file, reason))) => Error::file(t!(reader_too_few_classes_and_skipped, file, reason)),
        (_, None) => Error::file(t!(reader_too_few_classes)),
    }
}

fn nothing_found(found: &Found, name: &str) -> Error {
    let is_telling = |other: &&Skipped| other.reason != t!(reader_unknown_file);
    match (&found.others[..], found.others.iter().find(is_telling).or(found.others.first())) {
        ([only], _) => Error::file(&only.reason).within(&only.file),
        (_, Some(Skipped { file, reason })) => Error::file(t!(reader_no_data_because, name, file, reason)),
        (_, None) => Error::file(t!(reader_no_data, name)),
    }
}
