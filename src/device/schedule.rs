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
    let (lr, momentum) = match (schedule, optimizer) {
        (Schedule::Constant, Optimizer::Sgd) => (lr, momentum),
        (Schedule::Constant, Optimizer::Adam) => (lr, ADAM_BETA_1),
        (Schedule::OneCycle, _) => one_cycle(lr, step, total_steps.max(1)),
    };
    Rates { lr: lr as f32, momentum: momentum as f32 }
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
