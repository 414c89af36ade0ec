//! The scheduler in virtual time, against PyTorch 2.16's `DataLoader` as measured with sleeps for
//! loading and training: one step in flight, and means over steps 32 to 95.

use crate::analysis::is_straggler;
use crate::scheduler::Policy;
use crate::scheduler::simulate::{Cost, Moments, Scenario, simulate};

/// `words` are like `num_workers=2 slow_every=7`. A slow batch takes five times as long.
fn run(load_ms: f64, device_ms: f64, words: &str) -> Vec<Moments> {
    let given = |name: &str| words.split(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
    let number = |name, default: usize| given(name).map_or(default, |text| text.parse().unwrap());
    let scenario = Scenario {
        policy: Policy {
            workers: number("num_workers", 4),
            prefetch_factor: number("prefetch_factor", 2),
            in_order: given("in_order") != Some("false"),
        },
        persistent_workers: given("persistent_workers") == Some("true"),
        steps_in_flight: 1,
        batches_per_epoch: number("train_limit", 10_000),
        first_batch: 0,
        first_step: 0,
        interludes: Default::default(),
        steps: 96,
        worker_start_ms: number("worker_start_ms", 0) as f64,
        host_ms: 0.0,
        cores: 2.0,
        device_threads: 0.0,
    };
    simulate(&scenario, |_, batch| Cost {
        wait_ms: if is_straggler(batch, number("slow_every", 0)) { 5.0 * load_ms } else { load_ms },
        work_ms: 0.0,
        device_ms,
    })
}

fn waits(load_ms: f64, device_ms: f64, words: &str) -> Vec<f64> {
    run(load_ms, device_ms, words).iter().map(|step| step.delivered_ms - step.asked_ms).collect()
}

/// The steps from 32 on that wait at all, with their waits.
fn stalls(load_ms: f64, words: &str) -> Vec<(usize, f64)> {
    waits(load_ms, 20.0, words).into_iter().enumerate().skip(32).filter(|&(_, wait)| wait > 0.0).collect()
}

#[test]
fn mean_step_times_match() {
    let table = [
        (80.0, 20.0, "num_workers=0", 100.7, 0.05),
        (80.0, 20.0, "num_workers=1", 80.6, 0.05),
        (80.0, 20.0, "num_workers=2", 40.3, 0.05),
        (80.0, 20.0, "num_workers=4", 20.7, 0.05),
        (80.0, 20.0, "num_workers=8", 20.5, 0.05),
        (80.0, 5.0, "num_workers=4", 20.1, 0.05),
        (40.0, 20.0, "slow_every=7 prefetch_factor=1", 37.2, 0.05),
        (40.0, 20.0, "slow_every=7 prefetch_factor=2", 23.4, 0.05),
        (40.0, 20.0, "slow_every=7 prefetch_factor=8", 20.8, 0.05),
        (40.0, 20.0, "slow_every=8 prefetch_factor=2", 30.1, 0.05),
        (40.0, 20.0, "slow_every=8 prefetch_factor=8", 30.1, 0.05),
        (80.0, 20.0, "slow_every=8", 60.1, 0.05),
        (80.0, 20.0, "slow_every=8 in_order=false", 30.1, 0.15),
    ];
    for (load_ms, device_ms, words, pytorch_ms, tolerance) in table {
        let steps = run(load_ms, device_ms, words);
        let step_ms = (steps[95].device_end_ms - steps[31].device_end_ms) / 64.0;
        assert!((step_ms / pytorch_ms - 1.0).abs() <= tolerance, "{words}: {step_ms} ms, not {pytorch_ms}");
    }
}

#[test]
fn too_few_workers_make_a_sawtooth() {
    assert_eq!(waits(80.0, 20.0, "num_workers=2")[32..], [40.0, 0.0].repeat(32));
    let waits = waits(80.0, 5.0, "num_workers=4");
    assert_eq!(waits[32..92], waits[36..]);
    assert_eq!(waits[32..36].iter().sum::<f64>(), 80.0 - 4.0 * 5.0);
}

#[test]
fn with_enough_workers_only_the_first_step_waits() {
    assert_eq!(waits(80.0, 20.0, "num_workers=4"), [&[80.0][..], &[0.0; 95]].concat());
}

#[test]
fn a_straggler_stalls_its_own_step() {
    let every = |period, wait| {
        Vec::from_iter((32..96).filter(|step| step % period == period - 1).map(|step| (step, wait)))
    };
    assert_eq!(stalls(40.0, "slow_every=7 prefetch_factor=1"), every(7, 120.0));
    assert_eq!(stalls(40.0, "slow_every=7 prefetch_factor=8"), []);
    // Here one worker gets all the slow batches, so prefetching cannot help.
    assert_eq!(stalls(40.0, "slow_every=8 prefetch_factor=8"), every(8, 80.0));
    assert_eq!(stalls(80.0, "slow_every=8"), every(8, 320.0));
}

#[test]
fn each_epoch_begins_with_a_stall_which_persistent_workers_shorten() {
    let stalls = |persistent| {
        let waits =
            waits(80.0, 20.0, &format!("train_limit=12 worker_start_ms=300 persistent_workers={persistent}"));
        Vec::from_iter(waits.into_iter().enumerate().take(48).filter(|&(_, wait)| wait > 0.0))
    };
    assert_eq!(stalls(false), [(0, 380.0), (12, 380.0), (24, 380.0), (36, 380.0)]);
    assert_eq!(stalls(true), [(0, 380.0), (12, 80.0), (24, 80.0), (36, 80.0)]);
}
