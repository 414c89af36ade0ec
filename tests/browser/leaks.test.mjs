// A class keeps the page open for hours, so nothing may pile up from one run to the next.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, open } from "./harness/lab.mjs";
import { inWorker, trainerWorker, watchGpu, watchWasmMemory } from "./harness/workers.mjs";

const CYCLES = 200;
/** By then the allocators have reached their size, and the list of kept runs is full. */
const SETTLED_AFTER = 50;

test(`${CYCLES} cycles of start, change and stop leave no worker behind, and no memory grows`, async (t) => {
  const settings = { model: "avgpool:8,flatten,linear", device: "gpu", batch_size: 4, num_workers: 1 };
  const lab = await open(
    t,
    { ...settings, epochs: 100_000, evaluate: false, read_latency_ms: 5 },
    { files: inWorker("trainer", [watchGpu, watchWasmMemory]), beforeLoad: (page) => page.addInitScript(watchWasmMemory) },
  );
  const trainer = await trainerWorker(lab);
  const memory = async () => ({
    page: await lab.page.evaluate(() => self.wasmMemory.buffer.byteLength),
    trainer: await trainer.evaluate(() => self.wasmMemory.buffer.byteLength),
    gpu: await trainer.evaluate(() => self.gpuUse.bytesHeld),
  });

  let settled;
  for (let cycle = 1; cycle <= CYCLES; cycle++) {
    await lab.press("Start");
    await lab.waitForSteps(1);
    await lab.set("num_workers", 1 + (cycle % 2));
    if (cycle === 1) await eventually(() => assert.equal(lab.page.workers().length, 3));
    await lab.press("Stop");
    await lab.waitFor("finished");
    if (cycle === SETTLED_AFTER) settled = await memory();
  }
  await eventually(() => assert.equal(lab.page.workers().length, 1));
  assert.deepEqual(await memory(), settled);
});
