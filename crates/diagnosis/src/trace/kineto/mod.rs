//! Steps from torch.profiler's events. A step has the host's time between its marks, and on the GPU the time until
//! the last work that it launched has ended.

mod host;
mod idle;
mod intervals;
mod notices;
mod steps;
mod timeline;
mod walk;

use std::collections::BTreeMap;

use self::host::{Host, PlaceId};
use self::intervals::Intervals;
use self::steps::Loop;
pub use self::steps::Marks;
use self::walk::Walk;
use super::read::{Contents, Slice, Thread, Work, without_paths};
use super::run::Stretch;
use crate::analysis::{Interval, Step};
use crate::error::{Error, Result};
use crate::idle::{Cause, Site};

const STEPS_IN_TIMELINE: usize = 200;
const MOST_STEPS: usize = 200_000;
/// A first step is warm-up if it takes this many times as long as a usual step, or as the longest.
const WARMUP_OVER_USUAL: f64 = 3.0;
const WARMUP_OVER_LONGEST: f64 = 2.0;

pub struct Profile {
    pub marks: Marks,
    /// These came before `steps`, and count for nothing.
    pub warmup_steps: usize,
    pub warmup_ms: f64,
    pub steps: Vec<Step>,
    pub timeline: Vec<Stretch>,
    /// `None` if no GPU was traced. The loop's time between batches then stands for the device.
    pub gpu: Option<Gpu>,
    pub loader: LoaderSpans,
    /// Over all steps, the largest first.
    pub idle: BTreeMap<Cause, Vec<Site>>,
    pub communication_ms: Option<f64>,
    pub has_stacks: bool,
    /// Whether `with_stack` or `record_shapes` was on.
    pub has_costly_options: bool,
    /// Whether the host's calls to the GPU were traced.
    pub has_launches: bool,
    pub unread_device: Option<&'static str>,
}

pub struct Gpu {
    pub name: Option<String>,
    /// In the process. The busiest is the one that is shown.
    pub count: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LoaderSpans {
    WithWorkers,
    WithoutWorkers,
    OnAnotherThread,
    None,
}

impl Profile {
    pub fn of(contents: &Contents) -> Result<Self> {
        let nothing = Thread::default();
        let Loop { thread, marks, mut steps } = Loop::of(contents, &nothing);
        let busy_ms = |work: &[Slice<Work>]| work.iter().map(|it| it.end - it.start).sum::<f64>();
        let device = contents.devices.iter().max_by(|a, b| busy_ms(a.1).total_cmp(&busy_ms(b.1)));
        let mut work = device.map_or(&[][..], |(_, work)| work);
        let host = Host::of(contents, thread, work);
        if contents.is_cut {
            if marks == Marks::None {
                steps.clear();
            }
            work = keep_whole_steps(contents, thread, &host, work, &mut steps);
        }
        match steps.len() {
            0 if contents.is_cut => return Err(Error::file(t!(trace_cut_before_a_step))),
            0 => return Err(Error::file(t!(trace_is_not_pytorchs))),
            count if count > MOST_STEPS => {
                return Err(Error::file(t!(trace_too_many_steps, limit = MOST_STEPS)));
            }
            _ => {}
        }

        let mut lanes = device_lanes(&steps, work, &host);
        let busy = Intervals::of_sorted(work.iter().map(Slice::interval));
        let warmup_steps = if marks == Marks::Profiler { 0 } else { warmup_steps(&lanes, &host) };
        let warmup_ms = lanes[warmup_steps].start - lanes[0].start;
        steps.drain(..warmup_steps);
        lanes.drain(..warmup_steps);
        let mut walk = Walk::new(&host, work, &busy, steps[0].start);
        for (index, (&span, &lane)) in steps.iter().zip(&lanes).enumerate() {
            if index + STEPS_IN_TIMELINE <= steps.len() {
                walk.timeline.clear();
            }
            walk.step(span, lane);
        }
        let gpu = match device {
            Some((&number, _)) if !work.is_empty() => {
                Some(Gpu { name: card(contents, number), count: contents.devices.len() })
            }
            _ => None,
        };
        let is_set = |option: &str| contents.headers.get(option).is_some_and(|value| *value == 1);
        Ok(Self {
            marks,
            warmup_steps,
            warmup_ms,
            has_launches: host.was_traced(),
            unread_device: contents.unread_device,
            steps: walk.steps,
            timeline: walk.timeline,
            gpu,
            loader: loader_spans(contents, thread),
            idle: places(contents, walk.idle_ms),
            communication_ms: communication_ms(&host, work, &busy, &lanes),
            has_costly_options: is_set("with_stack") || is_set("record_shapes"),
            has_stacks: !thread.frames.is_empty(),
        })
    }
}

/// The host's events and the GPU's are written one kind after the other, so a cut may take either. If no step has
/// all of its GPU's work, the host's steps are better than nothing.
fn keep_whole_steps<'a>(
    contents: &Contents,
    thread: &Thread,
    host: &Host,
    work: &'a [Slice<Work>],
    steps: &mut Vec<Interval>,
) -> &'a [Slice<Work>] {
    if !contents.host_came_first {
        let lists = [&thread.steps, &thread.loader, &thread.operators];
        let known_until =
            lists.iter().filter_map(|list| list.last()).fold(f64::MIN, |until, it| until.max(it.start));
        steps.retain(|step| step.end <= known_until);
    }
    let launched = |work: &Slice<Work>| host.launch_of(work).map(|launch| launch.time.start);
    let kernels = || work.iter().filter(|work| work.name == Work::Compute);
    let known_until = kernels().filter_map(launched).fold(f64::MIN, f64::max);
    match steps.partition_point(|step| step.end <= known_until) {
        0 => &[],
        whole => {
            steps.truncate(whole);
            work
        }
    }
}

fn device_lanes(steps: &[Interval], work: &[Slice<Work>], host: &Host) -> Vec<Interval> {
    let mut lanes = steps.to_vec();
    for work in work {
        let launched = match host.launch_of(work) {
            Some(launch) => launch.time.start,
            None if host.was_launched_before_the_trace(work) => f64::NEG_INFINITY,
            None => work.start,
        };
        let index = steps.partition_point(|step| step.end <= launched);
        if let Some(Interval { start, end }) = lanes.get_mut(index) {
            // Work from before the step holds up its start.
            let edge = if launched < steps[index].start { start } else { end };
            *edge = edge.max(work.end);
        }
    }
    let mut free = f64::NEG_INFINITY;
    for lane in &mut lanes {
        lane.start = lane.start.max(free);
        lane.end = lane.end.max(lane.start);
        free = lane.end;
    }
    lanes
}

/// A trace with no schedule begins with the job: workers start, kernels are chosen and code is compiled.
/// Waiting for a loader comes in bursts at any time, so it marks a warm-up only if nothing later comes near it.
fn warmup_steps(lanes: &[Interval], host: &Host) -> usize {
    let whole_ms = |lane: &Interval| lane.ms();
    let unstarved_ms = |lane: &Interval| whole_ms(lane) - host.loader.overlap(*lane);
    let (early, later) = lanes.split_at(lanes.len() / 4);
    let mut usual = Vec::from_iter(later.iter().map(unstarved_ms));
    usual.sort_unstable_by(f64::total_cmp);
    let (usual_ms, longest_ms) = (usual[usual.len() / 2], later.iter().map(whole_ms).fold(0.0, f64::max));
    let is_warmup = |lane: &&Interval| {
        unstarved_ms(lane) > WARMUP_OVER_USUAL * usual_ms || whole_ms(lane) > WARMUP_OVER_LONGEST * longest_ms
    };
    early.iter().take_while(is_warmup).count()
}

/// On a GPU, the time in which nothing but collectives ran. With none, the host's time in them.
fn communication_ms(host: &Host, work: &[Slice<Work>], busy: &Intervals, lanes: &[Interval]) -> Option<f64> {
    let within_steps = |intervals: &Intervals| lanes.iter().map(|&lane| intervals.overlap(lane)).sum::<f64>();
    if work.is_empty() {
        return (!host.collectives.0.is_empty()).then(|| within_steps(&host.collectives));
    }
    work.iter().any(|work| work.name == Work::Collective).then(|| {
        let others = work.iter().filter(|work| work.name != Work::Collective);
        within_steps(busy) - within_steps(&Intervals::of_sorted(others.map(Slice::interval)))
    })
}

fn loader_spans(contents: &Contents, thread: &Thread) -> LoaderSpans {
    let is_inline =
        |span: &&Slice| contents.names.text(span.name).is_some_and(|name| name.contains("SingleProcess"));
    match thread.loader.iter().filter(is_inline).count() {
        _ if contents.threads.values().all(|thread| thread.loader.is_empty()) => LoaderSpans::None,
        _ if thread.loader.is_empty() => LoaderSpans::OnAnotherThread,
        inline if 2 * inline > thread.loader.len() => LoaderSpans::WithoutWorkers,
        _ => LoaderSpans::WithWorkers,
    }
}

fn card(contents: &Contents, number: i64) -> Option<String> {
    let cards = ["deviceProperties", "computeProperties"]
        .iter()
        .find_map(|key| contents.headers.get(*key)?.as_array())?;
    let card = cards.iter().find(|card| card["id"] == number).or(cards.first())?;
    card["name"].as_str().filter(|name| !name.is_empty()).map(without_paths)
}

fn places(contents: &Contents, totals: BTreeMap<(Cause, PlaceId), f64>) -> BTreeMap<Cause, Vec<Site>> {
    let mut idle = BTreeMap::<_, Vec<_>>::new();
    for ((cause, place), ms) in totals {
        let [operator, code] =
            [place.operator, place.code].map(|name| contents.names.text(name).map(String::from));
        idle.entry(cause).or_default().push(Site { operator, code, ms });
    }
    for sites in idle.values_mut() {
        sites.sort_by(|a, b| b.ms.total_cmp(&a.ms));
    }
    idle
}
