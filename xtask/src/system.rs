//! What only the system's package manager can install: browsers and graphics drivers.
//! As root with apt they are installed; anyone else is told the one command to run.

use std::env;
use std::path::{Path, PathBuf};

use crate::shell::{Shell, run};
use crate::{Result, tools};

#[derive(Clone, Copy, PartialEq)]
pub enum Package {
    Chromium,
    Firefox,
    /// The library that finds Vulkan drivers.
    VulkanLoader,
    /// Any Vulkan driver. Mesa's package has lavapipe, which needs no GPU.
    VulkanDriver,
}

impl Package {
    /// Its name for apt, Homebrew and winget. Only Linux needs Vulkan.
    fn name(self) -> &'static str {
        match (self, env::consts::OS) {
            (Self::Chromium, "macos") => "google-chrome",
            (Self::Chromium, "windows") => "Google.Chrome",
            (Self::Chromium, _) => "chromium",
            (Self::Firefox, "macos") => "firefox",
            (Self::Firefox, "windows") => "Mozilla.Firefox",
            (Self::Firefox, _) => "firefox-esr",
            (Self::VulkanLoader, _) => "libvulkan1",
            (Self::VulkanDriver, _) => "mesa-vulkan-drivers",
        }
    }

    fn is_present(self, shell: &Shell) -> bool {
        match self {
            Self::Chromium => CHROMIUM.find(shell).is_some(),
            Self::Firefox => FIREFOX.find(shell).is_some(),
            _ if !cfg!(target_os = "linux") => true,
            // With no ldconfig to ask, the tests themselves will say if there is no adapter.
            Self::VulkanLoader => {
                shell.read("/sbin/ldconfig -p").is_none_or(|all| all.contains("libvulkan.so.1"))
            }
            Self::VulkanDriver => {
                driver_is_chosen()
                    || ["/usr/share/vulkan/icd.d", "/etc/vulkan/icd.d"].iter().any(|folder| has_files(folder))
            }
        }
    }
}

struct Browser {
    /// Names the program, both for xtask and for the JavaScript that it starts.
    variable: &'static str,
    programs: &'static [&'static str],
    places: &'static [&'static str],
}

const CHROMIUM: Browser = Browser {
    variable: "CHROMIUM",
    programs: &["chromium", "google-chrome", "google-chrome-stable", "chromium-browser"],
    places: &[
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
        r"C:\Program Files\Google\Chrome\Application\chrome.exe",
        r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
    ],
};

const FIREFOX: Browser = Browser {
    variable: "FIREFOX",
    programs: &["firefox", "firefox-esr"],
    places: &[
        "/Applications/Firefox.app/Contents/MacOS/firefox",
        r"C:\Program Files\Mozilla Firefox\firefox.exe",
    ],
};

impl Browser {
    fn find(&self, shell: &Shell) -> Option<PathBuf> {
        env::var_os(self.variable)
            .map(PathBuf::from)
            .or_else(|| self.programs.iter().find_map(|program| shell.find(program)))
            .or_else(|| self.places.iter().map(PathBuf::from).find(|path| path.is_file()))
    }
}

/// Installs those of `packages` that are missing, and tells the shell where the browsers are.
pub fn require(shell: &mut Shell, packages: &[Package]) -> Result {
    let missing: Vec<_> =
        packages.iter().filter(|package| !package.is_present(shell)).map(|p| p.name()).collect();
    if !missing.is_empty() {
        install(shell, &missing.join(" "))?;
    }
    for browser in [CHROMIUM, FIREFOX] {
        if let Some(path) = browser.find(shell) {
            shell.set(browser.variable, path);
        }
    }
    Ok(())
}

/// Gives native wgpu an adapter: the machine's GPU if it has one, else a software driver.
pub fn native_adapter(shell: &mut Shell) -> Result {
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    let has_gpu = ["/dev/dri/renderD128", "/dev/nvidiactl"].iter().any(|device| Path::new(device).exists());
    if !has_gpu && !driver_is_chosen() && tools::lavapipe(shell)? {
        return require(shell, &[Package::VulkanLoader]);
    }
    require(shell, &[Package::VulkanLoader, Package::VulkanDriver])
}

fn install(shell: &Shell, names: &str) -> Result {
    let has_apt = shell.find("apt-get").is_some();
    if has_apt && shell.read("id -u").as_deref() == Some("0") {
        eprintln!("Installing {names} with apt");
        shell.run("apt-get update -qq")?;
        let line = format!("apt-get install -qq --yes --no-install-recommends {names}");
        return run(shell.line(&line).env("DEBIAN_FRONTEND", "noninteractive"));
    }
    let advice = match env::consts::OS {
        "macos" => format!("Run:\n    brew install --cask {names}"),
        "windows" => format!("Run:\n    winget install {names}"),
        _ if has_apt => format!("Run:\n    sudo apt-get install {names}"),
        _ => "Install what your distribution calls them.".to_owned(),
    };
    Err(format!("missing: {names}. {advice}\nCHROMIUM and FIREFOX can name a browser that is elsewhere.")
        .into())
}

fn driver_is_chosen() -> bool {
    ["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].iter().any(|name| env::var_os(name).is_some())
}

fn has_files(folder: &str) -> bool {
    Path::new(folder).read_dir().is_ok_and(|mut entries| entries.next().is_some())
}
