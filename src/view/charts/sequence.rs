//! A sequence diagram of workers, trainer and GPU. The order of events comes from the real scheduler;
//! the lengths are schematic, so that the picture is the same on every machine.

use crate::config::{Cache, Config, DeviceChoice};
use crate::device::DeviceKind;
use crate::diagnosis::Stage;
use crate::loader;
use crate::scheduler::simulate::{Cost, Moments, Scenario, simulate};
use crate::scheduler::{Interludes, Policy};
use crate::text::sentences;
use crate::view::Table;
use crate::view::figure::{Align, Figure, Ink, Rect, Swatch};

const MOST_WORKERS: usize = 8;
/// In units of the device's step.
const LOAD: f64 = 2.5;
const CACHED_LOAD: f64 = 0.4;
const HAND_OVER: f64 = 0.2;
const HOST_WORK: f64 = 1.5;
const PAUSE: f64 = 3.0;
/// So that the picture has a pause in it.
const MOST_STEPS_TO_A_PAUSE: usize = 4;
const MOST_SLOWDOWN: f64 = 4.0;
const INSTANT: f64 = 1e-6;

const LABEL_WIDTH: f64 = 64.0;
const LANE_HEIGHT: f64 = 30.0;
const BAR_HEIGHT: f64 = 16.0;
const LOADING: Ink = Ink::Loading(Stage::Decoding);

#[derive(Clone, Debug, PartialEq)]
pub struct Sequence {
    /// The workers, then the trainer, then the device.
    lanes: Vec<String>,
    pub device_name: &'static str,
    bars: Vec<Bar>,
    /// In the order of time.
    events: Vec<Event>,
    /// The event up to which it is drawn. `None` is all of it.
    pub moment: Option<usize>,
    /// What the picture assumes.
    pub terms: String,
}

#[derive(Clone, Debug, PartialEq)]
struct Bar {
    lane: usize,
    time: [f64; 2],
    ink: Ink,
    batch: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
struct Event {
    time: f64,
    /// From one lane to another where something is passed, and else twice the same.
    lanes: [usize; 2],
    sentence: String,
}

impl Sequence {
    pub fn of(config: &Config, moment: Option<usize>) -> Self {
        let workers = config.workers().min(MOST_WORKERS);
        let on_cpu = config.device == DeviceChoice::Cpu;
        let steps_in_flight = if on_cpu { 1 } else { config.steps_in_flight };
        let steps = (workers + 4).max(config.slow_every.min(8) + 3).max(6);
        let scenario = Scenario {
            policy: Policy { workers, ..config.policy() },
            persistent_workers: true,
            steps_in_flight,
            batches_per_epoch: steps,
            first_batch: 0,
            steps,
            worker_start_ms: 0.0,
            host_ms: HAND_OVER,
            interludes: Interludes {
                host_work_ms: if config.host_work_ms > 0.0 { HOST_WORK } else { 0.0 },
                pause_every: config.pause_every.min(MOST_STEPS_TO_A_PAUSE),
                pause_ms: if config.pause_ms > 0.0 { PAUSE } else { 0.0 },
            },
            first_step: 0,
            cores: f64::INFINITY,
            device_threads: 0.0,
        };
        let load = match config.cache {
            Cache::None => LOAD,
            Cache::Memory => CACHED_LOAD,
            Cache::Gpu => 0.0,
        };
        let load_of = |batch| load * loader::slowdown(config, batch).min(MOST_SLOWDOWN);
        let steps =
            simulate(&scenario, |_, batch| Cost { wait_ms: load_of(batch), work_ms: 0.0, device_ms: 1.0 });

        let mut lanes: Vec<_> = (0..workers).map(|worker| t!(lane_worker_name, worker)).collect();
        let device_name = if on_cpu { DeviceKind::Cpu } else { DeviceKind::Gpu }.name();
        lanes.extend([t!(column_trainer), device_name.into()]);
        let mut sequence = Self {
            lanes,
            device_name,
            bars: Vec::new(),
            events: Vec::new(),
            moment: None,
            terms: terms(config, load),
        };
        // Stable sorting then puts a cause before its effect at the same instant.
        (0..steps.len()).for_each(|step| sequence.add_ends(&steps, step));
        (0..steps.len()).for_each(|step| sequence.add_hand_over(&steps, step, steps_in_flight));
        for step in &steps {
            sequence.add_interlude(step);
            sequence.add_load(step);
        }
        tiny_sort::stable::sort_by_key(&mut sequence.events, |event| (event.time / INSTANT).round() as u64);
        sequence.moment = moment.map(|moment| moment.min(sequence.moments() - 1));
        sequence
    }

    fn trainer(&self) -> usize {
        self.lanes.len() - 2
    }

    fn device(&self) -> usize {
        self.lanes.len() - 1
    }

    fn bar(&mut self, lane: usize, time: [f64; 2], ink: Ink, batch: Option<usize>) {
        if time[1] - time[0] > INSTANT {
            self.bars.push(Bar { lane, time, ink, batch });
        }
    }

    fn event(&mut self, time: f64, lanes: [usize; 2], sentence: String) {
        self.events.push(Event { time, lanes, sentence });
    }

    fn add_interlude(&mut self, step: &Moments) {
        let (trainer, pause_from) = (self.trainer(), step.asked_ms - step.pause_ms);
        if step.host_work_ms > 0.0 {
            self.bar(trainer, [pause_from - step.host_work_ms, pause_from], Ink::HostWork, None);
            self.event(pause_from - step.host_work_ms, [trainer; 2], t!(moment_host_work));
        }
        if step.pause_ms > 0.0 {
            self.bar(trainer, [pause_from, step.asked_ms], Ink::Pause, None);
            self.event(pause_from, [trainer; 2], t!(moment_pause));
        }
    }

    fn add_load(&mut self, step: &Moments) {
        let (batch, lane) = (step.batch, step.worker.unwrap_or(self.trainer()));
        self.bar(lane, [step.load_begin_ms, step.load_end_ms], LOADING, Some(batch));
        if step.load_end_ms - step.load_begin_ms > INSTANT {
            let sentence = match step.worker {
                Some(worker) => t!(moment_worker_loads, worker, batch),
                None => t!(moment_trainer_loads, batch),
            };
            self.event(step.load_begin_ms, [lane; 2], sentence);
        }
    }

    /// A load's end, and the end of the step on the device.
    fn add_ends(&mut self, steps: &[Moments], index: usize) {
        let (step, device) = (&steps[index], self.device());
        let (batch, name) = (step.batch, self.device_name);
        if let Some(worker) = step.worker.filter(|_| step.delivered_ms - step.load_end_ms > INSTANT) {
            let sentence = t!(moment_loaded, worker, batch);
            self.event(step.load_end_ms, [worker; 2], sentence);
        }
        let free_since = index.checked_sub(1).map_or(0.0, |before| steps[before].device_end_ms);
        self.bar(device, [free_since, step.asked_ms], Ink::Idle, None);
        self.bar(device, [free_since.max(step.asked_ms), step.delivered_ms], Ink::Starved, None);
        self.bar(device, [free_since.max(step.delivered_ms), step.device_begin_ms], Ink::Idle, None);
        self.bar(device, [step.device_begin_ms, step.device_end_ms], Ink::Busy, Some(batch));
        let then = match steps.get(index + 1) {
            None => "last",
            Some(next) if next.device_begin_ms - step.device_end_ms < INSTANT => "queued",
            Some(next) if next.asked_ms - step.device_end_ms > INSTANT => "idles",
            Some(next) if next.delivered_ms - step.device_end_ms > INSTANT => "starves",
            Some(_) => "idles",
        };
        let sentence = t!(moment_trained, device = name, batch, then);
        self.event(step.device_end_ms, [device, self.trainer()], sentence);
    }

    /// The trainer's part: it asks for a batch, takes it and submits a step.
    fn add_hand_over(&mut self, steps: &[Moments], index: usize, steps_in_flight: usize) {
        let (step, trainer, device) = (&steps[index], self.trainer(), self.device());
        let (batch, name) = (step.batch, self.device_name);
        if let Some(worker) = step.worker {
            if step.delivered_ms - step.asked_ms > INSTANT {
                self.bar(trainer, [step.asked_ms, step.delivered_ms], Ink::LoaderWait, None);
                let sentence = t!(moment_asks);
                self.event(step.asked_ms, [trainer; 2], sentence);
            }
            let sentence = t!(moment_takes, batch, worker);
            self.event(step.delivered_ms, [worker, trainer], sentence);
        }
        self.bar(trainer, [step.delivered_ms, step.submitted_ms], Ink::Trainer, None);
        let next = steps.get(index + 1);
        let free_at =
            next.map_or(step.device_end_ms, |next| next.asked_ms - next.pause_ms - next.host_work_ms);
        self.bar(trainer, [step.submitted_ms, free_at], Ink::DeviceWait, None);
        let then = match steps_in_flight {
            _ if free_at - step.submitted_ms < INSTANT => "goes_on",
            _ if index + 1 == steps.len() => "last",
            _ if next.is_some_and(|next| next.pause_ms > 0.0) => "drains",
            1 => "item",
            _ => "full",
        };
        let sentence = t!(moment_submitted, batch, device = name, then, steps = steps_in_flight);
        self.event(step.submitted_ms, [trainer, device], sentence);
    }

    pub fn moments(&self) -> usize {
        self.events.len()
    }

    pub fn caption(&self) -> String {
        match self.moment {
            Some(moment) => t!(
                moment_numbered,
                number = moment + 1,
                of = self.moments(),
                sentence = self.events[moment].sentence
            ),
            None => {
                t!(sequence_caption)
            }
        }
    }

    pub(super) fn figure(&self, width: f64) -> Figure {
        let mut figure = Figure::new(width, 0.0);
        let key = [
            (LOADING, t!(lane_loading)),
            (Ink::LoaderWait, t!(ink_loader_wait)),
            (Ink::Trainer, t!(ink_trainer)),
            (Ink::HostWork, t!(ink_host_work)),
            (Ink::Pause, t!(ink_pause)),
            (Ink::DeviceWait, t!(ink_device_wait, device = self.device_name)),
            (Ink::Busy, t!(ink_busy, device = self.device_name)),
            (Ink::Starved, t!(ink_starved)),
            (Ink::Idle, t!(ink_idle)),
        ];
        let used = key.iter().filter(|(ink, _)| self.bars.iter().any(|bar| bar.ink == *ink));
        let top =
            figure.legend(&used.map(|(ink, label)| (Swatch::Area(*ink), label.clone())).collect::<Vec<_>>());
        figure.height = top + LANE_HEIGHT * self.lanes.len() as f64;
        let end = self.events.last().map_or(1.0, |event| event.time);
        let x = |time: f64| LABEL_WIDTH + (width - LABEL_WIDTH - 8.0) * time / end;
        let y = |lane: usize| top + LANE_HEIGHT * (lane as f64 + 0.5);
        let shown = &self.events[..self.moment.map_or(self.moments(), |moment| moment + 1)];
        let now = shown.last().map_or(end, |event| event.time);

        for (lane, name) in self.lanes.iter().enumerate() {
            figure.text(Ink::Text, [0.0, y(lane)], Align::Left, name);
            figure.line(Ink::Grid, 1.0, vec![[x(0.0), y(lane)], [x(end), y(lane)]]);
        }
        for Bar { lane, time: [begin, finish], ink, batch } in &self.bars {
            let rect = |from: f64, to: f64| {
                Rect::new([from, to], [y(*lane) - BAR_HEIGHT / 2.0, y(*lane) + BAR_HEIGHT / 2.0])
            };
            // What is still to come is only hinted at.
            figure.rect(Ink::Wash, rect(x(begin.max(now)), x(*finish) - 1.0));
            let past = rect(x(*begin), x(now).min(x(*finish) - 1.0));
            figure.rect(*ink, past);
            if let Some(batch) = batch.filter(|_| past.width() >= 12.0) {
                figure.text(Ink::Paper, past.middle(), Align::Centre, batch.to_string());
            }
        }
        for (index, event) in shown.iter().enumerate() {
            let is_now = self.moment == Some(index);
            let (ink, weight) = if is_now { (Ink::Text, 2.0) } else { (Ink::Muted, 1.0) };
            let (x, [from, to]) = (x(event.time), event.lanes.map(y));
            if event.lanes[0] != event.lanes[1] {
                let way = (to - from).signum();
                let (tail, tip) = (from + way * BAR_HEIGHT / 2.0, to - way * BAR_HEIGHT / 2.0);
                figure.line(ink, weight, vec![[x, tail], [x, tip]]);
                figure.line(
                    ink,
                    weight,
                    vec![[x - 3.0, tip - 5.0 * way], [x, tip], [x + 3.0, tip - 5.0 * way]],
                );
            }
            if is_now {
                figure.dot(Ink::Text, [x, from], 4.0);
            }
        }
        figure.spoken = self.moment.map(|_| self.caption()).unwrap_or_default();
        figure
    }

    pub(super) fn table(&self) -> Table {
        let rows = (1..).zip(&self.events).map(|(number, event)| {
            vec![format!("{number}. {}", event.sentence), format!("{:.1}", event.time)]
        });
        Table {
            rows: rows.collect(),
            ..Table::new(t!(tab_step), vec![t!(column_event), t!(column_time_in_steps)])
        }
    }
}

fn terms(config: &Config, load: f64) -> String {
    let followed = ["num_workers", "prefetch_factor", "in_order", "steps_in_flight", "cache", "slow_every"];
    let followed = followed.map(|name| format!("{name}={}", config.get(name).unwrap_or_default()));
    let (load, settings) = (load.to_string(), followed.join(", "));
    let mut terms = vec![if config.workers() > MOST_WORKERS {
        t!(sequence_terms_fewer_workers, load, settings, workers = MOST_WORKERS)
    } else {
        t!(sequence_terms, load, settings)
    }];
    if config.host_work_ms > 0.0 {
        terms.push(t!(sequence_terms_host_work, steps = HOST_WORK.to_string()));
    }
    if config.interludes().has_pauses() {
        let every = config.pause_every.min(MOST_STEPS_TO_A_PAUSE);
        terms.push(t!(sequence_terms_pause, steps = PAUSE.to_string(), every));
    }
    sentences(&terms)
}
