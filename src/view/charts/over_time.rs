//! The wall clock's parts, stacked, from the beginning of a recording to its end.

use crate::diagnosis::{Part, Parts, Summary, WallClock};
use crate::text::unit_for;
use crate::view::figure::{Figure, Ink, Point, Rect, Scale, Swatch, Tip};
use crate::view::{Table, format};

const PLOT_HEIGHT: f64 = 140.0;
/// From the base line up, as in the chart of steps.
const STACKED: [Part; 5] = [Part::Model, Part::Input, Part::Host, Part::Validation, Part::Checkpoint];

#[derive(Clone, Debug, PartialEq)]
pub struct OverTime {
    pub seconds: f64,
    /// Of the whole time, and of each of some equal stretches.
    pub whole: Parts,
    pub stretches: Vec<Parts>,
    pub changed_at_s: Option<f64>,
}

pub fn ink_of_part(part: Part) -> Ink {
    match part {
        Part::Input => Ink::Starved,
        Part::Model => Ink::Busy,
        Part::Validation => Ink::Tint { series: 1, percent: 60 },
        Part::Checkpoint => Ink::Trainer,
        Part::Host => Ink::Idle,
    }
}

impl OverTime {
    pub fn of(summary: &Summary) -> Option<Self> {
        let WallClock { seconds, over_time, changed_at_s, .. } = summary.wall_clock.as_ref()?;
        Some(Self {
            seconds: *seconds,
            whole: summary.time?,
            stretches: over_time.clone(),
            changed_at_s: *changed_at_s,
        })
    }

    /// In the unit of the axis.
    fn position_of(&self, seconds: f64) -> f64 {
        seconds / unit_for(self.seconds).0
    }

    fn seen(&self) -> Vec<Part> {
        STACKED.into_iter().filter(|&part| self.whole.get(part) > 0.0).collect()
    }

    fn start_of(&self, stretch: usize) -> f64 {
        self.position_of(self.seconds * stretch as f64 / self.stretches.len() as f64)
    }

    fn name_of(&self, stretch: usize) -> String {
        format!("{} {}", format::number(self.start_of(stretch)), unit_for(self.seconds).1)
    }

    pub(super) fn figure(&self, width: f64, pointer: Option<Point>) -> Figure {
        let mut figure = Figure::new(width, 0.0);
        let entry = |part: Part| (Swatch::Area(ink_of_part(part)), part.label().to_string());
        let top = 26.0 + figure.legend(&Vec::from_iter(self.seen().into_iter().map(entry)));
        figure.height = top + PLOT_HEIGHT + 38.0;
        let plot = Rect::new([34.0, width - 6.0], [top, top + PLOT_HEIGHT]);
        let x = Scale { values: [0.0, self.position_of(self.seconds)], pixels: [plot.left, plot.right] };
        let y = Scale { values: [0.0, 100.0], pixels: [plot.bottom, plot.top] };
        figure.y_axis(plot, &y, &t!(axis_share_of_time));
        let gap = if plot.width() > 6.0 * self.stretches.len() as f64 { 1.0 } else { 0.0 };
        let across = |stretch| [x.pixel(self.start_of(stretch)), x.pixel(self.start_of(stretch + 1)) - gap];
        let mut below = vec![0.0; self.stretches.len()];
        for part in STACKED {
            for (stretch, parts) in self.stretches.iter().enumerate() {
                let above = below[stretch] + 100.0 * parts.get(part);
                figure.rect(
                    ink_of_part(part),
                    Rect::new(across(stretch), [y.pixel(above), y.pixel(below[stretch])]),
                );
                below[stretch] = above;
            }
        }
        let ticks = x.ticks(70.0, 0.0).into_iter().map(|(seconds, label)| (x.pixel(seconds), label));
        figure.x_axis(plot, ticks.collect(), unit_for(self.seconds).1);
        if let Some(seconds) = self.changed_at_s {
            let at = x.pixel(self.position_of(seconds));
            figure.dashes(Ink::Text, 1.5, vec![[at, plot.top - 6.0], [at, plot.bottom]]);
        }

        let pointed = pointer
            .filter(|&point| plot.contains(point))
            .and_then(|[at, _]| (0..self.stretches.len()).find(|&stretch| at <= across(stretch)[1] + gap));
        if let Some(stretch) = pointed {
            let row = |part: Part| {
                let (swatch, label) = entry(part);
                (Some(swatch), label, format::percent(self.stretches[stretch].get(part)))
            };
            let tip = Tip { title: self.name_of(stretch), rows: self.seen().into_iter().map(row).collect() };
            figure.tip([across(stretch)[0], top], &tip);
        }
        figure
    }

    pub(super) fn table(&self) -> Table {
        let seen = self.seen();
        let mut rows = vec![vec![String::from(unit_for(self.seconds).1)]];
        rows[0].extend(seen.iter().map(|part| part.label().to_string()));
        for (stretch, parts) in self.stretches.iter().enumerate() {
            let shares = seen.iter().map(|&part| format::percent(parts.get(part)));
            rows.push([self.name_of(stretch)].into_iter().chain(shares).collect());
        }
        Table::of(t!(chart_over_time), rows)
    }
}
