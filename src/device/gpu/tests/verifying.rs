use std::cell::Cell;

use super::*;
use crate::device::benchmark::Benchmark;

thread_local! {
    /// A text of the shaders, and what a faulty driver makes of it.
    static MISREADING: Cell<Option<[&'static str; 2]>> = Cell::default();
}

pub fn as_the_driver_reads_it(wgsl: String) -> String {
    MISREADING.get().map_or(wgsl.clone(), |[written, read]| wgsl.replace(written, read))
}

const OTHER_LANES: [&str; 2] = ["quadSwapX", "quadSwapDiagonal"];
const NO_SUCH_CALL: [&str; 2] = ["quadSwapX", "noSuchCall"];

fn verified(model: &str, kernels: Kernels, precision: Precision) -> Result<(), String> {
    let spec = Spec { kernels, precision, ..goldens::spec(model, 32) };
    block_on(open_with_f16().verify_for_training(&spec)).map_err(|error| error.to_string())
}

#[test]
fn a_family_that_is_right_is_let_through() {
    let deep = "conv:16,batchnorm,relu,maxpool:2,residual(conv:16,dropout:0.2),maxpool:4,flatten,linear";
    assert_eq!(verified("tiny", Kernels::Naive, Precision::F32), Ok(()));
    assert_eq!(verified(deep, Kernels::Subgroup, Precision::F32), Ok(()));
    assert_eq!(verified(deep, Kernels::Registers, Precision::F16), Ok(()));
}

#[test]
fn a_named_family_is_refused_if_its_lanes_lie_otherwise_or_it_does_not_compile() {
    for (misreading, cause) in [(OTHER_LANES, "result is wrong"), (NO_SUCH_CALL, "could not be built")] {
        MISREADING.set(Some(misreading));
        let refusal = verified("tiny", Kernels::Subgroup, Precision::F32).unwrap_err();
        assert!(refusal.contains(cause) && refusal.contains("kernels=auto"), "{refusal}");
    }
}

#[test]
fn the_benchmark_reports_a_family_that_is_wrong_and_times_the_rest() {
    MISREADING.set(Some(OTHER_LANES));
    let benchmark: Benchmark = block_on(open().benchmark(&|_, _| {})).unwrap();
    let rate = |kernels| benchmark.matmul.iter().find(|rate| rate.kernels == kernels).unwrap();
    assert_eq!((rate(Kernels::Subgroup).gflops, rate(Kernels::Subgroup).text()), (None, "failed".into()));
    assert!(benchmark.lines().iter().any(|line| line.starts_with("subgroup: Their result is wrong")));
    assert!(rate(Kernels::Registers).gflops > Some(0.0) && benchmark.step_ms > 0.0);
}
