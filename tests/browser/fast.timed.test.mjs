// The page at the speed of a real GPU, which a simulated one stands in for.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertTimeIsAccountedFor, losses } from "./harness/checks.mjs";
import { open } from "./harness/open.mjs";
import { inWorker } from "./harness/workers.mjs";

const QUICK = { dry_run: true, gpu_step_ms: 0.5, batch_size: 8, num_workers: 2 };

test("a run whose length nobody chose lasts ten seconds, and its bars gather steps and open to single ones", async (t) => {
  const lab = await open(t, { ...QUICK, autostart: true });
  await lab.waitFor("finished");
  const chart = lab.page.getByRole("application", { name: "Time per step" });
  await chart.getByText(/step, \d+ to a bar/).waitFor();
  await lab.page.getByText("The GPU is simulated").first().waitFor();
  await chart.click();
  await chart.getByText(/^Step [\d,]+, epoch/).waitFor();

  const report = await lab.report();
  const last = report.steps.at(-1);
  assert.ok(last.start_ms + last.wall_ms >= 10_000 && last.batch === 249, JSON.stringify(last));
  assertTimeIsAccountedFor(report);
});

test("epochs that are given keep their meaning, also through a reload", async (t) => {
  const lab = await open(t, { ...QUICK, batch_size: 500, epochs: 5 });
  await lab.set("num_workers", 1);
  await lab.page.waitForURL(/num_workers=1.*epochs=5/);
  await lab.page.reload();
  await lab.waitFor("ready");
  await lab.press("Start");
  await lab.waitFor("finished");
  assert.equal((await lab.report()).steps.length, 20);
});

/** Has the trainer take its adapter for hardware, whose results come back in pages. */
function passForHardware() {
  Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { get: () => false });
  for (const name of ["description", "architecture"]) Object.defineProperty(GPUAdapterInfo.prototype, name, { get: () => "card" });
}

test("on hardware, where results come back many at a time, each step has its own loss and timestamps", async (t) => {
  const settings = { model: "avgpool:8,flatten,linear", kernels: "registers", batch_size: 4, steps: 300, evaluate: false };
  const expected = losses(await (await open(t)).train(settings));
  const report = await (await open(t, {}, { files: inWorker("trainer", passForHardware) })).train(settings);
  assert.deepEqual([report.device.software, report.device.timing, losses(report)], [false, "timestamps", expected]);
  assertTimeIsAccountedFor(report);
});
