//! Building and serving the site. Trunk does the work, as Trunk.toml and www/index.html tell it.

use crate::shell::{Shell, run};
use crate::{Result, tools};

#[derive(Clone, Copy)]
pub enum Build {
    /// Optimised for speed too, but not squeezed for size.
    Quick,
    /// What gets published.
    Full,
}

pub fn serve(options: &[&str]) -> Result {
    run(trunk_shell()?.line("trunk serve --skip-version-check").args(options))
}

pub fn build(build: Build) -> Result {
    let mut shell = trunk_shell()?;
    match build {
        Build::Quick => shell.run("trunk build --skip-version-check"),
        Build::Full => {
            tools::wasm_opt(&mut shell)?;
            shell.run("trunk build --skip-version-check --release --cargo-profile dist")
        }
    }
}

fn trunk_shell() -> Result<Shell> {
    let mut shell = Shell::new();
    tools::wasm_toolchain(&mut shell)?;
    tools::trunk(&mut shell)?;
    tools::wasm_bindgen(&mut shell)?;
    // Trunk reads NO_COLOR as a flag, and refuses the customary "1".
    if std::env::var_os("NO_COLOR").is_some() {
        shell.set("NO_COLOR", "true");
    }
    Ok(shell)
}
