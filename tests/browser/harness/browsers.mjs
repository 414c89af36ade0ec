// Starts the system's own browsers. `cargo xtask` names them in CHROMIUM and FIREFOX; else they are on PATH.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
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

/** A headless Firefox on `url`, as a child process. It saves downloads in its `profile` folder. */
export async function launchFirefox(profile, url) {
  const preferences = {
    "dom.webgpu.enabled": true,
    "gfx.webgpu.ignore-blocklist": true,
    "browser.download.folderList": 2,
    "browser.download.dir": profile,
    "browser.download.alwaysOpenPanel": false,
    // No first-run tabs in front of the page, and no calls home.
    "browser.aboutwelcome.enabled": false,
    "browser.preonboarding.enabled": false,
    "datareporting.policy.dataSubmissionEnabled": false,
    "network.dns.disabled": true,
  };
  const lines = Object.entries(preferences).map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`);
  await writeFile(join(profile, "user.js"), lines.join(""));
  const program = locate("FIREFOX", ["firefox", "firefox-esr"]);
  return spawn(program, ["--headless", "--no-remote", "--profile", profile, url], { stdio: "ignore" });
}
