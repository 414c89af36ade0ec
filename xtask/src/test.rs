//! Running the tests. A missing browser or adapter is installed or is a failure, never a skip.

use std::path::PathBuf;

use crate::shell::{Shell, root, run};
use crate::site::{self, Build};
use crate::system::{self, Package};
use crate::{Result, tools};

const BROWSER_TESTS: &str = "tests/browser";
/// Chromium brings its own software adapter; Firefox uses the system's.
const BROWSER_PACKAGES: [Package; 4] =
    [Package::Chromium, Package::Firefox, Package::VulkanLoader, Package::VulkanDriver];

pub fn all() -> Result {
    // Whoever has to install something by hand should hear so before the long build.
    system::require(&mut Shell::new(), &BROWSER_PACKAGES)?;
    native(&[])?;
    browser("", Build::Full)
}

pub fn native(filter: &[&str]) -> Result {
    let mut shell = Shell::new();
    system::native_adapter(&mut shell)?;
    run(shell.line("cargo test --workspace --no-fail-fast").args(filter))
}

pub fn browser(filter: &str, build: Build) -> Result {
    let files = browser_test_files(filter)?;
    let mut shell = Shell::new();
    system::require(&mut shell, &BROWSER_PACKAGES)?;
    tools::node(&mut shell)?;
    site::build(build)?;
    // One at a time: on a software adapter, a single training run takes every core.
    run(shell.line("node --test --test-concurrency=1 --test-reporter=spec").args(files))
}

fn browser_test_files(filter: &str) -> Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    for entry in root().join(BROWSER_TESTS).read_dir()? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| name.ends_with(".test.mjs"));
    names.sort();
    let chosen = names.iter().filter(|name| name.contains(filter));
    let files: Vec<_> = chosen.map(|name| PathBuf::from(BROWSER_TESTS).join(name)).collect();
    if files.is_empty() {
        return Err(format!(
            "no browser test file has `{filter}` in its name. There are: {}",
            names.join(", ")
        )
        .into());
    }
    Ok(files)
}
