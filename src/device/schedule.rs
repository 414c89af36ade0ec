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
