//! From values to pixels, and axes with round ticks.

use super::{Align, Figure, Ink, Rect, text_width};
use crate::view::format;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub values: [f64; 2],
    pub pixels: [f64; 2],
}

/// The least of 1, 2 and 5 times a power of ten that is at least `value`.
fn round_step(value: f64) -> f64 {
    let power = 10f64.powf(value.log10().floor());
    power * [1.0, 2.0, 5.0].into_iter().find(|step| step * power >= value).unwrap_or(10.0)
}

/// A round top for an axis that has to reach `value`.
pub fn round_up(value: f64) -> f64 {
    if !(1e-6..1e300).contains(&value) {
        return 1.0;
    }
    let step = round_step(value / 5.0);
    (value / step).ceil() * step
}

impl Scale {
    /// Values beyond the ends are drawn at the ends.
    pub fn pixel(&self, value: f64) -> f64 {
        let share = (value - self.values[0]) / (self.values[1] - self.values[0]);
        let share = if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) };
        self.pixels[0] + share * (self.pixels[1] - self.pixels[0])
    }

    pub fn value(&self, pixel: f64) -> f64 {
        let share = (pixel - self.pixels[0]) / (self.pixels[1] - self.pixels[0]);
        self.values[0] + share * (self.values[1] - self.values[0])
    }

    /// Round values with their labels, at least `spacing` pixels and `least_step` apart.
    pub fn ticks(&self, spacing: f64, least_step: f64) -> Vec<(f64, String)> {
        let [from, to] = self.values;
        let most = ((self.pixels[1] - self.pixels[0]).abs() / spacing).max(1.0);
        let step = round_step(((to - from) / most).max(least_step));
        let decimals = (-step.log10().floor()).clamp(0.0, 9.0) as usize;
        let label = |value: f64| match decimals {
            0 if value >= 1e9 => format!("{value:.1e}"),
            0 => format::count(value as u64),
            _ => format!("{value:.decimals$}"),
        };
        let first = (from / step).ceil();
        let values = (0..=most as usize).map(|index| (first + index as f64) * step);
        values.take_while(|value| *value <= to + step * 1e-6).map(|value| (value, label(value))).collect()
    }
}

impl Figure {
    /// Grid lines across `plot` with their values on the left, and `title` above them.
    pub fn y_axis(&mut self, plot: Rect, scale: &Scale, title: &str) {
        let ticks = scale.ticks(0.19 * plot.height(), 0.0);
        for (value, _) in &ticks {
            let y = scale.pixel(*value).round();
            self.rect(Ink::Grid, Rect::new([plot.left, plot.right], [y, y + 1.0]));
        }
        for (value, label) in ticks {
            self.text(Ink::Muted, [plot.left - 7.0, scale.pixel(value)], Align::Right, label);
        }
        self.text(Ink::Muted, [0.0, plot.top - 16.0], Align::Left, title);
    }

    /// The base line of `plot` with labels at these pixels, and `title` at its right end.
    pub fn x_axis(&mut self, plot: Rect, ticks: Vec<(f64, String)>, title: &str) {
        let base = plot.bottom.round();
        self.rect(Ink::Muted, Rect::new([plot.left, plot.right], [base, base + 1.0]));
        for (x, _) in &ticks {
            self.rect(Ink::Muted, Rect::new([x.round() - 0.5, x.round() + 0.5], [base, base + 4.0]));
        }
        let mut free_from = 0.0;
        for (x, label) in ticks {
            let half = text_width(&label) / 2.0;
            let x = x.min(self.width - half);
            if x - half >= free_from {
                free_from = x + half + 6.0;
                self.text(Ink::Muted, [x, base + 13.0], Align::Centre, label);
            }
        }
        self.text(Ink::Muted, [plot.right, base + 28.0], Align::Right, title);
    }
}
