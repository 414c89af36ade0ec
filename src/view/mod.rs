//! What every front end shows, with no UI toolkit. A [`Dashboard`] folds the lab's news and the user's
//! actions into state, says which [`Effect`]s follow, and describes the screen as plain data.

mod action;
mod blocks;
mod charts;
mod controls;
mod dashboard;
mod figure;
mod form;
mod format;
mod kept;
mod link;
mod panels;
mod readout;
mod run;
mod sweep;
#[cfg(test)]
mod tests;
mod trend;

pub use action::*;
pub use blocks::*;
pub use charts::{Chart, Gesture, KEYBOARD};
pub use controls::{Control, Widget};
pub use dashboard::{Dashboard, DataAction, Phase};
pub use figure::*;
pub use link::Mode;
pub use panels::Tab;

/// Steps may come by the thousand each second. Drawing takes a core from the loader, so it is rationed.
pub const DRAW_EVERY_MS: u32 = 125;
