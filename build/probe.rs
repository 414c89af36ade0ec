//! Makes the probe's package into the one Python file that users get. xtask does the same for the site.

use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

const EMPTY: &str = "FILES: dict[str, str] = {}\n";
const QUOTES: &str = "'''";

/// Each module goes in as it is, so that whoever is asked to run the file can read it.
pub fn one_file() -> io::Result<String> {
    let mut files = String::from(EMPTY);
    add(Path::new("probe/loaderlab_probe"), "", &mut files)?;
    let frame = read(Path::new("probe/one_file.py"))?;
    assert!(frame.contains(EMPTY), "probe/one_file.py must have the line {EMPTY}");
    Ok(frame.replace(EMPTY, &files))
}

fn add(folder: &Path, prefix: &str, files: &mut String) -> io::Result<()> {
    let mut entries = folder.read_dir()?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            add(&entry.path(), &format!("{name}/"), files)?;
        } else if name.ends_with(".py") {
            let source = read(&entry.path())?;
            assert!(!source.contains(QUOTES), "{name} must not have {QUOTES} in it");
            write!(files, "\nFILES[\"{name}\"] = r{QUOTES}{source}{QUOTES}\n").map_err(io::Error::other)?;
        }
    }
    Ok(())
}

/// Git may have given the file Windows' line ends.
fn read(path: &Path) -> io::Result<String> {
    Ok(fs::read_to_string(path)?.replace("\r\n", "\n"))
}
