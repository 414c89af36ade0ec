//! A figure as SVG text: what the page shows, and what "Download chart" saves.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use super::{Align, FONT_SIZE, Figure, Ink, Shape, Theme};

const FONT: &str = "system-ui, -apple-system, 'Segoe UI', Roboto, Inter, sans-serif";

impl Figure {
    /// To be shown on paper of the same theme.
    pub fn svg(&self, theme: Theme) -> String {
        self.numbered_svg(theme, 0)
    }

    /// A figure that may be hidden needs a number of its own, or others could not use the patterns that it defines.
    pub fn numbered_svg(&self, theme: Theme, number: usize) -> String {
        let mut svg = self.opening(0.0, self.height);
        self.write_shapes(&mut svg, theme, number).expect("a string takes any text");
        svg + "</svg>"
    }

    /// An image that stands alone: on its own paper, with `captions` underneath.
    pub fn svg_file(&self, captions: &[String]) -> String {
        const MARGIN: f64 = 20.0;
        let mut page = self.clone();
        let mut bottom = self.height + 8.0;
        for (index, caption) in captions.iter().enumerate() {
            let ink = if index == 0 { Ink::Text } else { Ink::Muted };
            bottom = page.paragraph(ink, [0.0, self.width], bottom, caption);
        }
        let mut svg = self.opening(MARGIN, bottom);
        svg += &format!(r#"<rect x="-{MARGIN}" y="-{MARGIN}" width="100%" height="100%" fill="white"/>"#);
        page.write_shapes(&mut svg, Theme::Light, 0).expect("a string takes any text");
        svg + "</svg>\n"
    }

    fn opening(&self, margin: f64, height: f64) -> String {
        let (corner, width, height) = (0.0 - margin, self.width + 2.0 * margin, height + 2.0 * margin);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"{corner} {corner} {width} {height}\" font-family=\"{FONT}\" font-size=\"{FONT_SIZE}\">"
        )
    }

    fn write_shapes(&self, svg: &mut String, theme: Theme, number: usize) -> fmt::Result {
        let mut hatches = BTreeSet::new();
        for shape in &self.shapes {
            match shape {
                Shape::Rects { ink, rects } => {
                    let mut fill = ink.hex(theme);
                    if ink.hatched() {
                        // Named by its colour, so that figures which share a page may each define it.
                        let id = format!("hatch-{number}-{}", &fill[1..]);
                        if hatches.insert(*ink) {
                            write_hatch(svg, &id, &fill, &Ink::Paper.hex(theme))?;
                        }
                        fill = format!("url(#{id})");
                    }
                    write!(svg, r#"<path fill="{fill}" d=""#)?;
                    for rect in rects {
                        let [left, top, right, bottom] =
                            [rect.left, rect.top, rect.right, rect.bottom].map(short);
                        write!(svg, "M{left} {top}H{right}V{bottom}H{left}z")?;
                    }
                    svg.push_str(r#""/>"#);
                }
                Shape::Line { ink, width, dashed, points } => {
                    let (stroke, dashes) = (ink.hex(theme), if *dashed { "4 3" } else { "none" });
                    write!(svg, r#"<polyline fill="none" stroke="{stroke}" stroke-width="{width}" "#)?;
                    write!(svg, r#"stroke-dasharray="{dashes}" stroke-linejoin="round" points=""#)?;
                    points.iter().try_for_each(|&[x, y]| write!(svg, "{},{} ", short(x), short(y)))?;
                    svg.push_str(r#""/>"#);
                }
                Shape::Dot { ink, at, radius } => {
                    let ([x, y], fill) = (at.map(short), ink.hex(theme));
                    write!(svg, r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}"/>"#)?;
                }
                Shape::Text { ink, at, align, strong, text } => {
                    let (x, y, fill) = (short(at[0]), short(at[1] + 0.35 * FONT_SIZE), ink.hex(theme));
                    let anchor = match align {
                        Align::Left => "start",
                        Align::Centre => "middle",
                        Align::Right => "end",
                    };
                    let weight = if *strong { 600 } else { 400 };
                    write!(svg, r#"<text x="{x}" y="{y}" fill="{fill}" text-anchor="{anchor}" "#)?;
                    write!(svg, r#"font-weight="{weight}">{}</text>"#, escaped(text))?;
                }
            }
        }
        Ok(())
    }
}

fn write_hatch(svg: &mut String, id: &str, fill: &str, paper: &str) -> fmt::Result {
    write!(
        svg,
        "<pattern id=\"{id}\" width=\"5\" height=\"5\" patternUnits=\"userSpaceOnUse\" \
         patternTransform=\"rotate(45)\"><rect width=\"5\" height=\"5\" fill=\"{fill}\"/>\
         <rect width=\"1.2\" height=\"5\" fill=\"{paper}\" opacity=\"0.55\"/></pattern>"
    )
}

/// To a hundredth of a pixel.
fn short(pixels: f64) -> f64 {
    (pixels * 100.0).round() / 100.0
}

/// Labels hold text from links and files, which must stay text. XML has no control characters.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(char::is_control, " ")
}
