//! The folder in the user's cache that tools are installed into, one subfolder each.
//! An install that was interrupted never counts as done.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::Result;

/// One tool's subfolder.
pub struct Slot {
    pub path: PathBuf,
}

impl Slot {
    pub fn named(name: &str) -> Result<Self> {
        Ok(Self { path: cache_folder()?.join(name) })
    }

    pub fn is_installed(&self) -> bool {
        self.path.is_dir() && !self.unfinished_marker().exists()
    }

    /// Calls `install` on an absent folder, unless a finished install that `works` is already there.
    pub fn ensure(
        &self,
        what: &str,
        works: impl Fn(&Path) -> bool,
        install: impl FnOnce(&Path) -> Result,
    ) -> Result {
        let ready = || self.is_installed() && works(&self.path);
        if ready() {
            return Ok(());
        }
        let _lock = self.lock().map_err(|error| {
            format!(
                "cannot write beside {}: {error}. Set LOADERLAB_CACHE to a folder that you can write to",
                self.path.display()
            )
        })?;
        if ready() {
            return Ok(()); // Another xtask installed it while this one waited.
        }
        eprintln!("Installing {what} into {}", self.path.display());
        // conda and venv write their folder's path into files, so installing elsewhere and renaming is out.
        File::create(self.unfinished_marker())?;
        if self.path.exists() {
            fs::remove_dir_all(&self.path)?;
        }
        install(&self.path)?;
        if !works(&self.path) {
            return Err(format!("{what} was installed into {}, but does not run", self.path.display()).into());
        }
        Ok(fs::remove_file(self.unfinished_marker())?)
    }

    fn unfinished_marker(&self) -> PathBuf {
        self.path.with_extension("unfinished")
    }

    fn lock(&self) -> std::io::Result<File> {
        fs::create_dir_all(self.path.parent().expect("a slot is inside the cache"))?;
        let file = File::create(self.path.with_extension("lock"))?;
        file.lock()?;
        Ok(file)
    }
}

fn cache_folder() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    if let Some(folder) = variable("LOADERLAB_CACHE") {
        return Ok(std::path::absolute(folder)?);
    }
    let user_cache = match env::consts::OS {
        "windows" => variable("LOCALAPPDATA"),
        "macos" => env::home_dir().map(|home| home.join("Library/Caches")),
        _ => variable("XDG_CACHE_HOME").or_else(|| env::home_dir().map(|home| home.join(".cache"))),
    };
    Ok(user_cache.ok_or("found no cache folder: set LOADERLAB_CACHE to one")?.join("loaderlab"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interrupted_install_is_redone_from_scratch_and_a_finished_one_is_kept() {
        let cache = env::temp_dir().join(format!("xtask-cache-{}", std::process::id()));
        let slot = Slot { path: cache.join("tool") };
        let works = |folder: &Path| folder.join("program").exists();
        let write_program = |folder: &Path| -> Result {
            fs::create_dir(folder)?;
            Ok(fs::write(folder.join("program"), "")?)
        };

        let interrupted = slot.ensure("a tool", works, |folder| {
            write_program(folder)?;
            fs::write(folder.join("debris"), "")?;
            Err("the network went away".into())
        });
        assert!(interrupted.is_err() && !slot.is_installed());

        slot.ensure("a tool", works, write_program).unwrap();
        assert!(slot.is_installed() && !slot.path.join("debris").exists());

        slot.ensure("a tool", works, |_| Err("installed twice".into())).unwrap();
        fs::remove_dir_all(cache).unwrap();
    }
}
