// The main job in Firefox, whose WebGPU, timers and workers all differ from Chromium's.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertLearnt, assertTimeIsAccountedFor } from "./harness/checks.mjs";
import { trainInFirefox } from "./harness/firefox.mjs";

test("in Firefox the page trains on the GPU, the loss falls, and the report downloads", async () => {
  const report = await trainInFirefox({ model: "tiny", device: "gpu", steps: 60 });
  assert.deepEqual([report.device.kind, report.steps.length], ["gpu", 60]);
  assertLearnt(report);
  assertTimeIsAccountedFor(report);

  // Its clock ticks once a millisecond, which is half a step here.
  const quick = await trainInFirefox({ dry_run: true, gpu_step_ms: 2, batch_size: 8, num_workers: 2, steps: 500 });
  assertTimeIsAccountedFor(quick);
});
