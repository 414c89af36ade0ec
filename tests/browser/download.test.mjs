// Fetching data, from servers on this machine only: the browser cannot resolve any other name.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { noiseAsCifar } from "./harness/data.mjs";
import { BINARY, hosted, tarGz } from "./harness/datasets.mjs";
import { open } from "./harness/open.mjs";
import { dataTab } from "./harness/opening.mjs";
import { serve } from "./harness/server.mjs";

const QUICK = { device: "cpu", model: "tiny", steps: 2, batch_size: 8 };
const OFFLINE = {
  webgpu: false,
  args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  expectedErrors: /Failed to load resource/,
};
const SECOND = "cifar-10/test_batch.bin";

const status = (code, headers) => ({ respond: (response) => response.writeHead(code, headers).end() });

/** Sends the start of a file, then leaves the rest to `then`. */
const partly = (then) => ({
  respond: (response) => response.writeHead(200, { "content-length": 30730 }).write(Buffer.alloc(9219), () => then(response)),
});

const kept = (lab) =>
  lab.page.evaluate(async () => {
    const requests = await (await caches.open("loaderlab-data-v1")).keys();
    return requests.map((request) => request.url.split("/").pop()).sort();
  });

const fetches = (lab) => lab.server.requested.filter((name) => name.startsWith("cifar-10/")).length;

test("one click opens the site's copy, which survives a reload and can be cleared", async (t) => {
  const moved = { [SECOND]: status(302, { location: "../moved.bin" }), "moved.bin": BINARY["test_batch.bin"] };
  const lab = await open(t, QUICK, { ...OFFLINE, files: { ...hosted("cifar-10", BINARY), ...moved } });
  assert.ok(!lab.server.requested.some((name) => name.startsWith("reader")), "the readers load on demand");
  await lab.press("Full CIFAR-10");
  assert.match(await dataTab(lab, "is kept here"), /Training images\s+20\s/);
  assert.deepEqual(await kept(lab), ["SHA256SUMS", "data_batch_1.bin", "test_batch.bin"]);

  await lab.page.reload();
  await lab.page.getByText("CIFAR-10: 20 training images").waitFor();
  assert.equal(fetches(lab), 3);
  await lab.page.getByRole("tab", { name: "Data" }).click();
  await lab.press("Clear download");
  await dataTab(lab, "from this site's copy");
  assert.deepEqual(await kept(lab), []);
});

test("a failed download keeps nothing, offers Open data, and can be tried again", async (t) => {
  const files = hosted("cifar-10", BINARY);
  const lab = await open(t, QUICK, { ...OFFLINE, files });
  const failures = [
    [null, /HTTP 404/],
    [status(429, { "retry-after": 0 }), /HTTP 429/],
    [partly((response) => response.destroy()), /connection/],
    [BINARY["data_batch_1.bin"], /checksum is wrong/],
  ];
  for (const [answer, cause] of failures) {
    files[SECOND] = answer;
    await lab.press("Full CIFAR-10");
    await lab.waitFor("ready");
    assert.match(await lab.alert(), new RegExp(`test_batch\\.bin.*${cause.source}`));
    assert.ok(await lab.page.locator(".alert").getByRole("button", { name: "Open data" }).isVisible());
    assert.ok(await lab.page.getByText("CIFAR-10 sample: 2,000").isVisible());
    assert.deepEqual(await kept(lab), []);
  }
  files[SECOND] = BINARY["test_batch.bin"];
  await lab.press("Try again");
  await dataTab(lab, "is kept here");
});

test("a download shows its progress, and Stop hangs up", async (t) => {
  let closed;
  const stalls = partly((response) => (closed = once(response, "close")));
  const lab = await open(t, QUICK, { ...OFFLINE, files: { ...hosted("cifar-10", BINARY), [SECOND]: stalls } });
  await lab.press("Full CIFAR-10");
  await lab.page.getByText("Downloading test_batch.bin (2 of 2)").waitFor();
  await lab.page.locator('.progress [style*="30"]').waitFor();
  await lab.press("Stop");
  await Promise.all([lab.waitFor("ready"), closed]);
  assert.equal(lab.server.requested.filter((name) => name === SECOND).length, 1, "it took a retry");
  assert.deepEqual(await kept(lab), []);
  assert.ok(await lab.page.getByText("CIFAR-10 sample: 2,000").isVisible());
});

test("with the storage full the data opens, nothing is kept, and the page says so", async (t) => {
  const files = hosted("cifar-10", { "test_batch.bin": noiseAsCifar(10), "data_batch_1.bin": noiseAsCifar(1000) });
  const lab = await open(t, QUICK, { ...OFFLINE, files });
  const session = await lab.page.context().newCDPSession(lab.page);
  await session.send("Storage.overrideQuotaForOrigin", { origin: new URL(lab.server.url).origin, quotaSize: 1e6 });
  await lab.press("Full CIFAR-10");
  assert.match(await dataTab(lab, "storage is full"), /Training images\s+1,000\s[^]*Open data/);
  assert.deepEqual(await kept(lab), []);
});

test("a link's data is fetched at once from this site, and from another only when allowed", async (t) => {
  const archive = tarGz(BINARY);
  const shared = { respond: (response) => response.writeHead(200, { "access-control-allow-origin": "*" }).end(archive) };
  const other = await serve({ "set.tgz": shared });
  t.after(() => other.close());
  const lab = await open(t, QUICK, { ...OFFLINE, files: { "set.tgz": archive, ...hosted("set", BINARY) } });
  for (const data of ["set.tgz", `${lab.server.url}set/`]) {
    assert.equal((await lab.train({ ...QUICK, data })).data.train, 20);
  }

  const question = lab.page.getByRole("alertdialog");
  for (const data of ["download:cifar10", other.url.replace("http:", "") + "set.tgz"]) {
    await lab.visit({ ...QUICK, data, autostart: true });
    await question.waitFor();
    await lab.press("Use the sample");
    await lab.page.getByText("CIFAR-10 sample: 2,000").waitFor();
  }
  await lab.visit({ ...QUICK, data: `${other.url}set.tgz`, autostart: true });
  assert.ok((await question.innerText()).includes(new URL(other.url).origin));
  assert.deepEqual([other.requested, await lab.state()], [[], "ready"]);
  await lab.press("Fetch the data");
  await lab.waitFor("finished");
  assert.equal((await lab.report()).data.train, 20);
});
