//! Walks along each step's two lanes, adding up what is there.

use std::collections::BTreeMap;

use super::host::{Host, PlaceId};
use super::idle::{Blamer, Idle};
use super::intervals::Intervals;
use super::timeline::Lane;
use crate::analysis::Interval;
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
        let blocked = Intervals::of_sorted(host.blocks.iter().map(|block| block.time));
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
    pub fn step(&mut self, span: Interval, lane: Interval) {
        self.blamer
            .forget_before(self.steps.last().map_or(span.start, |before| before.start_ms + self.origin_ms));
        let mut step = Step { step: self.steps.len() as u64, start_ms: span.start, ..Step::default() };
        self.host_lane(&mut step, span);
        self.device_lane(&mut step, lane);
        (step.gpu_begin_ms, step.gpu_span_ms) = (lane.end - step.gpu_busy_ms, step.gpu_busy_ms);
        step.load.queued_ms = step.start_ms;
        step.tidy(self.origin_ms);
        self.steps.push(step);
    }

    fn host_lane(&mut self, step: &mut Step, span: Interval) {
        let mut lane = Lane::new(&mut self.timeline, step.step, span, self.origin_ms);
        let mut moment = span.start;
        while moment < span.end {
            let (activity, total, until) = match (self.host.loader.at(moment), self.blocked.at(moment)) {
                ((true, until), _) => (Activity::LoaderWait, &mut step.loader_wait_ms, until),
                ((_, a), (true, b)) => (Activity::DeviceWait, &mut step.gpu_wait_ms, a.min(b)),
                ((_, a), (_, b)) => (Activity::Host, &mut step.other_ms, a.min(b)),
            };
            let ms = until.min(span.end) - moment;
            moment = until;
            *total += ms;
            lane.add(activity, ms);
        }
        lane.flush();
    }

    fn device_lane(&mut self, step: &mut Step, whole: Interval) {
        let mut lane = Lane::new(&mut self.timeline, step.step, whole, self.origin_ms);
        let Interval { start: mut moment, end } = whole;
        while moment < end {
            let (is_busy, until) = match self.work {
                [] => {
                    let (is_loading, until) = self.host.loader.at(moment);
                    (!is_loading, until)
                }
                _ => self.busy.at(moment),
            };
            let (gap, until) = (Interval { start: moment, end: until }, until.min(end));
            if is_busy {
                step.gpu_busy_ms += until - moment;
                lane.add(Activity::Busy, until - moment);
                moment = until;
                continue;
            }
            let next = self.work.get(self.work.partition_point(|work| work.start < gap.end));
            let launch = next.and_then(|work| self.host.launch_of(work));
            while moment < until {
                let Idle { time, cause, place } = self.blamer.blame(moment, until, gap, launch);
                if cause == Cause::Loader {
                    step.gpu_starved_ms += time.ms();
                } else {
                    step.gpu_idle_ms += time.ms();
                }
                *self.idle_ms.entry((cause, place)).or_default() += time.ms();
                lane.add(Activity::Idle(cause), time.ms());
                moment = time.end;
            }
        }
        lane.flush();
    }
}
