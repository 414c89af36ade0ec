//! A short run that measures this machine, so that a lesson's costs can be set as multiples of its step.

use super::workload::Workload;
use crate::config::Config;
use crate::device::{DeviceInfo, DeviceKind};
use crate::diagnosis::{Stage, Step};
use crate::report::{Machine, Report};

/// The factor by which a step's time must have moved for the costs to be out of scale.
const DRIFT: f64 = 1.25;
/// Decoding is timed at this size, and its cost is taken to grow with the area.
pub(super) const PILOT_SIDE: f64 = 256.0;

/// What one short run found out.
pub(super) struct Pilot {
    pub device: DeviceInfo,
    pub is_simulated: bool,
    pub machine: Machine,
    pub train_images: usize,
    pub workload: Workload,
    pub step_ms: f64,
    /// For one image of `PILOT_SIDE`.
    decode_ms: f64,
}

/// Whether the device was notably faster or slower in `run` than in the `pilot` of the same work.
pub(super) fn has_drifted(pilot: &Report, run: &Report) -> bool {
    let work = |it: &Config| {
        (it.model.clone(), it.batch_size, it.device, it.fuse, it.precision, it.threads, it.trainers)
    };
    let factor = Pilot::of(run).step_ms / Pilot::of(pilot).step_ms;
    work(&pilot.config) == work(&run.config) && !(1.0 / DRIFT..=DRIFT).contains(&factor)
}

impl Pilot {
    pub fn of(report: &Report) -> Self {
        let sorted = |of: fn(&Step) -> f64| {
            let mut values: Vec<_> = report.steps.iter().map(of).collect();
            tiny_sort::unstable::sort_by(&mut values, f64::total_cmp);
            values
        };
        let steps_ms = sorted(|step| step.gpu_span_ms);
        let decodes_ms = sorted(|step| step.load.ms(|stage| stage == Stage::Decoding) / step.samples as f64);
        // Early steps are slow while code warms up and clocks rise, so lower figures are nearer the truth.
        let settled = |values: &[f64]| values.get(values.len() / 3).copied().unwrap_or(0.0);
        Self {
            device: report.device.clone(),
            is_simulated: report.config.simulates_gpu(),
            machine: report.machine,
            train_images: report.data.train_total,
            workload: Workload::of(&report.config),
            step_ms: settled(&steps_ms).max(0.05),
            decode_ms: settled(&decodes_ms).max(0.001),
        }
    }

    pub fn shares_cores(&self) -> bool {
        self.device.software || self.device.kind == DeviceKind::Cpu
    }

    pub fn spare_cores(&self) -> usize {
        if self.shares_cores() { self.machine.cores / 4 } else { self.machine.cores.saturating_sub(1) }
    }

    pub fn batch_decode_ms(&self, side: f64, batch_size: usize) -> f64 {
        self.decode_ms * (side / PILOT_SIDE).powi(2) * batch_size as f64
    }

    /// A cost of so many steps, as far as a setting allows.
    pub fn ms_of(&self, steps: f64) -> f64 {
        rounded(steps * self.step_ms).min(600_000.0)
    }

    /// The same, shared among a batch's images.
    pub fn ms_per_image(&self, steps: f64) -> f64 {
        rounded(steps * self.step_ms / self.workload.batch_size as f64).min(10_000.0)
    }
}

/// To a thousandth, so that a link with these settings is readable.
fn rounded(ms: f64) -> f64 {
    (ms * 1e3).round() / 1e3
}
