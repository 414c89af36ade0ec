use super::*;

fn match_pytorch(cases: &[&str], kernels: Kernels) {
    let gpu = open();
    for case in cases {
        goldens::check(case, |spec, state| {
            block_on(gpu.build(&Spec { kernels, ..spec.clone() }, state)).unwrap()
        });
    }
}

#[test]
fn register_kernels_match_pytorch_on_small_models() {
    match_pytorch(&goldens::SMALL_CASES, Kernels::Registers);
}

#[test]
fn workgroup_kernels_match_pytorch_on_small_models() {
    match_pytorch(&goldens::SMALL_CASES, Kernels::Workgroup);
}

#[test]
fn subgroup_kernels_match_pytorch() {
    match_pytorch(&[&goldens::SMALL_CASES[..], &["classic"]].concat(), Kernels::Subgroup);
}

#[test]
fn cooperative_kernels_match_pytorch_or_are_refused_by_name() {
    let gpu = open();
    match gpu.check(&Spec { kernels: Kernels::Cooperative, ..goldens::spec(LINEAR, 8) }) {
        Ok(()) => match_pytorch(&goldens::SMALL_CASES, Kernels::Cooperative),
        Err(refusal) => {
            assert!(
                gpu.limits.cooperative_sides[0].is_none()
                    && refusal.to_string().contains("kernels=cooperative")
            );
        }
    }
}

#[test]
fn airbench_matches_pytorch() {
    match_pytorch(&["airbench"], Kernels::Auto);
}

#[test]
fn register_kernels_match_pytorch_on_classic_and_resnet9() {
    match_pytorch(&["classic", "resnet9"], Kernels::Registers);
}

#[test]
fn workgroup_kernels_match_pytorch_on_classic_and_resnet9() {
    match_pytorch(&["classic", "resnet9"], Kernels::Workgroup);
}

#[test]
fn naive_kernels_match_pytorch_on_small_models() {
    match_pytorch(&goldens::SMALL_CASES, Kernels::Naive);
}

#[test]
fn naive_kernels_match_pytorch_on_classic_and_resnet9() {
    match_pytorch(&["classic", "resnet9"], Kernels::Naive);
}
