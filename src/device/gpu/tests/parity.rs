use super::*;
use crate::config::Kernels;
use crate::device::{Spec, goldens};

fn match_pytorch(cases: &[&str], kernels: Kernels) {
    let gpu = open();
    for case in cases {
        goldens::check(case, |spec, state| {
            block_on(gpu.build(&Spec { kernels, ..spec.clone() }, state)).unwrap()
        });
    }
}

#[test]
fn register_kernels_match_pytorch() {
    match_pytorch(&goldens::SMALL_CASES, Kernels::Registers);
}

#[test]
fn workgroup_kernels_match_pytorch() {
    match_pytorch(&goldens::SMALL_CASES, Kernels::Workgroup);
}
