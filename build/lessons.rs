//! Turns the built-in lessons into JSON, so that the page needs no TOML parser until a lecturer's own is opened.

use std::path::Path;
use std::{fs, io};

pub fn write_as_json(out: &Path) -> io::Result<()> {
    for entry in fs::read_dir("assets/lessons")? {
        let path = entry?.path();
        let lesson: toml::Table = toml::from_str(&fs::read_to_string(&path)?)
            .map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
        let name = path.file_name().expect("a folder's entry has a name");
        fs::write(out.join(name).with_extension("json"), serde_json::to_string(&lesson)?)?;
    }
    Ok(())
}
