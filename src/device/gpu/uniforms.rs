//! The structs that host and shaders share. They mirror `shaders/shared/prelude.wgsl`, field by field,
//! and a test compares the layouts.

use bytemuck::{Pod, Zeroable};

/// What the host says about a step, once for each chunk of the batch.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct BatchUniform {
    pub samples: u32,
    pub first_sample: u32,
    pub chunk: u32,
    pub total_samples: u32,
    pub step_number: u32,
    pub dropout_key: u32,
    pub lr: f32,
    pub momentum: f32,
    pub log_momentum: f32,
}

/// What the device keeps from step to step, and reports after each.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Status {
    pub loss: f32,
    pub step_number: u32,
    pub loss_scale: f32,
    pub steps_at_scale: u32,
    pub updates: u32,
    pub overflowed: u32,
    pub skipped: u32,
    pub unscale: f32,
    pub first_correction: f32,
    pub second_correction: f32,
}

pub const STATUS_BYTES: u64 = size_of::<Status>() as u64;
