//! A folder may hold more than one data set, or the same one twice: torchvision leaves its archive
//! beside what it unpacked. This picks the likeliest, reads it, and notes the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;

use bytes::Bytes;

use super::kind::{self, Kind};
use super::member::Member;
use super::scan::{Activity, Scan};
use super::splits::SplitName;
use super::{archive, batches, formats};
use crate::error::{Error, Result};
use crate::platform::File;
use crate::record::FileRange;
use crate::{Entry, paths, picture};

/// Small files are read this many at a time.
const FILES_PER_READ: usize = 256;

struct LooseFile {
    path: String,
    kind: Kind,
    range: FileRange,
}

/// From the likeliest down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    NamedBatches,
    PicturesInFolders,
    Archives,
    UnnamedBatches,
    StrayPictures,
}

pub async fn read_best(entries: Vec<Entry>, scan: &mut Scan<'_>) -> Result<()> {
    let files = identify(entries, scan).await;
    let mut candidates = candidates(&files).into_iter();
    let texts = Vec::from_iter(files.iter().filter(|file| file.kind == Kind::Text));
    // Parquet may turn out to have no images.
    while let Some((rank, chosen)) = candidates.next() {
        let passed_over =
            candidates.clone().filter(|(rank, _)| *rank != Rank::StrayPictures).map(|(_, files)| files);
        read_candidate(rank, chosen, passed_over.collect(), &files, scan).await?;
        if !scan.found.batches.is_empty()
            || !scan.found.pictures.iter().all(|it| it.record.is_err())
            || rank == Rank::PicturesInFolders
        {
            break;
        }
        scan.found.notes.clear();
    }
    if scan.found.pictures.is_empty() {
        for file in &texts {
            scan.skip(&file.path, &Error::file(t!(reader_unknown_file)));
        }
    }
    read_files(if scan.found.pictures.is_empty() { &[] } else { &texts }, scan).await.map(drop)
}

async fn read_candidate<'a>(
    rank: Rank,
    mut chosen: Vec<&'a LooseFile>,
    passed_over: Vec<Vec<&'a LooseFile>>,
    files: &'a [LooseFile],
    scan: &mut Scan<'_>,
) -> Result<()> {
    let split_of = |path: &str| {
        let holders = || path.split('/').skip(1).filter(|name| !picture::is_named(name));
        holders().find_map(SplitName::of_folder).or_else(|| holders().take(1).find_map(SplitName::within))
    };
    let splits =
        |files: &[&LooseFile]| BTreeSet::from_iter(files.iter().filter_map(|file| split_of(&file.path)));
    // One split may have been unpacked, and another not.
    let (own, loose) = (splits(&chosen), files.iter().filter(|file| file.kind == Kind::Picture));
    let is_another_split =
        |file: &&LooseFile| !own.is_empty() && split_of(&file.path).is_some_and(|it| !own.contains(&it));
    if chosen[0].kind == Kind::Picture {
        let (more, unread): (Vec<_>, Vec<_>) = passed_over
            .into_iter()
            .flatten()
            .partition(|file| file.kind.is_archive() && is_another_split(file));
        for file in unread {
            scan.skip(
                &file.path,
                &Error::file(if file.kind.is_archive() {
                    t!(reader_archive_beside)
                } else {
                    t!(reader_not_an_image)
                }),
            );
        }
        chosen.extend(more);
        return read_files(&chosen, scan).await.map(drop);
    }
    if rank == Rank::Archives {
        chosen.extend(loose.filter(is_another_split));
    }
    if rank != Rank::Archives {
        let folder = paths::folder(&chosen[0].path);
        chosen.extend(
            files.iter().filter(|file| file.kind == Kind::Names && paths::folder(&file.path) == folder),
        );
    }
    let unread = read_files(&chosen, scan).await?;
    let mut others: Vec<_> = passed_over.iter().map(|files| describe(files)).collect();
    others.extend(unread.iter().map(|file| file.path.clone()));
    if !others.is_empty() {
        let opened = describe(&chosen[..chosen.len() - unread.len()]);
        scan.found.notes.push(t!(reader_opened_one, opened, others = paths::short_list(&others)));
    }
    Ok(())
}

/// A picture's name is believed for now, to save a read: its content is checked when its turn comes.
async fn identify(mut entries: Vec<Entry>, scan: &mut Scan<'_>) -> Vec<LooseFile> {
    // The folder that the user chose may itself be hidden.
    let chosen_parts =
        usize::from(paths::shared_root(entries.iter().map(|entry| entry.path.as_str())).is_some());
    entries.retain(|entry| !entry.path.split('/').skip(chosen_parts).any(paths::is_clutter));
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    let mut files = Vec::new();
    for Entry { path, file } in entries {
        scan.report_progress(Activity::Listing, &path).await;
        let Some(file) = file else {
            scan.found.folders.push(path);
            continue;
        };
        let identified = FileRange::whole(file).and_then(|range| {
            if Kind::by_name(&path) == Kind::Picture {
                return Ok((Kind::Picture, range));
            }
            let head = range.file.read(0, kind::HEAD_BYTES)?;
            match Kind::of(&path, range.len, &head) {
                Kind::Other => Err(kind::refusal(&path, &head)),
                kind => Ok((kind, range)),
            }
        });
        match identified {
            Ok((kind, range)) => files.push(LooseFile { path, kind, range }),
            Err(reason) => scan.skip(&path, &reason),
        }
    }
    files
}

fn candidates(files: &[LooseFile]) -> Vec<(Rank, Vec<&LooseFile>)> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        let key = match file.kind {
            Kind::Names | Kind::Text => continue,
            Kind::Picture => (Kind::Picture, ""),
            kind if kind.is_archive() => (Kind::Zip, ""),
            kind => (kind, batches::dataset_folder(&file.path)),
        };
        groups.entry(key).or_default().push(file);
    }
    // A logo beside the archives is no class.
    let archives = files.iter().filter(|file| file.kind.is_archive());
    let of_archives = BTreeSet::from_iter(archives.map(|file| paths::folder(&file.path)));
    let rank = |((kind, _), mut group): ((Kind, &str), Vec<_>)| {
        let paths = || group.iter().map(|file: &&LooseFile| file.path.as_str());
        let rank = match kind {
            Kind::Picture
                if BTreeSet::from_iter(paths().map(paths::folder)).difference(&of_archives).count() > 1 =>
            {
                Rank::PicturesInFolders
            }
            Kind::Picture => Rank::StrayPictures,
            Kind::Zip => Rank::Archives,
            _ if paths().any(batches::is_named) => Rank::NamedBatches,
            _ => Rank::UnnamedBatches,
        };
        if rank == Rank::Archives {
            // Other things are zips too, such as PyTorch's checkpoints.
            group.sort_by_key(|file| (!Kind::by_name(&file.path).is_archive(), !file.path.contains("cifar")));
        }
        (rank, group)
    };
    let mut candidates: Vec<_> = groups.into_iter().map(rank).collect();
    candidates.sort_by_key(|(rank, _)| *rank);
    candidates
}

fn describe(files: &[&LooseFile]) -> String {
    match (files, paths::folder(&files[0].path)) {
        ([file], _) => file.path.clone(),
        _ if files[0].kind == Kind::Picture => t!(reader_image_count, images = files.len()),
        (_, folder) if folder.is_empty() || files[0].kind.is_archive() => {
            paths::short_list(&files.iter().map(|file| &file.path).collect::<Vec<_>>())
        }
        (_, folder) => folder.trim_end_matches('/').into(),
    }
}

/// Archives of pictures add up, as `train.zip` and `test.zip` do, but one of batches is a whole
/// data set. Returns the files that were left unread for that reason.
async fn read_files<'a>(files: &'a [&'a LooseFile], scan: &mut Scan<'_>) -> Result<&'a [&'a LooseFile]> {
    scan.total_bytes = Some(files.iter().map(|file| file.range.len).sum());
    let (mut done_bytes, mut done_files) = (0, 0);
    for group in files.chunks(FILES_PER_READ) {
        for (file, content) in group.iter().zip(read_small(group)) {
            read_file(file, content, scan).await?;
            (done_bytes, done_files) = (done_bytes + file.range.len, done_files + 1);
            scan.done_bytes.store(done_bytes, Ordering::Relaxed);
            let is_one_split = SplitName::within(paths::name(&file.path)).is_some();
            if file.kind.is_archive() && !scan.found.batches.is_empty() && !is_one_split {
                return Ok(&files[done_files..]);
            }
        }
    }
    Ok(&[])
}

/// The content of each small file. It is empty for the others, and for all if any has changed.
fn read_small(files: &[&LooseFile]) -> Vec<Bytes> {
    let len = |file: &LooseFile| {
        if file.range.len <= formats::SMALL_PICTURE_BYTES { file.range.len as usize } else { 0 }
    };
    let small: Vec<_> =
        files.iter().map(|file| (&file.range.file, len(file))).filter(|small| small.1 > 0).collect();
    match File::read_together(&small) {
        Ok(mut all) if all.len() == small.iter().map(|small| small.1).sum::<usize>() => {
            files.iter().map(|file| all.split_to(len(file))).collect()
        }
        _ => vec![Bytes::new(); files.len()],
    }
}

async fn read_file(
    LooseFile { path, kind, range }: &LooseFile,
    content: Bytes,
    scan: &mut Scan<'_>,
) -> Result<()> {
    let mut stream = scan.stream(range.clone(), content);
    if kind.is_archive() {
        return archive::read(path, *kind, range, stream, scan).await;
    }
    match Member::new(path, range.len, Some(range.clone()), &mut stream) {
        Ok(member) => formats::read(member, scan).await.map_err(|error| error.within(path))?,
        Err(error) if *kind == Kind::Picture => scan.skip(path, &error),
        Err(error) => return Err(error.within(path)),
    }
    Ok(())
}
