//! The system's file dialogs, what their answers mean to the app, and the folder for what outlasts the window.

use std::path::{Path, PathBuf};

use futures::FutureExt;
use futures::future::BoxFuture;
use rfd::AsyncFileDialog;

use crate::app::{Action, App};
use crate::data::{self, Entry, Source};
use crate::error::{Error, Result};
use crate::lab::{Chosen, FileKind, NamedFile};
use crate::view::{Button, Pick};
use crate::{classroom, platform, trace};

/// What another thread has to tell the app.
pub type Update = Box<dyn FnOnce(&mut App) + Send>;

/// Nobody cancels a dialog this soon, so it never opened.
const QUICKEST_CANCEL_MS: f64 = 300.0;
const MOST_IN_A_FOLDER_OF_TRACES: usize = 10_000;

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

/// For files and folders that were picked, or else dropped. They are opened as what they are, whatever was `asked` for.
pub fn choose(asked: Chosen, pick: Option<Pick>, paths: &[PathBuf]) -> Result<Update> {
    let mut entries = Vec::new();
    for path in paths {
        // The reader refuses a list that is over its limit. One folder of data it lists itself.
        let most = if paths.len() == 1 && asked == Chosen::Data {
            MOST_IN_A_FOLDER_OF_TRACES
        } else {
            data::MOST_FILES
        };
        let listed = platform::walk(&path.to_string_lossy(), data::is_clutter)?.take(most + 1);
        entries.extend(listed.map(|(path, file)| Entry { path, file }));
    }
    let pieces = Chosen::to_sniff(&entries).into_iter().filter(|(file, ..)| file.size().is_ok());
    let sniffed =
        Vec::from_iter(pieces.flat_map(|(file, start, len)| file.read(start, len).unwrap_or_default()));
    Ok(acting(match (Chosen::of(&entries, &sniffed, asked), paths) {
        (Chosen::File(kind), _) => {
            // A lesson's data is found from where its file is.
            let name =
                if kind == FileKind::Lesson { paths[0].display().to_string() } else { name_of(&paths[0]) };
            Action::Open(kind, NamedFile::new(name, platform::read_whole(&paths[0])?))
        }
        (Chosen::HandIns, _) => Action::Mark(classroom::Request::Files(entries)),
        (Chosen::Traces, _) => Action::OpenTraces(trace::Request::Files(entries)),
        (_, [_])
            if entries.first().is_some_and(|first| {
                pick.map_or(crate::data::is_named_as_picture(first), |pick| pick == Pick::Picture)
            }) =>
        {
            Action::Classify(entries.swap_remove(0))
        }
        // As a location it becomes the `data` setting, which reports and scripts then carry.
        (_, [path]) => Action::OpenData(Source::Location(path.to_string_lossy().into())),
        _ => Action::OpenData(Source::Files(entries)),
    }))
}

pub fn data_folder() -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("loaderlab"))
}

/// `None` if the file cannot be written.
pub fn store(folder: &Path, name: &str, bytes: &[u8]) -> Option<()> {
    std::fs::create_dir_all(folder).ok()?;
    platform::write_atomically(&folder.join(name), bytes).ok()
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

fn acting(action: Action) -> Update {
    Box::new(|app| app.act(action))
}
