//! Building and serving the site. Trunk does most of the work, as Trunk.toml and www/index.html tell it.

use std::path::PathBuf;

use xshell::{Shell, cmd};

use crate::{Result, page, probe, tools};

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    /// Optimised for speed too, but not squeezed for size.
    Quick,
    /// What gets published.
    Full,
}

pub fn serve(sh: &Shell, options: &[&str]) -> Result {
    let sh = with_trunk(sh)?;
    Ok(cmd!(sh, "trunk serve --skip-version-check {options...}").run()?)
}

pub fn build(sh: &Shell, build: Build) -> Result {
    let sh = with_trunk(sh)?;
    let options: &[&str] = match build {
        Build::Quick => &[],
        Build::Full => {
            tools::wasm_opt(&sh)?;
            &["--release", "--cargo-profile", "dist"]
        }
    };
    Ok(cmd!(sh, "trunk build --skip-version-check {options...}").run()?)
}

/// Trunk calls this, once it has staged the rest.
pub fn stage(sh: &Shell) -> Result {
    let site = PathBuf::from(sh.var("TRUNK_STAGING_DIR")?);
    sh.write_file(site.join("loaderlab_probe.py"), probe::one_file()?)?;
    page::build(sh, &site, if sh.var("TRUNK_PROFILE")? == "release" { Build::Full } else { Build::Quick })
}

/// A copy of the shell, since the wasm toolchain may be another than the one for native builds.
fn with_trunk(sh: &Shell) -> Result<Shell> {
    let sh = sh.clone();
    tools::trunk(&sh)?;
    tools::wasm_bindgen(&sh)?;
    tools::wasm_split(&sh)?;
    tools::wasm_toolchain(&sh)?;
    // Trunk reads NO_COLOR as a flag, and refuses the customary "1".
    if sh.var_os("NO_COLOR").is_some() {
        sh.set_var("NO_COLOR", "true");
    }
    Ok(sh)
}
