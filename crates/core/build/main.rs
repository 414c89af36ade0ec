//! Compiles the message catalogue in `assets/locales/`.

mod languages;
mod messages;

use std::path::{Path, PathBuf};
use std::{env, io};

const LOCALES: &str = "../../assets/locales";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={LOCALES}");
    let out = PathBuf::from(env::var("OUT_DIR").expect("cargo sets it"));
    messages::write(&out)?;
    languages::write(&out)
}

fn sorted_children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut children = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    children.sort();
    Ok(children)
}
