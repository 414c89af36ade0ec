//! Whether a model and batch fit, worked out from plans alone, so a refusal comes before any allocation.

use super::layout::Layout;
use super::limits::{Limits, MEMORY_VARIABLE};
use super::planner::Planner;
use super::step::Plan;
use super::tile::Family;
use crate::config::{Choice, Precision};
use crate::device::{Feed, Footprint, Spec};
use crate::error::{Error, Result};
use crate::model::{IMAGE_SHAPE, Op};
use crate::platform::IN_BROWSER;

/// The loss loops three times over the classes, within lavapipe's 65,535 iterations.
const MAX_LOGIT_QUADS: u64 = 20_000;
/// How many times longer the naive kernels are taken to need, so that their submits are as short.
const NAIVE_SLOWDOWN: f64 = 16.0;

/// Plans within `limits`, or says what is needed, what there is, and what would fit.
pub fn fit(spec: &Spec, family: Family, limits: Limits) -> Result<Plan> {
    if family == Family::Naive && spec.precision == Precision::F16 {
        return Err(Error::settings(t!(gpu_naive_no_f16)));
    }
    if !is_possible(spec, family, limits) {
        return Err(Error::settings(t!(gpu_lacks_family, kernels = spec.kernels.word())));
    }
    let plan = cut_to_bindings(spec, family, limits);
    if plan.bytes() > limits.memory_bytes {
        return Err(too_large(spec, family, limits, plan.bytes()));
    }
    if let Some((layer, bytes)) = oversized_binding(&plan, limits) {
        return Err(Error::settings(t!(
            gpu_binding_too_large,
            layer,
            need = size(bytes),
            limit = size(limits.binding_bytes)
        )));
    }
    if plan.io.logits_layout.quads() > MAX_LOGIT_QUADS {
        let (classes, most) = (spec.network.classes, 4 * MAX_LOGIT_QUADS);
        return Err(Error::settings(t!(gpu_too_many_classes, classes, most)));
    }
    Ok(plan)
}

fn is_possible(spec: &Spec, family: Family, limits: Limits) -> bool {
    match family {
        Family::Subgroup => limits.subgroup_sizes.is_some(),
        Family::Cooperative => {
            limits.cooperative_sides[usize::from(spec.precision == Precision::F16)].is_some()
        }
        Family::Naive | Family::Registers | Family::Workgroup => true,
    }
}

/// What a step of `spec` costs, whether or not it fits.
pub fn footprint(spec: &Spec, family: Family, limits: Limits) -> Footprint {
    // All tiled families hold and launch the same.
    let family = if family == Family::Naive { family } else { Family::Registers };
    let plan = cut_to_bindings(spec, family, limits);
    let f32_bytes = match spec.precision {
        Precision::F32 => plan.bytes(),
        Precision::F16 => {
            cut_to_bindings(&Spec { precision: Precision::F32, ..spec.clone() }, family, limits).bytes()
        }
    };
    Footprint {
        bytes: plan.bytes(),
        f32_bytes,
        dispatches: plan.training.len() as u32,
        submits: plan.submits.len() as u32,
        flops: plan.training.iter().map(|dispatch| dispatch.flops).sum(),
        tuned_matmuls: 0,
    }
}

/// Cuts the batch into as few chunks as leave every binding and dispatch within its limit.
fn cut_to_bindings(spec: &Spec, family: Family, mut limits: Limits) -> Plan {
    if family == Family::Naive {
        limits.submit_flops /= NAIVE_SLOWDOWN;
    }
    let (batch, nodes) = (spec.batch_size as u64, spec.network.walk());
    let shapes = nodes.iter().map(|(_, node)| node.output).chain([IMAGE_SHAPE]);
    let sample_bytes = shapes.map(|shape| 16 * Layout::of(shape).quads()).fold(1, u64::max);
    let layers = nodes.iter().filter(|(_, node)| !matches!(node.op, Op::Residual(_)));
    let sample_flops = layers.map(|(_, node)| node.flops()).fold(1.0, f64::max);
    // A plan that is sure to be refused is wanted only for its size, and is quicker to make in one piece.
    if batch * sample_bytes > 2 * limits.memory_bytes {
        return Planner::new(spec, family, limits, batch).plan();
    }

    let mut most = (limits.binding_bytes / sample_bytes).min((limits.submit_flops / sample_flops) as u64);
    let mut tries = 0..4;
    loop {
        let chunk_samples = batch.div_ceil(batch.div_ceil(most.max(1)));
        let plan = Planner::new(spec, family, limits, chunk_samples).plan();
        // The partial sums of a very deep matmul can outgrow the activations.
        if chunk_samples == 1 || oversized_binding(&plan, limits).is_none() || tries.next().is_none() {
            return plan;
        }
        most = chunk_samples / 4;
    }
}

fn oversized_binding(plan: &Plan, limits: Limits) -> Option<(&str, u64)> {
    plan.training.iter().chain(&plan.evaluation).find_map(|dispatch| {
        let (_, view) = dispatch.bindings.iter().find(|(_, view)| view.bytes > limits.binding_bytes)?;
        Some((dispatch.layer.as_str(), view.bytes))
    })
}

fn too_large(spec: &Spec, family: Family, limits: Limits, bytes: u64) -> Error {
    let fits = |batch_size| {
        cut_to_bindings(&Spec { batch_size, ..spec.clone() }, family, limits).bytes() <= limits.memory_bytes
    };
    let (mut fitting, mut too_many) = (0, spec.batch_size);
    while too_many - fitting > 1 {
        let middle = fitting.midpoint(too_many);
        *if fits(middle) { &mut fitting } else { &mut too_many } = middle;
    }
    let (batch_size, need, limit) = (spec.batch_size, size(bytes), size(limits.memory_bytes));
    let problem = match IN_BROWSER {
        true => t!(gpu_model_too_large_on_page, batch_size, need, limit),
        false => t!(gpu_model_too_large, batch_size, need, limit, variable = MEMORY_VARIABLE),
    };
    let remedy = match (fitting, &spec.feed) {
        (0, Feed::Resident(_)) => t!(gpu_no_batch_fits_beside_data),
        (0, _) => t!(gpu_no_batch_fits),
        _ => t!(gpu_batch_that_fits, fitting),
    };
    Error::settings(format!("{problem} {remedy}"))
}

fn size(bytes: u64) -> String {
    match bytes as f64 / f64::from(1 << 20) {
        mib if mib < 1024.0 => format!("{mib:.1} MiB"),
        mib => format!("{:.2} GiB", mib / 1024.0),
    }
}
