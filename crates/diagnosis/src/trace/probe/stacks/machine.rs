//! What the sampled processes say of cores, threads and memory.

use std::collections::BTreeSet;

use super::format::{Process, Stacks};
use super::helpers::waits_for_another;
use crate::analysis::{Interval, ratio};
use crate::sampled::{Machine, Pool};
use crate::trace::probe::events::About;
use crate::trace::read::without_paths;

/// Allocators take memory in steps, so less growth than this says nothing.
const LEAST_GROWTH_BYTES: f64 = 32e6;
/// Growth is steady if each later quarter of the time has this share of it, where an even share is a third.
const STEADY_SHARE: f64 = 0.15;

pub fn of(stacks: &Stacks, about: &About, training: Option<usize>, window: Interval) -> Machine {
    let is_a_worker = |process: &&Process| process.loader.is_some() && process.loader == training;
    let workers = Vec::from_iter(stacks.processes.iter().filter(is_a_worker));
    let cpus = BTreeSet::from_iter(workers.iter().flat_map(|worker| &worker.cpus));
    let (mut queued_ms, mut busy_ms) = (0.0, 0.0);
    for worker in &workers {
        queued_ms += worker.growth(|usage| usage.queued, window).map_or(0.0, |(seconds, _)| 1e3 * seconds);
        let timed = worker.threads[0].iter().filter(|sample| window.contains(sample.at_ms));
        busy_ms += timed.filter(|it| !waits_for_another(stacks, it)).map(|it| it.ms).sum::<f64>();
    }
    // Workers that are started for each epoch are many more than run at a time.
    let at_a_time = training.map_or(0, |index| about.loaders[index].num_workers);
    let pools =
        [largest_pool(&stacks.processes[0], 1), workers.iter().find_map(|it| largest_pool(it, at_a_time))];
    let growing = stacks.processes.iter().filter_map(|process| memory_bytes_per_s(process, window));
    Machine {
        cores: (about.granted_cores.unwrap_or(0.0).max(about.cores) / about.local_ranks.max(1) as f64)
            .max(1.0),
        pool: pools.into_iter().flatten().max_by_key(|pool| pool.threads.saturating_mul(pool.processes)),
        worker_cpus: (!cpus.is_empty()).then_some(cpus.len()),
        workers_queued_share: ratio(queued_ms, busy_ms).clamp(0.0, 1.0),
        shared_memory_bytes: about.shared_memory_bytes,
        seen_batch_bytes: about.seen_batch_bytes,
        memory_bytes_per_s: growing.reduce(|sum, each| sum + each),
    }
}

/// Of equal ones the last by name is taken, which is the least likely to be idle: BLAS comes with any NumPy.
fn largest_pool(process: &Process, processes: usize) -> Option<Pool> {
    let (library, &threads) = process.pools.iter().max_by_key(|(_, threads)| **threads)?;
    Some(Pool { library: without_paths(library), threads: threads.min(1 << 16) as usize, processes })
}

fn memory_bytes_per_s(process: &Process, window: Interval) -> Option<f64> {
    // The least of each quarter is taken, since a batch or a checkpoint comes and goes.
    let mut floors = Vec::new();
    for quarter in window.split(4) {
        let within = process.usage.iter().filter(|usage| quarter.contains(1e3 * usage.at));
        floors.push(within.filter_map(|usage| usage.memory_bytes).reduce(f64::min)?);
    }
    let grown = floors[3] - floors[0];
    let is_steady = floors.windows(2).all(|pair| pair[1] - pair[0] >= STEADY_SHARE * grown);
    (grown >= LEAST_GROWTH_BYTES && is_steady).then(|| grown / (0.75 * window.ms() / 1e3))
}
