// Chromium's shader compiler rejects things that naga lets through, so every kernel also runs here.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertLossesClose, losses } from "./harness/checks.mjs";
import { open } from "./harness/open.mjs";
import { ROOT } from "./harness/server.mjs";
import { inWorker, trainerWorker, watchGpu } from "./harness/workers.mjs";

const EVERY_LAYER = [
  "conv:20:3:2,batchnorm,gelu,scale:2,relu,maxpool:2,residual(conv:20,relu),relu,conv:40:5:2,relu,avgpool:2",
  "dropout:0.5,flatten,dropout:0.1,batchnorm,linear:200,relu,linear",
].join(",");
const WAYS = [{ fuse: true }, { fuse: false, optimizer: "sgd", nesterov: true, lookahead: true, augment_on: "gpu" }];
/** They need f16, which Chromium's software adapter lacks, and a native feature. The Rust tests run them. */
const OUT_OF_REACH = ["find_overflow.wgsl", join("matmul", "cooperative.wgsl")];

test("every shader compiles in every kernel family, fused and eager, and agrees with the CPU", async (t) => {
  const lab = await open(t, {}, { files: inWorker("trainer", watchGpu) });
  let compiled = "";
  for (const way of WAYS) {
    const settings = { model: EVERY_LAYER, batch_size: 12, steps: 2, augment: "crop,flip", ...way };
    const onCpu = losses(await lab.train({ ...settings, device: "cpu", fuse: true, augment_on: "loader" }));
    for (const kernels of way.fuse ? ["registers", "workgroup", "naive"] : ["subgroup", "workgroup", "naive"]) {
      assertLossesClose(losses(await lab.train({ ...settings, device: "gpu", kernels })), onCpu, 2e-4);
      compiled += await (await trainerWorker(lab)).evaluate(() => self.gpuUse.shaders.join("\n"));
    }
  }

  const folder = join(ROOT, "shaders");
  const shaders = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".wgsl"));
  const firstLine = (name) => readFileSync(join(folder, name), "utf8").split(/\r?\n/)[0];
  const unseen = shaders.filter((name) => !compiled.includes(firstLine(name)) && !OUT_OF_REACH.includes(name));
  assert.deepEqual(unseen, [], "no run above uses these shaders");
});

test("the kernels are compiled while the page waits for Start, and not again", async (t) => {
  const lab = await open(t, { model: "tiny", device: "gpu", steps: 1 }, { files: inWorker("trainer", watchGpu) });
  const compiled = async () => (await trainerWorker(lab)).evaluate(() => self.gpuUse.shaders.length);
  const beforeStart = await compiled();
  await lab.press("Start");
  await lab.waitFor("finished");
  assert.ok(beforeStart > 0);
  assert.equal(await compiled(), beforeStart);
});

test("tuning changes no loss, and is remembered on the next visit", async (t) => {
  const lab = await open(t, {});
  const settings = { model: "avgpool:4,flatten,linear:32,linear", batch_size: 16, steps: 3, device: "gpu", evaluate: false };
  const reports = [];
  for (const kernels of ["auto", "tuned", "auto"]) reports.push(await lab.train({ ...settings, kernels }));
  assert.deepEqual(reports.map((report) => report.footprint.tuned_matmuls > 0), [false, true, true]);
  for (const report of reports) assert.deepEqual(losses(report), losses(reports[0]));
});
