//! Lists the folders beside the English catalogue, so that a language is added with files alone.

use std::fs;
use std::path::Path;

pub fn write(out: &Path) -> std::io::Result<()> {
    let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut code = String::from("&[");
    for folder in crate::sorted_children(crate::LOCALES.as_ref())?.iter().filter(|path| path.is_dir()) {
        let mut files = crate::sorted_children(folder)?;
        files.retain(|file| file.extension().is_some_and(|extension| extension == "ftl"));
        let source: String =
            files.iter().map(|file| Ok(fs::read_to_string(file)? + "\n")).collect::<std::io::Result<_>>()?;
        let tag = name_of(folder);
        let name = source.lines().find_map(|line| line.strip_prefix("language_name = ")).unwrap_or(&tag);
        // English is compiled in, message by message.
        let (files, source) = if tag == "en" { (&[][..], "") } else { (&files[..], &*source) };
        let files = Vec::from_iter(files.iter().map(|file| name_of(file)));
        code += &format!(
            "Locale {{ tag: {tag:?}, name: {name:?}, #[cfg(target_arch = \"wasm32\")] files: &{files:?}, \
             #[cfg(not(target_arch = \"wasm32\"))] source: {source:?} }},"
        );
    }
    fs::write(out.join("locales.rs"), code + "]")
}
