// The page in Chromium, worked as a user works it: by its address, its named buttons and its downloads.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium } from "./browsers.mjs";
import { requireSite, serve } from "./server.mjs";

/** Generous, because it only decides how soon a hang is reported. */
export const PATIENCE_MS = Number(process.env.LOADERLAB_PATIENCE_MS ?? 180_000);

/** Tries `attempt` until it stops throwing, and returns its result. */
export async function eventually(attempt) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

export class Lab {
  /** Uncaught exceptions and console errors, from the page and its workers. */
  errors = [];
  /** The browser if the lab started it, and else its context in the one that it was given. */
  #owned;

  /**
   * `query` is an object or a string. Options: `webgpu` and `args` (see browsers.mjs), `files` (see server.mjs),
   * `width`, `height`, `colorScheme`, `locale`, and `beforeLoad(page)` for routes and init scripts. The service
   * worker would answer in a route's place, so it runs only with `offline: true`. It starts a browser unless it
   * is given a `browser`, which it leaves running.
   */
  static async open(query = {}, options = {}) {
    const { files, width = 1366, height = 768, colorScheme = "light", locale = "en-US", offline, beforeLoad } = options;
    requireSite();
    const lab = new Lab();
    try {
      lab.server = await serve(files);
      lab.browser = options.browser ?? (lab.#owned = await launchChromium(options));
      const serviceWorkers = offline ? "allow" : "block";
      const context = await lab.browser.newContext({ viewport: { width, height }, colorScheme, locale, serviceWorkers });
      lab.#owned ??= context;
      lab.page = await context.newPage();
      lab.page.setDefaultTimeout(PATIENCE_MS);
      lab.page.on("pageerror", (error) => lab.errors.push(error.stack || error.message));
      lab.page.on("console", (message) => {
        if (message.type() === "error") lab.errors.push(`${message.text()} (${message.location().url})`);
      });
      await beforeLoad?.(lab.page);
      await lab.visit(query);
      return lab;
    } catch (error) {
      await lab.close();
      throw error;
    }
  }

  async close() {
    await this.#owned?.close();
    this.server?.close();
  }

  /** Loads the page anew, and waits until it has finished loading. */
  async visit(query = {}) {
    await this.page.goto(`${this.server.url}?${new URLSearchParams(query)}`);
    await this.waitFor("ready", "running", "paused", "finished", "error");
  }

  state() {
    return this.page.locator("body").getAttribute("data-state");
  }

  /** Waits for `<body data-state>` to be one of `states`. An error that was not asked for fails at once. */
  async waitFor(...states) {
    const reached = (states) => states.find((state) => state === document.body.dataset.state);
    const state = await this.page.waitForFunction(reached, [...states, "error"], { polling: 50 }).then(
      (handle) => handle.jsonValue(),
      async (cause) => {
        const seen = `the page is ${await this.state()}, not ${states.join(" or ")}`;
        throw new Error([seen, ...this.errors].join("\n"), { cause });
      },
    );
    if (!states.includes(state)) throw new Error(`the page failed: ${await this.alert()}`);
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  press(name) {
    return this.button(name).click();
  }

  /** Types a value into a setting's control. */
  async set(name, value) {
    const input = this.page.getByLabel(name, { exact: true });
    await input.fill(String(value));
    await input.press("Enter");
  }

  showTab(name) {
    return this.page.getByRole("tab", { name, exact: true }).click();
  }

  /** Chooses a file in the input with this label. */
  chooseFile(label, name, buffer) {
    const file = { name, buffer, mimeType: "application/octet-stream" };
    return this.page.getByLabel(label, { exact: true }).setInputFiles(file);
  }

  /** Waits until the run under way shows at least this many steps, and returns how many it shows. */
  async waitForSteps(least) {
    const shown = (least) => {
      if (document.body.dataset.state === "error") return "failed";
      const [, count] = /([\d,]+)( of [\d,]+)? steps?, epoch/.exec(document.body.innerText) ?? [];
      const steps = Number(count?.replaceAll(",", ""));
      return steps >= least && steps;
    };
    const steps = await (await this.page.waitForFunction(shown, least, { polling: 50 })).jsonValue();
    if (steps === "failed") throw new Error(`the page failed: ${await this.alert()}`);
    return steps;
  }

  /** The text of the page's alerts, once there is one. */
  async alert() {
    const alerts = this.page.getByRole("alert").filter({ hasText: /\S/ });
    await alerts.first().waitFor();
    return (await alerts.allInnerTexts()).join("\n");
  }

  /** Presses a button that saves a file, and returns the file's bytes. */
  async download(button) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.press(button)]);
    return readFile(await download.path());
  }

  async report() {
    return JSON.parse(await this.download("Download report"));
  }

  /** Loads the page with these settings, lets the run finish, and returns its report. */
  async train(settings) {
    await this.visit({ ...settings, autostart: true });
    // The page stays ready when it refuses a setting, so that would otherwise look like a hang.
    if ((await this.state()) === "ready") throw new Error(`the page did not start: ${await this.alert()}`);
    await this.waitFor("finished");
    return this.report();
  }

  /** What axe-core finds wrong with the page as it is now, one line for each element. */
  async accessibilityViolations() {
    await this.page.addScriptTag({ path: createRequire(import.meta.url).resolve("axe-core/axe.min.js") });
    const { violations } = await this.page.evaluate(() => window.axe.run());
    return violations.flatMap(({ id, help, nodes }) => nodes.map((node) => `${id}: ${help}: ${node.target}`));
  }
}
