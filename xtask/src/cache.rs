//! The folder in the user's cache that tools are installed into, one subfolder each.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::Result;

pub fn folder(tool: &str) -> Result<PathBuf> {
    let chosen = std::env::var_os("LOADERLAB_CACHE").filter(|path| !path.is_empty()).map(PathBuf::from);
    let cache = chosen.or_else(|| Some(dirs::cache_dir()?.join("loaderlab")));
    Ok(std::path::absolute(cache.ok_or("found no cache folder: set LOADERLAB_CACHE to one")?)?.join(tool))
}

/// Calls `install` on an absent `folder`, unless a finished install that `works` is there.
pub fn ensure(folder: &Path, works: impl Fn() -> bool, install: impl FnOnce() -> Result) -> Result {
    let shown = folder.display();
    let lock = fs::create_dir_all(folder.with_file_name(""))
        .and_then(|()| File::create(folder.with_extension("lock")))
        .map_err(|error| format!("cannot write {shown}: {error}. LOADERLAB_CACHE can name another folder"))?;
    lock.lock()?;
    // conda and venv write their folder's path into files, so installing elsewhere and renaming is out.
    let unfinished = folder.with_extension("unfinished");
    if !unfinished.exists() && works() {
        return Ok(());
    }
    eprintln!("Installing {shown}");
    File::create(&unfinished)?;
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    install()?;
    works().then_some(()).ok_or(format!("{shown} was installed, but does not run"))?;
    Ok(fs::remove_file(unfinished)?)
}

#[test]
fn an_interrupted_install_is_redone_from_scratch_and_a_finished_one_is_not() -> Result {
    let sh = xshell::Shell::new()?;
    let cache = sh.create_temp_dir()?;
    let tool = cache.path().join("tool");
    let (works, write) = (|| tool.exists(), |name| Ok(sh.write_file(tool.join(name), "")?));
    assert!(ensure(&tool, works, || write("debris").and(Err("no network".into()))).is_err());
    ensure(&tool, works, || write("program"))?;
    assert_eq!(sh.read_dir(&tool)?, [tool.join("program")]);
    ensure(&tool, works, || Err("installed twice".into()))
}
