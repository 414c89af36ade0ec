//! The timeline: for each trainer, a lane for each worker, the queue of ready batches, the trainer
//! itself and the device, all on one clock.

use std::collections::BTreeSet;

use super::gesture::Gesture;
use crate::app::{Charted, Focus};
use crate::diagnosis::Cause;
use crate::diagnosis::Step;
use crate::text::sentences;
use crate::trace::{Activity, Stretch};
use crate::view::figure::{Align, Figure, Ink, Point, Rect, Scale, Swatch, Tip};
use crate::view::{Table, format};

/// The window, in mean steps: at first, and at most. The limit keeps drawing quick.
const USUAL_STEPS: f64 = 12.0;
const WIDEST_STEPS: f64 = 300.0;
const NARROWEST_MS: f64 = 0.5;
const MOST_DRAWN_STEPS: usize = 3000;
const LABEL_WIDTH: f64 = 68.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Lane {
    Worker(usize),
    /// Loading that the trainer does itself.
    Inline,
    Queue,
    Trainer,
    Device,
}

/// One stretch of one step's journey.
struct Leg {
    lane: Lane,
    ink: Ink,
    ms: [f64; 2],
}

/// Busy, starved and the rest keep their colours.
pub fn ink_of(cause: Cause) -> Ink {
    match cause {
        Cause::Loader => Ink::Starved,
        Cause::Synchronisation => Ink::Series(4),
        Cause::BlockingCopy => Ink::Series(2),
        Cause::Launching => Ink::Series(1),
        Cause::HostCode => Ink::Series(0),
        Cause::OtherRanks => Ink::Series(5),
        Cause::Unexplained => Ink::Idle,
    }
}

/// A profiler's trace tells where in a step each part was.
fn stretches<'a>(run: &Charted<'a>, step: &Step) -> &'a [Stretch] {
    let all = run.job.map_or(&[][..], |job| &job.timeline);
    let later = &all[all.partition_point(|stretch| stretch.step < step.step)..];
    &later[..later.partition_point(|stretch| stretch.step == step.step)]
}

fn legs(run: &Charted, step: &Step) -> Vec<Leg> {
    let traced = |stretch: &Stretch| {
        let (lane, ink) = match stretch.activity {
            Activity::Busy => (Lane::Device, Ink::Busy),
            Activity::Idle(cause) => (Lane::Device, ink_of(cause)),
            Activity::LoaderWait => (Lane::Trainer, Ink::LoaderWait),
            Activity::DeviceWait => (Lane::Trainer, Ink::DeviceWait),
            Activity::Host => (Lane::Trainer, Ink::Trainer),
        };
        Leg { lane, ink, ms: stretch.ms }
    };
    if let stretches @ [_, ..] = stretches(run, step) {
        return stretches.iter().map(traced).collect();
    }
    let lane = step.worker.map_or(Lane::Inline, Lane::Worker);
    let spans = step.load.spans.iter();
    let mut legs: Vec<_> = spans
        .map(|span| Leg { lane, ink: Ink::Loading(span.stage), ms: [span.start_ms, span.end_ms] })
        .collect();
    let mut in_a_row = |lane, mut from_ms: f64, parts: &[(Ink, f64)]| {
        for &(ink, ms) in parts {
            legs.push(Leg { lane, ink, ms: [from_ms, from_ms + ms] });
            from_ms += ms;
        }
    };
    let host = [
        (Ink::LoaderWait, step.loader_wait_ms),
        (Ink::Trainer, if run.job.is_some() { step.own_ms() } else { step.upload_ms + step.submit_ms }),
        (Ink::DeviceWait, step.gpu_wait_ms),
    ];
    in_a_row(Lane::Trainer, step.start_ms, &host);
    let interlude = [(Ink::HostWork, step.host_work_ms), (Ink::Pause, step.pause_ms)];
    let interlude = Vec::from_iter(interlude.into_iter().filter(|&(_, ms)| ms > 0.0));
    in_a_row(Lane::Trainer, step.start_ms - step.interlude_ms(), &interlude);
    // The gaps between an eager step's submits are not placed, so they are drawn with the gap before it.
    let idle_first_ms: f64 = step.idle_in_interlude_ms().iter().sum();
    let device = [
        (Ink::Idle, idle_first_ms),
        (Ink::Starved, step.gpu_starved_ms),
        (Ink::Idle, step.gpu_idle_ms - idle_first_ms),
        (Ink::Busy, step.gpu_busy_ms),
    ];
    in_a_row(Lane::Device, step.gpu_end_ms() - step.device_lane_ms(), &device);
    legs
}

fn name(ink: Ink, run: &Charted) -> String {
    let device = run.device_name();
    let mut causes = run.job.iter().flat_map(|job| &job.summary.idle_causes).map(|idle| idle.cause);
    match ink {
        Ink::Series(_) => causes
            .find(|&cause| ink_of(cause) == ink)
            .map_or_else(|| t!(ink_idle), |cause| cause.label().to_string()),
        Ink::Trainer if run.job.is_some() => t!(ink_loop),
        Ink::Loading(stage) => stage.label().to_string(),
        Ink::LoaderWait => t!(ink_loader_wait),
        Ink::Trainer => t!(ink_trainer),
        Ink::DeviceWait => t!(ink_device_wait, device),
        Ink::HostWork => t!(ink_host_work),
        Ink::Pause => t!(ink_pause),
        Ink::Starved => t!(ink_starved),
        Ink::Idle => t!(ink_idle),
        _ => t!(ink_busy, device),
    }
}

fn begins_ms(step: &Step) -> f64 {
    step.load.spans.first().map_or(step.start_ms, |span| span.start_ms.min(step.start_ms))
}

fn ends_ms(step: &Step) -> f64 {
    step.gpu_end_ms().max(step.start_ms + step.wall_ms)
}

/// From when the batch was loaded to when the trainer took it.
fn queued_ms(step: &Step) -> Option<[f64; 2]> {
    let loaded_ms = step.worker.and(step.load.spans.last())?.end_ms;
    Some([loaded_ms, loaded_ms.max(step.start_ms + step.loader_wait_ms)])
}

/// The stretch of time on show.
struct Window {
    ms: [f64; 2],
    /// What is held in detail.
    whole_ms: [f64; 2],
    widest_ms: f64,
    /// A batch is recorded with its step, so after this the workers may have done more than is known.
    known_until_ms: f64,
}

impl Window {
    fn new(run: &Charted) -> Self {
        let recent: Vec<_> = run.latest_steps().take(50).collect();
        let step_ms =
            recent.iter().map(|step| step.device_lane_ms()).sum::<f64>() / recent.len().max(1) as f64;
        let first_ms = run.steps.front().map_or(0.0, begins_ms);
        let last_ms = run.steps.iter().rev().take(64).map(ends_ms).fold(first_ms, f64::max);
        let handed_out = recent.first().filter(|step| step.worker.is_some() && !run.ran_dry);
        let known_until_ms = handed_out.map_or(last_ms, |step| step.load.queued_ms);

        let chosen = run.chosen_step().map(|step| [begins_ms(step), ends_ms(step)]);
        let usual_steps = if recent.iter().any(|step| step.samples == 0) {
            run.steps.len().min(3) as f64
        } else {
            USUAL_STEPS
        };
        let usual_ms = (usual_steps * step_ms).max(chosen.map_or(0.0, |[from, to]| 1.3 * (to - from)));
        let span_ms = run.focus.timeline_span_ms.unwrap_or(usual_ms).max(NARROWEST_MS);
        let around_chosen = chosen.map(|[from, to]| (from + to + span_ms) / 2.0);
        let end_ms = run.focus.timeline_end_ms.or(around_chosen).unwrap_or(known_until_ms);
        let end_ms = end_ms.min(last_ms).max(first_ms + span_ms);
        let widest_ms = (WIDEST_STEPS * step_ms).min(last_ms - first_ms).max(usual_ms);
        Self { ms: [end_ms - span_ms, end_ms], whole_ms: [first_ms, last_ms], widest_ms, known_until_ms }
    }

    fn steps<'a>(&self, run: &Charted<'a>) -> Vec<&'a Step> {
        let of_trainer = |trainer| {
            let [_, later] = run.split_steps(trainer, |step| ends_ms(step) < self.ms[0]);
            // A step's batch may have begun to load as many steps earlier as the queue is long.
            let mut ahead = run.workers * run.prefetch_factor + 2;
            let in_reach = later.take_while(move |step| {
                ahead -= usize::from(step.start_ms > self.ms[1]);
                ahead > 0
            });
            in_reach
                .filter(|step| begins_ms(step).min(step.start_ms - step.interlude_ms()) <= self.ms[1])
                .take(MOST_DRAWN_STEPS / run.trainers())
        };
        (0..run.trainers()).flat_map(of_trainer).collect()
    }
}

struct Layout<'a> {
    run: Charted<'a>,
    /// The legend is drawn already.
    figure: Figure,
    window: Window,
    steps: Vec<&'a Step>,
    /// By trainer and lane, in order from the top.
    lanes: Vec<((usize, Lane), Rect)>,
    plot: Rect,
    x: Scale,
}

impl<'a> Layout<'a> {
    fn new(run: &Charted<'a>, width: f64) -> Self {
        let window = Window::new(run);
        let steps = window.steps(run);
        let mut used = BTreeSet::new();
        let mut inks = BTreeSet::new();
        for step in &steps {
            let legs = legs(run, step);
            used.extend(legs.iter().map(|leg| (step.trainer, leg.lane)));
            used.extend(step.worker.map(|_| (step.trainer, Lane::Queue)));
            inks.extend(
                legs.iter().map(|leg| leg.ink).filter(|ink| {
                    matches!(ink, Ink::Loading(_) | Ink::Series(_) | Ink::HostWork | Ink::Pause)
                }),
            );
        }
        for trainer in 0..run.trainers() {
            let lanes = (0..run.workers).map(Lane::Worker).chain([Lane::Trainer, Lane::Device]);
            used.extend(lanes.map(|lane| (trainer, lane)));
        }

        let mut figure = Figure::new(width, 0.0);
        let always = [Ink::LoaderWait, Ink::Trainer, Ink::DeviceWait, Ink::Busy, Ink::Starved, Ink::Idle];
        let is_known = |ink: &Ink| run.knows_loader_wait() || !matches!(ink, Ink::LoaderWait | Ink::Starved);
        let legend =
            inks.into_iter().chain(always).filter(is_known).map(|ink| (Swatch::Area(ink), name(ink, run)));
        let top = figure.legend(&legend.collect::<Vec<_>>()) + 6.0;
        let workers = used.iter().filter(|(_, lane)| matches!(lane, Lane::Worker(_))).count();
        let worker_height = (320.0 / workers as f64).floor().clamp(3.0, 20.0);
        let (mut lanes, mut y, mut previous) = (Vec::new(), top, None);
        for (trainer, lane) in used {
            if run.trainers() > 1 && previous.replace(trainer) != Some(trainer) {
                figure.strong([0.0, y + 12.0], Align::Left, t!(trainer_numbered, trainer));
                y += 24.0;
            }
            let height = if matches!(lane, Lane::Worker(_)) { worker_height } else { 26.0 };
            lanes.push((
                (trainer, lane),
                Rect::new([LABEL_WIDTH, width - 1.0], [y, y + (0.8 * height).floor()]),
            ));
            y += height;
        }
        figure.height = y + 38.0;
        let plot = Rect::new([LABEL_WIDTH, width - 1.0], [top, y]);
        let x = Scale { values: window.ms, pixels: [plot.left, plot.right] };
        Self { run: *run, figure, window, steps, lanes, plot, x }
    }

    fn rect(&self, trainer: usize, lane: Lane, ms: [f64; 2]) -> Rect {
        let index = self.lanes.binary_search_by_key(&(trainer, lane), |(key, _)| *key);
        let lane = index.map_or(Rect::default(), |index| self.lanes[index].1);
        Rect::new(ms.map(|ms| self.x.pixel(ms)), [lane.top, lane.bottom])
    }

    fn leg_at(&self, point: Point) -> Option<(&'a Step, Leg)> {
        let under = |step: &Step| {
            legs(&self.run, step)
                .into_iter()
                .find(|leg| self.rect(step.trainer, leg.lane, leg.ms).contains(point))
        };
        self.steps.iter().filter(|_| self.plot.contains(point)).find_map(|&step| Some((step, under(step)?)))
    }

    fn draw_lanes(&mut self, device: &str) {
        for (_, rect) in &self.lanes {
            self.figure.rect(Ink::Wash, Rect { top: rect.bottom - 1.0, ..*rect });
        }
        for &((_, lane), rect) in self.lanes.iter().filter(|(_, rect)| rect.height() >= 10.0) {
            let label = match lane {
                Lane::Worker(worker) => t!(lane_worker, worker),
                Lane::Inline => t!(lane_loading),
                Lane::Queue => t!(lane_ready),
                Lane::Trainer => t!(lane_trainer),
                Lane::Device => device.into(),
            };
            self.figure.text(Ink::Muted, [rect.left - 7.0, rect.middle()[1]], Align::Right, label);
        }
        let mut rects = Vec::new();
        for step in &self.steps {
            for leg in legs(&self.run, step) {
                let rect = self.rect(step.trainer, leg.lane, leg.ms);
                // A hairline of paper tells one batch from the next, where there is room for it.
                let has_hairline = rect.width() > 8.0 && step.samples > 0;
                rects.push((leg.ink, Rect { right: rect.right - f64::from(has_hairline), ..rect }));
            }
        }
        tiny_sort::unstable::sort_by_key(&mut rects, |(ink, _)| *ink);
        rects.into_iter().for_each(|(ink, rect)| self.figure.rect(ink, rect));
    }

    fn draw_queue(&mut self, trainer: usize) {
        let waits =
            self.steps.iter().filter(|step| step.trainer == trainer).filter_map(|step| queued_ms(step));
        let mut moves: Vec<_> = waits.flat_map(|[from, to]| [(from, 1.0), (to, -1.0)]).collect();
        tiny_sort::stable::sort_by(&mut moves, |a, b| a.0.total_cmp(&b.0));
        let (mut levels, mut level) = (Vec::new(), 0.0);
        for pair in moves.windows(2) {
            level += pair[0].1;
            levels.push((self.rect(trainer, Lane::Queue, [pair[0].0, pair[1].0]), level));
        }
        let most = levels
            .iter()
            .filter(|(rect, _)| rect.width() > 0.0)
            .fold(1.0, |most: f64, (_, level)| most.max(*level));
        for (rect, level) in &levels {
            self.figure.rect(Ink::Ready, Rect { top: rect.bottom - rect.height() * level / most, ..*rect });
        }
        for (rect, level) in levels.iter().filter(|(rect, level)| rect.width() > 18.0 && *level > 0.0) {
            self.figure.text(Ink::Text, rect.middle(), Align::Centre, level.to_string());
        }
    }

    fn draw_journey(&mut self, step: &Step) {
        let legs = legs(&self.run, step);
        let mut stops: Vec<_> = legs.iter().filter(|leg| matches!(leg.ink, Ink::Loading(_))).collect();
        let load =
            stops.first().zip(stops.last()).map(|(first, last)| (first.lane, [first.ms[0], last.ms[1]]));
        stops = legs.iter().filter(|leg| matches!(leg.ink, Ink::Trainer | Ink::Busy)).collect();
        let stops = load.into_iter().chain(stops.iter().map(|leg| (leg.lane, leg.ms)));
        let rects: Vec<_> = stops.map(|(lane, ms)| self.rect(step.trainer, lane, ms)).collect();
        for pair in rects.windows(2) {
            let (from, to) = ([pair[0].right, pair[0].middle()[1]], [pair[1].left, pair[1].top]);
            let path = vec![from, [from[0], to[1] - 3.0], [to[0], to[1] - 3.0], to];
            self.figure.line(Ink::Paper, 3.5, path.clone());
            self.figure.dashes(Ink::Text, 1.5, path);
        }
        for rect in
            rects.into_iter().filter(|rect| rect.right > self.plot.left && rect.left < self.plot.right)
        {
            self.figure.outline(Ink::Text, 2.0, rect);
        }
    }
}

pub fn figure(run: &Charted, width: f64, pointer: Option<Point>) -> Figure {
    let mut layout = Layout::new(run, width);
    let plot = layout.plot;
    layout.draw_lanes(run.device_name());
    (0..run.trainers()).for_each(|trainer| layout.draw_queue(trainer));
    let seconds = Scale { values: layout.window.ms.map(|ms| ms / 1e3), ..layout.x };
    let ticks = seconds.ticks(80.0, 0.0).into_iter().map(|(at, label)| (seconds.pixel(at), label));
    layout.figure.x_axis(plot, ticks.collect(), &t!(axis_seconds));
    let unknown = layout.x.pixel(layout.window.known_until_ms);
    if unknown < plot.right - 1.0 && layout.window.known_until_ms < layout.window.whole_ms[1] {
        layout.figure.dashes(Ink::Muted, 1.0, vec![[unknown, plot.top], [unknown, plot.bottom]]);
        let note = t!(mark_missing_batches);
        layout.figure.text(Ink::Muted, [0.0, plot.bottom + 28.0], Align::Left, note);
    }
    if let Some(step) = run.chosen_step().filter(|step| stretches(run, step).is_empty()) {
        layout.draw_journey(step);
    }
    if let Some((point, (step, leg))) = pointer.and_then(|point| Some((point, layout.leg_at(point)?))) {
        let row = (Some(Swatch::Area(leg.ink)), name(leg.ink, run), format::ms(leg.ms[1] - leg.ms[0]));
        layout.figure.tip(point, &Tip { title: t!(tip_step_alone, number = step.step), rows: vec![row] });
    }
    if run.focus.timeline_end_ms.is_some() {
        layout.figure.spoken = t!(
            timeline_window,
            from = format::fixed(seconds.values[0], 3),
            to = format::fixed(seconds.values[1], 3)
        );
    }
    layout.figure
}

pub fn gesture(run: &Charted, width: f64, gesture: Gesture) -> Focus {
    let layout = Layout::new(run, width);
    let [start_ms, end_ms] = layout.window.ms;
    let span_ms = end_ms - start_ms;
    let showing = |end_ms, span_ms| Focus {
        timeline_end_ms: Some(end_ms),
        timeline_span_ms: Some(span_ms),
        ..run.focus
    };
    match gesture {
        Gesture::Click(point) => layout.leg_at(point).map_or(run.focus, |(step, _)| Focus {
            trainer: step.trainer,
            step: Some(step.step),
            end_step: Some(step.step.saturating_add(10)),
            steps_per_bar: Some(1),
            ..showing(end_ms, span_ms)
        }),
        Gesture::Drag(pixels) => showing(end_ms - span_ms * pixels / layout.plot.width(), span_ms),
        Gesture::Move(by) => showing(end_ms + span_ms * by as f64 / 5.0, span_ms),
        Gesture::Zoom(factor, x) => {
            let zoomed_ms = (span_ms / factor).min(layout.window.widest_ms).max(NARROWEST_MS);
            let fixed_ms = layout.x.value(x.unwrap_or(layout.plot.middle()[0]));
            showing(fixed_ms + (end_ms - fixed_ms) * zoomed_ms / span_ms, zoomed_ms)
        }
        Gesture::Release => Focus { trainer: run.focus.trainer, ..Focus::default() },
    }
}

/// A batch's way from the loader to the device, in words.
pub fn journey(run: &Charted, step: &Step) -> String {
    let device = run.device_name();
    if step.samples == 0 {
        let [time, busy] = [step.device_lane_ms(), step.gpu_busy_ms].map(format::ms);
        return t!(journey_of_traced_step, step = step.step, time, device, busy);
    }
    let load = format::ms(step.load.ms(|_| true));
    let [wait, starved, busy] = [step.loader_wait_ms, step.gpu_starved_ms, step.gpu_busy_ms].map(format::ms);
    let loading = match step.worker.zip(queued_ms(step)) {
        Some((worker, [from, to])) => {
            t!(journey_from_worker, step = step.step, worker, load, ready = format::ms(to - from))
        }
        None => t!(journey_inline, step = step.step, load),
    };
    sentences(&[loading, t!(journey_to_device, wait, device, starved, busy)])
}

pub fn table(run: Option<&Charted>) -> Table {
    let head = vec![
        t!(column_step),
        t!(column_trainer),
        t!(column_worker),
        t!(column_load_began),
        t!(column_taken),
        t!(column_device_began),
        t!(column_device_ended),
    ];
    let mut table = Table::new(t!(table_timeline), head);
    for step in run.map(|run| Window::new(run).steps(run)).unwrap_or_default().into_iter().take(60) {
        let worker = step.worker.map_or(t!(cell_no_worker), |worker| worker.to_string());
        let moments =
            [begins_ms(step), step.start_ms + step.loader_wait_ms, step.gpu_begin_ms, step.gpu_end_ms()];
        let mut row = vec![format::count(step.step), step.trainer.to_string(), worker];
        row.extend(moments.map(|ms| format!("{:.4}", ms / 1e3)));
        table.rows.push(row);
    }
    table
}
