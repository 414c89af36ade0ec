//! A chart in the window: its shapes at the width there is, its gestures, and its table.

use eframe::egui::{
    self, Align2, CollapsingHeader, Event, EventFilter, FontId, Painter, Pos2, Rect, Response, RichText,
    Role, Sense, Stroke, Ui, WidgetInfo, vec2,
};

use super::screen::Screen;
use super::{blocks, look};
use crate::view::{Align, Chart, FONT_SIZE, Gesture, Ink, KEYBOARD, Point, Shape, Theme};

const HATCH_SPACING: f32 = 7.0;

impl Screen<'_> {
    pub fn plot(&mut self, ui: &mut Ui, chart: &Chart) {
        let (corner, width) = (ui.cursor().min, f64::from(ui.available_width().floor()));
        let inside = |at: Pos2| [at.x - corner.x, at.y - corner.y].map(f64::from);
        // The figure depends on the pointer, and its height on the figure, so this is the last frame's answer.
        let id = ui.scope_id().with("plot");
        let pointer = ui
            .ctx()
            .read_response(id)
            .and_then(|last| last.hover_pos().map(inside).or(last.has_focus().then_some(KEYBOARD)));
        let figure = self.app.figure(chart, width, pointer);
        let (_, area) = ui.allocate_space(vec2(width as f32, figure.height as f32));
        let response = ui.interact(
            area,
            id,
            if chart.keys().is_some() { Sense::click_and_drag() } else { Sense::hover() },
        );
        let spoken = [chart.title(), figure.spoken.clone(), chart.keys().unwrap_or_default()].join(". ");
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, &spoken));
        if ui.is_rect_visible(area) {
            let canvas = Canvas { painter: ui.painter(), corner, theme: look::theme(ui) };
            figure.shapes.iter().for_each(|shape| canvas.paint(shape));
        }
        for gesture in gestures(ui, &response, inside) {
            self.app.gesture(chart, width, gesture).into_iter().for_each(|action| self.act(action));
        }
        CollapsingHeader::new(RichText::new(t!(button_table)).small().weak())
            .show_unindented(ui, |ui| blocks::table(ui, &self.app.table(chart)));
    }
}

fn gestures(ui: &Ui, response: &Response, inside: impl Fn(Pos2) -> Point) -> Vec<Gesture> {
    let mut gestures = Vec::new();
    if let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked()) {
        response.request_focus();
        gestures.push(Gesture::Click(inside(at)));
    }
    if response.drag_delta().x != 0.0 {
        gestures.push(Gesture::Drag(response.drag_delta().x.into()));
    }
    // A plain wheel scrolls the window. Ctrl and the wheel, or a pinch, zoom.
    let zoom = ui.input(|input| input.zoom_delta());
    if let Some(at) = response.hover_pos().filter(|_| zoom != 1.0) {
        gestures.push(Gesture::Zoom(zoom.into(), Some(inside(at)[0])));
    }
    if response.has_focus() {
        let keys = EventFilter { horizontal_arrows: true, escape: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, keys));
        let meant = |event: &Event| match event {
            Event::Key { key, pressed: true, modifiers, .. } if !modifiers.command => {
                Gesture::of_key(&format!("{key:?}"))
            }
            Event::Text(text) => Gesture::of_key(text),
            _ => None,
        };
        ui.input(|input| gestures.extend(input.events.iter().filter_map(meant)));
    }
    gestures
}

struct Canvas<'a> {
    painter: &'a Painter,
    corner: Pos2,
    theme: Theme,
}

impl Canvas<'_> {
    fn paint(&self, shape: &Shape) {
        let colour = |ink: &Ink| look::colour(*ink, self.theme);
        match shape {
            Shape::Rects { ink, rects } => {
                for rect in rects {
                    let rect = Rect::from_min_max(
                        self.at([rect.left, rect.top]),
                        self.at([rect.right, rect.bottom]),
                    );
                    self.painter.rect_filled(rect, 0.0, colour(ink));
                    if ink.hatched() {
                        self.hatch(rect);
                    }
                }
            }
            Shape::Line { ink, width, dashed, points } => {
                let points: Vec<_> = points.iter().map(|&point| self.at(point)).collect();
                let stroke = Stroke::new(*width as f32, colour(ink));
                match dashed {
                    true => self.painter.extend(egui::Shape::dashed_line(&points, stroke, 4.0, 3.0)),
                    false => _ = self.painter.line(points, stroke),
                }
            }
            Shape::Dot { ink, at, radius } => {
                _ = self.painter.circle_filled(self.at(*at), *radius as f32, colour(ink))
            }
            Shape::Text { ink, at, align, strong, text } => {
                let anchor = match align {
                    Align::Left => Align2::LEFT_CENTER,
                    Align::Centre => Align2::CENTER_CENTER,
                    Align::Right => Align2::RIGHT_CENTER,
                };
                // The font has one weight, and looks bolder when it is drawn twice.
                for _ in 0..=usize::from(*strong) {
                    self.painter.text(
                        self.at(*at),
                        anchor,
                        text,
                        FontId::proportional(FONT_SIZE as f32),
                        colour(ink),
                    );
                }
            }
        }
    }

    /// Along the lines on which x + y is a multiple of the spacing, so that neighbours' stripes meet.
    fn hatch(&self, rect: Rect) {
        let stroke = Stroke::new(1.2, look::colour(Ink::Paper, self.theme).gamma_multiply(0.55));
        let [first, last] = [rect.min, rect.max].map(|at| ((at.x + at.y) / HATCH_SPACING).ceil() as i32);
        for sum in (first..last).map(|stripe| stripe as f32 * HATCH_SPACING) {
            let ends = [rect.left().max(sum - rect.bottom()), rect.right().min(sum - rect.top())];
            self.painter.line_segment(ends.map(|x| Pos2::new(x, sum - x)), stroke);
        }
    }

    fn at(&self, [x, y]: Point) -> Pos2 {
        self.corner + vec2(x as f32, y as f32)
    }
}
