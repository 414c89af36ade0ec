//! What only the system's package manager can install: browsers and graphics drivers.
//! As root with apt they are installed; anyone else is told what to install.

use std::env::consts::OS;

use xshell::{Shell, cmd};

use crate::Result;
use crate::tools::{self, find, output};

/// Names Chromium, Chrome or Edge in CHROMIUM, for the JavaScript that starts it.
pub fn chromium(sh: &Shell) -> Result {
    let mac = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
    let windows = r"C:\Program Files\Google\Chrome\Application\chrome.exe";
    let mac_chromium = "/Applications/Chromium.app/Contents/MacOS/Chromium";
    let edge = r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe";
    let linux = ["chromium", "google-chrome", "google-chrome-stable", "chromium-browser"];
    browser(sh, "CHROMIUM", &[linux, [mac, mac_chromium, windows, edge]].concat())
}

/// Likewise in FIREFOX. Chromium brings its own software adapter, but Firefox uses the system's.
pub fn firefox(sh: &Shell) -> Result {
    let mac = "/Applications/Firefox.app/Contents/MacOS/firefox";
    browser(
        sh,
        "FIREFOX",
        &["firefox-esr", "firefox", mac, r"C:\Program Files\Mozilla Firefox\firefox.exe"],
    )?;
    vulkan(sh)
}

/// Gives native wgpu an adapter: the machine's GPU if it has one, else a software driver.
pub fn native_adapter(sh: &Shell) -> Result {
    let has_gpu = OS != "linux" || sh.path_exists("/dev/dri/renderD128") || sh.path_exists("/dev/nvidiactl");
    if !(has_gpu || driver_is_chosen(sh)) {
        tools::lavapipe(sh).unwrap_or_else(|error| eprintln!("{error}. Using the system's Vulkan driver."));
    }
    vulkan(sh)
}

/// The first of `programs` is also the Debian package.
fn browser(sh: &Shell, variable: &str, programs: &[&str]) -> Result {
    if sh.var_os(variable).is_none() {
        if find(sh, programs).is_none() {
            apt(sh, programs[0])
                .map_err(|error| format!("{error}\n{variable} can name a browser that is elsewhere."))?;
        }
        sh.set_var(variable, find(sh, programs).ok_or(format!("{} is not on PATH", programs[0]))?);
    }
    Ok(())
}

fn vulkan(sh: &Shell) -> Result {
    // With no ldconfig to ask, the tests themselves will say if there is no adapter.
    if output(cmd!(sh, "/sbin/ldconfig -p")).is_some_and(|all| !all.contains("libvulkan.so.1")) {
        apt(sh, "libvulkan1")?;
    }
    let has_files = |folder| sh.read_dir(folder).is_ok_and(|files| !files.is_empty());
    let has_driver =
        driver_is_chosen(sh) || has_files("/usr/share/vulkan/icd.d") || has_files("/etc/vulkan/icd.d");
    if OS == "linux" && !has_driver { apt(sh, "mesa-vulkan-drivers") } else { Ok(()) }
}

fn driver_is_chosen(sh: &Shell) -> bool {
    sh.var_os("VK_ICD_FILENAMES").or(sh.var_os("VK_DRIVER_FILES")).is_some()
}

fn apt(sh: &Shell, package: &str) -> Result {
    if find(sh, &["apt-get"]).is_none() || output(cmd!(sh, "id -u")).is_none_or(|user| user != "0") {
        let how = if OS == "linux" {
            format!("On Debian, run:\n    sudo apt-get install {package}")
        } else {
            "Install it.".into()
        };
        return Err(format!("{package} is missing. {how}").into());
    }
    cmd!(sh, "apt-get update -qq").run()?;
    let install = cmd!(sh, "apt-get install -qq --yes --no-install-recommends {package}");
    Ok(install.env("DEBIAN_FRONTEND", "noninteractive").run()?)
}
