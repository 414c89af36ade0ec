//! A flame graph that hangs down: each box is as wide as its time, with what it calls below it.

use crate::diagnosis::{Flame, ratio};
use crate::view::figure::{Align, Figure, Ink, Point, Rect, Swatch, Tip, fitted};
use crate::view::{Table, format};

const ROW_HEIGHT: f64 = 20.0;
/// Deeper boxes are only in the table and the export.
const MOST_ROWS: usize = 32;
const LEAST_LABELLED_WIDTH: f64 = 36.0;
/// A tip needs this much room.
const LEAST_ROWS: usize = 3;
const OWN: Ink = Ink::Tint { series: 0, percent: 40 };
const LIBRARY: Ink = Ink::Wash;

#[derive(Clone, Debug, PartialEq)]
pub struct Flames {
    pub title: String,
    pub flames: Vec<Flame>,
}

impl Flames {
    fn total_ms(&self) -> f64 {
        self.flames.iter().filter(|flame| flame.depth == 0).map(|flame| flame.ms).sum()
    }

    pub(super) fn figure(&self, width: f64, pointer: Option<Point>) -> Figure {
        let mut figure = Figure::new(width, 0.0);
        let top =
            figure.legend(&[(Swatch::Area(OWN), t!(flame_own)), (Swatch::Area(LIBRARY), t!(flame_library))]);
        let (total_ms, mut rows, mut pointed) = (self.total_ms(), LEAST_ROWS, None);
        // Where the next box of each row begins. A box's first callee begins where it does.
        let mut lefts = [0.0; MOST_ROWS + 1];
        for flame in self.flames.iter().filter(|flame| flame.depth < MOST_ROWS) {
            let left: f64 = lefts[flame.depth];
            let right = (left + width * ratio(flame.ms, total_ms).max(0.0)).min(width);
            lefts[flame.depth] = right;
            lefts[flame.depth + 1] = left;
            rows = rows.max(flame.depth + 1);
            let y = top + flame.depth as f64 * ROW_HEIGHT;
            let rect = Rect::new([left, right - 1.0], [y, y + ROW_HEIGHT - 1.0]);
            figure.rect(if flame.is_own { OWN } else { LIBRARY }, rect);
            if rect.width() >= LEAST_LABELLED_WIDTH {
                let label = fitted(&flame.name, rect.width() - 8.0);
                figure.text(Ink::Text, [left + 4.0, rect.middle()[1]], Align::Left, label);
            }
            if pointer.is_some_and(|point| rect.contains(point)) {
                pointed = Some((flame, rect));
            }
        }
        figure.height = top + rows as f64 * ROW_HEIGHT;
        if let (Some((flame, rect)), Some([x, _])) = (pointed, pointer) {
            figure.outline(Ink::Text, 1.5, rect);
            let rows = vec![(None, t!(column_share), format::percent(ratio(flame.ms, total_ms)))];
            figure.tip([x, rect.bottom], &Tip { title: fitted(&flame.name, 0.8 * width), rows });
        }
        figure
    }

    pub(super) fn table(&self) -> Table {
        let mut rows = vec![vec![t!(column_function), t!(column_share)]];
        for flame in &self.flames {
            let name = format!("{}{}", "· ".repeat(flame.depth.min(MOST_ROWS)), flame.name);
            rows.push(vec![name, format::percent(ratio(flame.ms, self.total_ms()))]);
        }
        Table::of(self.title.clone(), rows)
    }
}
