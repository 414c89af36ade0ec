//! Compiles the message catalogue, packs the probe, and sets `LOADERLAB_BUILD`, by which a page and its workers
//! notice that they come from different builds. For the web that is a hash of the sources, so it changes when they do.

mod languages;
mod messages;
mod probe;

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const SOURCES: [&str; 7] = ["src", "shaders", "assets", "www", "probe", "Cargo.toml", "Cargo.lock"];

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR").expect("cargo sets it"));
    messages::write(&out)?;
    languages::write(&out)?;
    println!("cargo::rerun-if-changed=probe");
    fs::write(out.join("loaderlab_probe.py"), probe::one_file()?)?;
    let mut build = env!("CARGO_PKG_VERSION").to_owned();
    if env::var_os("CARGO_FEATURE_WEB").is_some() {
        let mut hasher = DefaultHasher::new();
        for source in SOURCES.iter().map(Path::new).filter(|source| source.exists()) {
            println!("cargo::rerun-if-changed={}", source.display());
            hash_tree(source, &mut hasher)?;
        }
        build += &format!("+{:016x}", hasher.finish());
    }
    println!("cargo::rustc-env=LOADERLAB_BUILD={build}");
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        hasher.write(&fs::read(path)?);
    } else if path.is_dir() {
        sorted_children(path)?.iter().try_for_each(|child| hash_tree(child, hasher))?;
    }
    Ok(())
}

fn sorted_children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut children = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    children.sort();
    Ok(children)
}
