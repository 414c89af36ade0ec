//! The window's layout: the run's buttons and settings at the side, the chart, and tabs under it.

use eframe::egui::{
    self, Align, CentralPanel, CollapsingHeader, Frame, Label, Layout, Margin, Panel, ProgressBar, RichText,
    ScrollArea, Ui, vec2,
};

use super::screen::Screen;
use super::{blocks, look};
use crate::app::{Action, App};
use crate::view::{Button, Chart, Fold, Pick};

const SIDE_WIDTH: f32 = 336.0;

impl Screen<'_> {
    pub fn shell(&mut self, ui: &mut Ui) {
        let ground = Frame::new().fill(look::GROUND.on(ui));
        let side = Panel::left("side").exact_size(SIDE_WIDTH).resizable(false).show_separator_line(false);
        side.frame(ground.inner_margin(Margin { left: 18, right: 6, top: 12, bottom: 8 })).show(ui, |ui| {
            self.transport(ui);
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| gutter(ui, |ui| self.settings(ui)));
        });
        let margin = Margin { left: 4, right: 6, top: 10, bottom: 0 };
        CentralPanel::default().frame(ground.inner_margin(margin)).show(ui, |ui| {
            // Outside the scrolled part, since a button far down may be the cause of an alert.
            gutter(ui, |ui| {
                self.header(ui);
                self.alerts(ui);
            });
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                gutter(ui, |ui| {
                    ui.scope_builder(egui::UiBuilder::new().id_salt("lesson"), |ui| {
                        self.cards(ui, &self.app.leading_cards())
                    });
                    if self.app.has_stage() {
                        look::card(ui).show(ui, |ui| self.stage(ui));
                    }
                    self.tabs(ui);
                });
            });
        });
    }

    fn header(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            for (mode, name) in App::modes() {
                if ui.selectable_label(self.app.mode() == mode, name).clicked() {
                    self.act(Action::Switch(mode));
                }
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.button(ui, &self.app.report_button(), 0.0);
                // X11 does not tell which theme the system has.
                let (other, label) = match ui.visuals().dark_mode {
                    true => (egui::Theme::Light, t!(button_light_theme)),
                    false => (egui::Theme::Dark, t!(button_dark_theme)),
                };
                if ui.selectable_label(false, label).clicked() {
                    ui.ctx().set_theme(other);
                }
            });
        });
    }

    fn transport(&mut self, ui: &mut Ui) {
        gutter(ui, |ui| {
            ui.horizontal(|ui| {
                ui.heading("loaderlab");
                ui.weak(t!(label_tagline));
            });
            ui.add_space(4.0);
            ui.horizontal(|ui| {
                ui.spacing_mut().button_padding.y = 10.0;
                let unit = (ui.available_width() - 2.0 * ui.spacing().item_spacing.x) / 3.7;
                for button in self.app.transport() {
                    self.button(ui, &button, if button.primary { 1.7 * unit } else { unit });
                }
            });
            let progress = self.app.progress();
            let bar = ProgressBar::new(progress.done.unwrap_or(1.0) as f32).desired_height(3.0);
            let fill = look::ACCENT.on(ui).gamma_multiply(if progress.done.is_some() { 1.0 } else { 0.35 });
            ui.add(bar.fill(fill)).accessible_name(t!(label_progress));
            ui.add(Label::new(RichText::new(progress.text).small().weak()).truncate());
        });
    }

    fn settings(&mut self, ui: &mut Ui) {
        self.controls(ui, &self.app.main_controls());
        for Fold { title, controls, is_open } in self.app.folded_controls() {
            ui.separator();
            CollapsingHeader::new(&title)
                .id_salt((&title, is_open))
                .default_open(is_open)
                .show_unindented(ui, |ui| self.controls(ui, &controls));
        }
        ui.separator();
        let (others, line) = self.app.opening_buttons();
        let for_data =
            [Pick::Files, Pick::Folder].map(Button::pick).into_iter().filter(|_| self.app.has_tabs());
        self.buttons(ui, &Vec::from_iter(for_data.chain(others)));
        look::note(ui, &line);
    }

    fn alerts(&mut self, ui: &mut Ui) {
        let alerts = self.app.problems();
        if alerts.is_empty() {
            // What follows keeps its identity, and so the focus, when an alert comes.
            return ui.skip_ahead_auto_ids(1);
        }
        let frame = look::card(ui).fill(look::BAD_WASH.on(ui)).stroke((1.0, look::BAD.on(ui)));
        frame.inner_margin(10).show(ui, |ui| {
            ui.take_available_width();
            alerts.iter().for_each(|alert| _ = ui.label(alert));
            self.buttons(ui, &self.app.remedies());
        });
    }

    fn stage(&mut self, ui: &mut Ui) {
        let headline = self.app.headline();
        // The heading and its detail keep their room, so that the chart stands still as they change.
        ui.allocate_ui_with_layout(
            vec2(ui.available_width(), 0.0),
            Layout::right_to_left(Align::Min),
            |ui| {
                headline.suggestion.iter().for_each(|button| self.button(ui, button, 0.0));
                ui.vertical(|ui| {
                    ui.set_min_height(50.0);
                    ui.horizontal_wrapped(|ui| {
                        ui.heading(&headline.sentence);
                        headline
                            .verdict
                            .iter()
                            .for_each(|(verdict, label)| look::tag(ui, label, Some(*verdict)));
                    });
                    ui.weak(&headline.detail);
                });
            },
        );
        self.controls(ui, self.app.trainer_choice().as_slice());
        match self.app.before_caption() {
            None => self.plot(ui, &self.app.main_chart()),
            Some(before) => ui.columns(2, |sides| {
                for (ui, (caption, chart)) in
                    sides.iter_mut().zip([(before, Chart::Before), (t!(label_after), Chart::Steps)])
                {
                    ui.label(&caption);
                    ui.push_id(caption, |ui| self.plot(ui, &chart));
                }
            }),
        }
        ui.separator();
        blocks::stats(ui, &self.app.stats(), 24.0);
        ui.separator();
        look::note(ui, &self.app.equipment());
        let notices = self.app.notices().join("  ");
        if !notices.is_empty() {
            ui.label(RichText::new(notices).small().color(look::WARM.on(ui)));
        }
    }

    fn tabs(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            for tab in self.app.tabs() {
                if ui.selectable_label(self.app.tab() == tab, tab.title()).clicked() {
                    self.act(Action::Show(tab));
                }
            }
        });
        ui.push_id((self.app.tab() as usize, self.app.has_tabs()), |ui| self.cards(ui, &self.app.cards()));
        ui.add_space(12.0);
    }
}

/// Leaves room for a scroll bar at the right.
fn gutter(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    Frame::new().inner_margin(Margin { right: 12, ..Margin::ZERO }).show(ui, contents);
}
