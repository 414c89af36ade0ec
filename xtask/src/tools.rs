//! The tools that can be installed without privileges. Each function makes one available to a shell,
//! taking the first of: what is on PATH, what is in the cache, a new install.

use std::path::Path;
use std::{env, fs};

use crate::Result;
use crate::cache::Slot;
use crate::shell::{Shell, root, run};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// conda-forge has no wasm target for the oldest Rust that the project supports.
const CONDA_RUST: &str = "1.96.0";
const TRUNK: &str = "0.21.14";
const OLDEST_NODE: (u32, u32) = (20, 19);

/// A Rust toolchain that can build for the web.
pub fn wasm_toolchain(shell: &mut Shell) -> Result {
    let has_target = |shell: &Shell| {
        let folder = shell.read(&format!("rustc --print target-libdir --target {WASM_TARGET}"));
        folder.is_some_and(|folder| Path::new(&folder).is_dir())
    };
    if has_target(shell) {
        return Ok(());
    }
    let slot = Slot::named("rust-wasm")?;
    if !slot.is_installed() {
        let rustup = format!("rustup target add {WASM_TARGET}");
        if shell.run(&rustup).is_ok() && has_target(shell) {
            return Ok(());
        }
        if conda(shell).is_none() {
            return Err(format!("Rust's wasm target is missing. Add it with:\n    {rustup}").into());
        }
    }
    let packages = format!("rust={CONDA_RUST} rust-std-{WASM_TARGET}={CONDA_RUST}");
    provide(shell, &slot, "Rust with the wasm target", has_target, |shell, prefix| {
        conda_create(shell, prefix, &packages)
    })?;
    // A second toolchain gets a build folder of its own, so that neither waits for or undoes the other.
    let chosen = ["LOADERLAB_WASM_BUILD_DIR", "CARGO_BUILD_BUILD_DIR"].into_iter().find_map(env::var_os);
    shell.set("CARGO_BUILD_BUILD_DIR", chosen.unwrap_or_else(|| root().join("target/rust-wasm").into()));
    Ok(())
}

pub fn trunk(shell: &mut Shell) -> Result {
    let works = |shell: &Shell| shell.read("trunk --version").is_some_and(|v| version(&v) >= Some((0, 21)));
    provide(shell, &Slot::named("trunk")?, "Trunk", works, |shell, prefix| {
        conda_create(shell, prefix, &format!("trunk={TRUNK}"))
            .or_else(|_| cargo_install(prefix, &format!("trunk --version {TRUNK} --locked")))
    })
}

/// The wasm-bindgen program, which must have the version of the library in the lock file.
pub fn wasm_bindgen(shell: &mut Shell) -> Result {
    let lock_file = fs::read_to_string(root().join("Cargo.lock"))?;
    let wanted = locked_version(&lock_file, "wasm-bindgen").ok_or("Cargo.lock has no wasm-bindgen")?;
    let works = |shell: &Shell| {
        shell.read("wasm-bindgen --version").is_some_and(|text| text.split(' ').nth(1) == Some(wanted))
    };
    let what = format!("wasm-bindgen {wanted} (a few minutes, once)");
    provide(shell, &Slot::named("wasm-bindgen")?, &what, works, |_, prefix| {
        cargo_install(prefix, &format!("wasm-bindgen-cli --version {wanted} --bin wasm-bindgen"))
    })
}

pub fn wasm_opt(shell: &mut Shell) -> Result {
    let slot = Slot::named("binaryen")?;
    if !slot.is_installed() && conda(shell).is_none() {
        return Ok(()); // Trunk downloads its own if there is none on PATH, and says so.
    }
    let works = |shell: &Shell| shell.read("wasm-opt --version").is_some();
    provide(shell, &slot, "wasm-opt", works, |shell, prefix| conda_create(shell, prefix, "binaryen>=121"))
}

/// Node.js, and the packages of the root's package-lock.json.
pub fn node(shell: &mut Shell) -> Result {
    let works = |shell: &Shell| {
        shell.find("npm").is_some()
            && shell.read("node --version").is_some_and(|v| version(&v) >= Some(OLDEST_NODE))
    };
    provide(shell, &Slot::named("node")?, "Node.js", works, |shell, prefix| {
        conda_create(shell, prefix, "nodejs=22").map_err(|error| {
            let (major, minor) = OLDEST_NODE;
            format!("{error}. Install Node.js {major}.{minor} or later, with npm, from https://nodejs.org")
                .into()
        })
    })?;
    npm_packages(shell, &root())
}

/// Fills `folder`'s node_modules from its lock file, unless that very lock file was installed to the end.
pub fn npm_packages(shell: &Shell, folder: &Path) -> Result {
    let lock_file = fs::read(folder.join("package-lock.json"))?;
    let receipt = folder.join("node_modules/.installed-lock.json");
    if fs::read(&receipt).is_ok_and(|installed| installed == lock_file) {
        return Ok(());
    }
    eprintln!("Installing npm packages into {}", folder.join("node_modules").display());
    run(shell.line("npm ci --ignore-scripts --no-audit --no-fund").current_dir(folder))?;
    Ok(fs::write(receipt, lock_file)?)
}

/// A virtual environment with these packages, whose `python` comes first on PATH.
pub fn python_packages(shell: &mut Shell, slot: &str, packages: &str) -> Result {
    let slot = Slot::named(slot)?;
    let receipt = slot.path.join("packages.txt");
    let works = |_: &Path| fs::read_to_string(&receipt).is_ok_and(|installed| installed == packages);
    slot.ensure(packages, works, |prefix| {
        let runs = |python: &&str| shell.read(&format!("{python} --version")).is_some();
        let python = ["python3", "python"].into_iter().find(runs);
        let python = python.ok_or("Python 3 is missing. Install it from https://www.python.org")?;
        run(shell.command(python).args(["-m", "venv"]).arg(prefix)).map_err(|error| {
            format!("{error}. On Debian or Ubuntu, run:\n    sudo apt-get install python3-venv")
        })?;
        with_prefix(prefix).run(&format!("python -m pip install --quiet {packages}"))?;
        Ok(fs::write(&receipt, packages)?)
    })?;
    shell.use_prefix(&slot.path);
    Ok(())
}

/// Points Vulkan at conda-forge's lavapipe, which is newer and faster than Debian's.
/// Returns false where it is neither in the cache nor to be had.
pub fn lavapipe(shell: &mut Shell) -> Result<bool> {
    let slot = Slot::named("lavapipe")?;
    if !slot.is_installed() && conda(shell).is_none() {
        return Ok(false);
    }
    let manifest = slot.path.join(format!("share/vulkan/icd.d/lvp_icd.{}.json", env::consts::ARCH));
    let install = |prefix: &Path| conda_create(shell, prefix, "mesa-lavapipe");
    if let Err(error) = slot.ensure("lavapipe, a software Vulkan driver,", |_| manifest.is_file(), install) {
        eprintln!("{error}. Using the system's driver instead.");
        return Ok(false);
    }
    shell.set("VK_ICD_FILENAMES", manifest);
    Ok(true)
}

/// Makes `works(shell)` true, if need be by installing into `slot` and putting that on PATH.
fn provide(
    shell: &mut Shell,
    slot: &Slot,
    what: &str,
    works: impl Fn(&Shell) -> bool,
    install: impl FnOnce(&Shell, &Path) -> Result,
) -> Result {
    if !works(shell) {
        slot.ensure(what, |prefix| works(&with_prefix(prefix)), |prefix| install(shell, prefix))?;
        shell.use_prefix(&slot.path);
    }
    Ok(())
}

fn with_prefix(prefix: &Path) -> Shell {
    let mut shell = Shell::new();
    shell.use_prefix(prefix);
    shell
}

fn conda(shell: &Shell) -> Option<&'static str> {
    ["micromamba", "mamba", "conda"].into_iter().find(|program| shell.find(program).is_some())
}

fn conda_create(shell: &Shell, prefix: &Path, packages: &str) -> Result {
    let conda = conda(shell).ok_or("there is no micromamba or conda to install it with")?;
    let line = format!("{conda} create --yes --quiet --override-channels --channel conda-forge {packages}");
    run(shell.line(&line).arg("--prefix").arg(prefix))
}

fn cargo_install(prefix: &Path, package: &str) -> Result {
    run(Shell::new().line(&format!("cargo install {package} --root")).arg(prefix))
}

/// The major and minor number in a line such as `trunk 0.21.14` or `v20.19.1`.
fn version(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.trim_start_matches(|c: char| !c.is_ascii_digit()).split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

fn locked_version<'a>(lock_file: &'a str, package: &str) -> Option<&'a str> {
    let name = format!("name = \"{package}\"");
    let line = lock_file.lines().skip_while(|line| *line != name).nth(1)?;
    line.strip_prefix("version = \"")?.strip_suffix('"')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_as_numbers() {
        assert!(version("v20.9.0") < Some(OLDEST_NODE));
        assert!(version("v22.1.0") > Some(OLDEST_NODE));
        assert_eq!(version("trunk 0.21.14"), Some((0, 21)));
        assert_eq!(version("command not found"), None);
    }

    #[test]
    fn the_locked_version_is_that_of_the_exact_name() {
        let lock_file =
            "name = \"a-macro\"\r\nversion = \"1.0.0\"\r\n\r\nname = \"a\"\r\nversion = \"0.2.3\"\r\n";
        assert_eq!(locked_version(lock_file, "a"), Some("0.2.3"));
        assert_eq!(locked_version(lock_file, "b"), None);
    }
}
