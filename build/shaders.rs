//! Copies the shaders for the page without their comments, which are a third of their download.

use std::path::Path;
use std::{fs, io};

use walkdir::WalkDir;

/// The first line stays, as it says what the file is.
pub fn write_without_comments(folder: &Path, out: &Path) -> io::Result<()> {
    for entry in WalkDir::new(folder) {
        let path = entry?.into_path();
        let copy = out.join(path.strip_prefix(folder).expect("the walk stays in the folder"));
        if path.is_dir() {
            fs::create_dir_all(copy)?;
            continue;
        }
        let mut code = String::new();
        for line in fs::read_to_string(&path)?.lines().map(str::trim) {
            if code.is_empty() || !(line.is_empty() || line.starts_with("//")) {
                code.extend([line, "\n"]);
            }
        }
        fs::write(copy, code)?;
    }
    Ok(())
}
