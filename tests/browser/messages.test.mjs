// Bad input gets a message that names the cause, and the page stays usable.
import assert from "node:assert/strict";
import { test } from "node:test";
import { noiseAsCifar } from "./harness/data.mjs";
import { open } from "./harness/open.mjs";
import { inWorker } from "./harness/workers.mjs";

const SHORT = { model: "tiny", device: "cpu", batch_size: 8, steps: 3, evaluate: false };

test("a bad setting is named, the others are kept, and the page does not start", async (t) => {
  const lab = await open(t, { num_workers: 99, prefetch_factor: 7, utm_source: "mail", autostart: true });
  const alert = await lab.alert();
  assert.match(alert, /num_workers cannot be "99".*0 to 64/);
  assert.doesNotMatch(alert, /utm_source/);
  assert.equal(await lab.state(), "ready");
  assert.equal(await lab.page.getByLabel("prefetch_factor", { exact: true }).inputValue(), "7");

  await lab.visit({ "num_worker>": 2 });
  assert.match(await lab.alert(), /no setting "num_worker>"/);
});

test("a layer list that does not fit together names the layer", async (t) => {
  const lab = await open(t, { model: "conv:8,maxpool:64,flatten,linear", autostart: true });
  assert.match(await lab.alert(), /maxpool:64/);
  assert.equal(await lab.state(), "ready");
});

test("a missing or cut-off data file is named", async (t) => {
  const files = { "cut/data_batch_1.bin": noiseAsCifar(20).subarray(0, -100) };
  const lab = await open(t, { ...SHORT, data: "cut/data_batch_1.bin" }, { files, expectedErrors: /404/ });
  assert.match(await lab.alert(), /data_batch_1\.bin.*cut off/);

  await lab.visit({ ...SHORT, data: "absent.bin", autostart: true });
  assert.match(await lab.alert(), /absent\.bin.*404/);
  assert.equal(await lab.state(), "error");
});

test("weights of the wrong shape are refused with both shapes", async (t) => {
  const lab = await open(t);
  await lab.train({ ...SHORT, model: "conv:4,relu,flatten,linear" });
  await lab.showTab("Files");
  const weights = await lab.download("Save weights");

  await lab.visit({ ...SHORT, model: "conv:6,relu,flatten,linear" });
  await lab.showTab("Files");
  await lab.chooseFile("Open weights", "narrow.safetensors", weights);
  assert.match(await lab.alert(), /narrow\.safetensors.*conv1\.weight.*\[4, 3, 3, 3\].*\[6, 3, 3, 3\]/);
});

test("f16 is refused on an adapter that lacks it", async (t) => {
  const hideF16 = () => {
    const features = Object.getOwnPropertyDescriptor(GPUAdapter.prototype, "features").get;
    Object.defineProperty(GPUAdapter.prototype, "features", {
      get() {
        return new Set([...features.call(this)].filter((name) => name !== "shader-f16"));
      },
    });
  };
  const files = inWorker("trainer", hideF16);
  const lab = await open(t, { ...SHORT, device: "gpu", precision: "f16", autostart: true }, { files });
  assert.match(await lab.alert(), /precision=f16 needs.*shader-f16.*precision=f32/);
});

test("a loss that is no longer a number stops the run with a hint", async (t) => {
  const lab = await open(t, { ...SHORT, optimizer: "sgd", lr: 1e30, steps: 20, autostart: true });
  await lab.waitFor("error");
  assert.match(await lab.alert(), /loss.*\blr\b/s);
});

test("an insecure origin is explained", async (t) => {
  const lab = await open(t, {}, { args: ["--host-resolver-rules=MAP classroom.test 127.0.0.1", "--no-proxy-server"] });
  await lab.page.goto(`${lab.server.url.replace("127.0.0.1", "classroom.test")}?steps=3&autostart=true`);
  await lab.page.getByText(/WebGPU only on a secure origin/).waitFor();
  await lab.waitFor("finished");
});
