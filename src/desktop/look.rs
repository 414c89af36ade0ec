//! Colours and type, after the page's in `www/style.css`.

use eframe::egui::style::ScrollStyle;
use eframe::egui::{
    self, Color32, Context, FontDefinitions, FontFamily, FontId, Frame, IconData, Label, Margin, RichText,
    Stroke, Style, TextStyle, Ui, vec2,
};

use crate::diagnosis::Verdict;
use crate::view::{Ink, Theme};

/// A colour in the light theme and in the dark one.
#[derive(Clone, Copy)]
pub struct Tone(u32, u32);

pub const GROUND: Tone = Tone(0xf4f5f8, 0x101318);
pub const ACCENT: Tone = Tone(0x1f69b3, 0x6fb1f2);
pub const ON_ACCENT: Tone = Tone(0xffffff, 0x0c1826);
pub const WARM: Tone = Tone(0x7d4600, 0xf5c27a);
pub const WARM_WASH: Tone = Tone(0xfdf0d9, 0x3a2c14);
pub const BAD: Tone = Tone(0xa8231b, 0xff9d94);
pub const BAD_WASH: Tone = Tone(0xfdeeec, 0x381c1a);
const COOL_WASH: Tone = Tone(0xd3e5f7, 0x1b3149);

impl Tone {
    pub fn on(self, ui: &Ui) -> Color32 {
        self.of(theme(ui))
    }

    fn of(self, theme: Theme) -> Color32 {
        let [_, red, green, blue] = if theme == Theme::Dark { self.1 } else { self.0 }.to_be_bytes();
        Color32::from_rgb(red, green, blue)
    }
}

pub fn theme(ui: &Ui) -> Theme {
    if ui.visuals().dark_mode { Theme::Dark } else { Theme::Light }
}

pub fn colour(ink: Ink, theme: Theme) -> Color32 {
    let [red, green, blue] = ink.rgb(theme);
    Color32::from_rgb(red, green, blue)
}

pub fn apply(context: &Context) {
    let mut fonts = FontDefinitions::default();
    // The proportional font has no arrows.
    fonts.families.entry(FontFamily::Proportional).or_default().push("Hack".into());
    context.set_fonts(fonts);
    context.style_mut_of(egui::Theme::Light, |style| dress(style, Theme::Light));
    context.style_mut_of(egui::Theme::Dark, |style| dress(style, Theme::Dark));
}

fn dress(style: &mut Style, theme: Theme) {
    style.text_styles.extend([
        (TextStyle::Heading, FontId::proportional(21.0)),
        (TextStyle::Body, FontId::proportional(14.0)),
        (TextStyle::Button, FontId::proportional(14.0)),
        (TextStyle::Small, FontId::proportional(12.5)),
        (TextStyle::Monospace, FontId::monospace(12.5)),
    ]);
    style.spacing.item_spacing = vec2(8.0, 6.0);
    style.spacing.icon_spacing = 7.0;
    style.spacing.button_padding = vec2(11.0, 5.0);
    style.spacing.scroll = ScrollStyle { floating_allocated_width: 0.0, ..ScrollStyle::thin() };
    // Each frame of an animation takes a core from the loader.
    style.animation_time = 0.0;

    let [paper, wash, grid, edge, text, muted] =
        [Ink::Paper, Ink::Wash, Ink::Grid, Ink::Idle, Ink::Text, Ink::Muted].map(|ink| colour(ink, theme));
    let (visuals, accent) = (&mut style.visuals, ACCENT.of(theme));
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (GROUND.of(theme), paper, paper);
    (visuals.faint_bg_color, visuals.hyperlink_color) = (GROUND.of(theme), accent);
    visuals.weak_text_color = Some(muted);
    (visuals.selection.bg_fill, visuals.selection.stroke) = (COOL_WASH.of(theme), Stroke::new(1.0, accent));
    let widgets = &mut visuals.widgets;
    for (state, fill, border) in [
        (&mut widgets.noninteractive, paper, grid),
        (&mut widgets.inactive, paper, edge),
        (&mut widgets.hovered, paper, text),
        (&mut widgets.active, wash, accent),
        (&mut widgets.open, wash, edge),
    ] {
        (state.bg_fill, state.weak_bg_fill, state.bg_stroke) = (fill, fill, Stroke::new(1.0, border));
        (state.fg_stroke.color, state.corner_radius, state.expansion) = (text, 6.into(), 0.0);
    }
}

pub fn card(ui: &Ui) -> Frame {
    let paper = ui.visuals().widgets.noninteractive;
    Frame::new().fill(paper.bg_fill).stroke(paper.bg_stroke).corner_radius(10).inner_margin(14)
}

/// Small print.
pub fn note(ui: &mut Ui, text: &str) {
    if !text.is_empty() {
        ui.add(Label::new(RichText::new(text).small().weak()).wrap());
    }
}

pub fn tag(ui: &mut Ui, word: &str, verdict: Option<Verdict>) {
    let (wash, ink) = match verdict {
        Some(Verdict::GpuBound) => (COOL_WASH.on(ui), ACCENT.on(ui)),
        Some(Verdict::OverheadBound | Verdict::Unknown) => {
            (colour(Ink::Wash, theme(ui)), ui.visuals().text_color())
        }
        _ => (WARM_WASH.on(ui), WARM.on(ui)),
    };
    let frame = Frame::new().fill(wash).corner_radius(4).inner_margin(Margin::symmetric(5, 1));
    frame.show(ui, |ui| ui.add(Label::new(RichText::new(word).size(11.5).color(ink)).extend()));
}

/// Three steps of the main chart, each less starved than the one before.
pub fn icon() -> IconData {
    const SIDE: u32 = 64;
    let pixel = |x: u32, y: u32| {
        let ink = match y {
            _ if !(2..20).contains(&(x % 21)) => return [0; 4],
            40..62 => Ink::Busy,
            2..38 if y >= 2 + 18 * (x / 21) => Ink::Starved,
            _ => return [0; 4],
        };
        colour(ink, Theme::Light).to_array()
    };
    IconData {
        rgba: (0..SIDE * SIDE).flat_map(|at| pixel(at % SIDE, at / SIDE)).collect(),
        width: SIDE,
        height: SIDE,
    }
}
