// Workers die, GPUs reset and sites are updated. The page says so, keeps the steps so far, and can go on.
import assert from "node:assert/strict";
import { test } from "node:test";
import { losses } from "./harness/checks.mjs";
import { noiseAsCifar } from "./harness/data.mjs";
import { open } from "./harness/open.mjs";
import { inWorker, trainerWorker, watchGpu } from "./harness/workers.mjs";

const SMALL = { model: "tiny", batch_size: 16, evaluate: false };
const ONE_WORKER = { ...SMALL, device: "cpu", num_workers: 1, prefetch_factor: 1, steps: 50, autostart: true };
const DELIVERED = 6;

/** In a loader worker: delivers some batches, and then fails in place of delivering the next. */
function failAfter({ batches, how }) {
  const post = self.postMessage;
  self.postMessage = (message, transfer) => {
    if (!Array.isArray(message) || batches-- > 0) return post(message, transfer);
    if (how === "closes") self.close();
    if (how === "throws") queueMicrotask(() => { throw new Error("a planted fault"); });
  };
}

async function assertStepsAreKept(lab) {
  await lab.page.getByText(`Failed after ${DELIVERED} steps`).waitFor();
  assert.equal(losses(await lab.report()).length, DELIVERED);
}

for (const [how, cause] of [["closes", "closed itself"], ["throws", "a planted fault"]]) {
  test(`a loader worker that ${how} is named with its batch, and the steps so far are kept`, async (t) => {
    const files = inWorker("loader", failAfter, { batches: DELIVERED, how });
    const lab = await open(t, ONE_WORKER, { files, expectedErrors: /a planted fault/ });
    await lab.waitFor("error");
    assert.match(await lab.alert(), new RegExp(`worker 0 died while loading batch ${DELIVERED}.*${cause}`));
    await assertStepsAreKept(lab);
  });
}

test("a loader worker that hangs runs into the timeout, and the steps so far are kept", async (t) => {
  const files = inWorker("loader", failAfter, { batches: DELIVERED, how: "hangs" });
  const lab = await open(t, { ...ONE_WORKER, timeout: 5 }, { files });
  await lab.waitFor("error");
  assert.match(await lab.alert(), new RegExp(`worker 0 did not deliver batch ${DELIVERED} within timeout=5`));
  await assertStepsAreKept(lab);
});

/** Each runs in the trainer's worker. */
const DISASTERS = [
  ["the GPU is lost", /GPU was lost/, () => self.gpuUse.devices.at(-1).destroy()],
  ["the trainer's worker dies", /a planted fault/, () => void setTimeout(() => { throw new Error("a planted fault"); })],
];

for (const [disaster, message, strike] of DISASTERS) {
  test(`after ${disaster}, the run carries on from its checkpoint with the same losses`, async (t) => {
    const settings = { ...SMALL, device: "gpu", train_limit: 80, epochs: 100_000, read_latency_ms: 2 };
    // The page keeps a checkpoint at an epoch's end, once five seconds have passed since the last.
    const slowFirstEpoch = { ...settings, worker_start_ms: 5100, autostart: true };
    const lab = await open(t, slowFirstEpoch, { files: inWorker("trainer", watchGpu), expectedErrors: /a planted fault/ });
    await lab.waitForSteps(7);
    await (await trainerWorker(lab)).evaluate(strike);
    await lab.waitFor("error");
    assert.match(await lab.alert(), message);
    const beforeLoss = losses(await lab.report());

    await lab.page.getByRole("button", { name: /^Carry on from step/ }).click();
    await lab.waitFor("running");
    await lab.waitForSteps(beforeLoss.length + 5);
    await lab.press("Stop");
    await lab.waitFor("finished");
    const recovered = await lab.report();
    const [first, last] = [recovered.steps[0].step, recovered.steps.at(-1).step];
    assert.ok(first >= 5 && first <= beforeLoss.length, `carried on from step ${first}`);

    const unbroken = losses(await lab.train({ ...settings, steps: last + 1 }));
    assert.deepEqual([...beforeLoss.slice(0, first), ...losses(recovered)], unbroken);
  });
}

test("a GPU that is out of memory says so, and the next run trains", async (t) => {
  const fillUpOnce = () => {
    const { popErrorScope, pushErrorScope } = GPUDevice.prototype;
    const filters = [];
    const { createBuffer } = GPUDevice.prototype;
    GPUDevice.prototype.createBuffer = function (descriptor) {
      self.isFull ??= true;
      return createBuffer.call(this, descriptor);
    };
    GPUDevice.prototype.pushErrorScope = function (filter) {
      filters.push(filter);
      pushErrorScope.call(this, filter);
    };
    GPUDevice.prototype.popErrorScope = function () {
      const answer = popErrorScope.call(this);
      if (filters.pop() !== "out-of-memory" || !self.isFull) return answer;
      self.isFull = false;
      return Promise.resolve(new GPUOutOfMemoryError("no room"));
    };
  };
  const lab = await open(t, { ...SMALL, device: "gpu", steps: 2 }, { files: inWorker("trainer", fillUpOnce) });
  await lab.press("Start");
  await lab.waitFor("error");
  assert.match(await lab.alert(), /out of memory. Lower batch_size/);
  await lab.press("Start");
  await lab.waitFor("finished");
  assert.equal(losses(await lab.report()).length, 2);
});

const WITH_DATA = { ...ONE_WORKER, data: "data_batch_1.bin" };
const DATA = { [WITH_DATA.data]: noiseAsCifar(100) };

test("a page and a worker from different builds ask for a reload", async (t) => {
  const fromAnotherBuild = (wasm) => {
    const text = wasm.toString("latin1");
    const other = text.replaceAll(/(?<=\d\.\d+\+)[0-9a-f]{16}/g, "0".repeat(16));
    return Buffer.from(other, "latin1");
  };
  const lab = await open(t, WITH_DATA, { files: { ...DATA, "reader_bg.wasm": fromAnotherBuild } });
  await lab.waitFor("error");
  assert.match(await lab.alert(), /site has been updated.*Reload the page/);
});

for (const missing of ["worker.js", "sample.bin", "reader.js", "reader_bg.wasm"]) {
  test(`a site without ${missing} says so`, async (t) => {
    const settings = missing.startsWith("reader") ? WITH_DATA : ONE_WORKER;
    const lab = await open(t, settings, { files: { ...DATA, [missing]: null }, expectedErrors: /404/ });
    await lab.waitFor("error");
    assert.ok((await lab.alert()).includes(missing), await lab.alert());
  });
}

test("an older browser, which rejects the names of the newest limits, still gets a GPU", async (t) => {
  const forgetNewLimits = () => {
    const isNew = (name) => /^maxStorage.*In(Vertex|Fragment)Stage$/.test(name);
    Object.keys(GPUSupportedLimits.prototype).filter(isNew).forEach((name) => delete GPUSupportedLimits.prototype[name]);
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = async function (descriptor) {
      const unknown = Object.keys(descriptor.requiredLimits).find(isNew);
      if (unknown) throw new DOMException(`The limit "${unknown}" is not recognized.`, "OperationError");
      return requestDevice.call(this, descriptor);
    };
  };
  const lab = await open(t, {}, { files: inWorker("trainer", forgetNewLimits) });
  const report = await lab.train({ ...SMALL, steps: 2 });
  assert.deepEqual([report.device.kind, losses(report).length], ["gpu", 2]);
});
