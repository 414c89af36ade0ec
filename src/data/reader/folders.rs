//! Lays out pictures that are sorted into a folder for each class, in the order that torchvision's
//! `ImageFolder` gives. Folder paths here end in a slash.

use std::collections::BTreeSet;

use super::found::Found;
use super::protocol::{Index, Sample};
use super::splits::{self, SplitName};
use crate::data::{Format, Skipped, paths};
use crate::error::{Error, Result};

pub fn build_index(mut found: Found, index: &mut Index) -> Result<()> {
    if found.pictures.is_empty() {
        return Err(nothing_found(&found, &index.name));
    }
    index.format = Format::Images;
    let tree = Tree::new(&found);
    let [train, test, validation] = tree.split_folders();
    let train = train.unwrap_or_else(|| tree.innermost(""));
    index.classes = tree.children(&train).into_iter().map(String::from).collect();
    // A split none of whose folders is a class has no labels, as in many competitions.
    let is_labelled =
        |folder: &String| tree.children(folder).iter().any(|name| label(&index.classes, name).is_some());
    let folders = [Some(train.clone()), test.filter(is_labelled), validation.filter(is_labelled)];

    found.pictures.sort_by(|(a, _), (b, _)| sort_key(a).cmp(&sort_key(b)));
    let mut parts = [Vec::new(), Vec::new(), Vec::new()];
    for (path, record) in &found.pictures {
        let class_and_split = folders.iter().zip(&mut parts).find_map(|(folder, samples)| {
            Some((path.strip_prefix(folder.as_deref()?)?.split_once('/')?.0, samples))
        });
        let reason = match (record, class_and_split) {
            (Err(reason), _) => reason.to_string(),
            (_, None) => t!(reader_outside_classes),
            (Ok(record), Some((class, samples))) => {
                let label = label(&index.classes, class).ok_or_else(|| {
                    Error::file(t!(
                        reader_class_not_in_training,
                        file = path,
                        class,
                        folder = format!("{train}{class}")
                    ))
                })?;
                samples.push(Sample { record: *record, label });
                continue;
            }
        };
        index.skipped.push(Skipped { file: path.clone(), reason });
    }
    if index.classes.len() < 2 {
        return Err(too_few_classes(&found, &index.name));
    }
    index.skipped.append(&mut found.others);
    parts.iter_mut().for_each(|samples| samples.sort_by_key(|sample| sample.label));
    check_no_class_is_empty(&train, &parts[0], index)?;
    let [train, test, validation] = parts;
    splits::assign(index, train, test, validation);
    Ok(())
}

fn label(classes: &[String], name: &str) -> Option<u32> {
    classes.binary_search_by(|class| class.as_str().cmp(name)).ok().map(|label| label as u32)
}

fn sort_key(path: &str) -> (&str, &str) {
    (paths::folder(path).trim_end_matches('/'), paths::name(path))
}

fn too_few_classes(found: &Found, name: &str) -> Error {
    let picture =
        found.pictures.iter().find_map(|(file, record)| Some((file, record.as_ref().err()?.to_string())));
    let other = found.others.first().map(|other| (&other.file, other.reason.clone()));
    Error::file(match picture.or(other) {
        Some((file, reason)) => t!(reader_too_few_classes_and_skipped, name, file, reason),
        None => t!(reader_too_few_classes, name),
    })
}

fn check_no_class_is_empty(folder: &str, train: &[Sample], index: &Index) -> Result<()> {
    let used: BTreeSet<_> = train.iter().map(|sample| sample.label).collect();
    let Some((_, class)) = (0..).zip(&index.classes).find(|(label, _)| !used.contains(label)) else {
        return Ok(());
    };
    let (folder, inside) = (format!("{folder}{class}"), format!("{folder}{class}/"));
    Err(Error::file(match index.skipped.iter().find(|skipped| skipped.file.starts_with(&inside)) {
        Some(Skipped { file, reason }) => {
            t!(reader_empty_class_because, folder, file = paths::name(file), reason)
        }
        None => t!(reader_empty_class, folder),
    }))
}

fn nothing_found(found: &Found, name: &str) -> Error {
    match &found.others[..] {
        [] => Error::file(t!(reader_no_data, name)),
        [only] => Error::file(&only.reason).within(&only.file),
        [Skipped { file, reason }, ..] => Error::file(t!(reader_no_data_because, name, file, reason)),
    }
}

/// Sets of folders, each with all the folders above it.
struct Tree {
    all: BTreeSet<String>,
    with_pictures: BTreeSet<String>,
    with_files: BTreeSet<String>,
}

impl Tree {
    fn new(found: &Found) -> Self {
        fn add(folders: &mut BTreeSet<String>, path: &str) {
            for (slash, _) in path.rmatch_indices('/') {
                if folders.contains(&path[..=slash]) {
                    break;
                }
                folders.insert(path[..=slash].into());
            }
        }
        let mut with_pictures = BTreeSet::new();
        found.pictures.iter().for_each(|(path, _)| add(&mut with_pictures, path));
        let mut with_files = with_pictures.clone();
        found.others.iter().for_each(|other| add(&mut with_files, &other.file));
        let mut all = with_files.clone();
        found.folders.iter().for_each(|folder| add(&mut all, &format!("{folder}/")));
        Self { all, with_pictures, with_files }
    }

    /// By code point, as Python sorts.
    fn children(&self, folder: &str) -> BTreeSet<&str> {
        let within = self.all.range(folder.to_owned()..).map_while(|path| path.strip_prefix(folder));
        within.filter_map(|rest| Some(rest.split_once('/')?.0)).collect()
    }

    /// Goes down through folders that only wrap another, as archives add them, to where the classes are.
    /// A folder of annotations beside the way down does not count.
    fn innermost(&self, folder: &str) -> String {
        let mut folder = folder.to_owned();
        loop {
            let children = self.children(&folder).into_iter().map(|child| format!("{folder}{child}/"));
            let ways: Vec<_> = children
                .filter(|child| self.with_pictures.contains(child) || !self.with_files.contains(child))
                .collect();
            match &ways[..] {
                [only] if !self.children(only).is_empty() => folder = only.clone(),
                _ => return folder,
            }
        }
    }

    /// The folders that hold the classes of the training, test and validation splits. A folder called
    /// `train` with pictures but no folders in it is a class: one of buses, cars and trains.
    fn split_folders(&self) -> [Option<String>; 3] {
        let is = |part, folder: &str| {
            SplitName::of_folder(paths::name(folder.trim_end_matches('/'))) == Some(part)
        };
        let trains = self
            .with_pictures
            .iter()
            .filter(|folder| is(SplitName::Train, folder) && !self.children(folder).is_empty());
        let Some(train) = trains.min_by_key(|folder| folder.matches('/').count()) else {
            return [None, None, None];
        };
        let parent = paths::folder(train.trim_end_matches('/'));
        let siblings: Vec<_> =
            self.children(parent).into_iter().map(|name| format!("{parent}{name}/")).collect();
        let sibling = |part| siblings.iter().find(|folder| is(part, folder));
        [Some(train), sibling(SplitName::Test), sibling(SplitName::Validation)]
            .map(|folder| folder.map(|folder| self.innermost(folder)))
    }
}
