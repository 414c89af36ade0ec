//! Running the tests. A missing browser or adapter is installed or is a failure, never a skip.

use xshell::{Shell, cmd};

use crate::site::{self, Build};
use crate::{Result, system, tools};

pub fn all(sh: &Shell) -> Result {
    // Whoever has to install something by hand should hear so before the long build.
    set_up_browsers(sh)?;
    native(&sh.clone(), &[])?;
    python(sh, &[])?;
    browser(sh, "", Build::Full)
}

/// The probe and the trace reader, on real PyTorch.
pub fn python(sh: &Shell, options: &[&str]) -> Result {
    let python = tools::new_pytorch(sh)?;
    let oldest =
        tools::pytorch(sh, "pytorch-old", "python=3.9 pytorch-cpu=2.0 numpy<2", "torch<2.3 numpy<2")?;
    let sh = sh.clone();
    if sh.var_os("LOADERLAB").is_none() {
        cmd!(sh, "cargo build --bin loaderlab --target-dir target").run()?;
        sh.set_var("LOADERLAB", sh.current_dir().join("target/debug/loaderlab"));
    }
    sh.set_var("LOADERLAB_OLD_PYTHON", oldest);
    Ok(cmd!(sh, "{python} -m pytest -q -p no:cacheprovider tests/python {options...}").run()?)
}

pub fn native(sh: &Shell, filter: &[&str]) -> Result {
    system::native_adapter(sh)?;
    Ok(cmd!(sh, "cargo test --workspace --no-fail-fast {filter...}").run()?)
}

pub fn browser(sh: &Shell, filter: &str, build: Build) -> Result {
    let files = browser_test_files(sh, filter)?;
    set_up_browsers(sh)?;
    site::build(sh, build)?;
    // One at a time: on a software adapter, a single training run takes every core.
    Ok(cmd!(sh, "node --test --test-concurrency=1 --test-reporter=spec {files...}").run()?)
}

fn set_up_browsers(sh: &Shell) -> Result {
    system::chromium(sh)?;
    system::firefox(sh)?;
    tools::node(sh)
}

fn browser_test_files(sh: &Shell, filter: &str) -> Result<Vec<String>> {
    let paths = sh.read_dir("tests/browser")?;
    let names = paths.iter().filter_map(|path| path.file_name()?.to_str());
    let names: Vec<_> = names.filter(|name| name.ends_with(".test.mjs")).collect();
    let chosen = names.iter().filter(|name| name.contains(filter));
    let files: Vec<_> = chosen.map(|name| format!("tests/browser/{name}")).collect();
    if files.is_empty() {
        let names = names.join(", ");
        return Err(format!("no browser test file has `{filter}` in its name. There are: {names}").into());
    }
    Ok(files)
}
