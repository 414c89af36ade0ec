//! Where a trace's steps are, on the host.

use crate::analysis::Interval;
use crate::trace::read::{Contents, Slice, Thread};

/// Operators that only move or inspect data. Any other, after a batch, means that a model has run on it.
const BOOKKEEPING: &str = "to copy_ empty random_ randperm item detach detach_ lift_fresh set_ pin_memory is_pinned \
    select slice view reshape scalar_tensor zeros ne sum add record_stream";

/// What the steps were told by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marks {
    Profiler,
    /// With the number of batches that were only evaluated, and are in no step.
    Batches {
        evaluated: usize,
    },
    Optimizer,
    None,
}

pub struct Loop<'a> {
    pub thread: &'a Thread,
    pub marks: Marks,
    /// Disjoint, and in order.
    pub steps: Vec<Interval>,
}

impl<'a> Loop<'a> {
    /// `nothing` stands in for the thread of a trace that has only the GPU's events.
    pub fn of(contents: &'a Contents, nothing: &'a Thread) -> Self {
        let size = |it: &&Thread| (it.steps.len(), it.optimizer.len(), it.loader.len(), it.operators.len());
        let thread = contents.threads.values().max_by_key(size).unwrap_or(nothing);
        let (marks, mut steps) = match thread {
            Thread { steps, .. } if !steps.is_empty() => {
                (Marks::Profiler, Vec::from_iter(steps.iter().map(Slice::interval)))
            }
            Thread { loader, .. } if !loader.is_empty() => by_batches(contents, thread),
            Thread { optimizer, .. } if !optimizer.is_empty() => (Marks::Optimizer, by_optimizer(thread)),
            _ => (Marks::None, Vec::from_iter(whole(contents))),
        };
        let mut free = f64::NEG_INFINITY;
        for step in &mut steps {
            *step = Interval { start: step.start.max(free), end: step.end.max(free) };
            free = step.end;
        }
        Self { thread, marks, steps }
    }
}

pub fn is_backward(contents: &Contents, operator: &Slice) -> bool {
    contents
        .names
        .text(operator.name)
        .is_some_and(|name| name.starts_with("autograd::") || name.contains("Backward"))
}

fn whole(contents: &Contents) -> Option<Interval> {
    let host = contents.threads.values().flat_map(|thread| thread.operators.iter().chain(&thread.calls));
    let all = host.map(Slice::interval).chain(contents.devices.values().flatten().map(Slice::interval));
    all.reduce(|a, b| Interval { start: a.start.min(b.start), end: a.end.max(b.end) })
}

/// Of several optimizers, as a GAN has, the last to take its first step ends each step.
fn by_optimizer(thread: &Thread) -> Vec<Interval> {
    let mut seen = std::collections::BTreeSet::new();
    let last = thread.optimizer.iter().filter(|slice| seen.insert(slice.name)).last().map(|slice| slice.name);
    let firsts = thread.operators.first().into_iter().chain(thread.optimizer.first());
    let mut start = firsts.fold(f64::INFINITY, |start, first| start.min(first.start));
    let ends = thread.optimizer.iter().filter(|slice| Some(slice.name) == last);
    ends.map(|slice| Interval { start: std::mem::replace(&mut start, slice.end), end: slice.end }).collect()
}

/// A step runs from asking for its first batch until asking for the next after an optimizer's step. So it holds all
/// the batches whose gradients are accumulated, and both optimizers of a GAN.
fn by_batches(contents: &Contents, thread: &Thread) -> (Marks, Vec<Interval>) {
    let operators = contents.threads.values().flat_map(|thread| &thread.operators);
    let mut backward = Vec::from_iter(operators.filter(|it| is_backward(contents, it)).map(|it| it.start));
    backward.sort_unstable_by(f64::total_cmp);
    let computes = |operator: &&Slice| {
        let name = contents.names.text(operator.name).unwrap_or_default().trim_start_matches("aten::");
        !BOOKKEEPING.split_whitespace().any(|other| other == name)
    };
    let trains = !backward.is_empty() || !thread.optimizer.is_empty();
    let (mut steps, mut start, mut evaluated) = (Vec::new(), None, 0);
    for (index, batch) in thread.loader.iter().enumerate() {
        let next = thread.loader.get(index + 1).map_or(f64::INFINITY, |next| next.start);
        let [updates, operators] = [&thread.optimizer, &thread.operators].map(|slices| {
            let [from, to] = [batch.end, next].map(|moment| slices.partition_point(|it| it.start < moment));
            &slices[from.min(to)..to]
        });
        let learns =
            backward.get(backward.partition_point(|&it| it < batch.end)).is_some_and(|&it| it < next);
        let last_computed = operators.iter().rfind(computes);
        let last =
            if thread.optimizer.is_empty() && (learns || !trains) { last_computed } else { updates.last() };
        let from = *start.get_or_insert(batch.start);
        if let Some(last) = last {
            steps.push(Interval { start: from, end: if next.is_finite() { next } else { last.end } });
            start = None;
        } else if last_computed.is_some() && !learns {
            (start, evaluated) = (None, evaluated + 1);
        }
    }
    if steps.is_empty() {
        (Marks::None, Vec::from_iter(whole(contents).or(thread.loader.first().map(Slice::interval))))
    } else {
        (Marks::Batches { evaluated }, steps)
    }
}
