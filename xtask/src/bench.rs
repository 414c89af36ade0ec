//! Sets up what the chosen benchmark suites need, then hands over to benches/run.mjs.

use std::{env, fs};

use crate::cache::Slot;
use crate::shell::{self, Shell, root};
use crate::site::{self, Build};
use crate::system::{self, Package};
use crate::{Result, tools};

pub fn run(suites: &[&str]) -> Result {
    let mut shell = Shell::new();
    tools::node(&mut shell)?;
    let needs = shell.read(&format!("node benches/run.mjs --needs {}", suites.join(" ")));
    // With an unknown suite there are no needs, and the run below says what is wrong.
    for need in needs.unwrap_or_default().split_whitespace() {
        match need {
            "cli" => command_line(&mut shell)?,
            "site" => site::build(Build::Full)?,
            "chromium" => system::require(&mut shell, &[Package::Chromium])?,
            "js-peers" => javascript_peers(&mut shell)?,
            "pytorch" => pytorch(&mut shell)?,
            _ => return Err(format!("a suite needs `{need}`, which xtask cannot set up").into()),
        }
    }
    shell::run(shell.line("node benches/run.mjs").args(suites))
}

fn command_line(shell: &mut Shell) -> Result {
    system::native_adapter(shell)?;
    if env::var_os("LOADERLAB").is_none() {
        shell.run("cargo build --release --bin loaderlab --target-dir target")?;
    }
    Ok(())
}

fn javascript_peers(shell: &mut Shell) -> Result {
    let folder = Slot::named("js-peers")?.path;
    fs::create_dir_all(&folder)?;
    for file in ["package.json", "package-lock.json"] {
        fs::copy(root().join("benches/peers").join(file), folder.join(file))?;
    }
    tools::npm_packages(shell, &folder)?;
    shell.set("LOADERLAB_JS_PEERS", folder);
    Ok(())
}

fn pytorch(shell: &mut Shell) -> Result {
    if env::var_os("LOADERLAB_PYTHON").is_none() {
        eprintln!("PyTorch takes several GB. LOADERLAB_PYTHON can name a Python that has it already.");
        tools::python_packages(shell, "pytorch", "torch torchvision")?;
    }
    Ok(())
}
