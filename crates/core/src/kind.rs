//! What a file is. Its beginning decides, and its name only where that says nothing, so that a damaged file is
//! reported as what it was meant to be. `infer` knows the formats that are not ours or PyTorch's.

use memchr::memmem::find;

/// This much of its beginning tells what a file is.
pub const HEAD_BYTES: usize = 1 << 16;

const PICTURE_ENDINGS: &str =
    ".png .jpg .jpeg .jpe .jfif .heic .heif .avif .webp .gif .bmp .tif .tiff .ppm .pgm .pbm .pnm";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Or a study, which is several.
    Report,
    /// The study of one lesson, which can be marked too.
    LessonReport,
    HandIn,
    Lesson,
    Weights,
    Checkpoint,
    Diagnosis,
    Trace,
    OtherJson,
    /// These three are what other profilers write.
    Nsight,
    TensorBoard,
    MemorySnapshot,
    Pickle,
    Picture,
    /// A PDF, or a file of an office program.
    Document,
    Zip,
    Tar,
    Gzip,
    Zstandard,
    Text,
    Utf16,
    Empty,
    Unknown,
}

impl Kind {
    /// `bytes` are the file's first `HEAD_BYTES`, or more.
    pub fn of(name: &str, bytes: &[u8]) -> Self {
        let head = &bytes[..bytes.len().min(HEAD_BYTES)];
        let head = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head);
        let has = |text: &str| find(head, text.as_bytes()).is_some();
        match head {
            _ if head.trim_ascii().is_empty() => Self::Empty,
            // A safetensors file begins with the length of its JSON header, in eight bytes.
            [_, _, _, _, 0, 0, 0, 0, b'{', ..] if has("loaderlab-checkpoint") => Self::Checkpoint,
            [_, _, _, _, 0, 0, 0, 0, b'{', ..] => Self::Weights,
            _ if find(&head[..head.len().min(64)], b"brain.Event").is_some() => Self::TensorBoard,
            _ if ends_with_any(name, ".pdf .docx .xlsx .pptx .odt .ods") => Self::Document,
            _ if infer::archive::is_pdf(head) => Self::Document,
            _ if infer::archive::is_zip(head) => Self::Zip,
            _ if infer::archive::is_gz(head) => Self::Gzip,
            _ if infer::archive::is_zst(head) => Self::Zstandard,
            _ if infer::archive::is_tar(head) => Self::Tar,
            _ if infer::archive::is_sqlite(head) || head.starts_with(b"NVIDIA") => Self::Nsight,
            _ if infer::image::is_png(head) || infer::image::is_jpeg(head) => Self::Picture,
            [0x80, 2..=5, ..] if has("segments") || has("device_traces") => Self::MemorySnapshot,
            [0x80, 2..=5, ..] => Self::Pickle,
            // A table of TOML begins as a list of JSON does.
            _ if ends_with_any(name, ".toml") && !head.starts_with(b"{") => Self::Lesson,
            _ if matches!(head.trim_ascii_start(), [b'{' | b'[', ..]) => Self::of_json(head),
            _ if is_named_as_picture(name) => Self::Picture,
            _ if ends_with_any(name, ".safetensors") => Self::Weights,
            _ if ends_with_any(name, ".zip") => Self::Zip,
            _ if ends_with_any(name, ".nsys-rep .ncu-rep .qdrep") || head.starts_with(b"NVR\0") => {
                Self::Nsight
            }
            _ if name.contains(".tfevents.") || name.ends_with(".xplane.pb") => Self::TensorBoard,
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Self::Utf16,
            _ if has("\nquestion") && has("\nchoices") => Self::Lesson,
            _ if head.iter().all(|byte| *byte >= b' ' || byte.is_ascii_whitespace()) => Self::Text,
            _ => Self::Unknown,
        }
    }

    fn of_json(head: &[u8]) -> Self {
        let has = |word: &str| find(head, format!("\"{word}\"").as_bytes()).is_some();
        // The header of a job with many ranks may be longer than the head.
        if has("traceEvents") || has("deviceProperties") || has("distributedInfo") {
            Self::Trace
        } else if has("loaderlab-diagnosis") {
            Self::Diagnosis
        } else if has("loaderlab-hand-in") {
            Self::HandIn
        } else if has("loaderlab-study") && has("lesson") {
            Self::LessonReport
        } else if has("loaderlab-study") || has("loaderlab-report") {
            Self::Report
        } else if has("ph") && has("ts") {
            Self::Trace
        } else {
            Self::OtherJson
        }
    }
}

/// These two pick among many files without opening each.
pub fn is_named_as_picture(path: &str) -> bool {
    ends_with_any(path, PICTURE_ENDINGS)
}

pub fn is_named_as_json(path: &str) -> bool {
    ends_with_any(path, ".json .json.gz .json.zst")
}

/// `endings` has spaces between them.
fn ends_with_any(path: &str, endings: &str) -> bool {
    let path = path.to_ascii_lowercase();
    endings.split(' ').any(|ending| path.ends_with(ending))
}
