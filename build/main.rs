//! Packs the probe, the lessons and the shaders, and sets `LOADERLAB_BUILD`, by which a page and its workers notice that they come from
//! different builds. For the web that is a hash of the sources, so it changes when they do.

mod lessons;
mod probe;
mod shaders;

use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;
use std::{env, fs, io};

use walkdir::WalkDir;

const SOURCES: [&str; 8] = ["src", "crates", "shaders", "assets", "www", "probe", "Cargo.toml", "Cargo.lock"];

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR").expect("cargo sets it"));
    println!("cargo::rerun-if-changed=probe");
    fs::write(out.join("loaderlab_probe.py"), probe::one_file()?)?;
    println!("cargo::rerun-if-changed=assets/lessons");
    lessons::write_as_json(&out)?;
    let mut shaders = env::current_dir()?.join("shaders");
    let mut build = env!("CARGO_PKG_VERSION").to_owned();
    if env::var_os("CARGO_FEATURE_WEB").is_some() {
        shaders::write_without_comments(&shaders, &out.join("shaders"))?;
        shaders = out.join("shaders");
        // The tool that cuts the page into chunks has to know what refers to what.
        println!("cargo::rustc-link-arg-bin=page=--emit-relocs");
        let mut hasher = DefaultHasher::new();
        for source in SOURCES {
            println!("cargo::rerun-if-changed={source}");
            for entry in WalkDir::new(source).sort_by_file_name().into_iter().flatten() {
                if entry.path().is_file() {
                    hasher.write(&fs::read(entry.path())?);
                }
            }
        }
        build += &format!("+{:016x}", hasher.finish());
    }
    println!("cargo::rustc-env=LOADERLAB_SHADERS={}", shaders.display());
    println!("cargo::rustc-env=LOADERLAB_BUILD={build}");
    Ok(())
}
