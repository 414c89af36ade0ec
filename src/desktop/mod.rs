//! The window. Like the page, it only draws: what to show and what an action means are decided in
//! `app` and `view`, and the training happens on other threads.

mod blocks;
mod controls;
mod files;
mod look;
mod plot;
mod screen;
mod shell;
#[cfg(test)]
mod tests;
mod visits;
mod window;

use std::panic::{AssertUnwindSafe, catch_unwind};

use eframe::egui::{self, Ui, ViewportBuilder};

use self::files::{SystemDialogs, data_folder};
use self::window::AppWindow;
use crate::error::{Error, Result};

/// Opens on the settings of a link's query, and returns when the window is closed.
/// `on_open` is given a way to close it from another thread.
pub fn run(query: &str, on_open: impl FnOnce(Box<dyn Fn() + Send + Sync>)) -> Result<()> {
    let unset = |name: &&str| std::env::var_os(name).is_none_or(|value| value.is_empty());
    if cfg!(all(unix, not(target_os = "macos"))) && ["DISPLAY", "WAYLAND_DISPLAY"].iter().all(unset) {
        return Err(Error::device(t!(window_no_display)));
    }
    let viewport =
        ViewportBuilder::default().with_inner_size([1366.0, 860.0]).with_min_inner_size([760.0, 480.0]);
    let options = eframe::NativeOptions { viewport: viewport.with_icon(look::icon()), ..Default::default() };
    let create: eframe::AppCreator = Box::new(|made| {
        let context = made.egui_ctx.clone();
        on_open(Box::new(move || {
            context.send_viewport_cmd_to(egui::ViewportId::ROOT, egui::ViewportCommand::Close)
        }));
        Ok(Box::new(AppWindow::new(&made.egui_ctx, query, Box::new(SystemDialogs), data_folder())))
    });
    // winit panics, rather than fails, when the system lacks one of the libraries that it loads.
    match catch_unwind(AssertUnwindSafe(|| eframe::run_native("loaderlab", options, create))) {
        Ok(outcome) => {
            outcome.map_err(|cause| Error::device(t!(window_not_opened, cause = cause.to_string())))
        }
        Err(_) => Err(Error::device(t!(window_failed))),
    }
}

impl eframe::App for AppWindow {
    fn logic(&mut self, _: &egui::Context, _: &mut eframe::Frame) {
        self.catch_up();
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.draw(ui);
    }
}
