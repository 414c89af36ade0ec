//! The main chart. Each step is a bar of the device's time, and loader wait is a line over the bars:
//! it is the host's time, which runs beside the device's. A strip underneath shows the whole run.
//! Quick steps are gathered into bars of their means, and a spike on each shows its slowest.

use super::gesture::{Gesture, KEYBOARD};
use crate::app::{Charted, Focus, MOST_STEPS_PER_BAR, Stretch};
use crate::diagnosis::{Away, Step};
use crate::view::figure::{Align, Figure, Ink, Point, Rect, Scale, Swatch, Tip, round_up, text_width};
use crate::view::{Table, format};

pub(super) const HEIGHT: f64 = 320.0;
const LEAST_BAR_WIDTH: f64 = 6.0;
/// Epochs that are shorter on the chart than this are not marked.
const LEAST_EPOCH_WIDTH: f64 = 24.0;
/// A step gets a spike if it took this many times its bar's mean.
const SPIKE: f64 = 1.25;
/// In a trace with fewer bars than this, none is rare enough to be cut off.
const FEW_BARS: usize = 6;
const TABLE_STEPS: usize = 40;

struct Layout {
    /// The legend is drawn already.
    figure: Figure,
    bars: Vec<Stretch>,
    steps_per_bar: u64,
    most_bars: u64,
    plot: Rect,
    strip: Rect,
    x: Scale,
    y: Scale,
    strip_x: Scale,
}

impl Layout {
    fn new(run: &Charted, width: f64) -> Self {
        let (across, whole) = ([44.0, width - 1.0], run.trend().steps());
        let most_bars = ((across[1] - across[0]) / LEAST_BAR_WIDTH) as u64;
        let oldest = run.steps_from(0).next().map_or(0, |step| step.step);
        let to_show_all =
            whole.end.saturating_sub(oldest).div_ceil(most_bars).min(MOST_STEPS_PER_BAR).next_power_of_two();
        let steps_per_bar = run.focus.steps_per_bar.unwrap_or(run.usual_steps_per_bar()).min(to_show_all);

        let mut figure = Figure::new(width, HEIGHT);
        let spikes = (steps_per_bar > 1).then(|| (Swatch::Line(Ink::Muted), t!(ink_slowest)));
        let entries = legend(run).into_iter().chain(interlude_legend(run)).flatten().chain(spikes);
        let top = figure.legend(&Vec::from_iter(entries));
        let plot = Rect::new(across, [top + 28.0, HEIGHT - 62.0]);
        let strip = Rect::new(across, [HEIGHT - 20.0, HEIGHT - 2.0]);
        let end_bar = run.focus.end_step.map_or(whole.end, |end| end.min(whole.end)).div_ceil(steps_per_bar);
        let first = end_bar.saturating_sub(most_bars).max(oldest / steps_per_bar) * steps_per_bar;
        let bars = run.bars(first..first.saturating_add(most_bars * steps_per_bar), steps_per_bar);
        // Room grows in jumps, so that the bars stand still while a young run fills it.
        let of_a_trace = run.job.map(|_| (bars.len() as u64).max(6));
        let slots = of_a_trace
            .into_iter()
            .chain([20, 40, 80, 120])
            .find(|&slots| slots >= bars.len() as u64)
            .map_or(most_bars, |n| n.min(most_bars));
        Self {
            x: Scale {
                values: [first as f64, first as f64 + (slots * steps_per_bar) as f64],
                pixels: across,
            },
            y: Scale {
                values: [0.0, top_ms(&bars, run.job.is_some() && bars.len() < FEW_BARS)],
                pixels: [plot.bottom, plot.top],
            },
            strip_x: Scale { values: [whole.start as f64, whole.end as f64], pixels: across },
            figure,
            bars,
            steps_per_bar,
            most_bars,
            plot,
            strip,
        }
    }

    /// The left and right of the bar that has this step.
    fn slot(&self, step: u64) -> [f64; 2] {
        let first = (step - step % self.steps_per_bar) as f64;
        [first, first + self.steps_per_bar as f64].map(|edge| self.x.pixel(edge))
    }

    fn bar_of(&self, step: u64) -> Option<Stretch> {
        self.bars.iter().copied().find(|bar| bar.first_step / self.steps_per_bar == step / self.steps_per_bar)
    }

    fn bar_at(&self, point: Point) -> Option<Stretch> {
        self.bar_of(self.x.value(point[0]) as u64).filter(|_| self.plot.contains(point))
    }

    fn draw_bars(&mut self, run: &Charted) {
        let (timed, away): (Vec<Stretch>, Vec<_>) = self.bars.iter().partition(|bar| bar.is_timed());
        for bar in away {
            let across = self.slot(bar.first_step).map(f64::round);
            self.figure.rect(Ink::Wash, Rect::new(across, [self.plot.top, self.plot.bottom]));
        }
        let gap =
            if self.x.values[1] - self.x.values[0] <= 40.0 * self.steps_per_bar as f64 { 2.0 } else { 1.0 };
        for bar in timed.iter().filter(|bar| has_spike(bar)) {
            let [left, right] = self.slot(bar.first_step);
            let middle = ((left + right - gap) / 2.0).round();
            let heights = [bar.slowest_ms, mean_lane_ms(bar)].map(|ms| self.y.pixel(ms));
            self.figure.rect(Ink::Muted, Rect::new([middle - 1.0, middle + 0.5], heights));
        }
        for (part, ink) in
            [Ink::Busy, Ink::Starved, Ink::HostWork, Ink::Pause, Ink::Idle].into_iter().enumerate()
        {
            for bar in &timed {
                let ([busy, starved, idle, _], [host_work, pause]) =
                    (bar.means_ms(), bar.mean_interlude_ms());
                let parts = [busy, starved, host_work, pause, idle - host_work - pause];
                let below: f64 = parts[..part].iter().sum();
                let [left, right] = self.slot(bar.first_step).map(f64::round);
                let heights = [below + parts[part], below].map(|ms| self.y.pixel(ms));
                self.figure.rect(ink, Rect::new([left, right - gap], heights));
            }
        }
        // Levels are not joined: where waits alternate, the uprights would hide the bars.
        for (ink, half_height) in [(Ink::Paper, 2.0), (Ink::LoaderWait, 1.0)] {
            for bar in timed.iter().filter(|_| run.knows_loader_wait()) {
                let y = self.y.pixel(bar.means_ms()[3]).round();
                let heights = [y - half_height, y + half_height];
                self.figure.rect(ink, Rect::new(self.slot(bar.first_step).map(f64::round), heights));
            }
        }
    }

    /// Changes of settings, time away, bars that pass the top, and new epochs. Where labels would meet, the first wins.
    fn draw_marks(&mut self, run: &Charted) {
        let (plot, mut taken) = (self.plot, vec![[0.0, text_width(Y_TITLE)]]);
        let mut room_for = |x: f64, text: &str| {
            let width = 1.08 * text_width(text);
            let left = x.min(plot.right - width).max(0.0);
            let left = if left < taken[0][1] + 8.0 { taken[0][1] + 8.0 } else { left };
            let free = taken[1..].iter().all(|[from, to]| left + width + 6.0 < *from || left > to + 6.0);
            free.then(|| taken.push([left, left + width])).map(|()| [left, plot.top - 16.0])
        };
        let shown = self.x.values[0]..self.x.values[1];
        for change in run.changes.iter().rev().filter(|change| shown.contains(&(change.step as f64))) {
            let x = self.slot(change.step)[0].round() - 0.5;
            self.figure.line(Ink::Text, 1.5, vec![[x, plot.top - 8.0], [x, plot.bottom]]);
            let label = format::shortened(&change.label(), (plot.width() / 10.0) as usize);
            if let Some(at) = room_for(x - 1.0, &label) {
                self.figure.strong(at, Align::Left, label);
            }
        }
        for bars in self.bars.chunk_by(|bar, next| bar.away == next.away) {
            if let Some(label) = bars[0].away.map(Away::label)
                && let Some(at) = room_for(self.slot(bars[0].first_step)[0], &label)
            {
                self.figure.strong(at, Align::Left, label);
            }
        }
        let peak_ms = |bar: &Stretch| tallest_ms(bar).max(if has_spike(bar) { bar.slowest_ms } else { 0.0 });
        let mut cut_off: Vec<_> = self.bars.iter().filter(|bar| peak_ms(bar) > self.y.values[1]).collect();
        tiny_sort::stable::sort_by(&mut cut_off, |a, b| peak_ms(b).total_cmp(&peak_ms(a)));
        for bar in cut_off {
            let ([left, right], label) =
                (self.slot(bar.first_step), format!("↑ {}", format::ms(peak_ms(bar))));
            self.figure.line(Ink::Paper, 3.0, vec![[left, plot.top + 9.0], [right, plot.top + 5.0]]);
            if let Some(at) = room_for(left, &label).filter(|at| (at[0] - left).abs() < 80.0) {
                self.figure.text(Ink::Muted, at, Align::Left, label);
            }
        }
        let starts: Vec<_> = self
            .bars
            .windows(2)
            .filter(|pair| pair[0].epochs[1] != pair[1].epochs[1])
            .map(|pair| pair[1])
            .collect();
        let drawn_width = self.bars.last().map_or(0.0, |bar| self.slot(bar.first_step)[1] - plot.left);
        for bar in starts.iter().filter(|_| starts.len() as f64 * LEAST_EPOCH_WIDTH <= drawn_width) {
            let x = self.slot(bar.first_step)[0].round() - 0.5;
            self.figure.dashes(Ink::Muted, 1.0, vec![[x, plot.top - 8.0], [x, plot.bottom]]);
            let label = t!(mark_epoch, epoch = u64::from(bar.epochs[1]) + 1);
            if let Some(at) = room_for(x - 1.0, &label).filter(|at| (at[0] - x).abs() < 60.0) {
                self.figure.text(Ink::Muted, at, Align::Left, label);
            }
        }
    }

    fn draw_strip(&mut self, run: &Charted) {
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
        for change in run.changes.iter().rev().take(50) {
            let x = self.strip_x.pixel(change.step as f64).round();
            self.figure.rect(Ink::Text, Rect::new([x - 1.0, x], [strip.top - 3.0, strip.bottom]));
        }
        if run.trend().steps().count() as u64 > self.bars.iter().map(|bar| bar.steps).sum() {
            let window = self.x.values.map(|step| self.strip_x.pixel(step));
            self.figure.outline(Ink::Text, 1.5, Rect::new(window, [strip.top - 1.0, strip.bottom + 1.0]));
        }
        self.figure.text(Ink::Muted, [strip.left - 7.0, strip.middle()[1]], Align::Right, t!(mark_whole_run));
    }
}

const Y_TITLE: &str = "ms";

/// Busy, starved, idle and loader wait, as far as they are known.
fn legend(run: &Charted) -> [Option<(Swatch, String)>; 4] {
    [
        Some((Swatch::Area(Ink::Busy), t!(ink_busy, device = run.device_name()))),
        run.knows_loader_wait().then(|| (Swatch::Area(Ink::Starved), t!(ink_starved))),
        Some((Swatch::Area(Ink::Idle), t!(ink_idle))),
        run.knows_loader_wait().then(|| (Swatch::Line(Ink::LoaderWait), t!(ink_loader_wait))),
    ]
}

/// The two simulated parts of idle, in a run that has had them.
fn interlude_legend(run: &Charted) -> [Option<(Swatch, String)>; 2] {
    let has = |part: usize| run.trend().stretches().iter().any(|stretch| stretch.interlude_ms[part] > 0.0);
    [
        has(0).then(|| (Swatch::Area(Ink::HostWork), t!(ink_host_work))),
        has(1).then(|| (Swatch::Area(Ink::Pause), t!(ink_pause))),
    ]
}

fn tip_rows(
    run: &Charted,
    mut times_ms: [f64; 4],
    interlude_ms: [f64; 2],
) -> Vec<(Option<Swatch>, String, String)> {
    times_ms[2] -= interlude_ms[0] + interlude_ms[1];
    let rows =
        legend(run).into_iter().zip(times_ms).chain(interlude_legend(run).into_iter().zip(interlude_ms));
    rows.filter_map(|(entry, ms)| entry.map(|(swatch, label)| (Some(swatch), label, format::ms(ms))))
        .collect()
}

fn mean_lane_ms(bar: &Stretch) -> f64 {
    bar.means_ms()[..3].iter().sum()
}

fn tallest_ms(bar: &Stretch) -> f64 {
    mean_lane_ms(bar).max(bar.means_ms()[3])
}

fn has_spike(bar: &Stretch) -> bool {
    bar.steps > 1 && bar.slowest_ms > SPIKE * mean_lane_ms(bar)
}

/// A rare tall bar, such as the first with its starting workers, is cut off rather than flatten the rest.
/// Spikes get room only if most bars have one, and then not so much that the bars are lost.
fn top_ms(bars: &[Stretch], shows_all: bool) -> f64 {
    let sorted = |height: fn(&Stretch) -> f64| {
        let mut heights: Vec<_> = bars.iter().filter(|bar| bar.is_timed()).map(height).collect();
        tiny_sort::unstable::sort_by(&mut heights, f64::total_cmp);
        heights
    };
    let (heights, spikes) =
        (sorted(tallest_ms), sorted(|bar| if has_spike(bar) { bar.slowest_ms } else { 0.0 }));
    let usual = heights.get(heights.len().saturating_sub(1) * 19 / 20).copied().unwrap_or(0.0);
    let tallest = heights.into_iter().rfind(|&ms| shows_all || ms <= 2.5 * usual).unwrap_or(0.0);
    round_up(tallest.max(spikes.get(spikes.len() / 2).map_or(0.0, |ms| ms.min(2.0 * tallest))))
}

/// The chart of the run `beside` it has the same scale.
pub fn figure(run: &Charted, beside: Option<&Charted>, width: f64, pointer: Option<Point>) -> Figure {
    let mut layout = Layout::new(run, width);
    let other_top_ms = beside.map_or(0.0, |other| Layout::new(other, width).y.values[1]);
    layout.y.values[1] = layout.y.values[1].max(other_top_ms);
    let plot = layout.plot;
    let chosen = run.focus.step.and_then(|step| layout.bar_of(step));
    let focused = layout.bars.last().copied().filter(|_| pointer == Some(KEYBOARD));
    let pointed = pointer.and_then(|point| layout.bar_at(point)).or(chosen).or(focused);
    for bar in [chosen, pointed].into_iter().flatten() {
        let [left, right] = layout.slot(bar.first_step);
        layout.figure.rect(Ink::Wash, Rect::new([left - 1.0, right], [plot.top, plot.bottom]));
    }
    layout.figure.y_axis(plot, &layout.y, Y_TITLE);
    let ticks = layout.x.ticks(70.0, 1.0).into_iter().filter(|(step, _)| *step < layout.x.values[1]);
    let ticks = ticks.map(|(step, label)| (layout.x.pixel(step + 0.5), label)).collect();
    let title = if layout.steps_per_bar > 1 {
        t!(axis_steps_per_bar, steps = layout.steps_per_bar)
    } else {
        t!(axis_step)
    };
    layout.figure.x_axis(plot, ticks, &title);
    layout.draw_bars(run);
    layout.draw_marks(run);
    layout.draw_strip(run);
    if run.has_simulated_costs {
        layout.figure.text(Ink::Muted, [plot.left, plot.bottom + 28.0], Align::Left, t!(mark_simulated));
    }
    let tip = |bar: Stretch| {
        run.step(bar.first_step)
            .filter(|_| bar.steps == 1)
            .map_or_else(|| bar_tip(run, &bar), |step| step_tip(run, step))
    };
    if let Some(bar) = chosen {
        let [left, right] = layout.slot(bar.first_step).map(f64::round);
        layout.figure.outline(Ink::Text, 1.5, Rect::new([left - 1.0, right], [plot.top, plot.bottom]));
        layout.figure.spoken = tip(bar).sentence();
    }
    if let Some(bar) = pointed {
        let slot = layout.slot(bar.first_step);
        layout.figure.tip([slot[usize::from(slot[0] < width / 2.0)], plot.top + 2.0], &tip(bar));
    }
    layout.figure
}

fn bar_tip(run: &Charted, bar: &Stretch) -> Tip {
    let mut rows = tip_rows(run, bar.means_ms(), bar.mean_interlude_ms());
    rows.push((
        Some(Swatch::Line(Ink::Muted)),
        t!(tip_slowest, number = bar.slowest_step),
        format::ms(bar.slowest_ms),
    ));
    rows.extend(bar.away.map(|why| (None, why.label(), t!(tip_not_counted))));
    rows.push((None, t!(tip_zoom), t!(tip_click)));
    Tip { title: t!(tip_bar, first = bar.first_step, last = bar.end_step() - 1), rows }
}

fn step_tip(run: &Charted, step: &Step) -> Tip {
    let times = [step.gpu_busy_ms, step.gpu_starved_ms, step.gpu_idle_ms, step.loader_wait_ms];
    let mut rows = tip_rows(run, times, step.idle_in_interlude_ms());
    if run.job.is_some() {
        return Tip { title: t!(tip_step_alone, number = step.step), rows };
    }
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

pub fn gesture(run: &Charted, width: f64, gesture: Gesture) -> Focus {
    let layout = Layout::new(run, width);
    let (Some(oldest), Some(first), Some(last)) =
        (run.steps_from(0).next(), layout.bars.first(), layout.bars.last())
    else {
        return run.focus;
    };
    let (end, each) = (last.end_step(), layout.steps_per_bar);
    let held = |step: u64| step.min(run.trend().steps().end.saturating_sub(1)).max(oldest.step);
    let released = Focus { trainer: run.focus.trainer, ..Focus::default() };
    let showing =
        |step, end, each| Focus { step, end_step: Some(end), steps_per_bar: Some(each), ..released };
    let around = |step: u64, each: u64| {
        showing(Some(step), step.saturating_add((layout.most_bars / 2 + 1) * each), each)
    };
    let slowest_near = |step: u64| {
        let first = held(step) - held(step) % each;
        held(run.bars(first..first.saturating_add(each), each).first().map_or(step, |bar| bar.slowest_step))
    };
    match gesture {
        Gesture::Click(point) if point[1] >= layout.strip.top - 4.0 => {
            around(slowest_near(layout.strip_x.value(point[0]) as u64), each)
        }
        Gesture::Click(point) => match layout.bar_at(point) {
            Some(bar) if each > 1 => around(held(bar.slowest_step), 1),
            Some(bar) if Some(bar.first_step) != run.focus.step => showing(Some(bar.first_step), end, each),
            _ => released,
        },
        Gesture::Move(by) => {
            let moved = run.focus.step.map(|step| step.saturating_add_signed(by.saturating_mul(each as i64)));
            let step = slowest_near(moved.unwrap_or(last.first_step));
            let end = if step < first.first_step {
                step.saturating_add((layout.most_bars - 1) * each + 1)
            } else {
                end
            };
            showing(Some(step), end.max(step.saturating_add(1)), each)
        }
        Gesture::Zoom(factor, x) => {
            let each = if factor > 1.0 { (each / 2).max(1) } else { (2 * each).min(MOST_STEPS_PER_BAR) };
            match x.map(|x| slowest_near(layout.x.value(x) as u64)).or(run.focus.step) {
                Some(step) => Focus { step: run.focus.step, ..around(step, each) },
                None => Focus { steps_per_bar: Some(each), ..run.focus },
            }
        }
        Gesture::Drag(pixels) => {
            let steps = pixels * (layout.x.values[1] - layout.x.values[0]) / layout.plot.width();
            let end = run.focus.end_step.map_or(end, |end| end.clamp(last.first_step, last.end_step()));
            showing(run.focus.step, end.saturating_add_signed(-steps.round() as i64), each)
        }
        Gesture::Release => released,
    }
}

pub fn table(run: Option<&Charted>) -> Table {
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
    let [earlier, _] = run.split_steps(run.focus.trainer, |step| step.step < end);
    for step in earlier.rev().take(TABLE_STEPS) {
        let times = [step.gpu_busy_ms, step.gpu_starved_ms, step.gpu_idle_ms, step.loader_wait_ms];
        let mut row = vec![
            format::count(step.step),
            if step.samples == 0 { format::UNKNOWN.into() } else { (u64::from(step.epoch) + 1).to_string() },
        ];
        let cells = legend(run).into_iter().zip(times);
        row.extend(cells.map(|(known, ms)| known.map_or_else(|| t!(word_unknown), |_| format::number(ms))));
        row.push(step.loss.map_or(format::UNKNOWN.into(), |loss| format!("{loss:.3}")));
        table.rows.push(row);
    }
    table
}
