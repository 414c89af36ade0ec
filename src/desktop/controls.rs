//! Form controls as egui widgets. The app holds each one's text, so they keep no state.

use eframe::egui::{self, Align, ComboBox, Layout, RichText, TextEdit, TextStyle, Ui, vec2};

use super::look;
use super::screen::Screen;
use crate::app::{Action, Field};
use crate::view::{Control, Widget};

const VALUE_WIDTH: f32 = 112.0;
/// In a wide card, a control stays near its label.
const MOST_WIDTH: f32 = 420.0;

impl Screen<'_> {
    pub fn controls(&mut self, ui: &mut Ui, controls: &[Control]) {
        for control in controls {
            ui.push_id(format!("{:?}", control.field), |ui| {
                ui.set_max_width(ui.available_width().min(MOST_WIDTH));
                ui.spacing_mut().item_spacing.y = 3.0;
                if !control.enabled {
                    ui.disable();
                }
                ui.name_inputs(&control.label, |ui| self.control(ui, control));
                ui.add_space(4.0);
            });
        }
    }

    fn control(&mut self, ui: &mut Ui, control: &Control) {
        let has_own_line = match &control.widget {
            Widget::Text | Widget::Lines | Widget::Choices(_) | Widget::Words(_) => true,
            Widget::Menu(words) => words.iter().any(|word| word.len() > 20),
            Widget::Switch | Widget::Stepper(..) | Widget::Value => false,
        };
        if has_own_line {
            // A menu of lessons stands under its group's title already.
            if control.field != Field::Lesson {
                name(ui, control);
            }
            self.widget(ui, control, ui.available_width());
        } else {
            let line = vec2(ui.available_width(), 26.0);
            ui.allocate_ui_with_layout(line, Layout::right_to_left(Align::Center), |ui| {
                self.widget(ui, control, VALUE_WIDTH);
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| name(ui, control));
            });
        }
        match control.refused {
            true => _ = ui.label(RichText::new(&control.help).small().color(look::BAD.on(ui))),
            false => look::note(ui, &control.help),
        }
        if let Some(caveat) = &control.caveat {
            ui.label(RichText::new(caveat).small().color(look::WARM.on(ui)));
        }
    }

    fn widget(&mut self, ui: &mut Ui, control: &Control, width: f32) {
        let mut chosen = None;
        match &control.widget {
            Widget::Value | Widget::Text | Widget::Lines => self.text_field(ui, control, width),
            Widget::Switch => {
                let mut on = control.text == "true";
                chosen = ui.add(egui::Checkbox::without_text(&mut on)).changed().then(|| on.to_string());
            }
            Widget::Stepper(smaller, larger) => {
                ui.spacing_mut().item_spacing.x = 2.0;
                ui.spacing_mut().button_padding.x = 8.0;
                let step = |ui: &mut Ui, sign: &str, name: String, to: &Option<String>| {
                    let button = ui.add_enabled(to.is_some(), egui::Button::new(sign));
                    to.clone().filter(|_| button.accessible_name(name).clicked())
                };
                // The line is laid out from the right.
                chosen = step(ui, "+", t!(button_larger_of, name = control.label), larger);
                self.text_field(ui, control, width - 58.0);
                chosen = chosen.or(step(ui, "−", t!(button_smaller_of, name = control.label), smaller));
            }
            Widget::Menu(words) => {
                ComboBox::from_id_salt("menu").width(width).truncate().selected_text(&control.text).show_ui(
                    ui,
                    |ui| {
                        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                        for word in words
                            .iter()
                            .filter(|word| ui.selectable_label(**word == control.text, *word).clicked())
                        {
                            chosen = Some(word.clone());
                        }
                    },
                );
            }
            Widget::Choices(words) => {
                ui.spacing_mut().item_spacing.y = 7.0;
                for (value, _) in
                    words.iter().filter(|(value, label)| ui.radio(*value == control.text, label).clicked())
                {
                    chosen = Some(value.clone());
                }
            }
            Widget::Words(words) => {
                ui.horizontal_wrapped(|ui| {
                    ui.spacing_mut().item_spacing.x = 4.0;
                    ui.spacing_mut().button_padding.x = 8.0;
                    for (.., text) in words
                        .iter()
                        .filter(|(word, on, _)| ui.add(egui::Button::new(*word).selected(*on)).clicked())
                    {
                        chosen = Some(text.clone());
                    }
                });
            }
        }
        chosen.into_iter().for_each(|text| self.act(Action::Fill(control.field, text)));
    }

    fn text_field(&mut self, ui: &mut Ui, control: &Control, width: f32) {
        let mut text = control.text.clone();
        let field = match control.widget {
            Widget::Lines => TextEdit::multiline(&mut text).font(TextStyle::Monospace).desired_rows(10),
            Widget::Stepper(..) => TextEdit::singleline(&mut text).align(egui::Align2::CENTER_CENTER),
            _ => TextEdit::singleline(&mut text),
        };
        // A fixed identity keeps the focus in the field while alerts and cards come and go around it.
        let response = ui.add(field.id_salt("text").margin(vec2(5.0, 5.0)).desired_width(width - 10.0));
        if response.changed() {
            self.act(Action::Type(control.field, text));
        } else if response.lost_focus() {
            self.act(Action::Fill(control.field, text));
        }
    }
}

fn name(ui: &mut Ui, control: &Control) {
    let label = RichText::new(&control.label);
    ui.add(
        egui::Label::new(if matches!(control.field, Field::Setting(_)) { label.monospace() } else { label })
            .wrap(),
    );
    if control.simulated {
        look::tag(ui, &t!(label_simulated), None);
    }
}
