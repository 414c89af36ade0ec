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
