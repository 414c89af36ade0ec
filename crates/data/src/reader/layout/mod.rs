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
use crate::error::{Error, Result};
use crate::{Skipped, paths};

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
    let from_names = || labels::from_names(&found, false).filter(|_| *labels == Labels::Auto);

    let of_folders = find(false);
    if let Some(finder) =
        of_folders.as_ref().ok().filter(|_| !matches!(labels, Labels::Names | Labels::Named(_)))
    {
        let (mut placing, other) =
            (placing::by_folders(pictures, finder), said.as_ref().ok().and_then(Option::as_ref));
        let are_classes = classes_in(&placing) > 1;
        let names = (are_classes && other.is_none()).then(from_names).flatten();
        match other.or(names.as_ref()).filter(|other| cuts_across(&placing, other)) {
            _ if !are_classes => {}
            // Shards are no classes, whatever they are called.
            Some(rival) if rival.setting == "cls" => {}
            Some(rival) if rival.is_sure => {
                let error = Error::file(t!(reader_folders_or_table, setting = rival.setting));
                return Err(error.within(&index.name).offering([&rival.setting, "folders"]));
            }
            rival => {
                index.notes.extend(rival.map(|rival| t!(reader_other_labels, setting = rival.setting)));
                let helper = other.filter(|other| label_held_out(&mut placing, other));
                return samples::fill(index, &found, finder, placing, None, helper);
            }
        }
    }

    let (finder, said) = (find(true)?, said?.or_else(from_names));
    if let Some(said) = &said {
        let placing = placing::as_said(pictures, &finder, said);
        let is_likely = share_labelled(&placing, said) >= if said.files.is_empty() { 0.9 } else { 0.5 };
        if is_likely || said.is_sure || *labels != Labels::Auto {
            return samples::fill(index, &found, &finder, placing, Some(said), Some(said));
        }
    }
    Err(match of_folders {
        Err(ambiguous) if *labels == Labels::Auto => ambiguous,
        _ => no_labels(&found, &tree, labels).within(&index.name),
    })
}

/// As `ImageFolder` sorts them.
fn sort_key(path: &str) -> (&str, &str) {
    (paths::folder(path).trim_end_matches('/'), paths::name(path))
}

fn classes_in(placing: &Placing) -> usize {
    BTreeSet::from_iter(placing.iter().flatten().filter_map(|placed| placed.label.as_ref())).len()
}

/// Each training picture, with what is said of it.
fn training<'a>(
    placing: &'a Placing,
    said: &'a Said,
) -> impl Iterator<Item = (&'a Option<String>, &'a Option<String>)> {
    let pairs =
        placing.iter().zip(&said.labels).filter_map(|(placed, label)| Some((placed.as_ref()?, label)));
    pairs.filter(|(placed, _)| placed.split == SplitName::Train).map(|(placed, label)| (&placed.label, label))
}

fn share_labelled(placing: &Placing, said: &Said) -> f64 {
    let unlabelled = training(placing, said).filter(|(_, label)| label.is_none()).count();
    1.0 - unlabelled as f64 / training(placing, said).count().max(1) as f64
}

/// Whether it labels most of the training pictures, and gives those of one folder different labels.
fn cuts_across(by_folders: &Placing, said: &Said) -> bool {
    let mut firsts = BTreeMap::new();
    let mut labelled = training(by_folders, said).filter(|(_, label)| label.is_some());
    share_labelled(by_folders, said) >= 0.5
        && labelled.any(|(folder, label)| *firsts.entry(folder).or_insert(label) != label)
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
