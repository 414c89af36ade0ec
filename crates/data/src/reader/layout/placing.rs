//! Gives each picture its split and its label, once the parts and the source of labels are settled.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::labels::Said;
use super::parts::{Finder, Part};
use super::tree::{folder_name, folders_above, is_archive};
use crate::paths;
use crate::reader::found::Picture;
use crate::reader::splits::SplitName;
use crate::reader::words::{original, unpacked};

#[derive(Clone)]
pub struct Placed<'a> {
    pub part: &'a Part<'a>,
    pub split: SplitName,
    pub label: Option<String>,
    /// The folder that gave the label.
    pub class_folder: Option<&'a str>,
}

/// `None` for a picture that is in no part.
pub type Placing<'a> = Vec<Option<Placed<'a>>>;

fn in_parts<'a>(pictures: &[Picture], finder: &'a Finder) -> Placing<'a> {
    let mut tops = BTreeMap::from_iter(finder.parts.iter().map(|part| (part.top, Some(part))));
    tops.extend(finder.left_out.iter().map(|&folder| (folder, None)));
    let place = |picture: &Picture| {
        let part = (*folders_above(&picture.path).find_map(|folder| tops.get(folder))?)?;
        Some(Placed { part, split: part.split.unwrap_or(SplitName::Train), label: None, class_folder: None })
    };
    pictures.iter().map(place).collect()
}

/// The folder of `path` that is directly in `parent`.
fn child_of<'a>(parent: &str, path: &'a str) -> Option<&'a str> {
    Some(&path[..=parent.len() + path.strip_prefix(parent)?.find('/')?])
}

pub fn by_folders<'a>(pictures: &'a [Picture], finder: &'a Finder) -> Placing<'a> {
    let mut placing = in_parts(pictures, finder);
    let trained = finder.parts.iter().map(|part| part.split.unwrap_or(SplitName::Train)).min();
    // Of training, and from lower case to how the first part spells them.
    let (mut classes, mut spellings) = (BTreeSet::<&str>::new(), HashMap::<String, (&str, &str)>::new());
    let mut has_splits_within = BTreeSet::new();
    let inner_split = |class: &str, path: &str| SplitName::of_folder(folder_name(child_of(class, path)?));
    for (picture, placed) in pictures.iter().zip(&mut placing) {
        let Some(placed) = placed.as_mut().filter(|placed| Some(placed.split) == trained) else { continue };
        let Some(folder) = child_of(placed.part.root, &picture.path) else { continue };
        let (name, copied) = (unpacked(folder_name(folder)), original(unpacked(folder_name(folder))));
        let is_copy = is_archive(folder)
            || copied != name && finder.tree.has(&format!("{}{copied}/", placed.part.root));
        let name = if is_copy { copied } else { name };
        let (first, root) = *spellings.entry(name.to_lowercase()).or_insert((name, placed.part.root));
        let name = if root == placed.part.root || classes.contains(name) { name } else { first };
        classes.insert(name);
        has_splits_within
            .extend(inner_split(folder, &picture.path).filter(|&it| it != SplitName::Train).map(|_| name));
        (placed.label, placed.class_folder) = (Some(name.into()), Some(folder));
    }

    for (picture, placed) in pictures.iter().zip(&mut placing) {
        let Some(placed) = placed else { continue };
        if Some(placed.split) == trained {
            // As in `cat/train` and `cat/test`.
            let within = placed.class_folder.and_then(|folder| inner_split(folder, &picture.path));
            placed.split =
                within.filter(|_| 2 * has_splits_within.len() >= classes.len()).unwrap_or(placed.split);
            continue;
        }
        let known = |folder: &'a str| {
            let name = original(unpacked(folder_name(folder)));
            let class = classes
                .get(folder_name(folder))
                .or(classes.get(name))
                .or(spellings.get(&name.to_lowercase()).map(|it| &it.0));
            Some((class?.to_string(), folder))
        };
        let below_top = Vec::from_iter(
            folders_above(&picture.path).take_while(|folder| folder.len() > placed.part.top.len()),
        );
        let own = child_of(placed.part.root, &picture.path);
        (placed.label, placed.class_folder) =
            own.and_then(known).or_else(|| below_top.into_iter().rev().find_map(known)).unzip();
    }

    // Beside known classes, another folder is a class that training lacks. A split with none of them has no labels.
    let labelled =
        BTreeSet::from_iter(placing.iter().flatten().filter(|it| it.label.is_some()).map(|it| it.part.top));
    for (picture, placed) in pictures.iter().zip(&mut placing) {
        if let Some(placed) =
            placed.as_mut().filter(|it| it.label.is_none() && labelled.contains(it.part.top))
        {
            placed.class_folder = child_of(placed.part.root, &picture.path);
            placed.label = placed.class_folder.map(|folder| folder_name(folder).into());
        }
    }
    placing
}

pub fn as_said<'a>(pictures: &[Picture], finder: &'a Finder, said: &Said) -> Placing<'a> {
    let mut placing = in_parts(pictures, finder);
    for (index, placed) in placing.iter_mut().enumerate() {
        let Some(placed) = placed else { continue };
        placed.label.clone_from(&said.labels[index]);
        // Either may hold a picture out: `val.csv` often lists pictures that lie in `train/`.
        let in_path = paths::folder(&pictures[index].path)
            .strip_prefix(placed.part.root)
            .and_then(|it| it.split('/').find_map(SplitName::of_folder));
        if placed.split == SplitName::Train {
            placed.split = said.splits[index].max(in_path).unwrap_or(placed.split);
        }
    }
    placing
}
