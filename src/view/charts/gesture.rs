//! Pointing at a chart, and moving about in it.

use crate::view::figure::Point;

/// Stands for the pointer while a chart has the keyboard's focus. It points at the latest step.
pub const KEYBOARD: Point = [f64::INFINITY; 2];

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
