//! What is held of a trace: its events sorted by what they are, at 24 bytes each.

use std::collections::BTreeMap;

use memchr::memmem::find;
use serde_json::Value;

use super::event::{Event, Scalar};
use super::limits;
use super::names::Names;
use crate::analysis::Interval;
use crate::error::{Error, Result};

/// A call of the runtime that neither launches nor waits matters only if it takes this long.
const SLOW_CALL_MS: f64 = 0.1;
/// A collective that is over sooner on the host was only being launched.
const WAITING_COLLECTIVE_MS: f64 = 1.0;
/// Three hundred years, in microseconds. Later times are damage.
const LATEST_US: f64 = 1e16;
const YEAR_2001_S: f64 = 1e9;

/// In milliseconds since the first event that was read.
#[derive(Clone, Copy, Debug)]
pub struct Slice<Name = u32> {
    pub start: f64,
    pub end: f64,
    pub name: Name,
    /// 0 is none.
    pub correlation: u32,
}

/// What the GPU does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    Compute,
    Collective,
    Upload { pageable: bool },
    Download { pageable: bool },
}

/// Each list is in order of time once the trace has been read.
#[derive(Default)]
pub struct Thread {
    pub steps: Vec<Slice>,
    pub loader: Vec<Slice>,
    pub optimizer: Vec<Slice>,
    /// Only those that no other operator called.
    pub operators: Vec<Slice>,
    /// Of the GPU's runtime.
    pub calls: Vec<Slice>,
    pub collectives: Vec<Slice>,
    pub annotations: Vec<Slice>,
    /// Only the user's own Python functions.
    pub frames: Vec<Slice>,
}

#[derive(Default)]
pub struct Contents {
    pub headers: BTreeMap<String, Value>,
    pub names: Names,
    /// By process and thread, and by the GPU's number.
    pub threads: BTreeMap<[i64; 2], Thread>,
    pub devices: BTreeMap<i64, Vec<Slice<Work>>>,
    /// The JSON of our own export's and the probe's events, one after another.
    pub own_events: Vec<u8>,
    pub damaged_events: usize,
    pub is_cut: bool,
    /// Whether the GPU's events began after the host's last, as they do from kineto.
    pub host_came_first: bool,
    /// The maker's word for a device whose work is in events that are not read, such as MTIA.
    pub unread_device: Option<&'static str>,
    origin_us: Option<f64>,
    held: usize,
}

fn has(name: &[u8], part: &str) -> bool {
    name.windows(part.len()).any(|window| window == part.as_bytes())
}

impl Contents {
    pub(super) fn add(&mut self, event: &Event) {
        let (Some(Scalar(ts)), Some(Scalar(dur)), b"X") = (event.ts, event.dur, &event.ph.0[..]) else {
            return;
        };
        if !(ts.abs() < LATEST_US && (0.0..LATEST_US).contains(&dur)) {
            self.damaged_events += 1;
            return;
        }
        let start = (ts - *self.origin_us.get_or_insert(ts)) / 1e3;
        let correlation = event.args.correlation.map_or(0, |number| number.0 as u64 as u32);
        let slice = Slice { start, end: start + dur / 1e3, name: 0, correlation };
        let name = &event.name.0[..];
        match &event.cat.0[..] {
            b"kernel" | b"Kernel" | b"gpu_memcpy" | b"Memcpy" | b"gpu_memset" | b"Memset" => {
                self.host_came_first |= self.devices.is_empty();
                let work = Slice { name: Work::of(name), start, end: slice.end, correlation };
                push(self.devices.entry(event.pid.0 as i64).or_default(), work);
                self.held += 1;
            }
            b"mtia_ccp_events" | b"mtia_runtime" => self.unread_device = Some("MTIA"),
            b"hpu_op" => self.unread_device = Some("HPU"),
            b"loaderlab" => self.own_events.extend(event.json),
            b"" if self.headers.get("otherData").is_some_and(|it| it.get("config").is_some()) => {
                self.own_events.extend(event.json);
            }
            b"python_function" if name.starts_with(b"<built-in") || name.starts_with(b"nn.Module") => {}
            b"python_function" => match self.names.own_frame(name) {
                0 => {}
                name => self.hold(event, Slice { name, ..slice }, |thread| &mut thread.frames),
            },
            b"" | b"cpu_op" | b"Operator" | b"user_annotation" => self.add_host(event, slice),
            category
                if category == b"Runtime"
                    || category.ends_with(b"_runtime")
                    || category.ends_with(b"_driver") =>
            {
                let matters = ["Launch", "Memcpy", "Memset", "Synchronize", "Enqueue", "urEventWait"];
                if slice.end - start >= SLOW_CALL_MS || matters.iter().any(|part| has(name, part)) {
                    let name = self.names.of(name);
                    self.hold(event, Slice { name, ..slice }, |thread| &mut thread.calls);
                }
            }
            _ => {}
        }
    }

    fn add_host(&mut self, event: &Event, slice: Slice) {
        self.host_came_first = false;
        let name = &event.name.0[..];
        if name.starts_with(b"ProfilerStep#") {
            return self.hold(event, slice, |thread| &mut thread.steps);
        }
        let begins = |opening: &str| name.starts_with(opening.as_bytes());
        if begins("aten::") || has(name, "::") && !begins("c10d::") || find(name, b"Backward").is_some() {
            return self.add_operator(event, slice);
        }
        let slice = Slice { name: self.names.of(name), ..slice };
        if begins("enumerate(DataLoader)#") {
            self.hold(event, slice, |thread| &mut thread.loader);
        } else if ["gloo:", "nccl:", "c10d::"].into_iter().any(begins)
            && slice.end - slice.start >= WAITING_COLLECTIVE_MS
        {
            self.hold(event, slice, |thread| &mut thread.collectives);
        } else {
            self.hold(event, slice, |thread| &mut thread.annotations);
        }
        if begins("Optimizer.step#") {
            self.hold(event, slice, |thread| &mut thread.optimizer);
        }
    }

    /// Callers are written just before or just after what they call, so most inner operators are never held.
    fn add_operator(&mut self, event: &Event, slice: Slice) {
        let thread = self.threads.entry([event.pid.0 as i64, event.tid.0 as i64]).or_default();
        if thread.operators.last().is_some_and(|last| last.contains(&slice)) {
            return;
        }
        while thread.operators.pop_if(|last| slice.contains(last)).is_some() {
            self.held -= 1;
        }
        let name = self.names.of(&event.name.0);
        self.hold(event, Slice { name, ..slice }, |thread| &mut thread.operators);
        if !event.args.call_stack.0.is_empty() {
            match self.names.own_frame(&event.args.call_stack.0) {
                0 => {}
                name => self.hold(event, Slice { name, ..slice }, |thread| &mut thread.frames),
            }
        }
    }

    fn hold(&mut self, event: &Event, slice: Slice, list: fn(&mut Thread) -> &mut Vec<Slice>) {
        push(list(self.threads.entry([event.pid.0 as i64, event.tid.0 as i64]).or_default()), slice);
        self.held += 1;
    }

    pub(super) fn check_limits(&self) -> Result<()> {
        let threads = self.threads.len() + self.devices.len();
        if self.held > limits::EVENTS
            || threads > limits::THREADS
            || self.own_events.len() > limits::OWN_EVENT_BYTES
        {
            return Err(Error::file(t!(
                trace_too_many_events,
                events = limits::EVENTS,
                threads = limits::THREADS
            )));
        }
        Ok(())
    }

    pub(super) fn finish(&mut self) {
        for work in self.devices.values_mut() {
            sort(work);
        }
        for thread in self.threads.values_mut() {
            let Thread { steps, loader, optimizer, operators, calls, collectives, annotations, frames } =
                thread;
            for list in [steps, loader, optimizer, operators, collectives] {
                sort(list);
                list.dedup_by(|inner, outer| outer.contains(inner));
            }
            for list in [calls, annotations, frames] {
                sort(list);
            }
        }
    }

    /// When the trace began, in seconds since 1970. Some releases count from the machine's start, which is no use.
    pub fn began_s(&self) -> Option<f64> {
        let base_ns = self.headers.get("baseTimeNanoseconds").and_then(Value::as_f64).unwrap_or(0.0);
        let seconds = base_ns / 1e9 + self.origin_us? / 1e6;
        (seconds > YEAR_2001_S).then_some(seconds.round())
    }

    /// The events of our own, in the form that their reader wants. What does not fit it is passed over.
    pub fn own_events<T: serde::de::DeserializeOwned>(&self) -> impl Iterator<Item = T> {
        let values = serde_json::Deserializer::from_slice(&self.own_events).into_iter::<Value>();
        values.map_while(Result::ok).filter_map(|value| serde_json::from_value(value).ok())
    }
}

/// Doubling would waste half of a large list.
fn push<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(4.max(list.len() / 4));
    }
    list.push(item);
}

/// A caller comes before what it calls.
fn sort<Name>(slices: &mut [Slice<Name>]) {
    slices.sort_unstable_by(|a, b| a.start.total_cmp(&b.start).then(b.end.total_cmp(&a.end)));
}

impl<Name> Slice<Name> {
    pub fn interval(&self) -> Interval {
        Interval { start: self.start, end: self.end }
    }

    fn contains(&self, other: &Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

impl Work {
    fn of(name: &[u8]) -> Self {
        let opening = &name[..name.len().min(48)];
        match opening.strip_prefix(b"Memcpy ") {
            // XPU has its own words, in which M is the host's ordinary memory.
            Some(copy)
                if copy.starts_with(b"HtoD") || copy.starts_with(b"H2D") || copy.starts_with(b"M2D") =>
            {
                Self::Upload { pageable: has(copy, "Pageable") || copy.starts_with(b"M2D") }
            }
            Some(copy)
                if copy.starts_with(b"DtoH") || copy.starts_with(b"D2H") || copy.starts_with(b"D2M") =>
            {
                Self::Download { pageable: has(copy, "Pageable") || copy.starts_with(b"D2M") }
            }
            _ if has(opening, "nccl") || has(opening, "rccl") => Self::Collective,
            _ => Self::Compute,
        }
    }
}
