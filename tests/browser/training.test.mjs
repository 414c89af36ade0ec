// Training in Chromium can be repeated bit for bit, and steered while it runs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { losses } from "./harness/checks.mjs";
import { noiseAsCifar } from "./harness/data.mjs";
import { open } from "./harness/open.mjs";
import { inWorker, trainerWorker, watchGpu } from "./harness/workers.mjs";

const SMALL = { model: "tiny", batch_size: 16, evaluate: false };
/** Goes on until it is stopped, and slowly enough that a fast GPU leaves time to act. */
const ENDLESS = { ...SMALL, epochs: 100_000, read_latency_ms: 1 };

test("a visit fetches the sample once, and not at all if its link names other data", async (t) => {
  const lab = await open(t, { ...SMALL, steps: 1, autostart: true }, { files: { "mine.bin": noiseAsCifar(100) } });
  const fetches = () => lab.server.requested.filter((name) => name === "sample.bin").length;
  await lab.waitFor("finished");
  assert.equal(fetches(), 1);
  await lab.train({ ...SMALL, steps: 1, data: "mine.bin" });
  assert.equal(fetches(), 1);
});

test("the same seed gives the same losses, bit for bit, with any number of workers", async (t) => {
  const lab = await open(t);
  const twoEpochs = { ...SMALL, train_limit: 90, steps: 12, augment: "crop,flip,jitter", seed: 5 };
  const inline = losses(await lab.train({ ...twoEpochs, num_workers: 0 }));
  for (const num_workers of [1, 5]) {
    assert.deepEqual(losses(await lab.train({ ...twoEpochs, num_workers })), inline);
  }
  assert.notDeepEqual(losses(await lab.train({ ...twoEpochs, seed: 6 })), inline);
});

test("each of two trainers has the losses of a single run with its seed", async (t) => {
  const lab = await open(t);
  const settings = { ...SMALL, steps: 8, num_workers: 1 };
  const both = await lab.train({ ...settings, seed: 3, trainers: 2 });
  for (const trainer of [0, 1]) {
    assert.deepEqual(losses(both, trainer), losses(await lab.train({ ...settings, seed: 3 + trainer })));
  }
});

test("a loader setting changed mid-run is marked at its step, and the weights are kept", async (t) => {
  const lab = await open(t, { ...ENDLESS, num_workers: 0, autostart: true });
  await lab.waitForSteps(5);
  await lab.set("num_workers", 2);
  await lab.page.getByText("With num_workers=2, utilization went from").waitFor();
  await lab.press("Stop");
  await lab.waitFor("finished");
  const changed = await lab.report();
  const [change, ...others] = changed.changes;
  assert.deepEqual([change.settings, others, changed.config.num_workers], [{ num_workers: 2 }, [], 0]);
  assert.equal(changed.steps.findIndex((step) => step.worker !== null), change.step);
  await lab.page.locator("svg").getByText("num_workers=2").first().waitFor();

  const untouched = await lab.train({ ...SMALL, steps: changed.steps.length });
  assert.deepEqual(losses(changed), losses(untouched));
});

test("a pause runs no steps, belongs to no step, and changes no loss", async (t) => {
  const lab = await open(t, { ...ENDLESS, autostart: true });
  await lab.waitForSteps(5);
  await lab.press("Pause");
  await lab.waitFor("paused");
  const { length } = (await lab.report()).steps;
  await sleep(1000);
  assert.equal((await lab.report()).steps.length, length);

  await lab.press("Start");
  await lab.waitForSteps(length + 5);
  await lab.press("Stop");
  await lab.waitFor("finished");
  const paused = await lab.report();
  const [before, after] = paused.steps.slice(length - 1);
  assert.ok(after.start_ms - (before.start_ms + before.wall_ms) >= 1000, JSON.stringify([before, after]));
  assert.deepEqual(losses(paused), losses(await lab.train({ ...SMALL, steps: paused.steps.length })));
});

test("the page draws and answers while the trainer's thread is blocked", async (t) => {
  // Loading inline, the trainer computes for over a quarter of an hour before its first step.
  const blocked = { device: "cpu", num_workers: 0, batch_size: 100, cpu_work_ms: 10_000 };
  const lab = await open(t, { ...SMALL, ...blocked, autostart: true });
  await lab.page.getByText("Measuring the first steps").waitFor();
  await lab.page.evaluate(async () => {
    for (let frame = 0; frame < 30; frame++) await new Promise(requestAnimationFrame);
  });
  await lab.showTab("Files");
  await lab.button("Download CSV").waitFor();
  assert.deepEqual([await lab.state(), (await lab.report()).steps], ["running", []]);
});

test("a step allocates no GPU memory", async (t) => {
  // The epoch is long, because the checkpoint at its end does need a buffer to read through.
  const settings = { ...ENDLESS, batch_size: 2, num_workers: 1, read_latency_ms: 20, autostart: true };
  const lab = await open(t, settings, { files: inWorker("trainer", watchGpu) });
  const trainer = await trainerWorker(lab);
  const buffersCreated = () => trainer.evaluate(() => self.gpuUse.buffersCreated);
  await lab.waitForSteps(1);
  const atFirst = await buffersCreated();
  await lab.waitForSteps((await lab.waitForSteps(1)) + 15);
  assert.ok(atFirst > 0);
  assert.equal(await buffersCreated(), atFirst);
});
