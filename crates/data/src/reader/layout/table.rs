//! A table of labels, as a spreadsheet or a script saves it: which pictures its rows name, and what they say of them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value;

use crate::error::{Error, Result};
use crate::paths;
use crate::reader::found::{Picture, TextFile};
use crate::reader::splits::SplitName;
use crate::reader::words::{SEPARATORS, is_one_of, text, words};
use crate::text::quoted;
use crate::{limits, picture};

/// Enough to tell the separator and the column of names by.
const TRIED_ROWS: usize = 2000;
const MOST_COLUMNS: usize = 256;
const LABEL_WORDS: &str = "label labels class classes category target breed species 标签 类别";
const SPLIT_WORDS: &str = "split subset set partition phase usage 划分";
const FILE_WORDS: &str = "file filename path filepath image img id name photo picture 文件名";
/// More pictures of one name than this are told apart only by their folder.
const MOST_NAMESAKES: usize = 16;

/// The pictures by the ends of their paths, in lower case and with no extension.
pub struct Lookup<'a> {
    pictures: &'a [Picture],
    by_name: HashMap<String, Vec<usize>>,
}

fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').filter(|_| picture::is_named(path)).map_or(path, |(stem, _)| stem)
}

/// A spreadsheet drops the zeros that a number begins with.
fn keys(path: &str) -> [String; 2] {
    let path = without_extension(path.trim()).replace('\\', "/").to_lowercase();
    let name = paths::name(&path);
    let name = if name.bytes().all(|it| it.is_ascii_digit()) && !name.is_empty() {
        name.trim_start_matches('0')
    } else {
        name
    };
    [format!("{}/{name}#", paths::name(paths::folder(&path).trim_end_matches('/'))), format!("{name}#")]
}

impl<'a> Lookup<'a> {
    pub fn of(pictures: &'a [Picture]) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, picture) in pictures.iter().enumerate() {
            for key in keys(&picture.path) {
                by_name.entry(key).or_default().push(index);
            }
        }
        Self { pictures, by_name }
    }

    fn namesakes(&self, cell: &str) -> &[usize] {
        let found =
            keys(cell).iter().filter(|_| !cell.trim().is_empty()).find_map(|key| self.by_name.get(key));
        found.filter(|found| found.len() <= MOST_NAMESAKES).map_or(&[], Vec::as_slice)
    }

    /// Of several with that name, the one that the cell's whole path, the table's place and the row's split leave.
    /// Copies of one picture stay together.
    fn find(&self, cell: &str, table: &str, split: Option<SplitName>) -> Vec<usize> {
        let (mut found, written) = (
            self.namesakes(cell).to_vec(),
            format!("/{}", cell.trim().replace('\\', "/").trim_start_matches("./").to_lowercase()),
        );
        let path = |index: usize| self.pictures[index].path.as_str();
        let split_at = |index| paths::folder(path(index)).rsplit('/').take(3).find_map(SplitName::of_folder);
        let is_under = |index| path(index).starts_with(paths::folder(table));
        // A table in `train/`, or called so, says nothing of `test/1.png`.
        let is_trained = |split| split == SplitName::Train;
        found.retain(|&index| {
            split.zip(split_at(index)).is_none_or(|(said, is)| is_trained(is) || !is_trained(said))
        });
        let tests: [&dyn Fn(usize) -> bool; 4] = [
            &|index| path(index).to_lowercase().ends_with(&written),
            &is_under,
            &|index| split_at(index) == split.or(Some(SplitName::Train)),
            &|index| without_extension(path(index)).to_lowercase().ends_with(&written),
        ];
        for test in tests.into_iter().filter(|_| found.len() > 1).collect::<Vec<_>>() {
            if found.iter().any(|&index| test(index)) {
                found.retain(|&index| test(index));
            }
        }
        if found.iter().all(|&index| self.pictures[index].mark == self.pictures[found[0]].mark) {
            found
        } else {
            Vec::new()
        }
    }
}

pub struct Table<'a> {
    pub path: &'a str,
    /// Empty if there is none.
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    names_column: usize,
}

/// What a row says of a picture.
pub struct Row<'a> {
    pub picture: usize,
    pub label: &'a str,
    pub split: Option<SplitName>,
}

fn rows_of(text: &str, separator: u8, most: usize) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new();
    let records = reader
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let cells = |record: csv::StringRecord| {
        Vec::from_iter(
            record
                .iter()
                .filter(|cell| separator != b' ' || !cell.is_empty())
                .take(MOST_COLUMNS)
                .map(String::from),
        )
    };
    records
        .into_records()
        .flatten()
        .map(cells)
        .filter(|row| row.iter().any(|cell| !cell.is_empty()))
        .take(most)
        .collect()
}

fn rows_of_json_lines(text: &str) -> Vec<Vec<String>> {
    let objects =
        || text.lines().filter_map(|line| serde_json::from_str::<BTreeMap<String, Value>>(line).ok());
    let header = BTreeSet::from_iter(objects().take(TRIED_ROWS).flat_map(BTreeMap::into_keys));
    let cell = |value: Option<&Value>| match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => text.trim().into(),
        Some(other) => other.to_string(),
    };
    let rows = objects()
        .take(limits::FILES.min(limits::TABLE_CELLS / header.len().max(1)))
        .map(|object| header.iter().take(MOST_COLUMNS).map(|key| cell(object.get(key))).collect());
    [header.iter().take(MOST_COLUMNS).cloned().collect()].into_iter().chain(rows).collect()
}

fn cell(row: &[String], column: usize) -> &str {
    row.get(column).map_or("", String::as_str)
}

fn has_word(title: &str, list: &str) -> bool {
    words(title).iter().any(|word| is_one_of(word, list))
}

/// The column that names the most pictures, with its rank. A pandas index, or numeric labels, may name a few by chance.
fn names_column(rows: &[Vec<String>], lookup: &Lookup) -> Option<((usize, bool, bool), usize)> {
    let rank = |column: usize| {
        let naming = || {
            rows.iter().take(TRIED_ROWS).filter(move |row| row.len() > 1).map(move |row| cell(row, column))
        };
        let named = BTreeSet::from_iter(naming().filter(|cell| !lookup.namesakes(cell).is_empty()));
        let is_titled = naming().take(4).any(|title| has_word(title, FILE_WORDS));
        let is_index = naming().next() == Some("");
        (
            if is_index { named.len().min(1) } else { named.len() },
            named.iter().any(|it| picture::is_named(it)),
            is_titled,
        )
    };
    let columns = rows.iter().take(TRIED_ROWS).map(Vec::len).max()?;
    (0..columns)
        .rev()
        .map(|column| (rank(column), column))
        .max_by_key(|it| it.0)
        .filter(|((named, ..), _)| *named > 0)
}

impl<'a> Table<'a> {
    /// `None` if it names no picture.
    pub fn of(file: &'a TextFile, lookup: &Lookup) -> Option<Self> {
        let text = text(&file.bytes);
        let mut rows = if text.trim_start().starts_with('{') {
            rows_of_json_lines(&text)
        } else {
            let rank = |separator| {
                Some((names_column(&rows_of(&text, separator, TRIED_ROWS), lookup)?.0.0, separator))
            };
            rows_of(
                &text,
                SEPARATORS.into_iter().rev().filter_map(rank).max_by_key(|it| it.0)?.1,
                limits::FILES,
            )
        };
        let names_column = names_column(&rows, lookup)?.1;
        let first = rows
            .iter()
            .position(|row| row.len() > 1 && !lookup.namesakes(cell(row, names_column)).is_empty())?;
        // Above the header there may be a title, and below it rows of pictures that are not there.
        let above = Vec::from_iter(rows.drain(..first));
        let is_full = |row: &&Vec<String>| {
            row.iter().filter(|it| !it.is_empty()).count() > 1 && !picture::is_named(cell(row, names_column))
        };
        let is_known = |row: &&Vec<String>| {
            row.iter().any(|title| has_word(title, FILE_WORDS) || has_word(title, LABEL_WORDS))
        };
        let header = above.iter().take(8).filter(is_full).rfind(is_known).or(above.iter().find(is_full));
        Some(Self { path: &file.path, header: header.cloned().unwrap_or_default(), rows, names_column })
    }

    /// Its title says so, or else most of its cells. A mistyped cell must not turn test images into training ones.
    fn split_column(&self) -> Option<usize> {
        let is_of_splits = |&column: &usize| {
            let splits =
                Vec::from_iter(self.rows.iter().filter_map(|row| SplitName::of_folder(cell(row, column))));
            let is_titled = self.header.get(column).is_some_and(|title| has_word(title, SPLIT_WORDS));
            let has_several = splits.iter().any(|split| *split != splits[0]);
            splits.len() == self.rows.len()
                || (is_titled && !splits.is_empty())
                || (has_several && 2 * splits.len() > self.rows.len())
        };
        (0..self.header.len().max(self.rows[0].len()))
            .filter(|&column| self.header.get(column).is_none_or(|it| !has_word(it, LABEL_WORDS)))
            .find(is_of_splits)
    }

    fn distinct(&self, columns: &[usize]) -> usize {
        BTreeSet::from_iter(
            self.rows.iter().map(|row| Vec::from_iter(columns.iter().map(|&column| cell(row, column)))),
        )
        .len()
    }

    pub fn title(&self, column: usize) -> String {
        self.header.get(column).cloned().unwrap_or_else(|| (column + 1).to_string())
    }

    pub fn column_titled(&self, title: &str) -> Option<usize> {
        self.header.iter().position(|it| it.to_lowercase() == title.to_lowercase())
    }

    pub fn says_labels(&self) -> bool {
        self.header.iter().any(|title| has_word(title, LABEL_WORDS))
    }

    /// `None` if no column could be of classes.
    pub fn label_column(&self) -> Result<Option<usize>> {
        let others = [Some(self.names_column), self.split_column()];
        let mut columns = Vec::from_iter(
            (0..self.header.len().max(self.rows[0].len())).filter(|&it| !others.contains(&Some(it))),
        );
        columns.retain(|&column| self.rows.iter().any(|row| !cell(row, column).is_empty()));
        if self.header.is_empty() {
            return Ok(columns.first().copied());
        }
        if self.says_labels() {
            columns
                .retain(|&column| self.header.get(column).is_some_and(|title| has_word(title, LABEL_WORDS)))
        } else {
            columns.retain(|&column| 2 * self.distinct(&[column]) <= self.rows.len())
        }
        // A class's number and its name say the same, and the name says it better.
        let say_the_same = columns.iter().all(|&column| self.distinct(&[column]) == self.distinct(&columns));
        if !say_the_same {
            let titles = Vec::from_iter(columns.iter().map(|&column| self.title(column)));
            return Err(Error::file(t!(reader_which_column, columns = paths::short_list(&titles)))
                .within(self.path)
                .offering(titles));
        }
        Ok(columns.into_iter().min_by_key(|&column| cell(&self.rows[0], column).parse::<f64>().is_ok()))
    }

    pub fn rows(&self, column: usize, lookup: &Lookup) -> Result<Vec<Row<'_>>> {
        let (split_column, own_split) = (self.split_column(), SplitName::within(paths::name(self.path)));
        let folder = paths::name(paths::folder(self.path).trim_end_matches('/'));
        let mut rows = Vec::new();
        for row in &self.rows {
            let split = split_column.map_or(own_split, |column| SplitName::of_folder(cell(row, column)));
            let pictures =
                lookup.find(cell(row, self.names_column), self.path, split.or(SplitName::of_folder(folder)));
            if let (Some(column), None, false) = (split_column, split, pictures.is_empty()) {
                let (file, text) = (cell(row, self.names_column), quoted(cell(row, column)));
                let error = Error::file(t!(reader_unknown_split, column = self.title(column), file, text));
                return Err(error.within(self.path));
            }
            rows.extend(pictures.into_iter().map(|picture| Row { picture, label: cell(row, column), split }));
        }
        Ok(rows)
    }
}
