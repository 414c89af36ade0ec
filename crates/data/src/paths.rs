//! Paths as plain text with `/` between the parts, whether from a disk, a page or an archive.

pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// With its closing slash, or empty at the top.
pub fn folder(path: &str) -> &str {
    &path[..path.len() - name(path).len()]
}

/// In lower case.
pub fn extension(path: &str) -> String {
    name(path).rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_ascii_lowercase())
}

/// What operating systems and tools leave lying about.
pub fn is_clutter(name: &str) -> bool {
    const NAMES: [&str; 7] =
        ["__MACOSX", "Thumbs.db", "ehthumbs.db", "desktop.ini", "Icon\r", "@eaDir", "$RECYCLE.BIN"];
    name.starts_with('.') || NAMES.iter().any(|clutter| clutter.eq_ignore_ascii_case(name))
}

/// The first part, if all paths have the same one.
pub fn shared_root<'a>(paths: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut roots = paths.map(|path| path.split('/').next().unwrap_or(path));
    roots.next().filter(|first| roots.all(|root| root == *first))
}

/// The path of an archive's member, unless it is clutter. Some Windows tools write backslashes.
pub fn member(archive: &str, name: &str) -> Option<String> {
    let mut parts = name.split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part));
    parts.try_fold(archive.to_owned(), |path, part| (!is_clutter(part)).then(|| path + "/" + part))
}

/// Such as "a, b, c and 4 more".
pub fn short_list<T: AsRef<str>>(names: &[T]) -> String {
    const SHOWN: usize = 3;
    let shown: Vec<_> = names.iter().take(SHOWN).map(AsRef::as_ref).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => t!(reader_list_and_more, names = shown.join(", "), more),
    }
}
