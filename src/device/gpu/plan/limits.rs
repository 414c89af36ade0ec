//! What an adapter can do, as plain data, so that plans can be made and tested for adapters that are not at hand.

use wgpu::{DeviceType, Features};

use crate::config::Kernels;

/// The environment variable that replaces the assumed memory size.
pub const MEMORY_VARIABLE: &str = "LOADERLAB_GPU_MEMORY_GIB";

/// Shaders index a binding's bytes with a `u32`, and one this large already takes a batch of any preset whole.
const MAX_BINDING_BYTES: u64 = 1 << 30;
/// A tenth of what the slowest integrated GPUs that run WebGPU on Windows are rated to do in a second.
const INTEGRATED_SUBMIT_FLOPS: f64 = 40e9;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub binding_bytes: u64,
    pub memory_bytes: u64,
    /// Windows resets a GPU that spends about two seconds on one submit.
    pub submit_flops: f64,
    pub workgroup_bytes: u64,
    pub workgroup_threads: u64,
    /// The least and the most lanes that a subgroup may have, if shaders can use subgroups.
    pub subgroup_sizes: Option<[u64; 2]>,
    /// In mixed precision, multiply in f16. A software adapter only imitates that, slowly.
    pub f16_products: bool,
    /// The side of a cooperative matrix that adds in f32, for operands in f32 and in f16.
    pub cooperative_sides: [Option<u64>; 2],
    pub software: bool,
}

/// What wgpu tells of an adapter.
pub struct Description<'a> {
    pub kind: DeviceType,
    pub features: Features,
    pub limits: wgpu::Limits,
    pub subgroup_sizes: [u32; 2],
    pub cooperative_matrices: &'a [wgpu::CooperativeMatrixProperties],
}

impl Limits {
    /// A discrete GPU with no more than WebGPU promises. wgpu does not tell how much memory an adapter has, so that
    /// figure is an assumption.
    pub const DEFAULT: Self = Self {
        binding_bytes: 128 << 20,
        memory_bytes: 4 << 30,
        submit_flops: 150e9,
        workgroup_bytes: 16 << 10,
        workgroup_threads: 256,
        subgroup_sizes: None,
        f16_products: false,
        cooperative_sides: [None; 2],
        software: false,
    };

    pub fn of(
        Description { kind, features, limits, subgroup_sizes, cooperative_matrices }: Description,
    ) -> Self {
        use wgpu::CooperativeScalarType::{F16, F32};
        let software = kind == DeviceType::Cpu;
        let has_subgroups = features.contains(Features::SUBGROUP);
        let cooperative_side = |operands| {
            let has = |side: &u32| {
                cooperative_matrices.iter().any(|it| {
                    [it.m_size, it.n_size, it.k_size] == [*side; 3]
                        && (it.ab_type, it.cr_type) == (operands, F32)
                })
            };
            [16, 8].into_iter().find(has).filter(|_| has_subgroups).map(u64::from)
        };
        Self {
            binding_bytes: MAX_BINDING_BYTES
                .min(limits.max_storage_buffer_binding_size)
                .min(limits.max_buffer_size),
            // A browser does not say which kind it has.
            submit_flops: match kind {
                DeviceType::DiscreteGpu | DeviceType::Cpu => Self::DEFAULT.submit_flops,
                _ => INTEGRATED_SUBMIT_FLOPS,
            },
            workgroup_bytes: limits.max_compute_workgroup_storage_size.into(),
            workgroup_threads: limits
                .max_compute_invocations_per_workgroup
                .min(limits.max_compute_workgroup_size_x)
                .into(),
            subgroup_sizes: has_subgroups.then_some(subgroup_sizes.map(u64::from)),
            f16_products: features.contains(Features::SHADER_F16) && !software,
            cooperative_sides: [F32, F16].map(cooperative_side),
            software,
            ..Self::DEFAULT
        }
    }

    /// A software adapter with SIMD of four lanes, as SwiftShader is.
    pub fn is_narrow(self) -> bool {
        self.software && matches!(self.subgroup_sizes, Some([4, _]))
    }

    /// The family that `auto` stands for.
    pub fn usual_kernels(self) -> Kernels {
        match self.software {
            true if self.is_narrow() => Kernels::Subgroup,
            true => Kernels::Registers,
            false => Kernels::Workgroup,
        }
    }
}
