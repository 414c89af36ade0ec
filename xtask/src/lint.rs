//! Formatters, linters and type checkers for every language in the repository.
//! All of them run, so that one go shows every complaint.

use xshell::{Shell, cmd};

use crate::Result;
use crate::tools::{self, WASM, output};

pub fn all(sh: &Shell) -> Result {
    if output(cmd!(sh, "cargo clippy --version")).and(output(cmd!(sh, "cargo fmt --version"))).is_none() {
        cmd!(sh, "rustup component add clippy rustfmt").run()?;
    }
    let (web, scripts) = (sh.clone(), sh.clone());
    tools::wasm_toolchain(&web)?;
    tools::node(&scripts)?;
    tools::python_packages(&scripts, "python-lint", "ruff==0.17.8 mypy==2.5.0")?;

    // The native binary does not build for the web.
    let bins = ["--bin=page", "--bin=reader", "--bin=traces"];
    let checks = [
        cmd!(sh, "cargo fmt --all --check"),
        cmd!(sh, "cargo clippy --locked --workspace --all-targets -- -D warnings"),
        cmd!(sh, "cargo clippy --locked --no-default-features -- -D warnings"),
        // The site's profile, whose macros and build scripts the tests have compiled already.
        cmd!(web, "cargo clippy --locked --profile dist --target {WASM} --features web --lib {bins...}")
            .args(["--", "-D", "warnings"]),
        cmd!(scripts, "node node_modules/eslint/bin/eslint.js --max-warnings 0"),
        cmd!(scripts, "ruff check"),
        cmd!(scripts, "ruff format --check"),
        cmd!(scripts, "mypy ."),
    ];
    let failures: Vec<_> = checks.iter().filter_map(|check| Some(check.run().err()?.to_string())).collect();
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n       ").into()) }
}
