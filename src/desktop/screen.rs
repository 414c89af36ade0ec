//! One drawing of the app, and what the user did to it meanwhile. Its parts are drawn in the files of their names.

use crate::app::{Action, Anchor, App};
use crate::view::Press;

pub struct Screen<'a> {
    pub app: &'a App,
    pub presses: Vec<Press>,
    /// A card to scroll to.
    pub reveal: Option<Anchor>,
}

impl Screen<'_> {
    pub fn act(&mut self, action: Action) {
        self.presses.push(Press::Act(action));
    }
}
