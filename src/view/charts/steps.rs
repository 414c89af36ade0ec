//! The main chart. Each step is a bar of the device's time, and loader wait is a line over the bars:
//! it is the host's time, which runs beside the device's. A strip underneath shows the whole run.

use super::gesture::{Gesture, KEYBOARD};
use crate::app::{Focus, Run};
use crate::diagnosis::{Away, Step};
use crate::view::figure::{Align, Figure, Ink, Point, Rect, Scale, Swatch, Tip, round_up, text_width};
use crate::view::{Table, format};

const HEIGHT: f64 = 320.0;
const LEAST_BAR_WIDTH: f64 = 6.0;
const TABLE_STEPS: usize = 40;

struct Layout<'a> {
    /// The legend is drawn already.
    figure: Figure,
    steps: Vec<&'a Step>,
    plot: Rect,
    strip: Rect,
    x: Scale,
    y: Scale,
    strip_x: Scale,
}

impl<'a> Layout<'a> {
    fn new(run: &'a Run, width: f64) -> Self {
        let mut figure = Figure::new(width, HEIGHT);
        let top = figure.legend(&legend(run.device_name()));
        let plot = Rect::new([44.0, width - 1.0], [top + 28.0, HEIGHT - 62.0]);
        let strip = Rect::new([plot.left, plot.right], [HEIGHT - 20.0, HEIGHT - 2.0]);
        let most = (plot.width() / LEAST_BAR_WIDTH) as usize;
        let end = run.focus.end_step.unwrap_or(u64::MAX);
        let mut steps: Vec<_> = run.latest_steps().skip_while(|step| step.step >= end).take(most).collect();
        if steps.len() < most {
            // The window has reached the oldest steps that are held.
            let oldest = run.report().steps.iter().filter(|step| step.trainer == run.focus.trainer);
            steps = oldest.take(most).collect();
        } else {
            steps.reverse();
        }
        // Room grows in jumps, so that the bars stand still while a young run fills it.
        let slots =
            [20, 40, 80, 120].into_iter().find(|slots| *slots >= steps.len()).map_or(most, |n| n.min(most));
        let first = steps.first().map_or(0.0, |step| step.step as f64);
        let whole = run.trend().steps();
        Self {
            x: Scale { values: [first, first + slots as f64], pixels: [plot.left, plot.right] },
            y: Scale { values: [0.0, top_ms(&steps)], pixels: [plot.bottom, plot.top] },
            strip_x: Scale {
                values: [whole.start as f64, whole.end as f64],
                pixels: [strip.left, strip.right],
            },
            figure,
            steps,
            plot,
            strip,
        }
    }

    fn slot(&self, step: u64) -> [f64; 2] {
        [0.0, 1.0].map(|edge| self.x.pixel(step as f64 + edge))
    }

    fn step_at(&self, point: Point) -> Option<&'a Step> {
        let number = self.x.value(point[0]) as u64;
        self.steps.iter().copied().find(|step| step.step == number && self.plot.contains(point))
    }

    fn draw_bars(&mut self) {
        let (away, timed): (Vec<&Step>, Vec<_>) = self.steps.iter().partition(|step| step.away.is_some());
        for step in away {
            let across = self.slot(step.step).map(f64::round);
            self.figure.rect(Ink::Wash, Rect::new(across, [self.plot.top, self.plot.bottom]));
        }
        for (part, ink) in [Ink::Busy, Ink::Starved, Ink::Idle].into_iter().enumerate() {
            for step in &timed {
                let parts = [step.gpu_busy_ms, step.gpu_starved_ms, step.gpu_idle_ms];
                let below: f64 = parts[..part].iter().sum();
                let [left, right] = self.slot(step.step).map(f64::round);
                let gap = if self.x.values[1] - self.x.values[0] <= 40.0 { 2.0 } else { 1.0 };
                let heights = [below + parts[part], below].map(|ms| self.y.pixel(ms));
                self.figure.rect(ink, Rect::new([left, right - gap], heights));
            }
        }
        // Levels are not joined: where waits alternate, the uprights would hide the bars.
        for (ink, half_height) in [(Ink::Paper, 2.0), (Ink::LoaderWait, 1.0)] {
            for step in &timed {
                let y = self.y.pixel(step.loader_wait_ms).round();
                let heights = [y - half_height, y + half_height];
                self.figure.rect(ink, Rect::new(self.slot(step.step).map(f64::round), heights));
            }
        }
    }

    /// Changes of settings, time away, bars that pass the top, and new epochs. Where labels would meet, the first wins.
    fn draw_marks(&mut self, run: &Run) {
        let (plot, mut taken) = (self.plot, vec![[0.0, text_width(Y_TITLE)]]);
        let mut room_for = |x: f64, text: &str| {
            let width = 1.08 * text_width(text);
            let left = x.min(plot.right - width).max(0.0);
            let left = if left < taken[0][1] + 8.0 { taken[0][1] + 8.0 } else { left };
            let free = taken[1..].iter().all(|[from, to]| left + width + 6.0 < *from || left > to + 6.0);
            free.then(|| taken.push([left, left + width])).map(|()| [left, plot.top - 16.0])
        };
        let shown = self.x.values[0]..self.x.values[1];
        for change in run.report().changes.iter().rev().filter(|change| shown.contains(&(change.step as f64)))
        {
            let x = self.slot(change.step)[0].round() - 0.5;
            self.figure.line(Ink::Text, 1.5, vec![[x, plot.top - 8.0], [x, plot.bottom]]);
            let label = format::shortened(&change.label(), (plot.width() / 10.0) as usize);
            if let Some(at) = room_for(x - 1.0, &label) {
                self.figure.strong(at, Align::Left, label);
            }
        }
        for stretch in self.steps.chunk_by(|step, next| step.away == next.away) {
            let label = stretch[0].away.map(Away::label);
            if let Some((at, label)) =
                label.as_ref().and_then(|label| room_for(self.slot(stretch[0].step)[0], label)).zip(label)
            {
                self.figure.strong(at, Align::Left, label);
            }
        }
        for step in self.steps.iter().filter(|step| tallest_ms(step) > self.y.values[1]) {
            let ([left, right], label) =
                (self.slot(step.step), format!("↑ {}", format::ms(tallest_ms(step))));
            self.figure.line(Ink::Paper, 3.0, vec![[left, plot.top + 9.0], [right, plot.top + 5.0]]);
            if let Some(at) = room_for(left, &label).filter(|at| (at[0] - left).abs() < 80.0) {
                self.figure.text(Ink::Muted, at, Align::Left, label);
            }
        }
        for pair in self.steps.windows(2).filter(|pair| pair[0].epoch != pair[1].epoch) {
            let x = self.slot(pair[1].step)[0].round() - 0.5;
            self.figure.dashes(Ink::Muted, 1.0, vec![[x, plot.top - 8.0], [x, plot.bottom]]);
            let label = t!(mark_epoch, epoch = u64::from(pair[1].epoch) + 1);
            if let Some(at) = room_for(x - 1.0, &label).filter(|at| (at[0] - x).abs() < 60.0) {
                self.figure.text(Ink::Muted, at, Align::Left, label);
            }
        }
    }

    fn draw_strip(&mut self, run: &Run) {
        let strip = self.strip;
        let y = Scale { values: [0.0, 1.0], pixels: [strip.bottom, strip.top] };
        self.figure.rect(Ink::Wash, strip);
        for (ink, starved, idle) in [(Ink::Idle, 1.0, 1.0), (Ink::Starved, 1.0, 0.0), (Ink::Busy, 0.0, 0.0)] {
            for stretch in run.trend().stretches() {
                let across = [stretch.first_step, stretch.end_step()]
                    .map(|step| self.strip_x.pixel(step as f64).round());
                let part_ms = stretch.busy_ms + starved * stretch.starved_ms + idle * stretch.idle_ms;
                let top = y.pixel(stretch.share(part_ms));
                self.figure.rect(ink, Rect::new(across, [top, strip.bottom]));
            }
        }
        for change in run.report().changes.iter().rev().take(50) {
            let x = self.strip_x.pixel(change.step as f64).round();
            self.figure.rect(Ink::Text, Rect::new([x - 1.0, x], [strip.top - 3.0, strip.bottom]));
        }
        if run.trend().steps().count() > self.steps.len() {
            let window = self.x.values.map(|step| self.strip_x.pixel(step));
            self.figure.outline(Ink::Text, 1.5, Rect::new(window, [strip.top - 1.0, strip.bottom + 1.0]));
        }
        self.figure.text(Ink::Muted, [strip.left - 7.0, strip.middle()[1]], Align::Right, t!(mark_whole_run));
    }
}

const Y_TITLE: &str = "ms";

fn legend(device: &str) -> [(Swatch, String); 4] {
    [
        (Swatch::Area(Ink::Busy), t!(ink_busy, device)),
        (Swatch::Area(Ink::Starved), t!(ink_starved)),
        (Swatch::Area(Ink::Idle), t!(ink_idle)),
        (Swatch::Line(Ink::LoaderWait), t!(ink_loader_wait)),
    ]
}

fn tallest_ms(step: &Step) -> f64 {
    if step.away.is_some() { 0.0 } else { step.device_lane_ms().max(step.loader_wait_ms) }
}

/// A rare tall bar, such as the first with its starting workers, is cut off rather than flatten the rest.
fn top_ms(steps: &[&Step]) -> f64 {
    let mut heights: Vec<_> =
        steps.iter().filter(|step| step.away.is_none()).map(|step| tallest_ms(step)).collect();
    tiny_sort::unstable::sort_by(&mut heights, f64::total_cmp);
    let usual = heights.get(heights.len().saturating_sub(1) * 19 / 20).copied().unwrap_or(0.0);
    round_up(heights.into_iter().rfind(|&ms| ms <= 2.5 * usual).unwrap_or(0.0))
}

pub fn figure(run: &Run, width: f64, pointer: Option<Point>) -> Figure {
    let mut layout = Layout::new(run, width);
    let plot = layout.plot;
    let chosen = layout.steps.iter().copied().find(|step| Some(step.step) == run.focus.step);
    let focused = layout.steps.last().copied().filter(|_| pointer == Some(KEYBOARD));
    let pointed = pointer.and_then(|point| layout.step_at(point)).or(chosen).or(focused);
    for step in [chosen, pointed].into_iter().flatten() {
        let [left, right] = layout.slot(step.step);
        layout.figure.rect(Ink::Wash, Rect::new([left - 1.0, right], [plot.top, plot.bottom]));
    }
    layout.figure.y_axis(plot, &layout.y, Y_TITLE);
    let ticks = layout.x.ticks(70.0, 1.0).into_iter().filter(|(step, _)| *step < layout.x.values[1]);
    let ticks = ticks.map(|(step, label)| (layout.x.pixel(step + 0.5), label)).collect();
    layout.figure.x_axis(plot, ticks, &t!(axis_step));
    layout.draw_bars();
    layout.draw_marks(run);
    layout.draw_strip(run);
    if run.has_simulated_costs() {
        layout.figure.text(Ink::Muted, [plot.left, plot.bottom + 28.0], Align::Left, t!(mark_simulated));
    }
    if let Some(step) = chosen {
        let [left, right] = layout.slot(step.step).map(f64::round);
        layout.figure.outline(Ink::Text, 1.5, Rect::new([left - 1.0, right], [plot.top, plot.bottom]));
        layout.figure.spoken = tip(run, step).sentence();
    }
    if let Some(step) = pointed {
        let x = layout.slot(step.step)[usize::from(layout.slot(step.step)[0] < width / 2.0)];
        layout.figure.tip([x, plot.top + 2.0], &tip(run, step));
    }
    layout.figure
}

fn tip(run: &Run, step: &Step) -> Tip {
    let times = [step.gpu_busy_ms, step.gpu_starved_ms, step.gpu_idle_ms, step.loader_wait_ms];
    let rows = legend(run.device_name()).into_iter().zip(times);
    let mut rows: Vec<_> = rows.map(|((swatch, label), ms)| (Some(swatch), label, format::ms(ms))).collect();
    rows.push((None, t!(ink_trainer), format::ms(step.upload_ms + step.submit_ms)));
    rows.extend(step.loss.map(|loss| (None, t!(tip_loss), format!("{loss:.3}"))));
    rows.extend(step.skipped.then(|| (None, t!(tip_overflow), t!(tip_skipped))));
    rows.extend(step.away.map(|why| (None, why.label(), t!(tip_not_counted))));
    let (number, epoch) = (step.step, u64::from(step.epoch) + 1);
    Tip {
        title: if step.estimated {
            t!(tip_step_estimated, number, epoch)
        } else {
            t!(tip_step, number, epoch)
        },
        rows,
    }
}

/// What stands in for the chart before the first step: one bar, with its parts explained.
pub fn key(width: f64, device: &str) -> Figure {
    let mut figure = Figure::new(width, HEIGHT);
    let left = ((width - 520.0) / 2.0).max(4.0);
    let (bar, words) = ([left + 8.0, left + 48.0], [left + 76.0, width.min(left + 540.0)]);
    figure.text(Ink::Muted, [left, 14.0], Align::Left, t!(key_title));
    let parts = [
        (Ink::Idle, [44.0, 74.0], 50.0, t!(key_idle_name), t!(key_idle)),
        (Ink::Starved, [74.0, 210.0], 166.0, t!(key_starved_name), t!(key_starved, device)),
        (Ink::Busy, [210.0, 300.0], 246.0, t!(key_busy_name), t!(key_busy, device)),
    ];
    for (ink, heights, y, name, meaning) in parts {
        figure.rect(ink, Rect::new(bar, heights));
        figure.strong([words[0], y], Align::Left, name);
        figure.paragraph(Ink::Muted, words, y + 8.0, &meaning);
    }
    let wait = vec![[left, 102.0], [left + 66.0, 102.0]];
    figure.line(Ink::Paper, 4.5, wait.clone());
    figure.line(Ink::LoaderWait, 2.5, wait);
    figure.strong([words[0], 102.0], Align::Left, t!(label_loader_wait));
    figure.paragraph(Ink::Muted, words, 110.0, &t!(key_loader_wait, device));
    figure.rect(Ink::Muted, Rect::new([left, left + 56.0], [300.0, 301.0]));
    figure
}

pub fn gesture(run: &Run, width: f64, gesture: Gesture) -> Focus {
    let layout = Layout::new(run, width);
    let oldest = run.report().steps.iter().find(|step| step.trainer == run.focus.trainer);
    let (Some(oldest), Some(first), Some(last)) = (oldest, layout.steps.first(), layout.steps.last()) else {
        return run.focus;
    };
    let (end, shown) = (last.step.saturating_add(1), layout.steps.len() as u64);
    let held = |step: u64| step.min(run.trend().steps().end.saturating_sub(1)).max(oldest.step);
    let released = Focus { trainer: run.focus.trainer, ..Focus::default() };
    let (step, end) = match gesture {
        Gesture::Click(point) if point[1] >= layout.strip.top - 4.0 => {
            let step = held(layout.strip_x.value(point[0]) as u64);
            (step, step.saturating_add(shown / 2 + 1))
        }
        Gesture::Click(point) => match layout.step_at(point) {
            Some(step) if Some(step.step) != run.focus.step => (step.step, end),
            _ => return released,
        },
        Gesture::Move(by) => {
            let step = held(run.focus.step.map_or(last.step, |step| step.saturating_add_signed(by)));
            let end = if step < first.step { step.saturating_add(shown) } else { end };
            (step, end.max(step.saturating_add(1)))
        }
        Gesture::Release => return released,
        Gesture::Drag(_) | Gesture::Zoom(..) => return run.focus,
    };
    Focus { step: Some(step), end_step: Some(end), ..released }
}

pub fn table(run: Option<&Run>) -> Table {
    let head = vec![
        t!(column_step),
        t!(column_epoch),
        t!(column_busy),
        t!(column_starved),
        t!(column_idle),
        t!(column_loader_wait),
        t!(label_loss),
    ];
    let mut table = Table::new(t!(table_steps), head);
    let Some(run) = run else { return table };
    let end = run.focus.end_step.unwrap_or(u64::MAX);
    for step in run.latest_steps().skip_while(|step| step.step >= end).take(TABLE_STEPS) {
        let times = [step.gpu_busy_ms, step.gpu_starved_ms, step.gpu_idle_ms, step.loader_wait_ms];
        let mut row = vec![format::count(step.step), (u64::from(step.epoch) + 1).to_string()];
        row.extend(times.map(format::number));
        row.push(step.loss.map_or(format::UNKNOWN.into(), |loss| format!("{loss:.3}")));
        table.rows.push(row);
    }
    table
}
