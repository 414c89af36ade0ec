mod adapters;

use std::collections::HashSet;
use std::mem::offset_of;

use wgpu::naga;

use super::*;
use crate::config::{Optimizer, Precision};
use crate::device::goldens::spec;
use crate::device::gpu::kernel::{Binding, Kernel, bindings};
use crate::device::gpu::shaders::{FILES, Shader};
use crate::device::gpu::uniforms::{BatchUniform, ConvUniform, Status};
use crate::device::{Feed, Spec};
use crate::loader::augment::Draw;
use crate::model::Weights;

const FAMILIES: [Family; 3] = [Family::Registers, Family::Workgroup, Family::Naive];
const EVERY_LAYER: &str = "conv:20:3:2,batchnorm,gelu,scale:2,relu,maxpool:2,residual(conv:20,relu),relu,conv:40:5:2,relu,\
                           avgpool:2,dropout:0.5,flatten,dropout:0.1,batchnorm,linear:200,relu,linear";

fn parse(kernel: &Kernel) -> naga::Module {
    let wgsl = kernel.wgsl();
    let module =
        naga::front::wgsl::parse_str(&wgsl).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&wgsl)));
    let capabilities = naga::valid::Capabilities::SHADER_FLOAT16
        | naga::valid::Capabilities::SUBGROUP
        | naga::valid::Capabilities::COOPERATIVE_MATRIX;
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), capabilities);
    validator
        .subgroup_stages(naga::valid::ShaderStages::COMPUTE)
        .subgroup_operations(naga::valid::SubgroupOperationSet::all());
    validator.validate(&module).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&wgsl)));
    module
}

fn workgroup_bytes(module: &naga::Module) -> u64 {
    let shared = module.global_variables.iter().filter(|(_, it)| it.space == naga::AddressSpace::WorkGroup);
    shared.map(|(_, variable)| u64::from(module.types[variable.ty].inner.size(module.to_ctx()))).sum()
}

fn reflect(variable: &naga::GlobalVariable) -> Option<Binding> {
    let kind = match variable.space {
        naga::AddressSpace::Storage { access } => {
            wgpu::BufferBindingType::Storage { read_only: !access.contains(naga::StorageAccess::STORE) }
        }
        _ => wgpu::BufferBindingType::Uniform,
    };
    Some(Binding { number: variable.binding?.binding, name: variable.name.clone()?, kind })
}

/// No more and no less, and from buffers whose usage allows it.
fn assert_binds_what_shaders_declare(plan: &Plan) {
    for dispatch in plan.training.iter().chain(&plan.evaluation) {
        let declared = bindings(&dispatch.kernel.wgsl());
        assert_eq!(declared.len(), dispatch.bindings.len(), "{dispatch:?}");
        for Binding { name, kind, .. } in declared {
            let needed =
                if kind == wgpu::BufferBindingType::Uniform { buffer::UNIFORM } else { buffer::STORAGE };
            let view = dispatch.view(&name).unwrap_or_else(|| panic!("{name} is not bound in {dispatch:?}"));
            assert!(plan.buffers[view.buffer].usage.contains(needed), "{name} in {dispatch:?}");
        }
    }
}

#[test]
fn every_variant_of_every_shader_is_valid_within_the_default_limits() {
    let cut_up = Limits {
        binding_bytes: 100 << 10,
        subgroup_sizes: Some([32, 32]),
        f16_products: true,
        cooperative_sides: [Some(8), Some(16)],
        ..Limits::DEFAULT
    };
    let mut dispatches = Vec::new();
    let families = FAMILIES.into_iter().chain([Family::Subgroup, Family::Cooperative]);
    for (family, precision) in
        families.flat_map(|family| [(family, Precision::F32), (family, Precision::F16)])
    {
        if (family, precision) == (Family::Naive, Precision::F16) {
            continue;
        }
        let fused = Spec { precision, ..spec(EVERY_LAYER, 12) };
        let eager = Spec {
            fuse: false,
            optimizer: Optimizer::Sgd,
            nesterov: precision == Precision::F16,
            lookahead: true,
            feed: Feed::Bytes,
            ..fused.clone()
        };
        let with_no_extras =
            FAMILIES.contains(&family).then(|| fit(&eager, family, Limits::DEFAULT).unwrap());
        for plan in [fit(&fused, family, cut_up).unwrap()].into_iter().chain(with_no_extras) {
            assert_binds_what_shaders_declare(&plan);
            dispatches.extend(plan.training.into_iter().chain(plan.evaluation));
        }
    }

    let (mut seen, mut all_wgsl) = (HashSet::new(), String::new());
    for dispatch in dispatches.iter().filter(|dispatch| seen.insert(&dispatch.kernel)) {
        let (module, wgsl) = (parse(&dispatch.kernel), dispatch.kernel.wgsl());
        let variables = || module.global_variables.iter().map(|(_, variable)| variable);
        assert!(workgroup_bytes(&module) <= 16 << 10);
        let declared = bindings(&wgsl);
        assert_eq!(declared, Vec::from_iter(variables().filter_map(reflect)));
        assert_eq!(module.entry_points[0].workgroup_size, [dispatch.kernel.threads as u32, 1, 1]);
        assert!(declared.iter().all(|binding| dispatch.view(&binding.name).is_some()), "{dispatch:?}");
        assert!(declared.len() <= 1 + 8 && dispatch.kernel.threads <= 256);
        all_wgsl += &wgsl;
    }
    let covered: HashSet<&str> = all_wgsl.lines().collect();
    for (name, source) in FILES {
        for line in source.lines().filter(|line| !line.starts_with('#') && !line.contains('$')) {
            assert!(covered.contains(line), "no variant includes this line of {name}: {line}");
        }
    }
}

#[test]
fn shared_structs_lie_the_same_way_in_rust_and_wgsl() {
    let plan =
        fit(&Spec { feed: Feed::Bytes, ..spec("tiny", 1) }, Family::Registers, Limits::DEFAULT).unwrap();
    let augment = &plan.training[0].kernel;
    let in_wgsl = |kernel: &Kernel, name: &str| {
        let module = parse(kernel);
        let (_, found) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
        let naga::TypeInner::Struct { members, span } = &found.inner else {
            panic!("{name} is not a struct")
        };
        let fields = members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize));
        (Vec::from_iter(fields), *span as usize)
    };
    macro_rules! in_rust {
        ($type:ty: $($field:ident)+) => {
            (vec![$((stringify!($field).to_owned(), offset_of!($type, $field))),+], size_of::<$type>())
        };
    }
    assert_eq!(
        in_wgsl(augment, "Batch"),
        in_rust!(BatchUniform: samples first_sample chunk total_samples step_number dropout_key lr momentum
            log_momentum lookahead)
    );
    assert_eq!(
        in_wgsl(augment, "Status"),
        in_rust!(Status: loss step_number loss_scale steps_at_scale updates overflowed skipped unscale
            first_correction second_correction)
    );
    assert_eq!(
        in_wgsl(augment, "Draw"),
        in_rust!(Draw: crop_x crop_y reflect flip cos sin brightness contrast saturation cutout_x cutout_y cutout_side)
    );
    for naive in
        [Shader::NaiveForward, Shader::NaiveInputGradient, Shader::NaiveWeightGradient].map(Kernel::new)
    {
        assert_eq!(
            in_wgsl(&naive, "Conv"),
            in_rust!(ConvUniform: in_side in_channels out_side out_channels kernel_size stride padding
                first_column columns start end accumulate)
        );
        assert_eq!(in_wgsl(&naive, "Batch").0, in_rust!(BatchUniform: samples).0);
    }
}

#[test]
fn weights_come_back_from_their_buckets_as_they_went_in() {
    let spec = spec(EVERY_LAYER, 2);
    let Plan { parameters, .. } =
        fit(&spec, Family::Registers, Limits { binding_bytes: 40 << 10, ..Limits::DEFAULT }).unwrap();
    let tensors = Weights::initial(&spec.network, 0).tensors;
    let mut unpacked = Vec::from_iter(tensors.iter().map(|tensor| vec![f32::NAN; tensor.len()]));
    for bucket in 0..parameters.buckets.len() {
        parameters.unpack(bucket, &parameters.pack(bucket, &tensors), &mut unpacked);
    }
    assert!(unpacked == tensors);
}

#[test]
fn sizes_past_one_binding_or_one_submit_are_cut_to_fit() {
    let limits = Limits::DEFAULT;
    for (model, batch_size) in [
        ("classic", 4096),
        ("resnet9", 512),
        ("conv:64,flatten,linear:2048,linear", 64),
        ("conv:64,flatten,batchnorm,linear", 2048),
        ("maxpool:8,conv:2048,conv:2048,flatten,linear", 16),
        ("conv:64,conv:64:31,avgpool:32,flatten,linear", 512),
    ] {
        for family in FAMILIES {
            let plan = fit(&spec(model, batch_size), family, limits).unwrap();
            assert!(plan.buffers.iter().all(|buffer| buffer.bytes <= limits.binding_bytes), "{model}");
            for submit in plan.submits {
                let flops: f64 = plan.training[submit].iter().map(|dispatch| dispatch.flops).sum();
                assert!(flops <= limits.submit_flops, "{model}");
            }
        }
    }
}

#[test]
fn the_presets_take_one_submit_at_the_default_batch_size() {
    for model in ["tiny", "classic", "resnet9"] {
        assert_eq!(footprint(&spec(model, 64), Family::Workgroup, Limits::DEFAULT).submits, 1);
    }
}

#[test]
fn a_refusal_gives_the_need_the_limit_and_the_largest_batch_that_fits() {
    let plan = |batch_size| fit(&spec("resnet9", batch_size), Family::Workgroup, Limits::DEFAULT);
    let refusal = plan(4096).err().unwrap().to_string();
    let need =
        footprint(&spec("resnet9", 4096), Family::Workgroup, Limits::DEFAULT).bytes as f64 / 2_f64.powi(30);
    assert!(
        refusal.contains(&format!("needs {need:.2} GiB")) && refusal.contains("have 4.00 GiB"),
        "{refusal}"
    );
    let suggested = refusal.strip_suffix(" would fit").unwrap().rsplit_once('=').unwrap().1.parse().unwrap();
    assert!(plan(suggested).is_ok() && plan(suggested + 1).is_err());
}

#[test]
fn a_model_that_no_batch_size_would_help_says_so() {
    let refusal = |model, limits| fit(&spec(model, 64), Family::Workgroup, limits).err().unwrap().to_string();
    let small = Limits { memory_bytes: 100 << 20, ..Limits::DEFAULT };
    assert!(refusal("classic", small).contains("No batch size fits"));
    let wide = refusal("conv:4096:1:1:7,flatten,linear:1,linear", Limits { memory_bytes: 1 << 40, ..small });
    assert!(wide.starts_with("fc1 needs 132.3 MiB in one piece"), "{wide}");
}

#[test]
fn gradients_and_evaluation_reuse_the_memory_of_activations() {
    let spec = spec("resnet9", 64);
    let plan = fit(&spec, Family::Workgroup, Limits::DEFAULT).unwrap();
    let scratch: u64 = plan.buffers.iter().filter(|buffer| buffer.scratch).map(|buffer| buffer.bytes).sum();
    let forward = plan.training.iter().filter(|dispatch| dispatch.stage == "forward");
    let activations: u64 =
        forward.filter_map(|dispatch| dispatch.view("output")).map(|view| view.bytes).sum();
    assert!(scratch < activations * 5 / 4, "{scratch} for {activations}");
}
