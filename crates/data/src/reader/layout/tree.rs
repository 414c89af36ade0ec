//! The folders that were found, archives among them. A folder's path ends in a slash, and the top's is empty.

use std::collections::{BTreeMap, BTreeSet};

use crate::paths;
use crate::reader::found::Found;
use crate::reader::kind::Kind;
use crate::reader::words::unpacked;

pub struct Tree(BTreeMap<String, Folder>);

#[derive(Default)]
pub struct Folder {
    /// In it, and in all below it.
    pub pictures: usize,
    pub other_files: usize,
    pub children: Vec<String>,
}

pub fn folder_name(folder: &str) -> &str {
    paths::name(folder.strip_suffix('/').unwrap_or(folder))
}

pub fn is_archive(folder: &str) -> bool {
    Kind::by_name(folder_name(folder)).is_archive()
}

/// The folders that a path is in, the innermost first, and the top last.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]).chain([""])
}

impl Tree {
    pub fn of(found: &Found) -> Self {
        let mut own = BTreeMap::<&str, [usize; 2]>::new();
        found
            .pictures
            .iter()
            .for_each(|picture| own.entry(paths::folder(&picture.path)).or_default()[0] += 1);
        let others =
            found.others.iter().map(|other| &other.file).chain(found.texts.iter().map(|text| &text.path));
        others.for_each(|path| own.entry(paths::folder(path)).or_default()[1] += 1);
        let listed = Vec::from_iter(found.folders.iter().map(|folder| format!("{folder}/")));
        for folder in &listed {
            own.entry(folder).or_default();
        }

        let mut folders = BTreeMap::<String, Folder>::new();
        for (path, [pictures, other_files]) in own {
            let mut new_child = None;
            for above in folders_above(path) {
                let is_new = !folders.contains_key(above);
                let folder = folders.entry(above.into()).or_default();
                (folder.pictures, folder.other_files) =
                    (folder.pictures + pictures, folder.other_files + other_files);
                folder.children.extend(std::mem::replace(&mut new_child, is_new.then(|| above.into())));
            }
        }
        Self(folders)
    }

    pub fn has(&self, folder: &str) -> bool {
        self.0.contains_key(folder)
    }

    pub fn get(&self, folder: &str) -> &Folder {
        &self.0[folder]
    }

    pub fn with_pictures(&self, folder: &str) -> Vec<&str> {
        self.get(folder)
            .children
            .iter()
            .map(String::as_str)
            .filter(|child| self.get(child).pictures > 0)
            .collect()
    }

    /// The folder, and each below it that only wraps another, as archives add them.
    pub fn wrappers<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(folder), |folder| match self.with_pictures(folder)[..] {
            [only] => Some(only),
            _ => None,
        })
    }

    /// The last of those that has folders of pictures in it.
    pub fn unwrapped<'a>(&'a self, folder: &'a str) -> &'a str {
        self.wrappers(folder).filter(|folder| !self.with_pictures(folder).is_empty()).last().unwrap_or(folder)
    }

    /// What its classes would be called, in lower case.
    pub fn inner_names(&self, folder: &str) -> BTreeSet<String> {
        let inner = self.with_pictures(self.unwrapped(folder));
        inner.into_iter().map(|child| unpacked(folder_name(child)).to_lowercase()).collect()
    }
}
