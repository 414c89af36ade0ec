// The site with its server gone, and when a new release replaces it.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { eventually } from "./harness/lab.mjs";
import { open } from "./harness/open.mjs";
import { DIST, ROOT } from "./harness/server.mjs";
import { trace } from "./harness/traces.mjs";

const QUICK = { model: "flatten,linear", batch_size: 8, steps: 8, num_workers: 1, evaluate: false };

const isStored = (page) => page.locator("body[data-offline=ready]").waitFor();
const releases = (page) => page.evaluate(async () => (await caches.keys()).filter((name) => name.startsWith("loaderlab-site")));

/** dist/ as the next release would be: another build's mark in the code, and other names for the page's files. */
function nextRelease(build) {
  const [files, next] = [{}, [...build].map((letter) => (letter === "0" ? "1" : "0")).join("")];
  const renamed = (text) => text.replaceAll(/page-([0-9a-f]{8,})/g, "page-next$1");
  for (const name of readdirSync(DIST).filter((name) => /\.(wasm|js|html)$/.test(name))) {
    const content = readFileSync(join(DIST, name), "latin1").replaceAll(build, next);
    files[name] = null;
    files[renamed(name)] = Buffer.from(name.endsWith(".wasm") ? content : renamed(content), "latin1");
  }
  return [files, next];
}

test("after one visit it can be installed, and with no server it trains, opens a trace and speaks Chinese", async (t) => {
  const files = { "mine.toml": readFileSync(join(ROOT, "docs/lesson-example.toml")) };
  const lab = await open(t, { lesson: "mine.toml", lang: "zh-CN" }, { offline: true, files });
  await isStored(lab.page);
  const session = await lab.page.context().newCDPSession(lab.page);
  const { installabilityErrors } = await session.send("Page.getInstallabilityErrors");
  assert.deepEqual(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito"), []);
  lab.server.close();

  await lab.page.reload();
  await lab.page.getByRole("heading", { name: "Read it once" }).waitFor();
  await lab.button("开始").waitFor();
  assert.equal((await lab.train(QUICK)).steps.length, 8);
  await lab.chooseFile("Open trace", "job.json", trace());
  await lab.page.getByText("Generated GPU").first().waitFor();
});

test("a new release replaces the old one whole, and a run of the old one goes on", async (t) => {
  const files = {};
  const lab = await open(t, { ...QUICK, device: "cpu", steps: 100000, read_latency_ms: 2 }, { offline: true, files });
  await isStored(lab.page);
  const build = new URLSearchParams((await releases(lab.page))[0].split("?")[1]).get("v");
  await lab.press("Start");
  await lab.waitForSteps(3);

  const [released, next] = nextRelease(build);
  Object.assign(files, released);
  const [old, context] = [lab.page, lab.page.context()];
  const second = await context.newPage();
  await second.goto(`${lab.server.url}?diagnose=true`);
  await isStored(second);
  // New workers need the old release's code, which the server no longer has.
  await lab.set("num_workers", 3);
  await old.getByText(/^With num_workers=3, utilization went/).waitFor();
  await lab.chooseFile("Open trace", "job.json", trace());
  await old.getByText("Generated GPU").first().waitFor();
  assert.equal((await releases(old)).length, 2);

  lab.server.close();
  await Promise.all([old.close(), second.close()]);
  await eventually(async () => {
    await lab.page.close();
    await new Promise((wake) => setTimeout(wake, 500));
    lab.page = await context.newPage();
    await lab.visit({ diagnose: true });
    assert.deepEqual((await releases(lab.page)).map((name) => name.includes(next)), [true]);
  });
  assert.match(await lab.page.content(), /page-next/);
  assert.equal((await lab.train(QUICK)).steps.length, 8);
});
