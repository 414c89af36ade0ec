//! What a recording's sampled stacks show: the wall clock's parts, the costly lines, and the flame graphs.

use crate::app::Download;
use crate::diagnosis::{Part, Parts, Summary, WallClock};
use crate::view::charts::{Bar, Bars, Flames, OverTime, ink_of_part};
use crate::view::{Block, Button, Card, Chart, Table, format};

pub fn cards(summary: &Summary) -> Vec<Card> {
    let (Some(time), Some(wall_clock)) = (summary.time, &summary.wall_clock) else { return Vec::new() };
    let mut cards = vec![Card::new(t!(card_wall_clock), 1, vec![Block::Chart(Chart::Bars(bars(time)))])];
    // Where there are readings, the parts over time are the main chart.
    if wall_clock.readings.is_empty() {
        let chart = OverTime::of(summary).map(|it| Block::Chart(Chart::OverTime(it)));
        cards.push(Card::new(t!(card_over_time), 2, chart.into_iter().collect()));
    }
    cards.extend(super::readings::cards(wall_clock));
    if !wall_clock.lines.is_empty() {
        cards.push(lines(wall_clock));
    }
    cards
}

pub fn flame_cards(summary: &Summary) -> Vec<Card> {
    let Some(WallClock { loop_flames, worker_flames, .. }) = &summary.wall_clock else { return Vec::new() };
    let mut cards = Vec::new();
    for (title, flames) in [(t!(chart_loop_flames), loop_flames), (t!(chart_worker_flames), worker_flames)] {
        if !flames.is_empty() {
            let chart = Chart::Flames(Flames { title: title.clone(), flames: flames.clone() });
            cards.push(Card::new(title, 3, vec![Block::Chart(chart)]));
        }
    }
    if let Some(last) = cards.last_mut() {
        last.blocks.push(Block::Buttons(vec![Button::download(Download::Stacks)]));
    }
    cards
}

fn bars(time: Parts) -> Bars {
    let bar = |part: Part| Bar {
        label: part.label().to_string(),
        ink: ink_of_part(part),
        value: time.get(part),
        text: format::percent(time.get(part)),
    };
    let seen = Part::ALL.into_iter().filter(|&part| time.get(part) > 0.0);
    Bars { title: t!(card_wall_clock), full: 1.0, bars: seen.map(bar).collect() }
}

fn lines(wall_clock: &WallClock) -> Card {
    let sources = Vec::from_iter(wall_clock.lines.iter().map(|line| line.place.as_ref()?.source.clone()));
    let has_source = sources.iter().any(Option::is_some);
    let mut rows = vec![vec![t!(column_code_line), t!(column_share), t!(column_part), t!(column_source)]];
    for (line, source) in wall_clock.lines.iter().zip(sources) {
        let (share, part) = (format::percent(line.share), line.part.label().to_string());
        rows.push(vec![line.location.to_string(), share, part, source.unwrap_or_default()]);
    }
    let mut notes = vec![Block::Note(t!(job_lines_note))];
    if !has_source {
        for row in &mut rows {
            row.pop();
        }
        notes.push(Block::Note(t!(job_no_source)));
    }
    let table = Block::Table(Table::of(t!(card_costly_lines), rows).prose());
    Card::new(t!(card_costly_lines), 3, [vec![table], notes].concat())
}
