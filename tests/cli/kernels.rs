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
