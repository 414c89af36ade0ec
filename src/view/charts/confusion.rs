//! The confusion matrix. A cell is shaded by its share of its row, so small classes read as well as large ones.

use std::collections::BTreeMap;

use crate::view::figure::{Align, Figure, Ink, Point, Rect, Tip, text_width};
use crate::view::{Table, format};

const MOST_CLASSES: usize = 20;
const ROW_HEIGHT: f64 = 26.0;
/// Room for the names of the columns, in two staggered rows.
const HEAD_HEIGHT: f64 = 34.0;
const NUMBER_WIDTH: f64 = 24.0;
const LEAST_CELL_WIDTH: f64 = 30.0;
const RIGHT_SERIES: usize = 0;
const WRONG_SERIES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Confusion {
    pub classes: Vec<String>,
    /// `[true][predicted]`.
    counts: Vec<Vec<u32>>,
    /// Each class's test images, with those predicted as a class that is not shown.
    totals: Vec<u32>,
}

impl Confusion {
    /// Of many classes, shows those with a part in the most mistakes.
    pub fn new(counts: &BTreeMap<(u32, u32), u32>, classes: &[String]) -> Self {
        let (mut mistakes, mut totals) = (BTreeMap::<u32, u32>::new(), BTreeMap::<u32, u32>::new());
        for (&(truth, predicted), &count) in counts {
            *totals.entry(truth).or_default() += count;
            if truth != predicted {
                [truth, predicted].into_iter().for_each(|label| *mistakes.entry(label).or_default() += count);
            }
        }
        let mut shown: Vec<u32> = (0..classes.len() as u32).collect();
        tiny_sort::unstable::sort_by_key(&mut shown, |label| {
            (std::cmp::Reverse(mistakes.get(label)), *label)
        });
        shown.truncate(MOST_CLASSES);
        tiny_sort::unstable::sort(&mut shown);
        let row = |&truth: &u32| {
            shown.iter().map(|&predicted| *counts.get(&(truth, predicted)).unwrap_or(&0)).collect()
        };
        Self {
            classes: shown.iter().map(|&label| classes[label as usize].clone()).collect(),
            counts: shown.iter().map(row).collect(),
            totals: shown.iter().map(|label| *totals.get(label).unwrap_or(&0)).collect(),
        }
    }

    pub(super) fn figure(&self, width: f64, pointer: Option<Point>) -> Figure {
        let side = self.classes.len() as f64;
        let widest = self.classes.iter().map(|name| text_width(name)).fold(0.0, f64::max);
        // Where the columns have no room for names they are numbered, and the rows get what room there is.
        let numbered = widest > (0.22 * width).min(2.0 * (width - widest - 8.0) / side);
        let left = if numbered {
            (widest + NUMBER_WIDTH).min((width - LEAST_CELL_WIDTH * side).max(0.4 * width))
        } else {
            widest
        } + 8.0;
        let cell_width = ((width - left) / side).min(110.0);
        let mut figure = Figure::new(width, HEAD_HEIGHT + ROW_HEIGHT * side);
        let cell = |row: usize, column: usize| {
            let (x, y) = (left + column as f64 * cell_width, HEAD_HEIGHT + row as f64 * ROW_HEIGHT);
            Rect::new([x, x + cell_width - 1.0], [y, y + ROW_HEIGHT - 1.0])
        };
        let mut pointed = None;
        for (row, name) in self.classes.iter().enumerate() {
            let [x, y] = cell(row, row).middle();
            let heading = if numbered { (row + 1).to_string() } else { name.clone() };
            let indent = if numbered { NUMBER_WIDTH } else { 0.0 };
            figure.text(
                Ink::Muted,
                [left - 8.0 - indent, y],
                Align::Right,
                fitted(name, left - 8.0 - indent),
            );
            if numbered {
                figure.strong([left - 8.0, y], Align::Right, &heading);
            }
            let raised =
                row % 2 == 0 && if numbered { NUMBER_WIDTH > 1.5 * cell_width } else { widest > cell_width };
            let x = x.min(width - text_width(&heading) / 2.0);
            figure.text(
                Ink::Muted,
                [x, HEAD_HEIGHT - if raised { 25.0 } else { 10.0 }],
                Align::Centre,
                heading,
            );
            for (column, &count) in self.counts[row].iter().enumerate() {
                let (rect, share) =
                    (cell(row, column), f64::from(count) / f64::from(self.totals[row].max(1)));
                let series = if row == column { RIGHT_SERIES } else { WRONG_SERIES };
                // The root keeps rare mistakes visible, and the cap keeps the text readable.
                figure.rect(Ink::Tint { series, percent: (4.0 + 51.0 * share.sqrt()) as u8 }, rect);
                let text = count.to_string();
                if count > 0 && text_width(&text) <= cell_width {
                    figure.text(Ink::Text, rect.middle(), Align::Centre, text);
                }
                if row == column {
                    figure.outline(Ink::Series(RIGHT_SERIES), 1.0, rect);
                }
                if pointer.is_some_and(|pointer| rect.contains(pointer)) {
                    let value = format!("{count} ({})", format::percent(share));
                    let name = |index: usize| fitted(&self.classes[index], 0.45 * width);
                    let rows = vec![(None, t!(tip_predicted, class = name(column)), value)];
                    pointed = Some((rect, Tip { title: t!(tip_truly, class = name(row)), rows }));
                }
            }
        }
        if let Some((rect, tip)) = pointed {
            figure.outline(Ink::Text, 1.5, rect);
            figure.tip([rect.middle()[0], rect.bottom.min(figure.height - 50.0)], &tip);
        }
        figure
    }

    pub(super) fn table(&self) -> Table {
        let row = |(name, counts): (&String, &Vec<u32>)| {
            std::iter::once(name.clone()).chain(counts.iter().map(u32::to_string)).collect()
        };
        Table {
            caption: t!(table_confusion),
            head: std::iter::once(t!(column_true_class)).chain(self.classes.iter().cloned()).collect(),
            rows: self.classes.iter().zip(&self.counts).map(row).collect(),
            is_prose: false,
        }
    }
}

/// Shortened in the middle, as long names often begin alike.
fn fitted(name: &str, room: f64) -> String {
    let letters: Vec<_> = name.chars().collect();
    let ends =
        |each: usize| letters[..each].iter().chain(&['…']).chain(&letters[letters.len() - each..]).collect();
    let shorter = (1..letters.len().div_ceil(2).min(60)).rev().map(ends);
    std::iter::once(name.to_owned())
        .chain(shorter)
        .find(|name| text_width(name) <= room + 1e-6)
        .unwrap_or("…".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_stand_whole_beside_numbered_columns_and_differ_even_on_a_phone() {
        let classes =
            ["early_blight", "late_blight", "leaf_mould"].map(|it| format!("Tomato_plant_leaves___{it}"));
        let texts = |width| {
            let shapes = Confusion::new(&BTreeMap::new(), &classes).figure(width, None).shapes.into_iter();
            Vec::from_iter(shapes.filter_map(|it| {
                if let crate::view::Shape::Text { text, .. } = it { Some(text) } else { None }
            }))
        };
        assert!(
            classes.iter().chain([&"3".into()]).all(|name| texts(600.0).contains(name)),
            "{:?}",
            texts(600.0)
        );
        for end in ["y_blight", "e_blight", "f_mould"] {
            assert!(texts(330.0).iter().any(|text| text.ends_with(end)), "{:?}", texts(330.0));
        }
    }

    #[test]
    fn rows_are_true_classes_and_the_most_mixed_up_are_shown() {
        let classes: Vec<_> = (0..30).map(|label| format!("c{label}")).collect();
        let table = Confusion::new(&BTreeMap::from([((0, 0), 7), ((29, 25), 3)]), &classes).table();
        assert_eq!(table.head[18..], ["c17", "c25", "c29"]);
        assert_eq!((&*table.rows[0][1], &*table.rows[19][19], &*table.rows[18][20]), ("7", "3", "0"));
    }
}
