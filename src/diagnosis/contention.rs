//! A span that computes is stretched while more threads run than there are cores. This undoes
//! that, by the same even sharing with which the simulator stretches it again.

use super::step::Step;
use crate::scheduler::simulate::core_share;

pub struct Contention {
    /// From each moment on: a thread's time on a core until then, and its share of a core from then.
    changes: Vec<(f64, f64, f64)>,
    device_computes: bool,
}

impl Contention {
    pub fn of(steps: &[&Step], cores: f64, device_threads: f64) -> Self {
        let mut edges = Vec::new();
        for step in steps {
            edges.extend([(step.gpu_begin_ms, device_threads), (step.gpu_end_ms(), -device_threads)]);
            for span in step.load.spans.iter().filter(|span| span.stage.computes()) {
                edges.extend([(span.start_ms, 1.0), (span.end_ms, -1.0)]);
            }
        }
        tiny_sort::stable::sort_by(&mut edges, |a, b| a.0.total_cmp(&b.0));
        let (mut changes, mut threads) = (Vec::<(f64, f64, f64)>::with_capacity(edges.len()), 0.0);
        for (at_ms, more) in edges {
            let served_ms =
                changes.last().map_or(0.0, |(since, served, share)| served + (at_ms - since) * share);
            threads += more;
            changes.push((at_ms, served_ms, core_share(cores, threads)));
        }
        Self { changes, device_computes: device_threads > 0.0 }
    }

    pub fn alone_ms(&self, start_ms: f64, end_ms: f64) -> f64 {
        let served_ms = |at_ms: f64| {
            let before = &self.changes[..self.changes.partition_point(|change| change.0 <= at_ms)];
            before.last().map_or(0.0, |(since, served, share)| served + (at_ms - since) * share)
        };
        (served_ms(end_ms) - served_ms(start_ms)).max(0.0)
    }

    pub fn device_ms(&self, step: &Step) -> f64 {
        if self.device_computes {
            self.alone_ms(step.gpu_begin_ms, step.gpu_end_ms())
        } else {
            step.gpu_span_ms
        }
    }
}
