//! Labels from anywhere but folders: tables, WebDataset's `.cls` files, and the beginnings of file names.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::table::{Lookup, Table};
use crate::error::{Error, Result};
use crate::paths;
use crate::reader::found::Labels;
use crate::reader::found::{Found, Picture};
use crate::reader::splits::SplitName;
use crate::reader::words::{is_one_of, text, words};

const NO_LABEL: [&str; 8] = ["", "-1", "na", "n/a", "#n/a", "nan", "null", "?"];
/// What cameras and scripts call any picture.
const NO_CLASS: &str = "img image images im pic picture photo dsc dscn dscf dcim pxl screenshot screen shot scan frame \
    file sample untitled download copy whatsapp vid mvimg pano p s data id mask thumb";
const CLASS_LISTS: &str = "classnames.txt class_names.txt classes.txt labels.txt label_names.txt synsets.txt";

/// What one source says of each picture.
#[derive(Default)]
pub struct Said {
    pub labels: Vec<Option<String>>,
    pub splits: Vec<Option<SplitName>>,
    /// For the line that tells what was decided, and the value of `labels` that asks for this source.
    pub source: String,
    pub setting: String,
    /// It is called labels, rather than being the only thing that could be.
    pub is_sure: bool,
    pub files: BTreeSet<String>,
}

impl Said {
    fn of_none(found: &Found) -> Self {
        let count = found.pictures.len();
        Self { labels: vec![None; count], splits: vec![None; count], ..Self::default() }
    }

    /// `None` unless it has two classes or more.
    fn tidied(mut self, found: &Found) -> Option<Self> {
        let is_list = |path: &str| {
            is_one_of(&paths::name(path).to_lowercase(), CLASS_LISTS) && !self.files.contains(path)
        };
        if let Some(list) = found.texts.iter().find(|file| is_list(&file.path)) {
            let text = text(&list.bytes);
            let names = Vec::from_iter(text.lines().map(str::trim).filter(|name| !name.is_empty()));
            let name = |label: &String| names.get(label.parse::<usize>().ok()?).map(|name| name.to_string());
            if self.labels.iter().flatten().all(|label| name(label).is_some()) {
                self.labels.iter_mut().for_each(|label| *label = label.as_ref().and_then(name));
                self.files.insert(list.path.clone());
            }
        }
        // "Cat" is "cat" mistyped, but "A" and "a" are two letters. The commonest spelling stands for all.
        let mut counts = BTreeMap::<&String, usize>::new();
        self.labels.iter().flatten().for_each(|label| *counts.entry(label).or_default() += 1);
        let mut by_count = Vec::from_iter(counts);
        by_count.sort_by_key(|&(_, count)| count);
        let fold = |label: &str| if label.chars().count() > 1 { label.to_lowercase() } else { label.into() };
        let spellings =
            HashMap::<_, _>::from_iter(by_count.into_iter().map(|(label, _)| (fold(label), label.clone())));
        self.labels.iter_mut().flatten().for_each(|label| label.clone_from(&spellings[&fold(label)]));
        (spellings.len() > 1).then_some(self)
    }

    pub fn count(&self) -> usize {
        self.labels.iter().flatten().count()
    }
}

/// pandas writes whole numbers with `.0` if one is missing.
fn label(cell: &str) -> Option<String> {
    let cell = cell.trim();
    let cell = cell.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(cell);
    (!NO_LABEL.contains(&cell.to_lowercase().as_str())).then(|| cell.into())
}

pub fn from_sidecars(found: &Found) -> Option<Said> {
    let key = |path: &str| {
        path.split_at(paths::folder(path).len() + paths::name(path).find('.').unwrap_or(0)).0.to_owned()
    };
    let sidecars = Vec::from_iter(found.texts.iter().filter(|file| paths::extension(&file.path) == "cls"));
    let by_key = HashMap::<_, _>::from_iter(sidecars.iter().map(|file| (key(&file.path), &file.bytes)));
    let of = |picture: &Picture| label(&String::from_utf8_lossy(by_key.get(&key(&picture.path))?));
    let (labels, files) =
        (found.pictures.iter().map(of).collect(), sidecars.iter().map(|file| file.path.clone()).collect());
    Said {
        labels,
        files,
        source: t!(reader_from_sidecars),
        setting: "cls".into(),
        is_sure: true,
        ..Said::of_none(found)
    }
    .tidied(found)
}

/// As in `cat.12.jpg` or `great_pyrenees_7.png`. Unless it was asked for, nearly all names must be of that kind.
pub fn from_names(found: &Found, is_asked_for: bool) -> Option<Said> {
    let is_separator = |letter: char| !letter.is_alphanumeric();
    let of = |picture: &Picture| {
        let name = paths::name(&picture.path).rsplit_once('.')?.0;
        let numbered = name.trim_end_matches(|it: char| it.is_ascii_digit() || is_separator(it));
        let start = match numbered {
            "" if is_asked_for => name.split_once(is_separator)?.0,
            _ if numbered.len() < name.len() && !numbered.contains(|it: char| it.is_ascii_digit()) => {
                numbered
            }
            _ if is_asked_for => name.split(is_separator).next()?,
            _ => return None,
        };
        let is_generic = words(start).iter().all(|word| is_one_of(word, NO_CLASS))
            || SplitName::of_folder(start).is_some();
        (is_asked_for || !is_generic).then(|| start.to_owned())
    };
    let said = Said {
        labels: found.pictures.iter().map(of).collect(),
        source: t!(reader_from_names),
        setting: "names".into(),
        ..Said::of_none(found)
    };
    let classes = BTreeSet::from_iter(said.labels.iter().flatten()).len();
    said.tidied(found).filter(|said| is_asked_for || 2 * classes <= said.count())
}

/// Tables add up, as one for each split does. Where some call their column labels, the others are passed over.
pub fn from_tables(found: &Found, wanted: &Labels) -> Result<Option<Said>> {
    let is_table = |path: &str| {
        paths::extension(path) != "cls"
            && !words(paths::name(path))
                .iter()
                .any(|word| ["submission", "predict", "result"].iter().any(|other| word.starts_with(other)))
    };
    let files = Vec::from_iter(found.texts.iter().filter(|file| is_table(&file.path)));
    if files.is_empty() {
        return Ok(None);
    }
    let lookup = Lookup::of(&found.pictures);
    let mut tables = Vec::from_iter(files.into_iter().filter_map(|file| Table::of(file, &lookup)));
    let mut column_wanted = None;
    match wanted {
        Labels::Named(name) => {
            let is_it = |table: &Table| {
                format!("/{}", table.path.to_lowercase()).ends_with(&format!("/{}", name.to_lowercase()))
            };
            column_wanted = Some(name).filter(|_| !tables.iter().any(is_it));
            tables.retain(|table| {
                column_wanted.map_or_else(|| is_it(table), |title| table.column_titled(title).is_some())
            });
        }
        _ if tables.iter().any(Table::says_labels) => tables.retain(Table::says_labels),
        // Tiny ImageNet keeps boxes beside each class.
        _ => tables.retain(|table| !table.path.contains("boxes")),
    }
    let (mut said, mut titles) = (Said::of_none(found), Vec::new());
    for table in &tables {
        let column =
            column_wanted.map_or_else(|| table.label_column(), |title| Ok(table.column_titled(title)))?;
        let Some(column) = column else { continue };
        for row in table.rows(column, &lookup)? {
            said.splits[row.picture] = said.splits[row.picture].max(row.split);
            let (Some(new), known) = (label(row.label), &mut said.labels[row.picture]) else { continue };
            if let Some(first) =
                known.replace(new.clone()).filter(|first| first.to_lowercase() != new.to_lowercase())
            {
                let error = Error::file(t!(
                    reader_two_labels,
                    file = found.pictures[row.picture].path,
                    first,
                    second = new
                ));
                return Err(error
                    .within(table.path)
                    .offering(tables.iter().filter(|_| tables.len() > 1).map(|it| paths::name(it.path))));
            }
        }
        said.files.insert(table.path.into());
        said.is_sure |= table.says_labels();
        titles.push(table.title(column));
    }
    let Some(first) = said.files.first() else { return Ok(None) };
    said.setting = if said.is_sure { titles[0].clone() } else { paths::name(first).into() };
    said.source =
        t!(reader_from_table, column = titles[0], tables = paths::short_list(&Vec::from_iter(&said.files)));
    Ok(said.tidied(found))
}
