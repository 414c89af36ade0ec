//! What the page and the window show, as plain data: an `App` read off into cards, controls and shapes.
//! Nothing here changes it.

mod answer;
mod blocks;
mod charts;
mod controls;
#[cfg(not(target_arch = "wasm32"))]
mod document;
mod figure;
mod format;
mod job;
mod panels;
mod readout;
mod table;
#[cfg(test)]
mod tests;

pub use blocks::*;
pub use charts::{Chart, Gesture, KEYBOARD};
pub use controls::{Control, Fold, Widget};
pub use figure::*;
pub use table::Table;

/// Steps may come by the thousand each second. Drawing takes a core from the loader, so it is rationed.
pub const DRAW_EVERY_MS: u32 = 125;

#[cfg(target_arch = "wasm32")]
pub fn provide() {
    charts::OtherFigure::provide();
    panels::AnyCards::provide();
    panels::OtherLeadingCards::provide();
}
