// Starts the system's own browsers. `cargo xtask` names them in CHROMIUM and FIREFOX; else they are on PATH.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

function locate(variable, programs) {
  const folders = process.env.PATH.split(delimiter);
  const path = process.env[variable] ?? programs.flatMap((p) => folders.map((f) => join(f, p))).find(existsSync);
  if (!path) throw new Error(`no ${programs[0]} on PATH: install it, or name it in ${variable}`);
  return path;
}

/** With `webgpu: false` there is a `navigator.gpu` but no adapter, as on a blocklisted GPU. */
export function launchChromium({ webgpu = true, args = [] } = {}) {
  return chromium.launch({
    executablePath: locate("CHROMIUM", ["chromium", "google-chrome"]),
    args: [...(webgpu ? ["--enable-unsafe-webgpu"] : ["--disable-gpu"]), "--disable-quic", ...args],
  });
}

/** Playwright drives only its own build of Firefox, so this is Puppeteer over WebDriver BiDi. */
export async function launchFirefox({ downloads }) {
  const { launch } = await import("puppeteer-core");
  return launch({
    browser: "firefox",
    executablePath: locate("FIREFOX", ["firefox", "firefox-esr"]),
    extraPrefsFirefox: {
      "dom.webgpu.enabled": true,
      "gfx.webgpu.ignore-blocklist": true,
      "browser.download.folderList": 2,
      "browser.download.dir": downloads,
    },
  });
}
