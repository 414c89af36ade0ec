// The main job in Chromium: press Start, watch a network learn, and see where the time went.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertLearnt, assertTimeIsAccountedFor } from "./harness/checks.mjs";
import { open } from "./harness/open.mjs";

const STARVED = { model: "flatten,linear", batch_size: 8, num_workers: 0, read_latency_ms: 8, evaluate: false };

test("served under a sub-path, the page trains on the GPU and the loss falls", async (t) => {
  const lab = await open(t, { model: "tiny", steps: 60 });
  assert.equal(await lab.state(), "ready");
  await lab.press("Start");
  await lab.waitFor("finished");
  const report = await lab.report();
  assert.deepEqual([report.format, report.device.kind, report.steps.length], ["loaderlab-report", "gpu", 60]);
  assert.deepEqual(new Set(report.steps.map((step) => step.worker)), new Set([0, 1, 2, 3]));
  assertLearnt(report);
  assertTimeIsAccountedFor(report);
});

test("without WebGPU the page says how to get it, and trains on the CPU", async (t) => {
  const lab = await open(t, { steps: 60 }, { webgpu: false });
  await lab.page.getByText(/offers no adapter.*hardware acceleration/).waitFor();
  await lab.press("Start");
  await lab.waitFor("finished");
  const report = await lab.report();
  assert.deepEqual([report.device.kind, report.config.model], ["cpu", "tiny"]);
  assertLearnt(report);
  assertTimeIsAccountedFor(report);
});

test("a starved run is explained, and the suggested change takes one click", async (t) => {
  const lab = await open(t, { ...STARVED, device: "cpu", autostart: true });
  await lab.waitForSteps(12);
  await lab.page.getByRole("heading", { name: /training loop waits for data/ }).waitFor();
  await lab.page.getByRole("button", { name: /^Try / }).click();
  await lab.page.getByText(/^With \w+=\w+, utilization went from/).waitFor();
  await lab.press("Stop");
  await lab.waitFor("finished");
  const [change] = (await lab.report()).changes;
  for (const [name, value] of Object.entries(change.settings)) {
    assert.equal(new URL(lab.page.url()).searchParams.get(name), String(value));
  }
});
