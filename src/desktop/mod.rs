//! The window. Like the page, it only draws: what to show and what an action means are decided in
//! `view`, and the training happens on other threads.

mod blocks;
mod controls;
mod files;
mod look;
mod plot;
mod shell;
mod state;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};

use eframe::egui::{self, Ui, ViewportBuilder};

use self::files::{SystemDialogs, runs_file};
use self::state::App;
use crate::error::{Error, Result};
use crate::view::{Action, Dashboard, Press};

/// Opens on the settings of a link's query, and returns when the window is closed.
pub fn run(query: &str) -> Result<()> {
    let unset = |name: &&str| std::env::var_os(name).is_none_or(|value| value.is_empty());
    if cfg!(all(unix, not(target_os = "macos"))) && ["DISPLAY", "WAYLAND_DISPLAY"].iter().all(unset) {
        return Err(no_window("There is no display to open a window on"));
    }
    let viewport =
        ViewportBuilder::default().with_inner_size([1366.0, 860.0]).with_min_inner_size([760.0, 480.0]);
    let options = eframe::NativeOptions { viewport: viewport.with_icon(look::icon()), ..Default::default() };
    let create: eframe::AppCreator =
        Box::new(|made| Ok(Box::new(App::new(&made.egui_ctx, query, Box::new(SystemDialogs), runs_file()))));
    // winit panics, rather than fails, when the system lacks one of the libraries that it loads.
    match catch_unwind(AssertUnwindSafe(|| eframe::run_native("loaderlab", options, create))) {
        Ok(outcome) => outcome.map_err(|cause| no_window(&format!("The window cannot be opened ({cause})"))),
        Err(_) => Err(no_window("The window has failed, for the reason above")),
    }
}

fn no_window(why: &str) -> Error {
    Error::device(format!("{why}. `loaderlab train` runs the same experiment in the terminal."))
}

impl eframe::App for App {
    fn logic(&mut self, _: &egui::Context, _: &mut eframe::Frame) {
        self.catch_up();
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.draw(ui);
    }
}

/// One drawing of the dashboard, and what the user did to it meanwhile.
struct Screen<'a> {
    dashboard: &'a Dashboard,
    presses: Vec<Press>,
    /// The title of a card to scroll to.
    reveal: Option<&'static str>,
}

impl Screen<'_> {
    fn act(&mut self, action: Action) {
        self.presses.push(Press::Act(action));
    }
}
