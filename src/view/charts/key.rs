//! What stands in for the main chart before the first step: one bar, with its parts explained.

use super::steps::HEIGHT;
use crate::view::figure::{Align, Figure, Ink, Rect};

pub fn figure(width: f64, device: &str) -> Figure {
    let mut figure = Figure::new(width, HEIGHT);
    let left = ((width - 520.0) / 2.0).max(4.0);
    let (bar, words) = ([left + 8.0, left + 48.0], [left + 76.0, width.min(left + 540.0)]);
    figure.text(Ink::Muted, [left, 14.0], Align::Left, t!(key_title));
    let parts = [
        (Ink::Idle, [44.0, 74.0], 50.0, t!(key_idle_name), t!(key_idle)),
        (Ink::Starved, [74.0, 210.0], 166.0, t!(key_starved_name), t!(key_starved, device)),
        (Ink::Busy, [210.0, 300.0], 246.0, t!(key_busy_name), t!(key_busy, device)),
    ];
    for (ink, heights, y, name, meaning) in parts {
        figure.rect(ink, Rect::new(bar, heights));
        figure.strong([words[0], y], Align::Left, name);
        figure.paragraph(Ink::Muted, words, y + 8.0, &meaning);
    }
    let wait = vec![[left, 102.0], [left + 66.0, 102.0]];
    figure.line(Ink::Paper, 4.5, wait.clone());
    figure.line(Ink::LoaderWait, 2.5, wait);
    figure.strong([words[0], 102.0], Align::Left, t!(label_loader_wait));
    figure.paragraph(Ink::Muted, words, 110.0, &t!(key_loader_wait, device));
    figure.rect(Ink::Muted, Rect::new([left, left + 56.0], [300.0, 301.0]));
    figure
}
