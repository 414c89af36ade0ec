//! A chart of lines, from zero up: the loss, the predictions, a sweep, runs laid over each other.

use crate::view::figure::{Figure, Ink, Point, Rect, Scale, Swatch, Tip, round_up, text_width};
use crate::view::{Table, format};

const PLOT_HEIGHT: f64 = 140.0;
const TABLE_ROWS_EACH: usize = 32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lines {
    pub title: String,
    pub x_title: String,
    pub y_title: String,
    /// If there are any, x is an index into this list.
    pub x_labels: Vec<String>,
    /// The axis reaches at least this far.
    pub y_top: f64,
    pub series: Vec<Series>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub label: String,
    pub ink: Ink,
    pub stroke: Stroke,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    Solid,
    Dashed,
    /// Solid, with a dot at each point.
    Dotted,
}

impl Series {
    fn swatch(&self) -> Swatch {
        match self.stroke {
            Stroke::Dashed => Swatch::Dashes(self.ink),
            _ if self.points.len() == 1 => Swatch::Dot(self.ink),
            _ => Swatch::Line(self.ink),
        }
    }
}

impl Lines {
    pub(super) fn figure(&self, width: f64, pointer: Option<Point>) -> Figure {
        let mut figure = Figure::new(width, 0.0);
        let legend: Vec<_> =
            self.series.iter().map(|series| (series.swatch(), series.label.clone())).collect();
        let top = 26.0 + figure.legend(if legend.len() > 1 { &legend } else { &[] });
        figure.height = top + PLOT_HEIGHT + 38.0;

        let values =
            |axis: usize| self.series.iter().flat_map(|series| &series.points).map(move |point| point[axis]);
        let y_top = round_up(values(1).fold(self.y_top, f64::max));
        let left = 12.0 + text_width(&format::number(y_top));
        let plot = Rect::new([left, width - 6.0], [top, top + PLOT_HEIGHT]);
        let across = match self.x_labels.len() {
            0 => [values(0).reduce(f64::min).unwrap_or(0.0), values(0).fold(1.0, f64::max)],
            labels => [-0.3, labels as f64 - 0.7],
        };
        let x = Scale { values: across, pixels: [plot.left, plot.right] };
        let y = Scale { values: [0.0, y_top], pixels: [plot.bottom, plot.top] };
        let ticks = match self.x_labels.len() {
            0 => x.ticks(60.0, 1.0),
            _ => (0..)
                .map(f64::from)
                .zip(self.x_labels.iter().map(|label| format::shortened(label, 14)))
                .collect(),
        };
        figure.y_axis(plot, &y, &self.y_title);
        figure.x_axis(
            plot,
            ticks.into_iter().map(|(at, label)| (x.pixel(at), label)).collect(),
            &self.x_title,
        );

        let pixel = |point: &Point| [x.pixel(point[0]), y.pixel(point[1])];
        for series in &self.series {
            let points: Vec<_> = series.points.iter().map(pixel).collect();
            if series.stroke == Stroke::Dotted || points.len() == 1 {
                let radius = if points.len() == 1 { 4.5 } else { 3.0 };
                points.iter().for_each(|&point| figure.dot(series.ink, point, radius));
            }
            match series.stroke {
                Stroke::Dashed => figure.dashes(series.ink, 1.5, points),
                Stroke::Solid | Stroke::Dotted => figure.line(series.ink, 1.75, points),
            }
        }
        if let Some(pointer) = pointer.filter(|&point| plot.contains(point)) {
            let distance = |point: &Point| {
                (pixel(point)[0] - pointer[0]).abs() + (pixel(point)[1] - pointer[1]).abs() / 4.0
            };
            let all =
                self.series.iter().flat_map(|series| series.points.iter().map(move |point| (series, point)));
            if let Some((series, point)) = all.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1))) {
                figure.dot(series.ink, pixel(point), 4.5);
                let row =
                    (Some(series.swatch()), format::shortened(&series.label, 28), format::number(point[1]));
                let title = format!("{} {}", self.x_title, self.x_label(point[0]));
                figure.tip(pixel(point), &Tip { title, rows: vec![row] });
            }
        }
        figure
    }

    fn x_label(&self, x: f64) -> String {
        self.x_labels.get(x as usize).cloned().unwrap_or_else(|| format::count(x as u64))
    }

    pub(super) fn table(&self) -> Table {
        let mut table =
            Table::new(self.title.clone(), vec![t!(column_line), self.x_title.clone(), self.y_title.clone()]);
        for series in &self.series {
            let every = series.points.len().div_ceil(TABLE_ROWS_EACH).max(1);
            let row = |&[x, y]: &Point| vec![series.label.clone(), self.x_label(x), format::number(y)];
            table.rows.extend(series.points.iter().rev().step_by(every).rev().map(row));
        }
        table
    }
}
