// The sample arrives while the page is in use, over a network that the test holds back.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { open } from "./harness/open.mjs";
import { DIST } from "./harness/server.mjs";

const SAMPLE = readFileSync(join(DIST, "sample.bin"));
const FIRST_BYTES = 150_000;
const HELD_MS = 2000;

/** The first request gets the sample's start, and the rest only when the test says so. */
function heldSample() {
  const responses = [];
  const respond = (response) => {
    response.writeHead(200, { "content-length": SAMPLE.length });
    if (responses.push(response) === 1) response.write(SAMPLE.subarray(0, FIRST_BYTES));
    else response.end(SAMPLE);
  };
  return {
    files: { "sample.bin": { respond } },
    release: () => responses[0].end(SAMPLE.subarray(FIRST_BYTES)),
    cut: () => responses[0].destroy(),
  };
}

test("a lesson calibrates on the first images, and the wait for the rest is in no step", async (t) => {
  const { files, release } = heldSample();
  const lab = await open(t, { lesson: "starved-gpu", dry_run: true, gpu_step_ms: 5 }, { files });
  await lab.press("Start");
  await lab.page.getByText(/^Fetching the sample/).waitFor();
  await sleep(HELD_MS);
  release();
  await lab.waitFor("finished");
  const { calibration, runs } = await lab.report();
  assert.ok(calibration.length > 0);
  assert.ok(runs[0].steps.every((step) => step.loader_wait_ms < HELD_MS));
});

test("a sample that breaks off is named, and trying again fetches it afresh", async (t) => {
  const { files, cut } = heldSample();
  const lab = await open(t, { dry_run: true, steps: 40 }, { files, expectedErrors: /ERR_/ });
  await lab.press("Start");
  await lab.page.getByText(/^Fetching the sample/).waitFor();
  cut();
  assert.match(await lab.alert(), /sample\.bin/);
  await lab.press("Try again");
  await lab.page.getByRole("alert").filter({ hasText: /sample/ }).waitFor({ state: "hidden" });
  await lab.waitFor("finished");
  assert.equal((await lab.report()).steps.length, 40);
});
