use std::cell::Cell;

use super::*;
use crate::device::gpu::plan::{Family, Tile, candidates};
use crate::device::gpu::trial::Trial;

/// Its matmuls fill no tile evenly, and one of them is split.
const ODD: &str = "conv:9:3:3,relu,conv:21:3:2,flatten,linear";

fn tuned(spec: &Spec) -> Spec {
    Spec { kernels: Kernels::Tuned, ..spec.clone() }
}

fn tiles(gpu: &Gpu, spec: &Spec) -> Vec<Tile> {
    gpu.plan(spec)
        .unwrap()
        .training
        .iter()
        .filter_map(|dispatch| Some(dispatch.product.as_ref()?.1))
        .collect()
}

#[test]
fn every_candidate_for_any_adapter_gives_the_same_bits() {
    let mut gpu = open_with_f16();
    for precision in [Precision::F32, Precision::F16] {
        gpu.limits.f16_products = true;
        let plan = gpu.plan(&Spec { precision, ..goldens::spec(ODD, 7) }).unwrap();
        let matmuls =
            Vec::from_iter(plan.training.iter().filter(|it| it.layer == "conv2" && it.product.is_some()));
        let size = matmuls[0].product.as_ref().unwrap().0.size;
        let all = [true, false]
            .map(|software| candidates(size, Limits { software, ..gpu.limits }).concat())
            .concat();
        // Compiling is slow, so the tiles take turns at the three directions, and f16 takes every fifth.
        for (turn, tile) in
            all.into_iter().step_by(if precision == Precision::F16 { 5 } else { 1 }).enumerate()
        {
            let matmul = matmuls[turn % matmuls.len()];
            let other = matmul.tiled(&matmul.product.as_ref().unwrap().0, tile);
            let output = matmul.view("partials").or(matmul.view("output")).unwrap();
            let mut trial = block_on(Trial::new(&gpu, &plan, std::slice::from_ref(matmul))).unwrap();
            let [ours, usual] = [other, matmul.clone()].map(|dispatch| {
                let commands = block_on(trial.compile(&[dispatch])).unwrap();
                block_on(trial.result(&commands, output)).unwrap()
            });
            assert!(
                ours == usual && ours.iter().any(|&bits| bits != 0),
                "{tile:?}, {}, {precision:?}",
                matmul.stage
            );
        }
    }
}

#[test]
fn losses_are_the_same_whatever_is_remembered_and_auto_uses_it() {
    let (gpu, spec) = (open(), goldens::spec(ODD, 8));
    let (untuned, expected) = (tiles(&gpu, &spec), losses(&mut *build(&gpu, &spec), 0..4));
    for (turn, dispatch) in gpu.plan(&spec).unwrap().training.iter().enumerate() {
        let Some((product, _)) = &dispatch.product else { continue };
        let [_, others] = candidates(product.size, gpu.limits);
        gpu.winners.insert(product, others[turn % others.len()]);
    }
    block_on(gpu.winners.save());

    let later = open();
    assert!(tiles(&later, &spec).iter().zip(&untuned).all(|(now, before)| now != before));
    let mut device = build(&later, &spec);
    assert_eq!(
        (losses(&mut *device, 0..4), device.footprint().tuned_matmuls),
        (expected.clone(), untuned.len() as u32)
    );
    for kernels in [Kernels::Registers, Kernels::Workgroup] {
        let mut fixed = build(&later, &Spec { kernels, ..spec.clone() });
        assert_eq!((losses(&mut *fixed, 0..4), fixed.footprint().tuned_matmuls), (expected.clone(), 0));
    }
}

#[test]
fn tuning_shows_progress_once_and_a_damaged_or_stale_record_is_ignored() {
    let (spec, reports) = (tuned(&goldens::spec(LINEAR, 8)), Cell::new(0));
    let tune = || block_on(open().tune(&spec, &|_| reports.update(|count| count + 1))).unwrap();
    let remembered = || open().plan(&spec).unwrap().tuned_matmuls;
    tune();
    let (winners, first_reports) = (remembered(), reports.get());
    tune();
    assert!(winners > 0 && first_reports == winners && reports.get() == first_reports);

    let file = std::fs::read_dir(cache_folder()).unwrap().next().unwrap().unwrap().path();
    let record = std::fs::read_to_string(&file).unwrap();
    let other_release = record.replace(env!("CARGO_PKG_VERSION"), "0.0.1");
    let other_adapter = record.replace(&open().info().name, "another");
    for bad in
        [&record[..record.len() / 2], "", "[]", &other_release, &other_adapter, &record.replace('x', "x999")]
    {
        std::fs::write(&file, bad).unwrap();
        assert_eq!(remembered(), 0, "{bad}");
    }
    std::fs::write(&file, [0xff, 0xfe, 0]).unwrap();
    tune();
    assert_eq!(remembered(), winners);
}

#[test]
fn each_familys_own_choice_is_among_the_candidates_on_hardware() {
    let limits = Limits { subgroup_sizes: Some([32, 32]), ..Limits::DEFAULT };
    for dispatch in open().plan(&goldens::spec("classic", 64)).unwrap().training {
        let Some((product, _)) = dispatch.product else { continue };
        let [always_timed, _] = candidates(product.size, limits);
        for family in [Family::Registers, Family::Subgroup, Family::Workgroup] {
            assert!(always_timed.contains(&family.likeliest(product.size, limits).unwrap()));
        }
    }
}
