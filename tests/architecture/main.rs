//! The source tree against ARCHITECTURE.md: folders import in the order of its Layout table, and
//! sibling modules import each other in no cycle.

mod imports;
mod parse;
mod rules;

use std::fs;

use parse::Sources;
use walkdir::WalkDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn folders_import_in_the_order_of_the_layout_table() {
    let layout = fs::read_to_string(format!("{ROOT}/ARCHITECTURE.md")).unwrap();
    let faults = rules::against_layout(&real_sources(), &layout);
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn no_siblings_import_each_other_in_a_cycle() {
    let faults = rules::cycles(&real_sources());
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

fn real_sources() -> Sources {
    let src = format!("{ROOT}/src");
    let paths = WalkDir::new(&src).into_iter().map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .map(|path| {
            let name = path.strip_prefix(&src).unwrap().to_string_lossy().replace('\\', "/");
            (name, fs::read_to_string(path).unwrap())
        })
        .collect()
}

/// A small crate that breaks no rule, with some of its files replaced.
fn made_up(changes: &[(&str, &str)]) -> Sources {
    let files = [
        ("lib.rs", "mod text; mod low; mod high; mod side; pub use high::High;"),
        ("text.rs", "pub fn quote() {}"),
        ("low/mod.rs", "mod a; mod b; mod c; pub use a::A; pub use b::*; pub struct Low(A);"),
        ("low/a.rs", "use super::{B, Low}; pub struct A(B, Low);"),
        ("low/b.rs", "pub struct B(super::c::C);"),
        ("low/c.rs", "use crate::text; pub struct C; fn f() { text::quote() }"),
        ("high/mod.rs", "pub use crate::low::Low; pub struct High(crate::low::A);"),
        ("side/mod.rs", ""),
    ];
    files.iter().chain(changes).map(|&(name, code)| (name.into(), code.into())).collect()
}

const LAYOUT: &str = "## Layout\n| In `src/` | Job |\n| `low/` | Not `high/` |\n| `high/`, `side/` | |";

#[test]
fn each_way_of_importing_against_the_layout_is_found() {
    assert_eq!(rules::against_layout(&made_up(&[]), LAYOUT), [""; 0]);
    for (file, code, fault) in [
        ("low/c.rs", "use crate::high::High;", "low::c imports high"),
        ("low/c.rs", "use crate::High as Renamed;", "low::c imports high"),
        ("low/c.rs", "pub use crate::high::*;", "low::c imports high"),
        ("low/c.rs", "use crate::high::Low;", "low::c imports high"),
        ("low/c.rs", "fn f() { vec![super::super::high::High::new()]; }", "low::c imports high"),
        ("side/mod.rs", "fn f(_: crate::high::High) {}", "side imports high"),
        ("text.rs", "use crate::low::Low;", "text imports low"),
        ("extra/mod.rs", "", "extra/ is not in the Layout table"),
    ] {
        let faults = rules::against_layout(&made_up(&[(file, code)]), LAYOUT);
        assert!(faults.len() == 1 && faults[0].starts_with(fault), "{code}: {faults:?}");
    }
    let stale = rules::against_layout(&made_up(&[]), &format!("{LAYOUT}\n| `gone/` | |"));
    assert_eq!(stale, ["gone/ is in the Layout table, but not in src/"]);
}

#[test]
fn each_way_of_closing_a_cycle_is_found() {
    assert_eq!(rules::cycles(&made_up(&[])), [""; 0]);
    for (code, edge) in [
        ("use super::a::A;", "low::c uses low::a"),
        ("use crate::low::A;", "low::c uses low::a"),
        ("use super::B;", "low::c uses low::b"),
        ("use super::*; fn f(_: B) {}", "low::c uses low::b"),
        ("use super::a as first; fn f() { dbg!(first::A::new()); }", "low::c uses low::a"),
        ("mod inner { fn f(_: super::super::A) {} }", "low::c uses low::a"),
        ("mod deep;", "low::c uses low::a"),
    ] {
        let faults = rules::cycles(&made_up(&[("low/c.rs", code), ("low/c/deep.rs", "use crate::low::A;")]));
        assert!(faults.len() == 1 && faults[0].contains(edge), "{code}: {faults:?}");
    }
}

#[test]
fn tests_and_local_names_are_not_imports() {
    for code in [
        "#[cfg(test)] mod tests { use crate::high::High; use crate::low::A; }",
        "#[cfg(all(test, unix))] use crate::{high::High, low::A};",
        "use super::*; fn f(make: u8) -> u8 { dbg!(make.make()); make }",
    ] {
        let sources = made_up(&[("low/b.rs", "pub fn make(_: super::c::C) {}"), ("low/c.rs", code)]);
        assert_eq!([rules::against_layout(&sources, LAYOUT), rules::cycles(&sources)].concat(), [""; 0]);
    }
}
