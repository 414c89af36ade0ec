//! The confusion matrix. A cell is shaded by its share of its row, so small classes read as well as large ones.

use std::collections::BTreeMap;

use crate::order::sort_by_number;
use crate::view::figure::{Align, Figure, Ink, Point, Rect, Tip, text_width};
use crate::view::{Table, format};

const MOST_CLASSES: usize = 20;
const ROW_HEIGHT: f64 = 26.0;
/// Room for the names of the columns, in two staggered rows.
const HEAD_HEIGHT: f64 = 34.0;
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
    /// Of many classes, keeps those with a part in the most mistakes.
    pub fn new(counts: &BTreeMap<(u32, u32), u32>, classes: &[String]) -> Self {
        let (mut mistakes, mut totals) = (BTreeMap::<u32, u32>::new(), BTreeMap::<u32, u32>::new());
        for (&(truth, predicted), &count) in counts {
            *totals.entry(truth).or_default() += count;
            if truth != predicted {
                [truth, predicted].into_iter().for_each(|label| *mistakes.entry(label).or_default() += count);
            }
        }
        let mut shown: Vec<u32> = (0..classes.len() as u32).collect();
        sort_by_number(&mut shown, |label| -f64::from(*mistakes.get(label).unwrap_or(&0)));
        shown.truncate(MOST_CLASSES);
        sort_by_number(&mut shown, |&label| label.into());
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
        let left =
            self.classes.iter().map(|name| text_width(name)).fold(0.0, f64::max).min(0.22 * width) + 8.0;
        let cell_width = ((width - left) / side).min(110.0);
        let mut figure = Figure::new(width, HEAD_HEIGHT + ROW_HEIGHT * side);
        let cell = |row: usize, column: usize| {
            let (x, y) = (left + column as f64 * cell_width, HEAD_HEIGHT + row as f64 * ROW_HEIGHT);
            Rect::new([x, x + cell_width - 1.0], [y, y + ROW_HEIGHT - 1.0])
        };
        let staggered = self.classes.iter().any(|name| text_width(name) > cell_width);
        let mut pointed = None;
        for (row, name) in self.classes.iter().enumerate() {
            let [x, y] = cell(row, row).middle();
            figure.text(Ink::Muted, [left - 8.0, y], Align::Right, fitted(name, left - 8.0));
            let (room, raised) =
                if staggered { (2.0 * cell_width, row % 2 == 0) } else { (cell_width, false) };
            let name = fitted(name, room.min(2.0 * (width - x)));
            figure.text(Ink::Muted, [x, HEAD_HEIGHT - if raised { 25.0 } else { 10.0 }], Align::Centre, name);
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
                    let name = |place: usize| format::shortened(&self.classes[place], 20);
                    let rows = vec![(None, format!("predicted {}", name(column)), value)];
                    pointed = Some((rect, Tip { title: format!("Truly {}", name(row)), rows }));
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
            caption: "Test images by true class, in rows, and predicted class, in columns".into(),
            head: std::iter::once("True class".into()).chain(self.classes.iter().cloned()).collect(),
            rows: self.classes.iter().zip(&self.counts).map(row).collect(),
        }
    }
}

fn fitted(name: &str, room: f64) -> String {
    let mut shorter = (2..=name.chars().count().min(40)).rev().map(|most| format::shortened(name, most));
    shorter.find(|name| text_width(name) <= room).unwrap_or_else(|| name.chars().take(1).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_true_classes_and_the_most_mixed_up_are_kept() {
        let classes: Vec<_> = (0..30).map(|label| format!("c{label}")).collect();
        let table = Confusion::new(&BTreeMap::from([((0, 0), 7), ((29, 25), 3)]), &classes).table();
        assert_eq!(table.head[18..], ["c17", "c25", "c29"]);
        assert_eq!((&*table.rows[0][1], &*table.rows[19][19], &*table.rows[18][20]), ("7", "3", "0"));
    }
}
