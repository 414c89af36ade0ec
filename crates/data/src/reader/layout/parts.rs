//! Which folders are splits, which only hold a share of the data, and which have the classes in them.
//! A name becomes a class only where nothing speaks against it.

use std::collections::BTreeSet;

use super::tree::{Tree, folder_name, is_archive};
use crate::error::{Error, Result};
use crate::paths::short_list;
use crate::reader::found::Labels;
use crate::reader::splits::SplitName;
use crate::reader::words::{is_one_of, original, unpacked, words};

/// What lies beside classes, and is none.
const ASIDES: &str =
    "doc docs documentation annotations meta metadata figures assets examples previews readme licenses";
/// What shares of a data set are called, less their numbers.
const SHARES: &str = "part shard batch chunk fold set subset split data dataset images image imgs img photos pictures \
    pics archive folder new untitled download files frames session day run vol volume disk copy of dcim masks thumbnails";
const CLASSES: &str = "class label category n c s id subject person";
const DEEPEST: usize = 32;

/// All under `top` is of one split, and its classes are the folders in `root`.
#[derive(Clone)]
pub struct Part<'a> {
    pub top: &'a str,
    pub root: &'a str,
    pub split: Option<SplitName>,
}

/// Folders to look into, each with its split.
type Below<'a> = Vec<(&'a str, Option<SplitName>)>;

pub struct Finder<'a> {
    pub tree: &'a Tree,
    pub labels: &'a Labels,
    /// Folders then need be no classes, so one that is called as a split is one.
    pub is_labelled_otherwise: bool,
    pub parts: Vec<Part<'a>>,
    /// Folders with pictures that are of no part.
    pub left_out: Vec<&'a str>,
    pub notes: Vec<String>,
}

fn names(folders: &[&str]) -> String {
    short_list(&Vec::from_iter(folders.iter().map(|folder| folder_name(folder))))
}

/// Whether they look like numbered or copied shares of one thing. Bare numbers are as likely to be classes.
fn are_shares<'a>(names: impl Iterator<Item = &'a str>) -> bool {
    let names = Vec::from_iter(names.map(unpacked));
    let is_generic = |name: &&str| {
        Some(words(name)).is_some_and(|it| !it.is_empty() && it.iter().all(|word| is_one_of(word, SHARES)))
    };
    let is_date = |name: &&str| {
        words(name).is_empty() && name.len() >= 4 && (name.starts_with("19") || name.starts_with("20"))
    };
    names.iter().all(is_generic)
        || names.iter().all(is_date)
        || names.iter().all(|name| original(name) == original(names[0]))
}

/// Whether they differ only in a number or a letter, and are not called as classes are.
fn are_numbered<'a>(names: impl Iterator<Item = &'a str>) -> bool {
    let stem = |name| {
        Vec::from_iter(
            words(unpacked(name)).into_iter().filter(|word| word.len() > 1 || is_one_of(word, CLASSES)),
        )
    };
    let stems = Vec::from_iter(names.map(stem));
    stems.iter().all(|stem| *stem == stems[0] && !stem.iter().any(|word| is_one_of(word, CLASSES)))
}

fn overlap(a: &BTreeSet<String>, b: &BTreeSet<String>) -> bool {
    !a.is_empty() && !b.is_empty() && 2 * a.intersection(b).count() >= a.len().min(b.len())
}

impl<'a> Finder<'a> {
    pub fn descend(&mut self, top: &'a str, split: Option<SplitName>, depth: usize) -> Result<()> {
        let (mut root, mut inner) = (top, Vec::new());
        for _ in 0..DEEPEST {
            root = self.tree.unwrapped(root);
            inner = self.without_asides(self.tree.with_pictures(root));
            match inner[..] {
                [only] if !self.tree.with_pictures(only).is_empty() => root = only,
                _ => break,
            }
        }
        let below = match depth {
            _ if inner.len() < 2 => None,
            DEEPEST.. => None,
            _ if let Some(splits) = self.as_splits(root, &inner)? => Some(splits),
            _ => {
                self.as_shares(&inner)?.map(|shares| shares.into_iter().map(|share| (share, split)).collect())
            }
        };
        let Some(below) = below else {
            self.parts.push(Part { top, root, split });
            return Ok(());
        };
        let used = BTreeSet::from_iter(below.iter().map(|(folder, _)| *folder));
        if used.contains(root) {
            self.parts.push(Part { top, root, split: Some(SplitName::Train) });
        } else {
            self.left_out.extend(inner.iter().filter(|folder| !used.contains(*folder)));
        }
        below
            .into_iter()
            .filter(|(folder, _)| *folder != root)
            .try_for_each(|(folder, split)| self.descend(folder, split, depth + 1))
    }

    fn without_asides(&mut self, mut folders: Vec<&'a str>) -> Vec<&'a str> {
        let most = folders.iter().map(|folder| self.tree.get(folder).pictures).max().unwrap_or(0);
        let is_aside = |folder: &mut &str| {
            let held = self.tree.get(folder);
            is_one_of(&folder_name(folder).to_lowercase(), ASIDES)
                && *self.labels != Labels::Folders
                && held.pictures < most
                && (held.other_files > 0 || 4 * held.pictures <= most)
        };
        let asides = Vec::from_iter(folders.extract_if(.., is_aside));
        self.left_out.extend(asides);
        folders
    }

    /// The split that it is called, and whether that is all that its name says. An archive goes by what it wraps too.
    fn split_of(&self, folder: &str) -> Option<(SplitName, bool)> {
        let names =
            || self.tree.wrappers(folder).take(if is_archive(folder) { 3 } else { 1 }).map(folder_name);
        let surely = names().find_map(|name| SplitName::of_folder(original(unpacked(name))));
        surely.map(|split| (split, true)).or_else(|| Some((names().find_map(SplitName::within)?, false)))
    }

    fn has_classes(&self, folder: &str) -> bool {
        self.tree.inner_names(folder).len() > 1
    }

    fn has_splits(&self, folder: &str, depth: usize) -> bool {
        let is_training =
            |child| self.split_of(child) == Some((SplitName::Train, true)) && self.has_classes(child);
        let inner = self.tree.with_pictures(folder);
        depth < DEEPEST
            && inner.into_iter().any(|child| is_training(child) || self.has_splits(child, depth + 1))
    }

    /// `root` among the result stands for its other folders, as the classes to train on.
    fn as_splits(&self, root: &'a str, folders: &[&'a str]) -> Result<Option<Below<'a>>> {
        let mut named =
            Vec::from_iter(folders.iter().filter_map(|&folder| Some((folder, self.split_of(folder)?))));
        let plain = Vec::from_iter(folders.iter().copied().filter(|folder| self.split_of(folder).is_none()));
        let sure = BTreeSet::from_iter(
            named.iter().filter(|(_, (_, is_sure))| *is_sure).map(|(_, (split, _))| *split),
        );
        // Beside `train`, a `train_augmented` is something else.
        named.retain(|(folder, (split, is_sure))| *is_sure || is_archive(folder) || !sure.contains(split));
        let kinds = BTreeSet::from_iter(named.iter().map(|(_, (split, _))| *split));
        let mut splits = Vec::from_iter(named.iter().map(|&(folder, (split, _))| (folder, Some(split))));
        let sorted = BTreeSet::from_iter(named.iter().flat_map(|(folder, _)| self.tree.inner_names(folder)));
        let has_classes = named.iter().any(|(folder, _)| self.has_classes(folder));
        let are_alike = |folder: &&str| overlap(&self.tree.inner_names(folder), &sorted);
        let are_its_classes =
            overlap(&plain.iter().map(|folder| folder_name(folder).to_lowercase()).collect(), &sorted);

        let are_splits = match (has_classes, kinds.len()) {
            (_, 0) => false,
            (false, _) if *self.labels == Labels::Folders => false,
            (false, 1) if plain.is_empty() || self.is_labelled_otherwise => !sure.is_empty(),
            (false, _) => plain.is_empty() || self.is_labelled_otherwise,
            (true, _) if !kinds.contains(&SplitName::Train) && !plain.is_empty() => {
                let alike = plain.iter().copied().filter(are_alike);
                splits.extend(
                    (if are_its_classes { vec![root] } else { alike.collect() })
                        .into_iter()
                        .map(|it| (it, Some(SplitName::Train))),
                );
                splits.len() > named.len()
            }
            (true, 1) if sure.is_empty() => false,
            // Cars, planes and trains, each with folders of its own.
            (true, 1)
                if plain.len() > 1 && !are_its_classes && plain.iter().all(|it| self.has_classes(it)) =>
            {
                match self.labels {
                    Labels::Auto if plain.iter().any(are_alike) && !self.is_labelled_otherwise => {
                        return Err(Error::file(t!(reader_split_or_class, folders = names(folders)))
                            .offering(["folders", "subfolders"]));
                    }
                    labels => *labels == Labels::Subfolders || self.is_labelled_otherwise,
                }
            }
            (true, _) => true,
        };
        if !has_classes && self.is_labelled_otherwise && !kinds.contains(&SplitName::Train) {
            splits.extend(plain.iter().map(|&folder| (folder, Some(SplitName::Train))));
        }
        Ok(are_splits.then_some(splits))
    }

    /// Those of the folders to look into, if they are not themselves the classes.
    fn as_shares(&mut self, folders: &[&'a str]) -> Result<Option<Vec<&'a str>>> {
        let own_names = || folders.iter().map(|folder| folder_name(folder));
        let (all, are_archives) = (Some(folders.to_vec()), folders.iter().all(|folder| is_archive(folder)));
        if let Some(&first) = folders.iter().find(|folder| self.has_splits(folder, 0)) {
            // Folds and versions of a data set would have each other's test images.
            return Ok(if are_archives { all } else { Some(vec![first]) });
        }
        let inner = Vec::from_iter(folders.iter().map(|folder| self.tree.inner_names(folder)));
        let widest = inner.iter().max_by_key(|names| names.len()).cloned().unwrap_or_default();
        let inner_names = || widest.iter().map(String::as_str);
        let kinds = inner_names().filter(|name| !is_one_of(name, ASIDES)).map(SplitName::within);
        let kinds = BTreeSet::from_iter(kinds);
        let are_splits = (widest.len() > 1 && inner_names().all(|name| SplitName::of_folder(name).is_some()))
            || (are_archives && kinds.len() > 1 && !kinds.contains(&None));
        let are_alike = widest.len() > 1 && inner.iter().all(|names| overlap(names, &widest));
        let are_bare_numbers = own_names().all(|name| words(unpacked(name)).is_empty());
        let look_like_shares = are_shares(own_names())
            || (are_archives || are_alike) && !are_bare_numbers && are_numbered(own_names());
        let ambiguous = |message| Err(Error::file(message).offering(["folders", "subfolders"]));
        match self.labels {
            Labels::Folders => Ok(None),
            Labels::Subfolders if !are_splits => Ok(all.filter(|_| widest.len() > 1 || are_archives)),
            _ if self.is_labelled_otherwise => Ok(all.filter(|_| are_splits)),
            _ if look_like_shares => Ok(all),
            _ if are_archives && are_bare_numbers && widest.len() > 1 => Ok(all),
            _ if are_archives && are_bare_numbers => {
                Err(Error::file(t!(reader_shards_or_classes, folders = names(folders))).offering(["folders"]))
            }
            _ if are_splits || widest.len() < 2 => Ok(None),
            _ if are_archives && are_alike => Ok(all),
            _ if !are_archives
                && (!are_alike
                    || are_shares(inner_names())
                    || are_numbered(inner_names()) && !are_bare_numbers) =>
            {
                Ok(None)
            }
            _ if are_archives || are_bare_numbers || folders.len() < widest.len() => ambiguous(t!(
                reader_outer_or_inner,
                outer = names(folders),
                inner = short_list(&Vec::from_iter(inner_names()))
            )),
            _ => {
                self.notes.push(t!(
                    reader_inner_could_be_classes,
                    inner = short_list(&Vec::from_iter(inner_names()))
                ));
                Ok(None)
            }
        }
    }
}
