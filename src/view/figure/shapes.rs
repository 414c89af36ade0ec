//! The shapes of a figure, and the legends, paragraphs and tips that are made of them.

use super::ink::Ink;
use crate::text::{is_wide, wrapped};

pub const FONT_SIZE: f64 = 12.0;
const LINE_HEIGHT: f64 = 18.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figure {
    pub width: f64,
    pub height: f64,
    pub shapes: Vec<Shape>,
    /// The numbers of what is chosen, for those who cannot see the picture.
    pub spoken: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Rects {
        ink: Ink,
        rects: Vec<Rect>,
    },
    Line {
        ink: Ink,
        width: f64,
        dashed: bool,
        points: Vec<Point>,
    },
    Dot {
        ink: Ink,
        at: Point,
        radius: f64,
    },
    /// `at` is halfway up the text, which is [`FONT_SIZE`] tall.
    Text {
        ink: Ink,
        at: Point,
        align: Align,
        strong: bool,
        text: String,
    },
}

pub type Point = [f64; 2];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Centre,
    Right,
}

/// How a legend shows an ink.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Swatch {
    Area(Ink),
    Line(Ink),
    Dashes(Ink),
    Dot(Ink),
}

/// A small box of numbers beside what is pointed at.
#[derive(Clone, Debug, PartialEq)]
pub struct Tip {
    pub title: String,
    pub rows: Vec<(Option<Swatch>, String, String)>,
}

impl Rect {
    pub fn new([left, right]: [f64; 2], [top, bottom]: [f64; 2]) -> Self {
        Self { left, top, right, bottom }
    }

    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    pub fn height(&self) -> f64 {
        self.bottom - self.top
    }

    pub fn middle(&self) -> Point {
        [(self.left + self.right) / 2.0, (self.top + self.bottom) / 2.0]
    }

    pub fn contains(&self, [x, y]: Point) -> bool {
        (self.left..=self.right).contains(&x) && (self.top..=self.bottom).contains(&y)
    }
}

impl Tip {
    pub fn sentence(&self) -> String {
        let rows: Vec<_> = self.rows.iter().map(|(_, label, value)| format!("{label} {value}")).collect();
        format!("{}: {}.", self.title, rows.join(", "))
    }
}

/// No font is at hand here, so this errs on the wide side.
pub fn text_width(text: &str) -> f64 {
    let of = |letter| match letter {
        ' ' | '.' | ',' | ':' | 'i' | 'l' | 'j' => 0.3,
        't' | 'f' | 'r' => 0.38,
        'm' | 'w' | '%' => 0.9,
        'a'..='z' => 0.59,
        _ if is_wide(letter) => 1.0,
        _ => 0.66,
    };
    FONT_SIZE * text.chars().map(of).sum::<f64>()
}

/// `text`, cut to fit in `width`.
pub fn fitted(text: &str, width: f64) -> String {
    let (mut text, mut ending) = (crate::text::shortened(text, 200), "");
    while text_width(&text) + text_width(ending) > width && text.pop().is_some() {
        ending = "…";
    }
    text + ending
}

impl Figure {
    pub fn new(width: f64, height: f64) -> Self {
        Self { width, height, ..Self::default() }
    }

    /// Rectangles in a row of the same ink make one shape. One with no area is left out.
    pub fn rect(&mut self, ink: Ink, rect: Rect) {
        if rect.width() > 0.0 && rect.height() > 0.0 {
            match self.shapes.last_mut() {
                Some(Shape::Rects { ink: last, rects }) if *last == ink => rects.push(rect),
                _ => self.shapes.push(Shape::Rects { ink, rects: vec![rect] }),
            }
        }
    }

    pub fn outline(&mut self, ink: Ink, width: f64, Rect { left, top, right, bottom }: Rect) {
        self.line(ink, width, vec![[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]);
    }

    pub fn line(&mut self, ink: Ink, width: f64, points: Vec<Point>) {
        self.shapes.push(Shape::Line { ink, width, dashed: false, points });
    }

    pub fn dashes(&mut self, ink: Ink, width: f64, points: Vec<Point>) {
        self.shapes.push(Shape::Line { ink, width, dashed: true, points });
    }

    pub fn dot(&mut self, ink: Ink, at: Point, radius: f64) {
        self.shapes.push(Shape::Dot { ink, at, radius });
    }

    pub fn text(&mut self, ink: Ink, at: Point, align: Align, text: impl Into<String>) {
        self.shapes.push(Shape::Text { ink, at, align, strong: false, text: text.into() });
    }

    pub fn strong(&mut self, at: Point, align: Align, text: impl Into<String>) {
        self.shapes.push(Shape::Text { ink: Ink::Text, at, align, strong: true, text: text.into() });
    }

    /// Writes `text` below `top`, broken between words to fit, and gives the y under it.
    pub fn paragraph(&mut self, ink: Ink, [left, right]: [f64; 2], top: f64, text: &str) -> f64 {
        let lines = wrapped(text, |line| text_width(line) <= right - left);
        lines.into_iter().fold(top, |y, line| {
            self.text(ink, [left, y + LINE_HEIGHT / 2.0], Align::Left, line);
            y + LINE_HEIGHT
        })
    }

    /// Lays the entries out from the top left, in as many rows as they need, and gives the y under them.
    pub fn legend(&mut self, entries: &[(Swatch, String)]) -> f64 {
        let (mut x, mut y) = (0.0, LINE_HEIGHT / 2.0);
        for (swatch, label) in entries {
            let label = fitted(label, self.width - 20.0);
            let width = 20.0 + text_width(&label);
            if x > 0.0 && x + width > self.width {
                (x, y) = (0.0, y + LINE_HEIGHT);
            }
            self.swatch(*swatch, [x, y]);
            self.text(Ink::Text, [x + 20.0, y], Align::Left, label);
            x += width + 14.0;
        }
        if entries.is_empty() { 0.0 } else { y + LINE_HEIGHT / 2.0 + 4.0 }
    }

    fn swatch(&mut self, swatch: Swatch, [x, y]: Point) {
        match swatch {
            Swatch::Area(ink) => self.rect(ink, Rect::new([x, x + 14.0], [y - 5.0, y + 5.0])),
            Swatch::Dot(ink) => self.dot(ink, [x + 7.0, y], 4.5),
            Swatch::Line(ink) => self.line(ink, 2.0, vec![[x, y], [x + 14.0, y]]),
            Swatch::Dashes(ink) => self.dashes(ink, 1.5, vec![[x, y], [x + 14.0, y]]),
        }
    }

    /// Draws the tip on whichever side of `x` has more room, inside the figure.
    pub fn tip(&mut self, [x, top]: Point, tip: &Tip) {
        let widths = tip.rows.iter().map(|(_, label, value)| 36.0 + text_width(label) + text_width(value));
        let width = 20.0 + widths.fold(1.08 * text_width(&tip.title), f64::max);
        let height = 12.0 + LINE_HEIGHT * (1 + tip.rows.len()) as f64;
        let left = if x > self.width / 2.0 { x - 14.0 - width } else { x + 14.0 };
        let left = left.min(self.width - width - 1.0).max(1.0);
        let top = top.min(self.height - height - 1.0).max(1.0);
        let frame = Rect::new([left, left + width], [top, top + height]);
        self.rect(Ink::Paper, frame);
        self.outline(Ink::Idle, 1.0, frame);
        let mut y = top + 6.0 + LINE_HEIGHT / 2.0;
        self.strong([left + 10.0, y], Align::Left, &tip.title);
        for (swatch, label, value) in &tip.rows {
            y += LINE_HEIGHT;
            if let Some(swatch) = swatch {
                self.swatch(*swatch, [left + 10.0, y]);
            }
            self.text(Ink::Muted, [left + 30.0, y], Align::Left, label);
            self.text(Ink::Text, [frame.right - 10.0, y], Align::Right, value);
        }
    }
}
