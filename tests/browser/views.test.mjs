// What the page shows of a run: the chart, the timeline, the tabs and the exports.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "./harness/open.mjs";

const STARVED = { model: "flatten,linear", batch_size: 8, num_workers: 0, read_latency_ms: 8, evaluate: false };

test("the keyboard gives a step's numbers and its journey, which agree with the exports", async (t) => {
  const lab = await open(t, {});
  const { steps } = await lab.train({ ...STARVED, num_workers: 2, steps: 20 });
  await lab.page.getByRole("application", { name: "Time per step" }).focus();
  for (let press = 0; press < 3; press++) await lab.page.keyboard.press("ArrowLeft");
  const spoken = await lab.page.getByText(/^Step 17, epoch 1: /).textContent();
  const shownMs = Number(/GPU busy ([\d.,]+) ms/.exec(spoken)[1].replaceAll(",", ""));
  assert.ok(Math.abs(shownMs - steps[17].gpu_busy_ms) <= 0.005 + 0.005 * shownMs, spoken);
  await lab.page.getByText(`Step 17. Worker ${steps[17].worker} loaded its batch`).waitFor();

  const timeline = lab.page.getByRole("application", { name: "Timeline" });
  await timeline.getByText("worker 1").waitFor();
  const span = async (key) => {
    await timeline.press(key);
    const [, from, to] = /From ([\d.]+) to ([\d.]+)/.exec(await lab.page.getByText(/^From [\d.]+ to/).textContent());
    return to - from;
  };
  assert.ok(Math.abs((await span("ArrowLeft")) / (await span("+")) - 2) < 0.05);

  await lab.showTab("Files");
  assert.equal((await lab.download("Download CSV")).toString().trim().split("\n").length, 21);
  assert.ok(JSON.parse(await lab.download("Download trace")).traceEvents.length > 20);
  const svg = (await lab.download("Download chart")).toString();
  const words = (svg) => new DOMParser().parseFromString(svg, "image/svg+xml").querySelector("parsererror, svg").textContent;
  assert.match(await lab.page.evaluate(words, svg), /^GPU busy.*Simulated costs are in use/);
});

test("a sweep plots its runs, and tune offers its answer", async (t) => {
  const lab = await open(t, { ...STARVED, device: "cpu", steps: 4 });
  await lab.showTab("Sweep");
  await lab.set("Over", "0,2");
  await lab.press("Run sweep");
  await lab.waitFor("finished");
  await lab.page.getByRole("img", { name: "Throughput" }).waitFor();
  const { runs } = JSON.parse(await lab.download("Download study"));
  assert.deepEqual(runs.map((run) => run.config.num_workers), [0, 2]);

  await lab.press("Tune");
  await lab.page.getByText(/is the cheapest setting/).waitFor();
  await lab.waitFor("finished");
  const { best } = JSON.parse(await lab.download("Download study"));
  await lab.press("Run with these");
  await lab.waitFor("finished");
  assert.equal((await lab.report()).config.num_workers, best.num_workers);
});

test("the layer editor shows shapes as they are typed, and kernels are timed on request", async (t) => {
  const lab = await open(t, { batch_size: 8 });
  await lab.showTab("Model");
  await lab.page.getByLabel("Layer list").fill("conv:4:3:2\nrelu\nflatten\nlinear");
  await lab.page.getByRole("row", { name: "conv1 4×16×16 112" }).waitFor();
  await lab.press("Time the kernels");
  await lab.page.getByText(/A step of conv:4:3:2,relu,flatten,linear .* measured peak/).waitFor();
  await lab.page.getByLabel("Layer list").fill("conv:4\nattention");
  assert.match(await lab.alert(), /attention/);
});

test("every view passes axe, has a table for each chart and fits, in light on a laptop and dark on a phone", async (t) => {
  const lab = await open(t, {});
  assert.deepEqual(await lab.accessibilityViolations(), []);
  await lab.train({ ...STARVED, num_workers: 1, steps: 12, trainers: 2, evaluate: true });
  await lab.set("batch_size", "0");
  for (const [colorScheme, width] of [["light", 1366], ["dark", 390]]) {
    await lab.page.emulateMedia({ colorScheme });
    await lab.page.setViewportSize({ width, height: 800 });
    for (const tab of await lab.page.getByRole("tab").allInnerTexts()) {
      await lab.showTab(tab);
      await lab.page.locator("details").evaluateAll((folds) => folds.forEach((fold) => (fold.open = true)));
      await lab.page.waitForFunction(() => [...document.querySelectorAll(".chart")].every((chart) => chart.querySelector("td")));
      assert.deepEqual(await lab.accessibilityViolations(), [], `${tab}, ${colorScheme}`);
      assert.equal(await lab.page.evaluate(() => document.documentElement.scrollWidth), width, tab);
    }
  }
});
