//! The charts. Each draws itself at any width, says in words what it shows, and gives its numbers as a table.

mod bars;
mod chart;
mod confusion;
mod flames;
mod gesture;
mod key;
mod lines;
mod over_time;
mod sequence;
mod steps;
mod timeline;

pub use bars::{Bar, Bars};
pub use chart::Chart;
#[cfg(target_arch = "wasm32")]
pub use chart::OtherFigure;
pub use confusion::Confusion;
pub use flames::Flames;
pub use gesture::{Gesture, KEYBOARD};
pub use lines::{Lines, Series, Stroke};
pub use over_time::{OverTime, ink_of_part};
pub use sequence::Sequence;
pub use timeline::{ink_of, journey};
