//! Formatters, linters and type checkers for every language in the repository.
//! All of them run, so that one go shows every complaint.

use std::fs;

use crate::Result;
use crate::shell::{Shell, root};
use crate::tools::{self, WASM_TARGET};

const PYTHON_LINTERS: &str = "ruff==0.17.8 mypy==2.5.0";

pub fn all() -> Result {
    let (native, mut web, mut scripts) = (Shell::new(), Shell::new(), Shell::new());
    if native.read("cargo clippy --version").is_none() || native.read("cargo fmt --version").is_none() {
        native.run("rustup component add clippy rustfmt")?;
    }
    tools::wasm_toolchain(&mut web)?;
    tools::node(&mut scripts)?;
    tools::python_packages(&mut scripts, "python-lint", PYTHON_LINTERS)?;

    let web_targets = format!("--target {WASM_TARGET} --features web --lib {}", wasm_binary_flags()?);
    let outcomes = [
        native.run("cargo fmt --all --check"),
        native.run("cargo clippy --locked --workspace --all-targets -- -D warnings"),
        native.run("cargo clippy --locked --no-default-features -- -D warnings"),
        web.run(&format!("cargo clippy --locked {web_targets} -- -D warnings")),
        scripts.run("node node_modules/eslint/bin/eslint.js --max-warnings 0"),
        scripts.run("ruff check"),
        scripts.run("ruff format --check"),
        scripts.run("mypy ."),
    ];
    let failures: Vec<_> = outcomes.into_iter().filter_map(Result::err).map(|e| e.to_string()).collect();
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n       ").into()) }
}

/// `--bin NAME` for each binary that the page links, as the native one does not build for the web.
fn wasm_binary_flags() -> Result<String> {
    let page = fs::read_to_string(root().join("www/index.html"))?;
    let names = page.split("data-bin=\"").skip(1).filter_map(|rest| rest.split('"').next());
    Ok(names.map(|name| format!("--bin {name}")).collect::<Vec<_>>().join(" "))
}
