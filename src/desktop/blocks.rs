//! Cards and their blocks as egui widgets.

use bytes::Bytes;
use eframe::egui::{
    self, Align, ColorImage, Grid, Image, Label, Layout, RichText, ScrollArea, TextureHandle, TextureOptions,
    Ui, UiBuilder, vec2,
};

use super::look;
use super::screen::Screen;
use crate::app::Anchor;
use crate::model::IMAGE_SIDE;
use crate::view::{Block, Button, Card, CodeLine, Stat, Table, Thumbnail};

const COLUMNS: usize = 3;
const LEAST_COLUMN_WIDTH: f32 = 270.0;
const LEAST_STAT_WIDTH: f32 = 135.0;
const IMAGE_WIDTH: f32 = 64.0;

impl Screen<'_> {
    /// In rows of three columns, or one under another where those would be too narrow.
    pub fn cards(&mut self, ui: &mut Ui, mut cards: &[Card]) {
        let gap = ui.spacing().item_spacing.x;
        let column = (ui.available_width() + gap) / COLUMNS as f32;
        let span =
            |card: &Card| if column < LEAST_COLUMN_WIDTH { COLUMNS } else { card.columns.min(COLUMNS) };
        while !cards.is_empty() {
            let fit = |&count: &usize| cards[..count].iter().map(span).sum::<usize>() <= COLUMNS;
            let row = cards.split_off(..(1..=cards.len()).take_while(fit).count()).unwrap_or_default();
            // A lesson's second card has lines of code.
            let is_lesson = row.len() == 2 && row.iter().any(|card| card.anchor == Some(Anchor::Lesson));
            let share =
                |card: &Card| if is_lesson { 0.9 + 0.4 * span(card) as f32 } else { span(card) as f32 };
            ui.horizontal_top(|ui| self.row(ui, row, |card| column * share(card) - gap));
        }
    }

    /// The frames are painted last, so that all are as tall as the fullest.
    fn row(&mut self, ui: &mut Ui, cards: &[Card], width: impl Fn(&Card) -> f32) {
        let mut frames = Vec::new();
        for card in cards {
            let (_, area) = ui.allocate_space(vec2(width(card), 0.0));
            let builder = UiBuilder::new().id_salt(&card.title).max_rect(area);
            let mut cell = ui.new_child(builder.layout(Layout::top_down(Align::Min)));
            let mut frame = look::card(ui).begin(&mut cell);
            self.card(&mut frame.content_ui, card);
            frames.push((cell, frame));
        }
        let bottom =
            frames.iter().map(|(_, frame)| frame.content_ui.min_rect().bottom()).fold(f32::MIN, f32::max);
        for (mut cell, mut frame) in frames {
            frame.content_ui.expand_to_include_y(bottom);
            ui.expand_to_include_rect(frame.end(&mut cell).rect);
        }
    }

    fn card(&mut self, ui: &mut Ui, card: &Card) {
        ui.take_available_width();
        ui.label(RichText::new(&card.title).size(16.5));
        for (index, block) in card.blocks.iter().enumerate() {
            ui.push_id(index, |ui| self.block(ui, block));
        }
        if card.anchor.is_some() && self.reveal == card.anchor {
            ui.scroll_to_rect(ui.min_rect(), None);
        }
    }

    fn block(&mut self, ui: &mut Ui, block: &Block) {
        match block {
            Block::Text(text) => _ = ui.label(text),
            Block::Note(text) => look::note(ui, text),
            Block::List(items) => items.iter().for_each(|item| bullet(ui, item)),
            Block::Link { text, url } => _ = ui.hyperlink_to(text, url),
            Block::Stats(figures) => stats(ui, figures, 18.0),
            Block::Table(rows) => table(ui, rows),
            Block::Chart(chart) => self.plot(ui, chart),
            Block::Images(thumbnails) => images(ui, thumbnails),
            Block::Code(lines) => code(ui, lines),
            Block::Controls(controls) => self.controls(ui, controls),
            Block::Buttons(buttons) => self.buttons(ui, buttons),
        }
    }

    pub fn buttons(&mut self, ui: &mut Ui, buttons: &[Button]) {
        ui.horizontal_wrapped(|ui| buttons.iter().for_each(|button| self.button(ui, button, 0.0)));
    }

    pub fn button(&mut self, ui: &mut Ui, button: &Button, least_width: f32) {
        let label = RichText::new(&button.label);
        let centred = |label| egui::Button::new((egui::Atom::grow(), label, egui::Atom::grow())).gap(0.0);
        let widget = match button.primary && button.enabled {
            true => centred(label.color(look::ON_ACCENT.on(ui))).fill(look::ACCENT.on(ui)),
            false => centred(label),
        };
        if ui.add_enabled(button.enabled, widget.min_size(vec2(least_width, 0.0))).clicked() {
            self.presses.push(button.press.clone());
        }
    }
}

fn bullet(ui: &mut Ui, text: &str) {
    ui.horizontal_top(|ui| {
        ui.weak("•");
        ui.add(Label::new(text).wrap());
    });
}

pub fn stats(ui: &mut Ui, stats: &[Stat], value_size: f32) {
    let most = (ui.available_width() / LEAST_STAT_WIDTH).max(1.0) as usize;
    let columns = stats.len().div_ceil(stats.len().div_ceil(most).max(1)).max(1);
    for row in stats.chunks(columns) {
        ui.columns(columns, |cells| {
            for (ui, stat) in cells.iter_mut().zip(row) {
                let mut figure = egui::text::LayoutJob::default();
                let parts = [
                    RichText::new(&stat.value).size(value_size),
                    RichText::new(format!(" {}", stat.unit)).small().weak(),
                ];
                for part in parts {
                    part.append_to(&mut figure, ui.style(), egui::FontSelection::Default, Align::Max);
                }
                ui.with_layout(Layout::top_down(Align::Min), |ui| {
                    ui.spacing_mut().item_spacing.y = 2.0;
                    look::note(ui, &stat.label);
                    ui.label(figure);
                });
            }
        });
    }
}

pub fn table(ui: &mut Ui, table: &Table) {
    ScrollArea::both().max_height(440.0).min_scrolled_height(440.0).show(ui, |ui| {
        Grid::new(&table.caption).striped(true).spacing([22.0, 6.0]).max_col_width(280.0).show(ui, |ui| {
            table
                .head
                .iter()
                .for_each(|name| _ = ui.add(Label::new(RichText::new(name).small().weak()).extend()));
            ui.end_row();
            for row in &table.rows {
                row.iter().for_each(|cell| _ = ui.add(Label::new(RichText::new(cell).size(13.0)).extend()));
                ui.end_row();
            }
        });
    });
}

fn code(ui: &mut Ui, lines: &[CodeLine]) {
    let mut text = egui::text::LayoutJob::default();
    for line in lines {
        let plain = RichText::new(format!("{}\n", line.text)).monospace();
        let part = if line.highlighted { plain.background_color(look::WARM_WASH.on(ui)) } else { plain };
        part.append_to(&mut text, ui.style(), egui::FontSelection::Default, Align::Center);
    }
    egui::Frame::new().fill(look::GROUND.on(ui)).corner_radius(6).inner_margin(10).show(ui, |ui| {
        ui.take_available_width();
        ui.add(Label::new(text).wrap());
    });
}

fn images(ui: &mut Ui, thumbnails: &[Thumbnail]) {
    let gap = ui.spacing().item_spacing.x;
    let columns = ((ui.available_width() + gap) / (IMAGE_WIDTH + gap)).max(1.0) as usize;
    for row in thumbnails.chunks(columns) {
        ui.horizontal_top(|ui| {
            for thumbnail in row {
                ui.allocate_ui_with_layout(vec2(IMAGE_WIDTH, 0.0), Layout::top_down(Align::Min), |ui| {
                    ui.set_width(IMAGE_WIDTH);
                    let image =
                        Image::new((texture(ui, &thumbnail.pixels).id(), vec2(IMAGE_WIDTH, IMAGE_WIDTH)));
                    ui.add(image.corner_radius(4).alt_text(&thumbnail.caption));
                    if !thumbnail.caption.is_empty() {
                        ui.label(RichText::new(&thumbnail.caption).size(11.0).weak());
                    }
                });
            }
        });
    }
}

/// Each thumbnail on the screen has one texture, which is replaced when its pixels change.
fn texture(ui: &Ui, pixels: &Bytes) -> TextureHandle {
    let id = ui.unique_id();
    let cached = ui.data(|data| data.get_temp::<(Bytes, TextureHandle)>(id));
    cached.filter(|(shown, _)| shown == pixels).map(|(_, texture)| texture).unwrap_or_else(|| {
        let image = ColorImage::from_rgb([IMAGE_SIDE; 2], pixels);
        let texture = ui.ctx().load_texture("thumbnail", image, TextureOptions::NEAREST);
        ui.data_mut(|data| data.insert_temp(id, (pixels.clone(), texture.clone())));
        texture
    })
}
