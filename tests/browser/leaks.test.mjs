// A lecture's worth of starting, changing and stopping leaves the page as it was.
import assert from "node:assert/strict";
import { test } from "node:test";
import { WATCHED, bytesInUse, holdings, loadersAreGone } from "./harness/memory.mjs";
import { open } from "./harness/open.mjs";

const CYCLES = 200;
/** By then the list of kept runs is full. */
const SETTLED = 40;
/** What is on screen varies a little. A leak of 1 kB a cycle is more than this. */
const SLACK_BYTES = 128_000;
const SETTINGS = {
  model: "flatten,linear", device: "gpu", batch_size: 8, num_workers: 1,
  read_latency_ms: 2, train_limit: 800, epochs: 100_000, evaluate: false,
};
/** Some rebuild the loader, and some the device too. They end where they began. */
const CHANGES = [["num_workers", 2], ["batch_size", 16], ["num_workers", 1], ["batch_size", 8]];

test(`${CYCLES} cycles of start, change and stop leave no worker behind, and no memory grows`, async (t) => {
  const lab = await open(t, SETTINGS, WATCHED);
  await lab.page.locator("summary", { hasText: "Training" }).click();
  const cycle = async (number) => {
    const [name, value] = CHANGES[number % CHANGES.length];
    await lab.press("Start");
    await lab.waitFor("running");
    await lab.waitForSteps(1);
    await lab.set(name, value);
    await lab.page.getByText(`With ${name}=${value}`).first().waitFor();
    if (number === 0) assert.ok((await holdings(lab)).gpuBytes > 0, "the GPU's buffers are counted");
    await lab.press("Stop");
    await lab.waitFor("finished");
  };
  const after = async (from, to) => {
    for (let number = from; number < to; number++) await cycle(number);
    // A stopped run has any number of steps, so the memory is read with one of a set length on screen.
    await lab.set("steps", 12);
    await lab.press("Start");
    await lab.page.getByText("Finished 12 steps").waitFor();
    await lab.set("steps", "none");
    await loadersAreGone(lab);
    return holdings(lab, bytesInUse);
  };
  const [early, late] = [await after(0, SETTLED), await after(SETTLED, CYCLES)];
  const seen = JSON.stringify({ early, late });
  t.diagnostic(seen);
  assert.deepEqual([early.gpuBytes, late.gpuBytes], [0, 0]);
  assert.ok(late.pageBytes <= early.pageBytes + SLACK_BYTES, seen);
  assert.ok(late.trainerBytes <= early.trainerBytes + SLACK_BYTES, seen);
});
