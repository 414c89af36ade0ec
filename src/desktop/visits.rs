//! Each window's visit, in a folder of its own. A new window takes over the latest that no other has open.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::SystemTime;

use crate::app::{Changes, Files, Visit};
use crate::error::Result;
use crate::platform::{self, JoinOnDrop};

/// A window holds a lock on this file of its visit.
const LOCK_FILE: &str = "lock";
const SNAPSHOT_FILES: [&str; 2] = [Visit::SNAPSHOT_FILE, Visit::SNAPSHOT_CHECKPOINT_FILE];

/// Writes on a thread of its own. Dropping it waits until all is written.
pub struct Store {
    // Dropped first, which ends the thread.
    changes: mpsc::Sender<Changes>,
    _thread: JoinOnDrop,
}

/// A visit's folder, which is this window's for as long as this lives.
struct Claim {
    folder: PathBuf,
    _lock: File,
}

impl Store {
    /// `failed` is called for changes that cannot be made.
    pub fn open(
        data_folder: Option<PathBuf>,
        failed: impl Fn() + Send + 'static,
    ) -> (Self, Option<Result<Visit>>) {
        let mut claim = data_folder.as_deref().and_then(latest_visit);
        let files = match &claim {
            Some(claim) => {
                read(fs::read_dir(&claim.folder).into_iter().flatten().flatten().map(|it| it.path()))
            }
            None => read(data_folder.iter().flat_map(|folder| SNAPSHOT_FILES.map(|name| folder.join(name)))),
        };
        let visit = (!files.is_empty()).then(|| Visit::read(files));
        // One that cannot be read may be a newer release's, and is not written over.
        if matches!(visit, Some(Err(_))) {
            claim = None;
        }
        let mut is_migrating = claim.is_none() && matches!(visit, Some(Ok(_)));
        let (changes, queue) = mpsc::channel();
        let thread = thread::spawn(move || {
            for changes in queue {
                let Some(data_folder) = &data_folder else { continue };
                claim = claim.or_else(|| new_visit(data_folder));
                if claim.as_ref().and_then(|claim| write(&claim.folder, changes)).is_none() {
                    failed();
                } else if std::mem::take(&mut is_migrating) {
                    for name in SNAPSHOT_FILES {
                        _ = fs::remove_file(data_folder.join(name));
                    }
                }
            }
        });
        (Self { changes, _thread: JoinOnDrop(Some(thread)) }, visit)
    }

    pub fn store(&self, changes: Changes) {
        // The thread ends only when this sender is dropped.
        _ = self.changes.send(changes);
    }
}

/// Also clears the oldest of those that no window has open.
fn latest_visit(data_folder: &Path) -> Option<Claim> {
    let mut visits = Vec::new();
    for entry in fs::read_dir(data_folder.join("visits")).ok()?.flatten() {
        // Not the folder's own time, which making its lock changes.
        let written = fs::metadata(entry.path().join(Visit::CONTENTS_FILE)).and_then(|it| it.modified());
        visits.push((written.unwrap_or(SystemTime::UNIX_EPOCH), entry.path()));
    }
    visits.sort();
    let mut latest = None;
    for (place, (written, folder)) in (1..).zip(visits.into_iter().rev()) {
        let Some(claim) = claim(folder.clone()) else { continue };
        if latest.is_none() {
            latest = Some(claim);
        } else if place >= Visit::MOST_KEPT || written.elapsed().is_ok_and(|age| age > Visit::MOST_AGE) {
            drop(claim);
            _ = fs::remove_dir_all(folder);
        }
    }
    latest
}

fn new_visit(data_folder: &Path) -> Option<Claim> {
    let folder =
        data_folder.join("visits").join(SystemTime::UNIX_EPOCH.elapsed().ok()?.as_nanos().to_string());
    fs::create_dir_all(&folder).ok()?;
    claim(folder)
}

fn claim(folder: PathBuf) -> Option<Claim> {
    let lock = File::options().create(true).append(true).open(folder.join(LOCK_FILE)).ok()?;
    // Some network drives have no locks, which is no reason to store nothing.
    let is_taken = matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock));
    (!is_taken).then_some(Claim { folder, _lock: lock })
}

fn read(paths: impl Iterator<Item = PathBuf>) -> Files {
    let named = |path: PathBuf| Some((path.file_name()?.to_str()?.to_owned(), fs::read(&path).ok()?));
    paths.filter_map(named).filter(|(name, _)| name != LOCK_FILE).collect()
}

/// The table of contents goes last, and what it no longer names only after that.
fn write(folder: &Path, Changes { mut written, names }: Changes) -> Option<()> {
    let contents = written.remove_entry(Visit::CONTENTS_FILE);
    for (name, bytes) in written.into_iter().chain(contents) {
        platform::write_atomically(&folder.join(name), &bytes).ok()?;
    }
    for entry in fs::read_dir(folder).ok()?.flatten() {
        if entry.file_name().to_str().is_some_and(|name| name != LOCK_FILE && !names.contains(name)) {
            _ = fs::remove_file(entry.path());
        }
    }
    Some(())
}
