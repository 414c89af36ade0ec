//! Several trainers on one machine, against what arithmetic says of them.

use crate::scheduler::Policy;
use crate::scheduler::simulate::{Cost, Scenario, simulate_trainers};

/// The time in which each trainer does a step, with inline loading on two cores.
fn step_ms(trainers: usize, device_threads: f64, cost: Cost) -> f64 {
    let scenario = Scenario {
        policy: Policy { workers: 0, prefetch_factor: 2, in_order: true },
        persistent_workers: true,
        steps_in_flight: 1,
        batches_per_epoch: 50,
        first_batch: 0,
        first_step: 0,
        interludes: Default::default(),
        steps: 50,
        worker_start_ms: 0.0,
        host_ms: 0.0,
        cores: 2.0,
        device_threads,
    };
    let runs = simulate_trainers(&scenario, trainers, |_, _| cost);
    (runs[trainers - 1][49].device_end_ms / 50.0).round()
}

#[test]
fn trainers_share_the_gpu_and_the_cores_but_not_their_waiting() {
    let training = Cost { device_ms: 10.0, ..Cost::default() };
    assert_eq!([1, 2, 4].map(|trainers| step_ms(trainers, 0.0, training)), [10.0, 20.0, 40.0]);
    assert_eq!([1, 2, 4].map(|trainers| step_ms(trainers, 1.0, training)), [10.0, 10.0, 20.0]);
    assert_eq!(step_ms(4, 0.0, Cost { work_ms: 10.0, ..Cost::default() }), 20.0);
    assert_eq!(step_ms(4, 0.0, Cost { wait_ms: 10.0, ..Cost::default() }), 10.0);
}
