//! Turns placed pictures into the index, and names all that is left out.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::labels::Said;
use super::parts::Finder;
use super::placing::Placing;
use super::tree::{folder_name, folders_above, is_archive};
use crate::error::{Error, Result};
use crate::paths::{self, short_list};
use crate::reader::found::Found;
use crate::reader::protocol::{Index, Sample};
use crate::reader::splits::{self, SplitName};
use crate::text::sentences;
use crate::{Format, Skipped};

/// `source` is of the labels, unless folders are. `helper` is whatever was used beside them.
pub fn fill(
    index: &mut Index,
    found: &Found,
    finder: &Finder,
    placing: Placing,
    source: Option<&Said>,
    helper: Option<&Said>,
) -> Result<()> {
    let labelled = || placing.iter().flatten().filter(|placed| placed.label.is_some());
    let trained = labelled().map(|placed| placed.split).min();
    let training = || labelled().filter(|placed| Some(placed.split) == trained);
    index.classes = BTreeSet::from_iter(training().filter_map(|placed| placed.label.as_ref()))
        .into_iter()
        .cloned()
        .collect();
    if source.is_some() {
        index.classes.sort_by_key(|name| name.parse::<i64>().ok());
    }
    let numbers = HashMap::<_, _>::from_iter(index.classes.iter().cloned().zip(0u32..));

    let (mut samples, mut unlabelled, mut copies) = (<[Vec<Sample>; 4]>::default(), 0usize, 0usize);
    let (mut seen, mut is_plain) = (HashMap::new(), helper.is_none());
    for (picture, placed) in found.pictures.iter().zip(&placing) {
        let reason = match (&picture.record, placed.as_ref().map(|placed| (placed, &placed.label))) {
            (Err(reason), _) => reason.to_string(),
            (_, None) => t!(reader_outside_classes),
            (_, Some((_, None))) => {
                unlabelled += 1;
                if source.is_some() { t!(reader_has_no_label) } else { t!(reader_outside_classes) }
            }
            (Ok(record), Some((placed, Some(class)))) => {
                let label = *numbers.get(class).ok_or_else(|| {
                    let root = training().next().map_or("", |first| first.part.root);
                    Error::file(match source {
                        Some(_) => t!(reader_label_not_in_training, file = picture.path, class),
                        None => t!(
                            reader_class_not_in_training,
                            file = picture.path,
                            class,
                            folder = format!("{root}{class}")
                        ),
                    })
                })?;
                // The same file in another archive or copy of the folder. Within one, as `ImageFolder` has it, each counts.
                let home = placed.class_folder.unwrap_or_else(|| paths::folder(&picture.path));
                if *seen
                    .entry((placed.split, label, paths::name(&picture.path), picture.mark))
                    .or_insert(home)
                    != home
                {
                    (copies, is_plain) = (copies + 1, false);
                    continue;
                }
                is_plain &= picture.is_png_or_jpeg
                    && is_as_the_script_has_it(placed.class_folder, class, placed.split);
                samples[placed.split as usize].push(Sample { record: *record, label });
                continue;
            }
        };
        index.skipped.push(Skipped { file: picture.path.clone(), reason });
    }
    let unused = found.texts.iter().filter(|file| helper.is_none_or(|said| !said.files.contains(&file.path)));
    index.skipped.extend(
        found
            .others
            .iter()
            .cloned()
            .chain(unused.map(|file| Skipped { file: file.path.clone(), reason: t!(reader_text_unused) })),
    );
    for samples in samples.iter_mut() {
        samples.sort_by_key(|sample| sample.label);
    }
    let roots = BTreeSet::from_iter(training().filter(|_| source.is_none()).map(|placed| placed.part.root));
    let beside = Vec::from_iter(
        roots
            .iter()
            .flat_map(|root| &finder.tree.get(root).children)
            .filter(|it| finder.tree.get(it).pictures == 0),
    );
    if let Some(empty) = beside
        .iter()
        .find(|folder| finder.tree.get(folder).other_files == 0 && !numbers.contains_key(folder_name(folder)))
    {
        return Err(Error::file(t!(reader_empty_class, folder = empty.trim_end_matches('/'))));
    }
    let class_folders = BTreeMap::from_iter(
        training().filter_map(|placed| Some((placed.label.as_ref()?, placed.class_folder))),
    );
    check_no_class_is_empty(&samples[trained.map_or(0, |split| split as usize)], &class_folders, index)?;

    let used = splits::assign(index, samples);
    let [train, test] = used.map(|split| {
        let tops = labelled()
            .filter(|placed| Some(placed.split as usize) == split)
            .map(|placed| placed.part.top.trim_end_matches('/'));
        short_list(&Vec::from_iter(
            BTreeSet::from_iter(tops).into_iter().map(|top| if top.is_empty() { &index.name } else { top }),
        ))
    });
    let of_classes = source.map_or_else(|| t!(reader_from_folders), |said| said.source.clone());
    let of_splits = match used[1] {
        None => t!(reader_one_split),
        Some(_) if train == test => t!(reader_splits_within),
        Some(_) => t!(reader_splits_by_name, train, test),
    };
    let of_held_out = helper
        .filter(|_| source.is_none())
        .map(|said| t!(reader_held_out_by, files = short_list(&Vec::from_iter(&said.files))));
    index.decision = sentences(&[of_classes, of_splits, of_held_out.unwrap_or_default()]);
    let no_classes = Vec::from_iter(
        finder
            .left_out
            .iter()
            .copied()
            .chain(beside.into_iter().map(String::as_str))
            .map(|it| it.trim_end_matches('/')),
    );
    index.notes.extend(finder.notes.iter().cloned());
    index.notes.extend(
        (!no_classes.is_empty()).then(|| t!(reader_folders_left_out, folders = short_list(&no_classes))),
    );
    index.notes.extend((unlabelled > 0).then(|| t!(reader_unlabelled_left_out, images = unlabelled)));
    index.notes.extend((copies > 0).then(|| t!(reader_copies_left_out, images = copies)));
    let archives = BTreeSet::from_iter(
        labelled()
            .map(|placed| folders_above(placed.class_folder.unwrap_or_default()).find(|it| is_archive(it))),
    );
    index.format = if is_plain && finder.left_out.is_empty() && archives.len() == 1 {
        Format::Images
    } else {
        Format::IrregularImages
    };
    Ok(())
}

/// The exported script takes a class from its folder's name, and the split from the words of the two folders above.
fn is_as_the_script_has_it(class_folder: Option<&str>, class: &str, split: SplitName) -> bool {
    let Some(folder) = class_folder.filter(|folder| folder_name(folder) == class) else { return false };
    let above =
        folders_above(folder).skip(1).take(2).take_while(|it| !is_archive(it) && it.matches('/').count() > 1);
    let is_plain = |name: &&str| {
        name.is_ascii()
            && SplitName::within(&name.to_lowercase().replace("set", "_").replace("data", "_"))
                == SplitName::within(name)
    };
    let named = above.map(folder_name).filter(is_plain).find_map(SplitName::within);
    named.unwrap_or(SplitName::Train) == split && split != SplitName::Other
}

fn check_no_class_is_empty(
    train: &[Sample],
    folders: &BTreeMap<&String, Option<&str>>,
    index: &Index,
) -> Result<()> {
    let used = BTreeSet::from_iter(train.iter().map(|sample| sample.label));
    let Some((_, class)) = (0..).zip(&index.classes).find(|(label, _)| !used.contains(label)) else {
        return Ok(());
    };
    let inside = folders.get(class).copied().flatten();
    let folder = inside.map_or(class.as_str(), |inside| inside.trim_end_matches('/'));
    Err(Error::file(
        match index.skipped.iter().find(|skipped| skipped.file.starts_with(inside.unwrap_or_default())) {
            Some(Skipped { file, reason }) => {
                t!(reader_empty_class_because, folder, file = paths::name(file), reason)
            }
            None => t!(reader_empty_class, folder),
        },
    ))
}
