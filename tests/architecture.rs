//! The borders that ARCHITECTURE.md describes, where Cargo does not hold them by itself.

use std::fs;
use std::process::Command;

use walkdir::WalkDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_diagnosis_needs_no_gpu_ui_or_image_crate() {
    let tree = "tree --offline --package loaderlab-diagnosis --prefix none --format {p}";
    let output = Command::new(env!("CARGO")).args(tree.split(' ')).current_dir(ROOT).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let crates = Vec::from_iter(printed.lines().filter_map(|line| line.split(' ').next()));
    assert!(crates.contains(&"loaderlab-core"), "{}", String::from_utf8_lossy(&output.stderr));
    for heavy in ["wgpu", "naga", "leptos", "egui", "clap", "image", "png", "zune-jpeg", "loaderlab-data"] {
        assert!(!crates.contains(&heavy), "{heavy}");
    }
}

#[test]
fn a_folder_imports_only_those_above_it_in_the_layout_table() {
    let architecture = fs::read_to_string(format!("{ROOT}/ARCHITECTURE.md")).unwrap();
    let table = architecture.lines().skip_while(|line| !line.starts_with("| In `src/`"));
    let rows = table.skip(2).take_while(|line| line.starts_with('|'));
    let first_cells = Vec::from_iter(rows.map(|row| row.split('|').nth(1).unwrap()));
    let row_of = |folder: &str| first_cells.iter().position(|cell| cell.contains(&format!("`{folder}/`")));

    let src = format!("{ROOT}/src");
    for file in WalkDir::new(&src).min_depth(2).into_iter().flatten() {
        let path = file.path().strip_prefix(&src).unwrap();
        if path.extension().is_none_or(|it| it != "rs") || path.to_string_lossy().contains("tests") {
            continue;
        }
        let folder = path.iter().next().unwrap().to_str().unwrap();
        let own_row = row_of(folder).unwrap_or_else(|| panic!("{folder}/ is not in the Layout table"));
        let code = fs::read_to_string(file.path()).unwrap();
        for rest in code.split("mod tests {").next().unwrap().split("crate::").skip(1) {
            let imported = rest.split(|letter: char| !letter.is_alphabetic()).next().unwrap();
            let is_allowed = imported == folder || row_of(imported).is_none_or(|row| row < own_row);
            assert!(is_allowed, "{} imports {imported}", path.display());
        }
    }
}
