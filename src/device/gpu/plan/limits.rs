//! The limits that a plan must stay within.

/// The environment variable that replaces the assumed memory size.
pub const MEMORY_VARIABLE: &str = "LOADERLAB_GPU_MEMORY_GIB";

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub binding_bytes: u64,
    pub memory_bytes: u64,
    /// Windows resets a GPU that spends about two seconds on one submit.
    pub submit_flops: f64,
}

impl Limits {
    /// WebGPU's default binding size, so that a model is cut the same way everywhere. wgpu does not
    /// tell how much memory an adapter has, so that figure is an assumption.
    pub const DEFAULT: Self = Self { binding_bytes: 128 << 20, memory_bytes: 4 << 30, submit_flops: 150e9 };
}
