//! The scheduler's invariants, under any order of events.

use std::collections::VecDeque;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::scheduler::{Policy, Scheduler};

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(512)
    })]

    #[test]
    fn every_batch_is_delivered_once_within_the_prefetch_limit_and_nothing_deadlocks(
        workers in 1..7usize,
        prefetch_factor in 1..5usize,
        in_order: bool,
        batches in 0..60usize,
        choices in prop::collection::vec(0..1000usize, 120),
    ) {
        let mut scheduler = Scheduler::new(Policy { workers, prefetch_factor, in_order }, 0..batches);
        let mut queues = vec![VecDeque::new(); workers];
        let (mut held, mut delivered) = (vec![0; workers], Vec::new());
        // Each batch takes two events, one to load it and one to deliver it.
        for choice in &choices[..2 * batches] {
            while let Some(order) = scheduler.hand_out() {
                prop_assert!(!in_order || order.worker == order.batch % workers);
                queues[order.worker].push_back(order.batch);
                held[order.worker] += 1;
            }
            prop_assert!(held.iter().all(|&held| held <= prefetch_factor));
            let outstanding = (workers * prefetch_factor).min(batches - delivered.len());
            prop_assert_eq!(held.iter().sum::<usize>(), outstanding);

            // The trainer is the last actor. If the chosen one cannot act, the next one does.
            let acted = (0..=workers).map(|offset| (choice + offset) % (workers + 1)).any(|actor| {
                match queues.get_mut(actor) {
                    Some(queue) => queue.pop_front().map(|batch| scheduler.loaded(batch)).is_some(),
                    None => scheduler.deliver().inspect(|turn| {
                        held[turn.worker] -= 1;
                        delivered.push(turn.batch);
                    }).is_some(),
                }
            });
            prop_assert!(acted, "deadlock");
        }
        if !in_order {
            delivered.sort_unstable();
        }
        prop_assert_eq!(delivered, Vec::from_iter(0..batches));
    }
}
