//! The system's file dialogs, what their answers mean to the app, and the folder for what outlasts the window.

use std::path::{Path, PathBuf};

use futures::FutureExt;
use futures::future::BoxFuture;
use rfd::AsyncFileDialog;

use crate::app::{Action, App, Choice};
use crate::data::{self, Entry};
use crate::error::{Error, Result};
use crate::lab::{Asked, FileKind};
use crate::platform;
use crate::view::{Button, Pick};

/// What another thread has to tell the app.
pub type Update = Box<dyn FnOnce(&mut App) + Send>;

/// Nobody cancels a dialog this soon, so it never opened.
const QUICKEST_CANCEL_MS: f64 = 300.0;
const MOST_IN_A_FOLDER: usize = 20_000;

pub enum Ask {
    /// With the name to suggest.
    Save(String),
    Browse(FileKind),
    Pick(Pick),
}

pub trait Dialogs {
    /// The chosen paths, or none after a cancel.
    fn show(&self, ask: Ask) -> BoxFuture<'static, Result<Vec<PathBuf>>>;
}

pub struct SystemDialogs;

impl Dialogs for SystemDialogs {
    fn show(&self, ask: Ask) -> BoxFuture<'static, Result<Vec<PathBuf>>> {
        let (dialog, shown_ms) = (AsyncFileDialog::new(), platform::now_ms());
        let chosen = match ask {
            Ask::Save(name) => dialog.set_file_name(name).save_file().map(Vec::from_iter).boxed(),
            Ask::Browse(purpose) => {
                let dialog = dialog
                    .set_title(Button::browse(purpose).label)
                    .add_filter(purpose.extension(), &[purpose.extension()]);
                dialog.pick_file().map(Vec::from_iter).boxed()
            }
            Ask::Pick(pick) => {
                let dialog = dialog.set_title(pick.label());
                match pick {
                    Pick::Files | Pick::Traces | Pick::HandIns => {
                        dialog.pick_files().map(Option::unwrap_or_default).boxed()
                    }
                    Pick::Folder | Pick::TraceFolder | Pick::HandInFolder => {
                        dialog.pick_folder().map(Vec::from_iter).boxed()
                    }
                    Pick::Picture => dialog.pick_file().map(Vec::from_iter).boxed(),
                }
            }
        };
        let paths = move |files: Vec<rfd::FileHandle>| {
            if files.is_empty() && platform::now_ms() - shown_ms < QUICKEST_CANCEL_MS {
                return Err(Error::file(t!(window_no_dialog)));
            }
            Ok(files.iter().map(|file| file.path().to_owned()).collect())
        };
        chosen.map(paths).boxed()
    }
}

/// For files and folders that were picked, or with no `asked` dropped.
pub fn choose(asked: Option<Asked>, paths: &[PathBuf]) -> Result<Update> {
    let location = if let [path] = paths { Some(path.to_string_lossy().into_owned()) } else { None };
    // The reader refuses a list that is over its limit. One folder of data it lists itself.
    let most = if location.is_some() { MOST_IN_A_FOLDER } else { data::MOST_FILES };
    let mut entries = Vec::new();
    for path in paths {
        let listed = platform::walk(&path.to_string_lossy(), data::is_clutter)?.take(most + 1);
        entries.extend(listed.map(|(path, file)| Entry { path, file }));
    }
    Ok(Box::new(move |app| app.act(Action::Choose(Choice { asked, entries, location }))))
}

pub fn data_folder() -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("loaderlab"))
}

/// `None` if the file cannot be written.
pub fn store(folder: &Path, name: &str, bytes: &[u8]) -> Option<()> {
    std::fs::create_dir_all(folder).ok()?;
    platform::write_atomically(&folder.join(name), bytes).ok()
}
