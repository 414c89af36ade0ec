//! While the tab is hidden, a browser slows it down. A run trains on with its steps set aside. A lesson
//! or a sweep is only there to measure, so it waits.

use super::Dashboard;
use crate::profile::Away;
use crate::train::{Command, Event};

#[derive(Default)]
pub(super) struct Absence {
    /// When the tab last came back into sight, or infinity while it is hidden.
    hidden_until_ms: Option<f64>,
    /// It was not the user who paused.
    holds_a_study: bool,
}

impl Dashboard {
    pub(super) fn hide(&mut self, hidden: bool, now_ms: f64) {
        self.absence.hidden_until_ms = Some(if hidden { f64::INFINITY } else { now_ms });
        if hidden {
            self.hold_study();
        } else if std::mem::take(&mut self.absence.holds_a_study) {
            self.command(Command::Resume);
        }
    }

    pub(super) fn allow_for_absence(&mut self, event: &mut Event) {
        match (event, self.absence.hidden_until_ms) {
            (Event::Step(step), Some(until_ms)) => step.set_aside_if_before(until_ms, Away::Hidden),
            (Event::Began(_), Some(f64::INFINITY)) => self.hold_study(),
            _ => {}
        }
    }

    fn hold_study(&mut self) {
        if self.is_studying() && !self.paused {
            self.absence.holds_a_study = true;
            self.command(Command::Pause);
        }
    }
}
