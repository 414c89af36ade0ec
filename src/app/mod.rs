//! The state behind the page and the window, with no UI toolkit. An [`App`] takes the user's [`Action`]s
//! and the lab's replies, and says which [`Effect`]s follow. Each of its parts has one owner, in a file of its name.

mod action;
mod alerts;
mod charted;
mod course;
mod data;
mod form;
mod gradebook;
mod history;
mod levels;
mod link;
mod queue;
mod run;
mod runs;
mod snapshot;
mod state;
mod studies;
mod traces;
mod trend;
mod visit;

pub use action::{Action, Anchor, Choice, Download, Effect, Field, Stored, Tab};
pub use charted::{Charted, Focus};
pub use form::layer_list;
pub use history::{MOST_PAST_RUNS, PastRun};
pub use levels::MOST_STEPS_PER_BAR;
pub use link::{Link, Mode};
pub use queue::{Activity, Purpose};
pub use run::Run;
#[cfg(test)]
pub use run::{Origin, RunId};
pub use runs::MOST_OF_AN_ORIGIN;
pub use state::{App, Phase};
pub use studies::NOTHING;
pub use traces::{OpenTrace, Traces};
pub use trend::Stretch;
pub use visit::{Changes, Files, Kept, Visit};

#[cfg(target_arch = "wasm32")]
pub fn provide() {
    course::ReadLesson::provide();
    course::ResumeAttempt::provide();
    state::actions::OtherAction::provide();
    state::actions::TakeCaseOut::provide();
}
