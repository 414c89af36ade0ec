//! A span that computes is stretched while more threads run than there are cores. This undoes
//! that, by the same even sharing with which the simulator stretches it again.

use super::step::Step;
use crate::scheduler::simulate::core_share;

/// Long enough for one thread to have handed its core to the next.
const JUST_BEFORE_MS: f64 = 0.2;
/// A step that was alone on its cores for this share of its time did not queue for them.
const UNSHARED: f64 = 0.95;

pub struct Contention {
    changes: Vec<Moment>,
    device_computes: bool,
    /// What a quick one of the device's steps took. They all do the same work.
    quick_step_ms: f64,
}

/// When the number of threads changed.
struct Moment {
    at_ms: f64,
    /// Until then, and how fast they grow from then on.
    sums_ms: Sums,
    rates: Sums,
}

/// Those of `alone_ms`, `core_ms` and `spare_ms`.
#[derive(Clone, Copy, Default)]
struct Sums {
    alone: f64,
    on_cores: f64,
    spare: f64,
}

impl Moment {
    fn sums_at(&self, at_ms: f64) -> Sums {
        let Self { sums_ms, rates, .. } = self;
        let ms = at_ms - self.at_ms;
        Sums {
            alone: sums_ms.alone + ms * rates.alone,
            on_cores: sums_ms.on_cores + ms * rates.on_cores,
            spare: sums_ms.spare + ms * rates.spare,
        }
    }
}

impl Contention {
    pub fn of(steps: &[&Step], cores: f64, device_threads: f64) -> Self {
        let mut edges = Vec::new();
        for step in steps {
            edges.extend([(step.gpu_begin_ms, device_threads), (step.gpu_end_ms(), -device_threads)]);
            edges.extend([(step.hand_over().start, 1.0), (step.hand_over().end, -1.0)]);
            for span in step.load.spans.iter().filter(|span| span.stage.computes()) {
                edges.extend([(span.start_ms, 1.0), (span.end_ms, -1.0)]);
            }
        }
        tiny_sort::stable::sort_by(&mut edges, |a, b| a.0.total_cmp(&b.0));
        let (mut changes, mut threads) = (Vec::<Moment>::with_capacity(edges.len()), 0.0);
        for (at_ms, more) in edges {
            let sums_ms = changes.last().map_or(Sums::default(), |before| before.sums_at(at_ms));
            threads += more;
            let spare = if threads + 0.5 < cores { 1.0 } else { 0.0 };
            let rates = Sums { alone: core_share(cores, threads), on_cores: threads.min(cores), spare };
            changes.push(Moment { at_ms, sums_ms, rates });
        }
        let most_samples = steps.iter().map(|step| step.samples).max();
        let whole = steps.iter().filter(|step| Some(step.samples) == most_samples);
        let mut spans_ms = Vec::from_iter(whole.map(|step| step.gpu_span_ms));
        tiny_sort::unstable::sort_by(&mut spans_ms, f64::total_cmp);
        let quick_step_ms = spans_ms.get(spans_ms.len() / 4).copied().filter(|&ms| ms > 0.0);
        Self {
            changes,
            device_computes: device_threads > 0.0,
            quick_step_ms: quick_step_ms.unwrap_or(f64::MAX),
        }
    }

    /// How long one thread that ran throughout was on a core.
    pub fn alone_ms(&self, start_ms: f64, end_ms: f64) -> f64 {
        (self.sums_at(end_ms).alone - self.sums_at(start_ms).alone).max(0.0)
    }

    /// The same for all threads together.
    pub fn core_ms(&self, start_ms: f64, end_ms: f64) -> f64 {
        self.sums_at(end_ms).on_cores - self.sums_at(start_ms).on_cores
    }

    /// How long a core was free.
    pub fn spare_ms(&self, start_ms: f64, end_ms: f64) -> f64 {
        (self.sums_at(end_ms).spare - self.sums_at(start_ms).spare).max(0.0)
    }

    /// Whether a thread that ran again at this moment may first have had to queue for a core.
    pub fn were_cores_full(&self, at_ms: f64) -> bool {
        let before =
            &self.changes[..self.changes.partition_point(|change| change.at_ms < at_ms - JUST_BEFORE_MS)];
        before.last().is_some_and(|before| before.rates.spare == 0.0)
    }

    fn sums_at(&self, at_ms: f64) -> Sums {
        let before = &self.changes[..self.changes.partition_point(|change| change.at_ms <= at_ms)];
        before.last().map_or(Sums::default(), |before| before.sums_at(at_ms))
    }

    /// The share of a core that the trainer had while it handed the step over.
    pub fn trainers_share(&self, step: &Step) -> f64 {
        let hand_over = step.hand_over();
        if hand_over.ms() > 0.0 {
            self.alone_ms(hand_over.start, hand_over.end) / hand_over.ms()
        } else {
            1.0
        }
    }

    pub fn device_ms(&self, step: &Step) -> f64 {
        if !self.device_computes {
            return step.gpu_span_ms;
        }
        // A short step is not shared evenly: it runs at once, or queues for a whole time slice.
        let alone_ms = self.alone_ms(step.gpu_begin_ms, step.gpu_end_ms());
        if alone_ms < UNSHARED * step.gpu_span_ms { alone_ms.min(self.quick_step_ms) } else { alone_ms }
    }
}
