//! The learning rate and momentum of each step.

use std::f64::consts::PI;

use super::Rates;
use crate::config::{Optimizer, Schedule};

const ADAM_BETA_1: f64 = 0.9;

// `OneCycleLR`'s defaults.
const RISING_SHARE: f64 = 0.3;
const FIRST_LR_DIVISOR: f64 = 25.0;
const LAST_LR_DIVISOR: f64 = FIRST_LR_DIVISOR * 1e4;
const MOMENTUM_AT_ENDS: f64 = 0.95;
const MOMENTUM_AT_PEAK: f64 = 0.85;

// airbench's.
const TRIANGLE_RISING_SHARE: f64 = 0.23;
const TRIANGLE_FIRST: f64 = 0.2;
const TRIANGLE_LAST: f64 = 0.07;
const LOOKAHEAD_EVERY: u64 = 5;
const LOOKAHEAD_LAST_DECAY_PER_STEP: f64 = 0.95;

/// `step` counts from 0, and `momentum` is the setting, which only SGD uses.
///
/// One cycle is `OneCycleLR(max_lr=lr, total_steps=total_steps)`. Like it, it overrides the momentum
/// of either optimizer, moving it against the learning rate.
pub fn rates(
    schedule: Schedule,
    optimizer: Optimizer,
    lr: f64,
    momentum: f64,
    step: u64,
    total_steps: u64,
) -> Rates {
    let momentum = if optimizer == Optimizer::Adam { ADAM_BETA_1 } else { momentum };
    let (lr, momentum) = match schedule {
        Schedule::Constant => (lr, momentum),
        Schedule::OneCycle => one_cycle(lr, step, total_steps.max(1)),
        Schedule::Triangle => (lr * triangle(step as f64 / total_steps.max(1) as f64), momentum),
    };
    Rates { lr: lr as f32, momentum: momentum as f32, lookahead: 0.0 }
}

/// `Rates::lookahead` for the step that brings a run to `steps_done`, which is the share `done` of it.
pub fn lookahead(steps_done: u64, done: f64) -> f32 {
    let decay = LOOKAHEAD_LAST_DECAY_PER_STEP.powi(LOOKAHEAD_EVERY as i32) * done.min(1.0).powi(3);
    if steps_done.is_multiple_of(LOOKAHEAD_EVERY) || done >= 1.0 { (1.0 - decay) as f32 } else { 0.0 }
}

fn triangle(done: f64) -> f64 {
    if done < TRIANGLE_RISING_SHARE {
        TRIANGLE_FIRST + (1.0 - TRIANGLE_FIRST) * done / TRIANGLE_RISING_SHARE
    } else {
        TRIANGLE_LAST + (1.0 - TRIANGLE_LAST) * (1.0 - done).max(0.0) / (1.0 - TRIANGLE_RISING_SHARE)
    }
}

fn one_cycle(peak_lr: f64, step: u64, total_steps: u64) -> (f64, f64) {
    let (peak, last) = (RISING_SHARE * total_steps as f64 - 1.0, (total_steps - 1) as f64);
    let step = (step as f64).min(last);
    let (end_lr, distance_from_peak) = if step <= peak {
        (peak_lr / FIRST_LR_DIVISOR, 1.0 - step / peak)
    } else {
        (peak_lr / LAST_LR_DIVISOR, (step - peak) / (last - peak))
    };
    let height = (1.0 + (PI * distance_from_peak).cos()) / 2.0;
    (end_lr + (peak_lr - end_lr) * height, MOMENTUM_AT_ENDS + (MOMENTUM_AT_PEAK - MOMENTUM_AT_ENDS) * height)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::device::goldens;

    #[test]
    fn one_cycle_follows_pytorch_however_short_the_run() {
        let runs: BTreeMap<u64, Vec<[f32; 2]>> = goldens::read("schedule");
        assert!(runs.contains_key(&1) && runs.contains_key(&33));
        for (total, expected) in runs {
            for (step, [lr, momentum]) in (0..).zip(expected) {
                let ours = rates(Schedule::OneCycle, Optimizer::Sgd, 0.4, 0.5, step, total);
                let close = (ours.lr / lr - 1.0).abs() < 1e-6 && (ours.momentum - momentum).abs() < 1e-6;
                assert!(close, "step {step} of {total}: {ours:?}, not {lr} and {momentum}");
            }
        }
    }

    #[test]
    fn the_momentum_setting_is_for_sgd_only() {
        let momentum = |optimizer| rates(Schedule::Constant, optimizer, 0.1, 0.5, 7, 10).momentum;
        assert_eq!([Optimizer::Sgd, Optimizer::Adam].map(momentum), [0.5, 0.9]);
    }
}
