//! Data sets are made here as small files in a temporary folder, and opened as a user would open them.

mod damage;
mod downloads;
mod folders;
mod formats;
mod layouts;
mod make;
mod pictures;

use std::path::Path;

use futures::executor::block_on;

use self::make::{Files, Image};
use super::{Dataset, Source, Split, open};
use crate::error::Result;

/// The folder lives as long as this does, since records may point into it.
struct Folder(tempfile::TempDir);

impl Folder {
    /// A name that ends in a slash is an empty folder.
    fn with(files: &Files) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, content) in files {
            let path = folder.0.path().join(name);
            if name.ends_with('/') {
                std::fs::create_dir_all(path).unwrap();
            } else {
                std::fs::create_dir_all(path.parent().unwrap()).unwrap();
                std::fs::write(path, content).unwrap();
            }
        }
        folder
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn open(&self, name: &str) -> Result<Dataset> {
        self.open_with(name, "auto")
    }

    fn open_with(&self, name: &str, labels: &str) -> Result<Dataset> {
        block_on(open(&Source::Location(self.path().join(name).display().to_string()), labels, drop))
    }

    #[track_caller]
    fn refuses(&self, name: &str, words: &[&str]) {
        assert_mentions(&self.open(name).map(|data| data.name).unwrap_err().to_string(), words);
    }
}

#[track_caller]
fn assert_mentions(text: &str, words: &[&str]) {
    assert!(words.iter().all(|word| text.contains(word)), "{text:?} should mention {words:?}");
}

fn decoded(split: &Split) -> Vec<Image> {
    let image =
        |(record, &label): (&super::Record, _)| Image { label, pixels: record.pixels().unwrap().into() };
    split.records.iter().zip(&split.labels).map(image).collect()
}
