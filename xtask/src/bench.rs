//! Sets up what the chosen benchmark suites need, then hands over to benches/run.mjs.

use xshell::{Shell, cmd};

use crate::site::{self, Build};
use crate::{Result, cache, system, tools};

pub fn run(sh: &Shell, suites: &[&str]) -> Result {
    tools::node(sh)?;
    let needs = tools::output(cmd!(sh, "node benches/run.mjs --needs {suites...}"));
    // With an unknown suite there are no needs, and the run below says what is wrong.
    for need in needs.unwrap_or_default().split_whitespace() {
        match need {
            "cli" => command_line(sh)?,
            "site" => site::build(sh, Build::Full)?,
            "chromium" => system::chromium(sh)?,
            "firefox" => system::firefox(sh)?,
            "js-peers" => javascript_peers(sh)?,
            "pytorch-cpu" if sh.var_os("LOADERLAB_PYTHON").is_some() => {}
            "pytorch-cpu" => sh.set_var("LOADERLAB_PYTHON", tools::new_pytorch(sh)?),
            "libraries" => libraries(sh)?,
            "hta" => own_python(sh, "hta", "HolisticTraceAnalysis")?,
            "writers" => own_python(sh, "writers", "pillow pyarrow")?,
            "pytorch" => pytorch(sh)?,
            _ => return Err(format!("a suite needs `{need}`, which xtask cannot set up").into()),
        }
    }
    Ok(cmd!(sh, "node benches/run.mjs {suites...}").run()?)
}

fn command_line(sh: &Shell) -> Result {
    system::native_adapter(sh)?;
    if sh.var_os("LOADERLAB").is_none() {
        cmd!(sh, "cargo build --release --bin loaderlab --target-dir target").run()?;
    }
    Ok(())
}

/// The suites find it in `LOADERLAB_<NAME>_PYTHON`.
fn own_python(sh: &Shell, name: &str, packages: &str) -> Result {
    let own = sh.clone();
    tools::python_packages(&own, name, packages)?;
    let python = tools::find(&own, &["python"]).ok_or("there is no python")?;
    sh.set_var(format!("LOADERLAB_{}_PYTHON", name.to_uppercase()), python);
    Ok(())
}

/// These are too heavy for the tests' own PyTorch.
fn libraries(sh: &Shell) -> Result {
    const BESIDE: &str = "torchvision lightning transformers accelerate pandas";
    const FROM_PIP: &str = "ultralytics timm datasets torchdata webdataset monai keras jax scipy py-spy";
    let from_conda = format!("python=3.12 pip pytorch-cpu {BESIDE}");
    let python = tools::pytorch(sh, "libraries", &from_conda, &format!("torch {BESIDE}"), FROM_PIP)?;
    sh.set_var("LOADERLAB_LIBRARIES_PYTHON", python);
    Ok(())
}

fn javascript_peers(sh: &Shell) -> Result {
    let folder = sh.create_dir(cache::folder("js-peers")?)?;
    sh.copy_file("benches/peers/package.json", &folder)?;
    sh.copy_file("benches/peers/package-lock.json", &folder)?;
    sh.set_var("LOADERLAB_JS_PEERS", &folder);
    let _inside = sh.push_dir(folder);
    tools::node(sh)
}

fn pytorch(sh: &Shell) -> Result {
    if sh.var_os("LOADERLAB_PYTHON").is_none() {
        eprintln!("PyTorch takes several GB. LOADERLAB_PYTHON can name a Python that has it already.");
        tools::python_packages(sh, "pytorch", "torch torchvision")?;
    }
    Ok(())
}
