//! Plans for GPUs that are not at hand. The figures are typical of what their drivers report.

use wgpu::CooperativeScalarType::{F16, F32};
use wgpu::DeviceType::{DiscreteGpu, IntegratedGpu, Other};
use wgpu::{CooperativeMatrixProperties, DeviceType, Features};

use super::*;

struct Adapter {
    name: &'static str,
    kind: DeviceType,
    binding_mib: u64,
    workgroup_kib: u32,
    workgroup_threads: u32,
    subgroup_sizes: Option<[u32; 2]>,
    f16: bool,
    /// Its m, n and k, and the type of its operands.
    matrices: Option<([u32; 3], wgpu::CooperativeScalarType)>,
}

#[rustfmt::skip]
const ADAPTERS: [Adapter; 9] = {
    const ANY: Adapter = Adapter {
        name: "", kind: IntegratedGpu, binding_mib: 4095, workgroup_kib: 32, workgroup_threads: 1024,
        subgroup_sizes: None, f16: true, matrices: None,
    };
    [
        Adapter { name: "Apple M", subgroup_sizes: Some([4, 64]), matrices: Some(([8; 3], F32)), ..ANY },
        Adapter { name: "NVIDIA RTX", kind: DiscreteGpu, workgroup_kib: 48, subgroup_sizes: Some([32, 32]), matrices: Some(([16; 3], F16)), ..ANY },
        Adapter { name: "AMD RDNA", kind: DiscreteGpu, workgroup_kib: 64, subgroup_sizes: Some([32, 64]), matrices: Some(([16; 3], F16)), ..ANY },
        Adapter { name: "AMD Vega", workgroup_kib: 64, subgroup_sizes: Some([64, 64]), ..ANY },
        Adapter { name: "Intel Arc", kind: DiscreteGpu, subgroup_sizes: Some([8, 32]), matrices: Some(([8, 8, 16], F16)), ..ANY },
        Adapter { name: "Intel UHD, with FXC", binding_mib: 2047, f16: false, ..ANY },
        Adapter { name: "Adreno", kind: Other, binding_mib: 128, subgroup_sizes: Some([64, 128]), ..ANY },
        Adapter { name: "Mali", kind: Other, binding_mib: 256, workgroup_threads: 512, subgroup_sizes: Some([16, 16]), ..ANY },
        Adapter { name: "An old phone", kind: Other, binding_mib: 128, workgroup_kib: 16, workgroup_threads: 128, f16: false, ..ANY },
    ]
};

impl Adapter {
    fn limits(&self) -> Limits {
        let mut features = Features::empty();
        features.set(Features::SUBGROUP, self.subgroup_sizes.is_some());
        features.set(Features::SHADER_F16, self.f16);
        let matrices = self.matrices.map(|([m_size, n_size, k_size], ab_type)| CooperativeMatrixProperties {
            m_size,
            n_size,
            k_size,
            ab_type,
            cr_type: F32,
            saturating_accumulation: false,
        });
        let limits = wgpu::Limits {
            max_storage_buffer_binding_size: self.binding_mib << 20,
            max_buffer_size: self.binding_mib << 21,
            max_compute_workgroup_storage_size: self.workgroup_kib << 10,
            max_compute_invocations_per_workgroup: self.workgroup_threads,
            max_compute_workgroup_size_x: self.workgroup_threads,
            ..Default::default()
        };
        let (kind, subgroup_sizes) = (self.kind, self.subgroup_sizes.unwrap_or([4, 128]));
        Limits::of(Description {
            kind,
            features,
            limits,
            subgroup_sizes,
            cooperative_matrices: matrices.as_slice(),
        })
    }

    fn assert_can_run(&self, dispatch: &Dispatch) {
        let (name, wgsl) = (self.name, dispatch.kernel.wgsl());
        assert!(dispatch.kernel.threads <= self.workgroup_threads.into(), "{name}: {dispatch:?}");
        assert!(
            dispatch.bindings.iter().all(|(_, view)| view.bytes <= self.binding_mib << 20),
            "{name}: {dispatch:?}"
        );
        let uses_subgroups = wgsl.contains("subgroupAdd") || wgsl.contains("quadSwap");
        assert!(!uses_subgroups || self.subgroup_sizes.is_some(), "{name}: {dispatch:?}");
    }
}

#[test]
fn every_plan_keeps_within_each_adapters_limits_and_no_submit_is_long() {
    for adapter in &ADAPTERS {
        // What it could be trusted to do in a second, on a bad day.
        let flops_per_s = if adapter.kind == DiscreteGpu { 150e9 } else { 40e9 };
        for (model, batch_size, family) in [
            ("classic", 64, Family::Workgroup),
            ("classic", 4096, Family::Registers),
            ("resnet9", 256, Family::Workgroup),
            ("resnet9", 64, Family::Naive),
            ("airbench", 1024, Family::Workgroup),
        ] {
            let plan = fit(&spec(model, batch_size), family, adapter.limits()).unwrap();
            for (dispatches, submits) in
                [(&plan.training, &plan.submits), (&plan.evaluation, &plan.evaluation_submits)]
            {
                dispatches.iter().for_each(|dispatch| adapter.assert_can_run(dispatch));
                for submit in submits {
                    let flops: f64 = dispatches[submit.clone()].iter().map(|dispatch| dispatch.flops).sum();
                    let slowdown = if family == Family::Naive { 16.0 } else { 1.0 };
                    assert!(flops * slowdown <= flops_per_s, "{}: {model}", adapter.name);
                }
            }
        }
    }
}

#[test]
fn every_candidate_is_valid_on_each_adapter_and_fills_its_subgroups() {
    for adapter in &ADAPTERS {
        let plan = fit(&spec("classic", 64), Family::Workgroup, adapter.limits()).unwrap();
        let matmul = plan.training.iter().find(|dispatch| dispatch.layer == "conv2").unwrap();
        let (product, _) = matmul.product.as_ref().unwrap();
        for tile in candidates(product.size, adapter.limits()).concat() {
            let dispatch = matmul.tiled(product, tile);
            adapter.assert_can_run(&dispatch);
            assert!(
                workgroup_bytes(&parse(&dispatch.kernel)) <= u64::from(adapter.workgroup_kib) << 10,
                "{tile:?}"
            );
            let [_, most_lanes] = adapter.subgroup_sizes.unwrap_or([1, 1]);
            assert!(
                tile.family == Family::Workgroup || dispatch.kernel.threads.is_multiple_of(most_lanes.into())
            );
        }
    }
}

#[test]
fn an_adapters_powers_are_used_and_those_that_it_lacks_are_refused_by_name() {
    let [apple, nvidia, _, _, arc, uhd, adreno, ..] = ADAPTERS.each_ref().map(Adapter::limits);
    let chunks = |limits| fit(&spec("airbench", 1024), Family::Workgroup, limits).unwrap().io.images.len();
    assert!(chunks(nvidia) == 1 && chunks(adreno) > 1);

    let f16 = Spec { precision: Precision::F16, ..spec("tiny", 8) };
    let has = |limits, text: &str| {
        fit(&f16, Family::Workgroup, limits)
            .unwrap()
            .training
            .iter()
            .any(|it| it.kernel.wgsl().contains(text))
    };
    assert!(has(apple, "subgroupAdd") && has(apple, "mat4x4<f16>") && !has(uhd, "subgroupAdd"));

    let cooperates =
        |limits| [&spec("tiny", 8), &f16].map(|spec| fit(spec, Family::Cooperative, limits).is_ok());
    assert_eq!([apple, nvidia, arc].map(cooperates), [[true, false], [false, true], [false, false]]);
    let subgroup = Spec { kernels: crate::config::Kernels::Subgroup, ..spec("tiny", 8) };
    let refusal = fit(&subgroup, Family::Subgroup, uhd).err().unwrap().to_string();
    assert!(refusal.contains("kernels=subgroup") && refusal.contains("kernels=auto"), "{refusal}");
}
