// The main job in Firefox, whose WebGPU, timers and workers all differ from Chromium's.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { launchFirefox } from "./harness/browsers.mjs";
import { assertLearnt, assertTimeIsAccountedFor } from "./harness/checks.mjs";
import { eventually, PATIENCE_MS } from "./harness/lab.mjs";
import { serve } from "./harness/server.mjs";

test("in Firefox the page trains on the GPU, the loss falls, and the report downloads", async (t) => {
  const downloads = mkdtempSync(join(tmpdir(), "loaderlab-firefox-"));
  const server = await serve();
  t.after(() => server.close());
  const browser = await launchFirefox({ downloads });
  t.after(async () => {
    await browser.close();
    rmSync(downloads, { recursive: true });
  });
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  const press = (name) => page.locator(`::-p-xpath(//button[. = "${name}"])`).click();
  const reach = async (state) => {
    await page.waitForSelector(`body[data-state=${state}], [role=alert]`);
    assert.deepEqual(await page.$$eval("[role=alert]", (alerts) => alerts.map((alert) => alert.innerText)), []);
  };

  await page.goto(`${server.url}?model=tiny&device=gpu&steps=60`);
  await reach("ready");
  await press("Start");
  await reach("finished");
  await press("Download report");
  const report = await eventually(async () => JSON.parse(await readFile(join(downloads, "loaderlab-report.json"))));
  assert.deepEqual([report.device.kind, report.steps.length, errors], ["gpu", 60, []]);
  assertLearnt(report);
  assertTimeIsAccountedFor(report);
});
