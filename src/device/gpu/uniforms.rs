//! The structs that host and shaders share. They mirror those in `shaders/shared/prelude.wgsl` and
//! `shaders/naive/`, field by field, and a test compares the layouts.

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
    pub lookahead: f32,
}

/// State that stays on the device between steps, and is read back after each.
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

/// The sizes of one dispatch of a naive kernel. `shaders/naive/forward.wgsl` says what each is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ConvUniform {
    pub in_side: u32,
    pub in_channels: u32,
    pub out_side: u32,
    pub out_channels: u32,
    pub kernel_size: u32,
    pub stride: u32,
    pub padding: u32,
    pub first_column: u32,
    pub columns: u32,
    pub start: u32,
    pub end: u32,
    pub accumulate: u32,
}

pub const STATUS_BYTES: u64 = size_of::<Status>() as u64;
