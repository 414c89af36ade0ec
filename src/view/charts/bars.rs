//! A chart of labelled bars, one under the other.

use crate::view::Table;
use crate::view::figure::{Align, Figure, Ink, Rect, Scale, fitted, text_width};

#[derive(Clone, Debug, PartialEq)]
pub struct Bars {
    pub title: String,
    /// The value that fills a bar.
    pub full: f64,
    pub bars: Vec<Bar>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    pub label: String,
    pub ink: Ink,
    pub value: f64,
    /// The value with its unit.
    pub text: String,
}

impl Bars {
    pub(super) fn figure(&self, width: f64) -> Figure {
        let widest = |text: fn(&Bar) -> &String| {
            self.bars.iter().map(text).fold(0.0, |most, text| text_width(text).max(most))
        };
        let (left, right) =
            (widest(|bar| &bar.label) + 10.0, width - widest(|bar| &bar.text).max(56.0) - 8.0);
        // Where words would leave the bars too little room, each bar goes under its words.
        let stacked = right - left < 0.3 * width;
        let (row_height, across) = if stacked { (34.0, [0.0, width]) } else { (22.0, [left, right]) };
        let mut figure = Figure::new(width, row_height * self.bars.len() as f64);
        let x = Scale { values: [0.0, self.full], pixels: across };
        for (row, bar) in self.bars.iter().enumerate() {
            let y = row as f64 * row_height + 11.0;
            let heights = if stacked { [y + 10.0, y + 17.0] } else { [y - 6.0, y + 6.0] };
            let label = fitted(&bar.label, width - text_width(&bar.text) - 8.0);
            figure.text(Ink::Muted, [0.0, y], Align::Left, label);
            figure.rect(Ink::Wash, Rect::new(across, heights));
            figure.rect(bar.ink, Rect::new([across[0], x.pixel(bar.value)], heights));
            figure.text(Ink::Text, [width, y], Align::Right, &bar.text);
        }
        figure
    }

    pub(super) fn table(&self) -> Table {
        let rows = self.bars.iter().map(|bar| vec![bar.label.clone(), bar.text.clone()]).collect();
        Table { rows, ..Table::new(self.title.clone(), vec![t!(column_bar), t!(column_value)]) }
    }
}
