// A hidden tab and a sleeping laptop are marked, and their time is never put down to the loader.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "./harness/open.mjs";
import { trainerWorker } from "./harness/workers.mjs";

const STARVED = {
  model: "flatten,linear", device: "cpu", batch_size: 8, num_workers: 1,
  read_latency_ms: 10, epochs: 100_000, evaluate: false, autostart: true,
};
const FROZEN_MS = 6000;

/** A headless browser has no tabs to switch between. */
function setHidden(hidden) {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}

const WAYS_TO_LEAVE = {
  "a hidden tab": ["hidden", async (lab) => {
    await lab.page.evaluate(setHidden, true);
    await lab.waitForSteps((await lab.waitForSteps(1)) + 5);
    await lab.page.evaluate(setHidden, false);
  }],
  "a sleep that the clock runs through": ["asleep", async (lab) => {
    await (await trainerWorker(lab)).evaluate((ms) => {
      for (const end = performance.now() + ms; performance.now() < end; );
    }, FROZEN_MS);
  }],
  "a sleep that stops the clock": ["asleep", async (lab) => {
    await (await trainerWorker(lab)).evaluate(() => {
      const now = Date.now;
      Date.now = () => now() + 3_600_000;
    });
  }],
};

for (const [name, [why, goAway]] of Object.entries(WAYS_TO_LEAVE)) {
  test(`${name} is marked and left out of the figures`, async (t) => {
    const lab = await open(t, STARVED);
    await lab.waitForSteps(10);
    await goAway(lab);
    await lab.page.getByText(/figures leave out \d+ step/).first().waitFor();
    await lab.waitForSteps((await lab.waitForSteps(1)) + 10);
    await lab.press("Stop");
    await lab.waitFor("finished");

    const { steps, summary } = await lab.report();
    const away = steps.filter((step) => step.away);
    assert.ok(away.length > 0 && !steps[0].away && !steps.at(-1).away);
    away.forEach((step) => assert.deepEqual([step.away, step.loader_wait_ms, step.gpu_starved_ms], [why, 0, 0]));
    assert.ok(steps.every((step) => step.loader_wait_ms < FROZEN_MS));
    assert.equal(summary.warmup_steps + summary.steps, steps.length - away.length);
  });
}
