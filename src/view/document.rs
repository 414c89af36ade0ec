//! What the page shows, as one HTML file that needs no script and no network. All text in it is escaped.

use super::{Block, Card, Chart, Stat, Table, Theme, escaped};
use crate::app::App;
use crate::messages::Language;

const STYLES: [&str; 3] =
    [include_str!("../../www/style.css"), include_str!("../../www/parts.css"), include_str!("document.css")];
/// The room for a chart, in pixels, as `document.css` lays it out.
const WHOLE_WIDTH: f64 = 930.0;
const HALF_WIDTH: f64 = 448.0;
const NARROW_WIDTH: f64 = 330.0;

struct Document<'a> {
    app: &'a App,
    figures: usize,
}

impl App {
    pub fn document(&self) -> String {
        let mut document = Document { app: self, figures: 0 };
        let (leading, stage) = (document.cards(&self.leading_cards()), document.stage());
        let cards = document.cards(&self.telling_cards());
        let (language, styles) = (Language::current().map_or("en", |it| it.tag.as_str()), STYLES.concat());
        let title = escaped(&self.headline().sentence);
        format!(
            "<!doctype html>\n<!-- loaderlab -->\n<html lang=\"{language}\"><head><meta charset=\"utf-8\">\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\
             <title>loaderlab: {title}</title><style>{styles}</style></head>\n\
             <body><h1>loaderlab</h1>{leading}{stage}<div class=\"cards\">{cards}</div></body></html>\n"
        )
    }
}

impl Document<'_> {
    fn stage(&mut self) -> String {
        let (app, headline) = (self.app, self.app.headline());
        let tag = headline.verdict.map_or(String::new(), |(verdict, label)| {
            format!(r#"<span class="tag" data-verdict="{}">{}</span>"#, verdict.word(), escaped(&label))
        });
        let (sentence, detail) = (escaped(&headline.sentence), element("p", &headline.detail));
        let chart = match app.main_chart() {
            Chart::Steps if app.charted().is_none() => String::new(),
            chart => self.chart(&chart, WHOLE_WIDTH),
        };
        let (stats, equipment) = (stats(&app.stats()), element("p", &app.equipment()));
        let notices = elements("li", &app.notices());
        format!(
            "<section class=\"card hero\"><div class=\"verdict\"><h2>{sentence} {tag}</h2>{detail}</div>{chart}{stats}\
             <div class=\"caveats\">{equipment}<ul>{notices}</ul></div></section>\n"
        )
    }

    /// Small cards go two to a row. One that has only controls, or words about them, is left out.
    fn cards(&mut self, cards: &[Card]) -> String {
        let is_only_for_the_live_page = |card: &&Card| {
            let has = |is_it: fn(&Block) -> bool| card.blocks.iter().any(is_it);
            has(|it| matches!(it, Block::Chart(Chart::Timeline)))
                || (has(|it| matches!(it, Block::Controls(_)))
                    && !has(|it| matches!(it, Block::Table(_) | Block::Chart(_))))
        };
        let cards = Vec::from_iter(cards.iter().filter(|card| !is_only_for_the_live_page(card)));
        let mut html = String::new();
        for alike in cards.chunk_by(|a, b| a.columns < 3 && b.columns < 3) {
            for row in alike.chunks(2) {
                let (class, width) =
                    if row.len() == 2 { ("card half", HALF_WIDTH) } else { ("card", WHOLE_WIDTH) };
                for card in row {
                    // What follows a card's buttons explains them.
                    let shown = card.blocks.iter().take_while(|block| !matches!(block, Block::Buttons(_)));
                    let blocks: String = shown.map(|block| self.block(block, width)).collect();
                    html += &format!(
                        "<section class=\"{class}\">{}{blocks}</section>\n",
                        element("h2", &card.title)
                    );
                }
            }
        }
        html
    }

    fn block(&mut self, block: &Block, width: f64) -> String {
        match block {
            Block::Text(text) => element("p", text),
            Block::Note(text) => format!(r#"<p class="note">{}</p>"#, escaped(text)),
            Block::List(items) => format!(r#"<ul class="list">{}</ul>"#, elements("li", items)),
            Block::Stats(figures) => stats(figures),
            Block::Table(numbers) => table(numbers),
            Block::Chart(chart) => self.chart(chart, width),
            Block::Code(lines) => {
                let lines = Vec::from_iter(lines.iter().map(|line| escaped(&line.text)));
                format!("<pre><code>{}</code></pre>", lines.join("\n"))
            }
            Block::Link { .. } | Block::Images(_) | Block::Controls(_) | Block::Buttons(_) => String::new(),
        }
    }

    fn chart(&mut self, chart: &Chart, width: f64) -> String {
        let mut plots = String::new();
        for (size, width) in [("wide", width), ("narrow", NARROW_WIDTH)] {
            let figure = self.app.figure(chart, width, None);
            plots += &format!(r#"<div class="{size}">"#);
            for (class, theme) in [("light", Theme::Light), ("dark", Theme::Dark)] {
                self.figures += 1;
                plots +=
                    &format!(r#"<div class="{class}">{}</div>"#, figure.numbered_svg(theme, self.figures));
            }
            plots += "</div>";
        }
        let (summary, numbers) = (element("summary", &t!(button_table)), table(&self.app.table(chart)));
        format!(
            "<div class=\"chart\"><div class=\"plot\" aria-hidden=\"true\">{plots}</div>\
             <details>{summary}{numbers}</details></div>"
        )
    }
}

fn element(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", escaped(text))
}

fn elements(name: &str, texts: &[String]) -> String {
    texts.iter().map(|text| element(name, text)).collect()
}

fn stats(stats: &[Stat]) -> String {
    let mut html = String::from(r#"<dl class="stats">"#);
    for Stat { label, value, unit } in stats {
        html += &format!(
            "<div>{}<dd>{} {}</dd></div>",
            element("dt", label),
            escaped(value),
            element("small", unit)
        );
    }
    html + "</dl>"
}

fn table(table: &Table) -> String {
    let mut rows = String::new();
    for (name, cells) in table.rows.iter().filter_map(|row| row.split_first()) {
        rows += &format!("<tr>{}{}</tr>", element("th", name), elements("td", cells));
    }
    let (class, head) = (if table.is_prose { "table prose" } else { "table" }, elements("th", &table.head));
    format!(
        r#"<div class="{class}"><table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></div>"#
    )
}
