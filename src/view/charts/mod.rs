//! The charts. Each draws itself at any width, says in words what it shows, and gives its numbers as a table.

mod bars;
mod confusion;
mod lines;
mod sequence;
mod steps;
mod timeline;

pub use bars::{Bar, Bars};
pub use confusion::Confusion;
pub use lines::{Lines, Series, Stroke};
pub use sequence::Sequence;
pub use timeline::journey;

use super::Table;
use super::figure::{Figure, Point};
use super::run::Run;

/// Narrower than this, labels no longer fit, so a figure is drawn at this width and shrunk.
const LEAST_WIDTH: f64 = 240.0;

/// Stands for the pointer while a chart has the keyboard's focus. It points at the latest step.
pub const KEYBOARD: Point = [f64::INFINITY; 2];

#[derive(Clone, Debug, PartialEq)]
pub enum Chart {
    /// The device's lane step by step, with loader wait over it.
    Steps,
    Timeline,
    Lines(Lines),
    Bars(Bars),
    Sequence(Sequence),
    Confusion(Confusion),
}

/// What the user does to a chart. Points and distances are in the figure's pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    Click(Point),
    Drag(f64),
    /// Over 1 zooms in, about this x or else the middle.
    Zoom(f64, Option<f64>),
    /// This many steps or moves later, or earlier if negative.
    Move(i64),
    /// Back to following the latest steps.
    Release,
}

impl Gesture {
    /// For a key as browsers name it.
    pub fn of_key(key: &str) -> Option<Self> {
        Some(match key {
            "ArrowLeft" => Self::Move(-1),
            "ArrowRight" => Self::Move(1),
            "PageUp" => Self::Move(-20),
            "PageDown" => Self::Move(20),
            "+" | "=" => Self::Zoom(2.0, None),
            "-" => Self::Zoom(0.5, None),
            "Escape" | "End" => Self::Release,
            _ => return None,
        })
    }
}

impl Chart {
    pub fn title(&self) -> &str {
        match self {
            Self::Steps => "Time per step",
            Self::Timeline => "Timeline",
            Self::Lines(lines) => &lines.title,
            Self::Bars(bars) => &bars.title,
            Self::Sequence(_) => "Workers, trainer and GPU over time",
            Self::Confusion(_) => "Confusion matrix",
        }
    }

    /// How to work the chart by keyboard, if it takes gestures.
    pub fn keys(&self) -> Option<&'static str> {
        match self {
            Self::Steps => Some("Left and right arrows choose a step. Escape returns to the latest."),
            Self::Timeline => {
                Some("Left and right arrows pan. Plus and minus zoom. Escape returns to the latest.")
            }
            Self::Lines(_) | Self::Bars(_) | Self::Sequence(_) | Self::Confusion(_) => None,
        }
    }

    pub(super) fn figure(&self, run: Option<&Run>, width: f64, pointer: Option<Point>) -> Figure {
        let width = width.max(LEAST_WIDTH);
        match (self, run.filter(|run| !run.trend().steps().is_empty())) {
            (Self::Steps, Some(run)) => steps::figure(run, width, pointer),
            (Self::Steps, None) => steps::key(width),
            (Self::Timeline, Some(run)) => timeline::figure(run, width, pointer),
            (Self::Timeline, None) => Figure::new(width, 0.0),
            (Self::Lines(lines), _) => lines.figure(width, pointer),
            (Self::Bars(bars), _) => bars.figure(width),
            (Self::Sequence(sequence), _) => sequence.figure(width),
            (Self::Confusion(matrix), _) => matrix.figure(width, pointer),
        }
    }

    pub(super) fn table(&self, run: Option<&Run>) -> Table {
        match self {
            Self::Steps => steps::table(run),
            Self::Timeline => timeline::table(run),
            Self::Lines(lines) => lines.table(),
            Self::Bars(bars) => bars.table(),
            Self::Sequence(sequence) => sequence.table(),
            Self::Confusion(matrix) => matrix.table(),
        }
    }

    pub(super) fn gesture(&self, run: &mut Run, width: f64, gesture: Gesture) {
        let width = width.max(LEAST_WIDTH);
        run.focus = match self {
            Self::Steps => steps::gesture(run, width, gesture),
            Self::Timeline => timeline::gesture(run, width, gesture),
            Self::Lines(_) | Self::Bars(_) | Self::Sequence(_) | Self::Confusion(_) => run.focus,
        };
    }
}
