//! What files that the user chose or dropped are for, by their names and a little of what is in them.

use memchr::memmem::find_iter;

use super::file_kind::FileKind;
use crate::data::Entry;
use crate::platform::File;
use crate::trace::{self, SNIFFED_BYTES};

/// Of several JSON files, the beginnings of this many are read.
const MOST_SNIFFED_FILES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chosen {
    /// One of ours, or so the user says.
    File(FileKind),
    Traces,
    HandIns,
    Data,
}

impl Chosen {
    /// What `of` needs to have read, end to end: files, each with a start and a length.
    pub fn to_sniff(entries: &[Entry]) -> Vec<(&File, u64, usize)> {
        if let [Entry { path, file: Some(file) }] = entries {
            // A zip lists its names at its end.
            let tail = file.size().ok().map(|size| size.saturating_sub(SNIFFED_BYTES as u64));
            return Vec::from_iter(
                tail.map(|tail| (file, if ends_with(path, ".zip") { tail } else { 0 }, SNIFFED_BYTES)),
            );
        }
        let files =
            entries.iter().filter(|it| ends_with(&it.path, ".json")).filter_map(|it| it.file.as_ref());
        files.take(MOST_SNIFFED_FILES).map(|file| (file, 0, 200)).collect()
    }

    /// `asked` is what the button was for.
    pub fn of(entries: &[Entry], sniffed: &[u8], asked: Self) -> Self {
        let paths = entries.iter().filter(|entry| entry.file.is_some()).map(|entry| entry.path.as_str());
        let has_lessons = || count(sniffed, r#""loaderlab-hand-in""#) + count(sniffed, r#""lesson""#) > 0;
        match (entries, asked) {
            (_, Self::HandIns) => asked,
            ([only], _) if ends_with(&only.path, ".zip") && are_mostly_json(sniffed) => Self::HandIns,
            ([only], _) if trace::is_a_report(sniffed) && only.file.is_some() => Self::File(FileKind::Report),
            ([only], _) if trace::is_a_trace(&only.path, sniffed) => Self::Traces,
            (_, Self::File(_)) => asked,
            ([only], _)
                if let Some(kind @ (FileKind::Lesson | FileKind::Weights)) =
                    FileKind::by_name(&only.path)
                    && only.file.is_some() =>
            {
                Self::File(kind)
            }
            ([_, _, ..], _)
                if trace::is_a_report(sniffed)
                    && has_lessons()
                    && are_mostly_json(String::from_iter(paths.clone()).as_bytes()) =>
            {
                Self::HandIns
            }
            _ if trace::are_named_as_traces(paths) => Self::Traces,
            _ => asked,
        }
    }
}

fn ends_with(path: &str, ending: &str) -> bool {
    path.to_ascii_lowercase().ends_with(ending)
}

fn count(text: &[u8], word: &str) -> usize {
    find_iter(text, word).count()
}

/// A data set may have a JSON file for each picture, and a class may have sent a few screenshots.
fn are_mostly_json(names: &[u8]) -> bool {
    let names = names.to_ascii_lowercase();
    let of_data =
        [".png", ".jp", ".webp", ".bmp", ".tif", ".ppm", ".bin", ".parquet", "_batch", "ubyte", ".tar"];
    count(&names, ".json") > 2 * of_data.iter().map(|word| count(&names, word)).sum::<usize>()
}
