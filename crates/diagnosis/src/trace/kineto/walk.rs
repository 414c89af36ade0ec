//! Walks along each step's two lanes, adding up what is there.

use std::collections::BTreeMap;

use super::host::{Host, PlaceId};
use super::idle::{Blamer, Idle};
use super::intervals::Intervals;
use super::timeline::Lane;
use crate::analysis::Step;
use crate::idle::Cause;
use crate::trace::read::{Slice, Work};
use crate::trace::run::{Activity, Stretch};

pub struct Walk<'a> {
    host: &'a Host<'a>,
    work: &'a [Slice<Work>],
    busy: &'a Intervals,
    blocked: Intervals,
    blamer: Blamer<'a>,
    origin_ms: f64,
    pub steps: Vec<Step>,
    pub timeline: Vec<Stretch>,
    pub idle_ms: BTreeMap<(Cause, PlaceId), f64>,
}

impl<'a> Walk<'a> {
    pub fn new(host: &'a Host, work: &'a [Slice<Work>], busy: &'a Intervals, origin_ms: f64) -> Self {
        let blocked = Intervals::of_sorted(host.blocks.iter().map(|block| block.ms));
        let (steps, timeline, idle_ms) = Default::default();
        Self {
            host,
            work,
            busy,
            blocked,
            blamer: Blamer::new(host, busy),
            origin_ms,
            steps,
            timeline,
            idle_ms,
        }
    }

    /// `span` is the step on the host, and `lane` on the device.
    pub fn step(&mut self, span: [f64; 2], lane: [f64; 2]) {
        self.blamer
            .forget_before(self.steps.last().map_or(span[0], |before| before.start_ms + self.origin_ms));
        let mut step = Step { step: self.steps.len() as u64, start_ms: span[0], ..Step::default() };
        self.host_lane(&mut step, span);
        self.device_lane(&mut step, lane);
        (step.gpu_begin_ms, step.gpu_span_ms) = (lane[1] - step.gpu_busy_ms, step.gpu_busy_ms);
        step.load.queued_ms = step.start_ms;
        step.tidy(self.origin_ms);
        self.steps.push(step);
    }

    fn host_lane(&mut self, step: &mut Step, span: [f64; 2]) {
        let mut lane = Lane::new(&mut self.timeline, step.step, span.map(|ms| ms - self.origin_ms));
        let mut moment = span[0];
        while moment < span[1] {
            let (activity, total, until) = match (self.host.loader.at(moment), self.blocked.at(moment)) {
                ((true, until), _) => (Activity::LoaderWait, &mut step.loader_wait_ms, until),
                ((_, a), (true, b)) => (Activity::DeviceWait, &mut step.gpu_wait_ms, a.min(b)),
                ((_, a), (_, b)) => (Activity::Host, &mut step.other_ms, a.min(b)),
            };
            let ms = until.min(span[1]) - std::mem::replace(&mut moment, until);
            *total += ms;
            lane.add(activity, ms);
        }
        lane.flush();
    }

    fn device_lane(&mut self, step: &mut Step, [start, end]: [f64; 2]) {
        let mut lane = Lane::new(&mut self.timeline, step.step, [start, end].map(|ms| ms - self.origin_ms));
        let mut moment = start;
        while moment < end {
            let (is_busy, until) = match self.work {
                [] => {
                    let (is_loading, until) = self.host.loader.at(moment);
                    (!is_loading, until)
                }
                _ => self.busy.at(moment),
            };
            let (gap, until) = ([moment, until], until.min(end));
            if is_busy {
                step.gpu_busy_ms += until - moment;
                lane.add(Activity::Busy, until - std::mem::replace(&mut moment, until));
                continue;
            }
            let next = self.work.get(self.work.partition_point(|work| work.start < gap[1]));
            let launch = next.and_then(|work| self.host.launch_of(work));
            while moment < until {
                let Idle { ms: [from, to], cause, place } = self.blamer.blame(moment, until, gap, launch);
                *(if cause == Cause::Loader { &mut step.gpu_starved_ms } else { &mut step.gpu_idle_ms }) +=
                    to - from;
                *self.idle_ms.entry((cause, place)).or_default() += to - from;
                lane.add(Activity::Idle(cause), to - from);
                moment = to;
            }
        }
        lane.flush();
    }
}
