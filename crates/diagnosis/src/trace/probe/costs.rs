//! What a recorded batch costs: part by part, and in being handed from one process to another.

use std::collections::BTreeMap;

use super::batches::Batch;
use super::events::Loading;
use crate::analysis::{Load, ProcessCosts, Span, Stage, median};
use crate::evidence::LoadPart;
use crate::trace::read::without_paths;

/// A loop that computes for less of its time than this is waiting for something else, such as a GPU.
const COMPUTING: f64 = 0.35;
/// A batch that was loaded this long before it was asked for had surely been sent.
const SENT_MS: f64 = 5.0;
/// Less would be given as 0.00 ms.
const LEAST_PART_MS: f64 = 0.005;

/// `cores_are_full` matters where the system does not tell the time in the queue for a core from other waiting.
pub fn waiting_ms(load: &Loading, cores_are_full: bool) -> f64 {
    let spent = load.spent();
    let off_core_ms = (spent.wall_ms - spent.thread_ms).max(0.0);
    (off_core_ms - spent.queued_ms.unwrap_or(if cores_are_full { off_core_ms } else { 0.0 })).max(0.0)
}

/// A batch's samples go through the stages one by one. Here each stage's times are put together.
pub fn spans(load: &Loading, cores_are_full: bool) -> Load {
    let (mut start_ms, mut left_ms) = (load.from.ms(), load.spent().wall_ms);
    let stages = [
        (Stage::Reading, waiting_ms(load, cores_are_full)),
        (Stage::Decoding, load.part_ms("decode")),
        (Stage::Transforming, load.part_ms("transform")),
        (Stage::Collating, load.part_ms("collate")),
        (Stage::Computing, f64::INFINITY),
    ];
    let span = |(stage, ms): (Stage, f64)| {
        let ms = ms.clamp(0.0, left_ms);
        (start_ms, left_ms) = (start_ms + ms, left_ms - ms);
        (ms > 0.0).then_some(Span { stage, start_ms: start_ms - ms, end_ms: start_ms })
    };
    Load {
        queued_ms: 0.0,
        spans: stages.into_iter().filter_map(span).collect(),
        cpu_ms: Some(load.spent().thread_ms),
    }
}

/// `with_workers` are the job's own batches, or those of the probe's trial.
pub fn process_costs(
    own: &[Batch],
    with_workers: &[Batch],
    workers: usize,
    shutdown_ms: f64,
) -> Option<ProcessCosts> {
    let settled = with_workers.get(workers.min(with_workers.len() / 2)..).filter(|it| !it.is_empty())?;
    let receive_ms = median(settled.iter().filter_map(|it| Some(it.next.from?.until(it.next.to?).thread_ms)));
    let latency_ms = |batch: &Batch| {
        let queued_ms = batch.next.from.zip(batch.next.to).and_then(|(from, to)| from.until(to).queued_ms);
        batch.next.time().end - batch.next.time().start.max(batch.load.to.ms()) - queued_ms.unwrap_or(0.0)
    };
    let was_sent = |batch: &&Batch| batch.next.time().start > batch.load.to.ms() + SENT_MS;
    let enough_were = settled.iter().filter(was_sent).count() >= 4;
    let latency_ms = median(settled.iter().filter(|it| was_sent(it) || !enough_were).map(latency_ms));

    // Whatever else a worker's process computes between two batches goes on sending them.
    let mut latest = BTreeMap::new();
    let sending = settled.iter().filter_map(|batch| {
        let before: &Loading = latest.insert((batch.epoch, batch.load.worker), batch.load)?;
        Some(before.from.until(batch.load.from).process_ms - before.spent().thread_ms)
    });
    let collating_ms = |batches: &[Batch]| median(batches.iter().map(|batch| batch.load.part_ms("collate")));
    let into_shared_memory_ms =
        if std::ptr::eq(own, with_workers) { 0.0 } else { collating_ms(settled) - collating_ms(own) };

    let firsts = Vec::from_iter(with_workers.iter().filter(|batch| batch.index == 0));
    let starting_ms = firsts.iter().map(|it| it.load.from.ms() - it.epoch_began_ms + it.other_wait_ms());
    // Only the first start is a persistent worker's.
    let starts = Vec::from_iter(starting_ms);
    let start_ms = median(starts.iter().copied().filter(|&ms| 4.0 * ms >= starts[0])) + shutdown_ms;
    Some(ProcessCosts {
        send_ms: median(sending).max(0.0) + into_shared_memory_ms.max(0.0),
        receive_ms,
        receive_wait_ms: (latency_ms - receive_ms).max(0.0),
        saved_in_process_ms: 0.0,
        start_ms: start_ms.max(0.0) / workers.max(1) as f64,
        loop_threads: 0.0,
        most_workers: None,
    })
}

/// A worker collates into shared memory, and its caches are cold.
pub fn saved_in_process_ms(with_workers: &[Batch], without: &[Batch]) -> f64 {
    let computing_ms = |batches: &[Batch]| median(batches.iter().map(|it| it.load.spent().thread_ms));
    if without.len() < 4 { 0.0 } else { (computing_ms(with_workers) - computing_ms(without)).max(0.0) }
}

pub fn loop_threads(batches: &[Batch], cores: f64) -> f64 {
    let spent = || batches.iter().skip(batches.len() / 4).filter_map(|batch| batch.spent);
    let unqueued_ms: f64 = spent().map(|it| it.wall_ms - it.queued_ms.unwrap_or(0.0)).sum();
    match spent().map(|it| it.process_ms).sum::<f64>() / unqueued_ms {
        threads if threads >= COMPUTING => threads.min(cores),
        _ => 0.0,
    }
}

/// Means, in the order in which a batch meets them. Time in the queue for a core is taken out of each in proportion.
/// `storage_share` of the waiting was seen to be for files.
pub fn parts(
    batches: &[Batch],
    processes: Option<ProcessCosts>,
    cores_are_full: bool,
    storage_share: f64,
) -> Vec<LoadPart> {
    let mean = |ms: &dyn Fn(&Loading) -> f64| {
        batches.iter().map(|it| ms(it.load)).sum::<f64>() / batches.len() as f64
    };
    let (waiting_ms, computing_ms) =
        (mean(&|load| waiting_ms(load, cores_are_full)), mean(&|load| load.spent().thread_ms));
    let unqueued = ((waiting_ms + computing_ms) / mean(&|load| load.spent().wall_ms)).min(1.0);
    let mut named = BTreeMap::<&str, f64>::new();
    for (name, seconds) in batches.iter().flat_map(|batch| &batch.load.parts) {
        *named.entry(name).or_default() += 1e3 * seconds * unqueued / batches.len() as f64;
    }
    // Opening a file is where a data set waits, if it has files.
    let opening_ms = named.remove("open").unwrap_or(0.0);
    let rest_ms =
        (waiting_ms + computing_ms - waiting_ms.max(opening_ms) - named.values().sum::<f64>()).max(0.0);
    let collating_ms = named.remove("collate").unwrap_or(0.0);

    let mut parts = Vec::new();
    let mut add = |name, ms, stage| {
        if ms >= LEAST_PART_MS {
            parts.push(LoadPart { name, ms, stage });
        }
    };
    add(sentence!(part_storage), storage_share * waiting_ms, Some(Stage::Reading));
    add(sentence!(part_waiting), (1.0 - storage_share) * waiting_ms, None);
    add(sentence!(part_opening), opening_ms - waiting_ms, None);
    for (name, ms) in named {
        match name.strip_prefix("transform ") {
            Some(transform) => add(without_paths(transform).into(), ms, Some(Stage::Transforming)),
            None => add(Stage::Decoding.label(), ms, Some(Stage::Decoding)),
        }
    }
    add(Stage::Computing.label(), rest_ms, Some(Stage::Computing));
    add(Stage::Collating.label(), collating_ms, Some(Stage::Collating));
    add(sentence!(part_handing_over), processes.unwrap_or_default().handing_over_ms(), None);
    add(sentence!(part_pinning), mean(&|load| 1e3 * load.pin.unwrap_or(0.0)), None);
    parts
}
