use super::*;

fn names(listing: &str) -> Vec<&str> {
    listing.lines().skip(1).map(|row| row.split_whitespace().next().unwrap()).collect()
}

#[test]
fn every_listed_kernel_prints_as_a_whole_wgsl_module() {
    let folder = Folder::new();
    let settings = "--model conv:4:3:4,batchnorm,relu,flatten,linear --batch-size 8";
    let listing = folder.run(&format!("kernels {settings}"));
    let names = names(&listing);
    for expected in ["conv1.forward", "bn1.statistics.2", "fc1.input-gradient", "optimizer.adam"] {
        assert!(names.contains(&expected), "{listing}");
    }
    for name in names {
        let wgsl = folder.run(&format!("kernels {name} {settings}"));
        let module =
            wgpu::naga::front::wgsl::parse_str(&wgsl).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(module.entry_points.len(), 1, "{name}");
    }
}

#[test]
fn a_printed_kernel_follows_the_settings() {
    let folder = Folder::new();
    let forward = |settings| folder.run(&format!("kernels conv1.forward {SMALL} {settings}"));
    assert!(forward("--kernels workgroup").contains("workgroupBarrier"));
    assert!(!forward("--kernels registers").contains("workgroupBarrier"));
    assert_eq!(forward("--kernels naive"), include_str!("../../shaders/naive/forward.wgsl"));
    let augment = folder.run(&format!("kernels input.augment {SMALL} --cache gpu --train-limit 123"));
    assert!(augment.contains("const IMAGES = 123u;"), "{augment}");
}

#[test]
fn an_unknown_kernel_and_the_cpu_are_refused() {
    let folder = Folder::new();
    folder.fails(&format!("kernels conv9.forward {SMALL}"), 2, &["`conv9.forward`", "list"]);
    folder.fails("kernels --device cpu", 2, &["device=cpu"]);
}

#[test]
fn bench_gives_each_family_and_a_step_within_its_limit_and_auto_then_uses_its_tuning() {
    let folder = Folder::new();
    let text = folder.run("bench --report bench.json");
    assert!(
        ["naive", "registers", "workgroup", "tuned", "GB/s", "classic"].iter().all(|it| text.contains(it)),
        "{text}"
    );
    let report = folder.json("bench.json");
    let number = |value: &Value| value.as_f64().filter(|it| *it > 0.0).unwrap();
    let peak = number(&report["kernel_profile"]["peak_gflops"]);
    assert!(
        report["matmul"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["gflops"].is_null() || it["precision"] == "f16" || number(&it["gflops"]) <= peak)
    );
    let kernels = report["kernel_profile"]["kernels"].as_array().unwrap();
    let large = kernels.iter().filter(|it| it["flops"].as_f64().unwrap() > 5e8);
    assert_eq!(large.filter(|it| number(&it["flops"]) / number(&it["ms"]) / 1e6 <= peak).count(), 6);
    assert!(number(&report["least_step_ms"]) <= kernels.iter().map(|it| number(&it["ms"])).sum::<f64>());

    folder.run("train --model classic --steps 1 --evaluate false --report run.json");
    assert!(number(&folder.json("run.json")["footprint"]["tuned_matmuls"]) > 0.0);
    folder.fails("bench --adapter no-such-gpu", 2, &["no-such-gpu"]);
}

#[test]
fn the_recipe_says_how_long_it_will_take_before_it_starts() {
    let text = Folder::new().run(&format!("train --recipe speedrun {SMALL} --steps 3 --device cpu"));
    assert!(text.lines().next().unwrap().contains("will take about"), "{text}");
}
