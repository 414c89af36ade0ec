// Work outlasts a reload and a change of mind, and a file is opened as what it is.
import assert from "node:assert/strict";
import { test } from "node:test";
import { losses } from "./harness/checks.mjs";
import { eventually } from "./harness/lab.mjs";
import { open } from "./harness/open.mjs";
import { dropBytes } from "./harness/opening.mjs";
import { isStored } from "./harness/visits.mjs";

const QUICK = { model: "flatten,linear", device: "cpu", batch_size: 8, train_limit: 32, epochs: 1, evaluate: false };

test("a reload brings back the run and its weights, which train on when epochs is raised", async (t) => {
  const lab = await open(t, QUICK);
  await lab.press("Start");
  await lab.waitFor("finished");
  const first = await lab.report();
  await isStored(lab, ".safetensors");
  await lab.page.reload();
  await lab.waitFor("finished");
  assert.deepEqual(await lab.report(), first);

  await lab.showTab("Files");
  await lab.press("Carry on");
  assert.match(await lab.alert(), /has done 1 epoch, so epochs=1 leaves none/);
  await lab.page.getByText("Training", { exact: true }).click();
  await lab.set("epochs", 2);
  await lab.press("Carry on");
  await lab.page.getByText("Finished 8 steps.").waitFor();
  const both = [...losses(first), ...losses(await lab.report())];
  assert.deepEqual(both, losses(await lab.train({ ...QUICK, epochs: 2 })));
});

test("a reload in the middle of a run brings back its steps", async (t) => {
  const lab = await open(t, { ...QUICK, epochs: 100_000, read_latency_ms: 5 });
  await lab.press("Start");
  const steps = await lab.waitForSteps(3);
  await lab.page.reload();
  await lab.waitFor("finished");
  assert.ok((await lab.report()).steps.length >= steps);
});

test("dropped files of ours open as what they are, and forgetting runs can be undone", async (t) => {
  const lab = await open(t, {});
  const report = await lab.train(QUICK);
  await lab.showTab("Files");
  const weights = await lab.download("Save weights");
  await dropBytes(lab, "mine.json", Buffer.from(JSON.stringify(report)));
  await lab.page.getByText("Showing mine.json.").waitFor();
  assert.equal(await lab.button("Save weights").getAttribute("aria-disabled"), "true");
  await lab.press("Run 1");
  assert.deepEqual(await lab.download("Save weights"), weights);
  await lab.chooseFile("Open checkpoint", "weights.safetensors", weights);
  await lab.page.getByText("Runs begin from weights.safetensors.").first().waitFor();

  await lab.showTab("Compare");
  const stored = () => lab.page.evaluate(() => JSON.parse(localStorage["loaderlab-runs"]).runs.length);
  await lab.press("Forget all runs");
  assert.equal(await stored(), 0);
  await lab.press("Undo forgetting");
  assert.equal(await stored(), 2);
});

test("the timeline is in sight when it opens on a laptop", async (t) => {
  const lab = await open(t, {});
  await lab.train(QUICK);
  await lab.showTab("Timeline");
  await eventually(async () => {
    const { y, height } = await lab.page.getByRole("application", { name: "Timeline" }).boundingBox();
    assert.ok(height > 100 && y >= 0 && y + height <= 768, `from ${y} to ${y + height}`);
  });
});
