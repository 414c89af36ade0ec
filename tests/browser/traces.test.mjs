// The user's own job: traces are opened on the page, and nothing is sent anywhere.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { eventually } from "./harness/lab.mjs";
import { open } from "./harness/open.mjs";
import { ROOT } from "./harness/server.mjs";
import { trace, writeTrace } from "./harness/traces.mjs";

const text = (lab, words) => lab.page.getByText(words).first().waitFor();

test("from the first screen a trace opens with no WebGPU and no sample, its reader fetched only then", async (t) => {
  const requests = [];
  const beforeLoad = async (page) => {
    page.context().on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
    await page.context().route("**/sample.bin*", (route) => route.fulfill({ status: 404 }));
  };
  const lab = await open(t, {}, { webgpu: false, beforeLoad, expectedErrors: /404/ });
  assert(!requests.some((request) => request.includes("traces")));
  await lab.chooseFile("Open trace", "job.json.gz", gzipSync(trace({ operator: "<b>x::y</b>" })));
  await text(lab, "The GPU is starved");
  assert.equal(await lab.state(), "finished");
  await text(lab, "Nothing is uploaded");
  await text(lab, "<b>x::y");
  const { format, runs } = await lab.report();
  assert.deepEqual([format, runs[0].summary.steps, runs[0].summary.loader_wait_ms], ["loaderlab-diagnosis", 6, 40]);
  assert.deepEqual(requests.filter((request) => !request.startsWith(`GET ${lab.server.url}`) && !request.includes("blob:")), []);
  assert.deepEqual(await lab.accessibilityViolations(), []);

  await lab.page.reload();
  await text(lab, "Showing job.json.gz");
  await lab.chooseFile("Open trace", "after.json", trace({ loadMs: 1 }));
  await text(lab, "What moved most: Starved by the loader");
  await lab.chooseFile("Open trace", "et.json", Buffer.from('{"schema": "1", "nodes": []}'));
  assert.match(await lab.alert(), /et\.json.*execution trace/);
  await text(lab, "Showing after.json");
});

test("a watched job shows its whole run, and one that was attached to shows what is unknown", async (t) => {
  const lab = await open(t, { diagnose: true }, { webgpu: false });
  await lab.chooseFile("Open trace", "watched.json.gz", readFileSync(join(ROOT, "tests/fixtures/v2/watched.json.gz")));
  await text(lab, "At 6 s, a step went from");
  await text(lab, "% of the wall clock");
  await lab.page.getByRole("heading", { name: "Throughput" }).waitFor();
  assert.deepEqual(await lab.accessibilityViolations(), []);
  await lab.chooseFile("Open trace", "attached.json.gz", readFileSync(join(ROOT, "tests/fixtures/v2/attached.json.gz")));
  await text(lab, "the two cannot be compared");
  await lab.page.reload();
  await text(lab, "read from outside");
  assert.equal(await lab.page.locator(".hero .stats dd", { hasText: "unknown" }).count(), 4);
});

test("ranks, the sample, and a recording's knobs", async (t) => {
  const lab = await open(t, { diagnose: true }, { width: 390, colorScheme: "dark" });
  assert.deepEqual(await lab.accessibilityViolations(), []);
  const probe = await (await lab.page.request.get(`${lab.server.url}loaderlab_probe.py`)).text();
  assert.ok(probe.startsWith('"""Records an unedited') && probe.includes(readFileSync(join(ROOT, "probe/loaderlab_probe/guard/restore.py"), "utf8")));
  await lab.press("See a sample diagnosis");
  await text(lab, "This sample is simulated");

  const ranks = [5, 50].map((loadMs, rank) => ({ name: `${rank}.json`, buffer: trace({ rank, loadMs }), mimeType: "text/plain" }));
  await lab.page.getByLabel("Open trace", { exact: true }).setInputFiles(ranks);
  await text(lab, "Rank 1 is the straggler");
  await lab.page.getByLabel("In detail").selectOption("Rank 0");
  await text(lab, "Showing Rank 0");

  await lab.chooseFile("Open trace", "recorded.json.gz", readFileSync(join(ROOT, "tests/fixtures/v1/probe-trace.json.gz")));
  await lab.set("num_workers", 3);
  await text(lab, "num_workers=3)");
  assert.equal(await lab.page.evaluate(() => document.documentElement.scrollWidth), 390);
  await lab.press("Try this in the playground");
  await lab.waitForSteps(3);
  await text(lab, "The GPU is simulated");
});

test("a recording with stacks names its line, draws its flame graphs, and gives them for speedscope", async (t) => {
  const lab = await open(t, { diagnose: true }, { width: 390 });
  await lab.chooseFile("Open trace", "recorded.json.gz", readFileSync(join(ROOT, "tests/fixtures/v1/probe-trace-with-stacks.json.gz")));
  await text(lab, "in __getitem__, through pandas' iloc");
  await lab.page.getByRole("img", { name: "Flame graph of the workers" }).getByText("__getitem__").first().waitFor();
  assert.deepEqual(await lab.accessibilityViolations(), []);
  assert.equal(await lab.page.evaluate(() => document.documentElement.scrollWidth), 390);
  const [download] = await Promise.all([lab.page.waitForEvent("download"), lab.press("Download stacks for speedscope")]);
  assert.match(readFileSync(await download.path(), "utf8"), /^workers;.*__getitem__ \(train\.py:\d+\).* \d+$/m);
});

test("a long trace shows its progress, and Stop ends the reading", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "loaderlab-test-"));
  t.after(() => rmSync(folder, { recursive: true }));
  writeTrace(join(folder, "long.json"), 1e8);
  const lab = await open(t, { diagnose: true });
  await lab.page.getByLabel("Open trace", { exact: true }).setInputFiles(Array(30).fill(join(folder, "long.json")));
  await text(lab, "Reading long.json");
  await lab.press("Stop");
  await lab.waitFor("ready");
  await eventually(() => assert.equal(lab.page.workers().length, 0));
});
