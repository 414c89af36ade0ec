//! A picture as plain shapes, in pixels from the top left, which any front end can paint in order.

mod axis;
mod ink;
mod shapes;
mod svg;

pub use axis::{Scale, round_up};
pub use ink::{Ink, Theme};
pub use shapes::*;
#[cfg(not(target_arch = "wasm32"))]
pub use svg::escaped;
