// What a reload brings back, in each tab, and what the page says when it can keep nothing.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { crc32 } from "node:zlib";
import { FOLDERS, zip } from "./harness/datasets.mjs";
import { eventually, Lab } from "./harness/lab.mjs";
import { open } from "./harness/open.mjs";
import { dropBytes, openData } from "./harness/opening.mjs";
import { ROOT, serve } from "./harness/server.mjs";
import { trace } from "./harness/traces.mjs";
import { holdTheDatabase, isStored, storedKeys } from "./harness/visits.mjs";

const QUICK = { model: "flatten,linear", device: "cpu", batch_size: 8, train_limit: 16, epochs: 1 };
const NO_GPU = { webgpu: false };

const text = (lab, words) => lab.page.getByText(words).first().waitFor();
const read = (path) => readFileSync(join(ROOT, path));

async function train(lab) {
  await lab.press("Start");
  await text(lab, /^Finished \d+ steps/);
  await lab.waitFor("finished");
  await isStored(lab, ".safetensors");
}

async function weights(lab) {
  await lab.showTab("Files");
  return lab.download("Save weights");
}

test("two tabs each keep their own run, with its weights and its confusion matrix", async (t) => {
  const first = await open(t, QUICK, NO_GPU);
  const second = Object.assign(new Lab(), { server: first.server, page: await first.page.context().newPage() });
  await second.visit({ ...QUICK, seed: 1 });
  const saved = [];
  for (const lab of [first, second]) {
    await train(lab);
    saved.push(await weights(lab));
  }
  assert.notDeepEqual(saved[0], saved[1]);
  for (const [index, lab] of [first, second].entries()) {
    await lab.showTab("Data");
    await text(lab, /confusion/i);
    await lab.page.reload();
    await text(lab, /confusion/i);
    assert.deepEqual(await weights(lab), saved[index]);
  }
});

test("two frames on another site's page each keep their own run", async (t) => {
  const lab = await open(t, { diagnose: true }, NO_GPU);
  const frame = (batch_size) => `<iframe src="${lab.server.url}?${new URLSearchParams({ ...QUICK, batch_size, embed: true })}" width="600" height="700"></iframe>`;
  const course = await serve({ "course.html": `<!doctype html><link rel="icon" href="data:,">${frame(8)}${frame(4)}` });
  t.after(() => course.close());
  await lab.page.goto(`${course.url}course.html`);
  const frames = [0, 1].map((place) => lab.page.frameLocator("iframe").nth(place));
  const trainIn = async (frame) => {
    await frame.getByRole("button", { name: "Start", exact: true }).click();
    await frame.getByText(/^Finished/).waitFor();
  };
  await trainIn(frames[0]);
  // The second then stores its run as the page goes, when the first has gone and left it the first place.
  await holdTheDatabase(lab.page.frames()[1]);
  await trainIn(frames[1]);
  await lab.page.reload();
  await frames[0].getByText("Finished 2 steps.").waitFor();
  await frames[1].getByText("Finished 4 steps.").waitFor();
});

test("after a reload the user's own data is asked for by name, and the run then carries on", async (t) => {
  const lab = await open(t, QUICK, NO_GPU);
  await openData(lab, { "pets.zip": zip(FOLDERS) });
  await train(lab);
  await lab.page.reload();
  await lab.page.getByRole("alertdialog").getByText("training on pets.zip").waitFor();
  await dropBytes(lab, "pets.zip", zip(FOLDERS));
  await lab.page.getByRole("alertdialog").waitFor({ state: "detached" });
  await lab.waitFor("finished");
  await lab.page.getByText("Training", { exact: true }).click();
  await lab.set("epochs", 2);
  await lab.showTab("Files");
  await lab.press("Carry on");
  await text(lab, "Finished 4 steps.");
  assert.equal((await lab.report()).data.name, "pets.zip");
});

test("a lesson's file, marks, and a large before and after all outlast a reload in another view", async (t) => {
  const lab = await open(t, { diagnose: true }, NO_GPU);
  const large = JSON.parse(read("tests/fixtures/v1/diagnosis.json"));
  const [run] = (large.runs = large.runs.slice(0, 1));
  run.steps = Array.from({ length: 12_000 }, (_, step) => ({ ...run.steps[0], step, start_ms: 100 * step }));
  await lab.chooseFile("Open trace", "large.json", Buffer.from(JSON.stringify(large)));
  await text(lab, "Showing large.json");
  await lab.chooseFile("Open trace", "after.json", trace({ loadMs: 1 }));
  await text(lab, "What moved most");
  const report = await lab.download("Download report");
  assert.ok(report.length > 2e6 && JSON.parse(report).before.runs[0].steps.length === 12_000);
  await dropBytes(lab, "mine.toml", read("docs/lesson-example.toml"));
  await text(lab, "Read it once");
  await dropBytes(lab, "mine.json", read("tests/fixtures/v1/hand-in.json"));
  await text(lab, /^1 student\./);

  await lab.page.reload();
  await text(lab, "Read it once");
  await text(lab, /^1 student\./);
  await lab.press("Your job");
  await text(lab, "Showing after.json");
  assert.deepEqual(await lab.download("Download report"), report);
});

test("what the release before stored opens whole, and becomes a visit", async (t) => {
  const lab = await open(t, QUICK, NO_GPU);
  const checkpoint = read("tests/fixtures/v1/checkpoint.safetensors");
  const snapshot = JSON.parse(read("src/view/tests/snapshot-v1.json"));
  snapshot.run.checkpoint = { step: 4, crc32: crc32(checkpoint) };
  snapshot.diagnosis = [["first.json", "job.json"], read("tests/fixtures/v1/diagnosis.json").toString()];
  await lab.page.evaluate(async ([snapshot, bytes]) => {
    sessionStorage["loaderlab-snapshot"] = snapshot;
    const cache = await caches.open("loaderlab-data-v1");
    await cache.put("snapshot/checkpoint.safetensors", new Response(new Uint8Array(bytes)));
  }, [JSON.stringify(snapshot), [...checkpoint]]);
  for (let reloads = 0; reloads < 2; reloads++) {
    await lab.page.reload();
    await lab.waitFor("finished");
    assert.equal((await lab.report()).steps.length, 4);
    await lab.showTab("Files");
    assert.deepEqual(await lab.download("Save checkpoint"), checkpoint);
    await isStored(lab, ".safetensors");
  }
  assert.equal(await lab.page.evaluate(() => sessionStorage.getItem("loaderlab-snapshot")), null);
  await lab.press("Your job");
  await text(lab, "Showing job.json");
});

test("storage that is blocked or full is reported when there is first something to keep", async (t) => {
  const block = (page) => page.addInitScript(() => {
    IDBFactory.prototype.open = () => {
      throw new DOMException("The user has blocked it.", "SecurityError");
    };
  });
  const blocked = await open(t, { diagnose: true }, { ...NO_GPU, beforeLoad: block });
  const full = await open(t, { diagnose: true }, NO_GPU);
  const session = await full.page.context().newCDPSession(full.page);
  await session.send("Storage.overrideQuotaForOrigin", { origin: new URL(full.server.url).origin, quotaSize: 1 });
  for (const lab of [blocked, full]) {
    assert.equal(await lab.page.getByRole("alert").filter({ hasText: /\S/ }).count(), 0);
    await lab.chooseFile("Open trace", "job.json", trace());
    assert.match(await lab.alert(), /will not outlast a reload/);
    assert.equal((await lab.report()).runs.length, 1);
  }
});

test("stored visits are bounded, and old ones are cleared with their files", async (t) => {
  const lab = await open(t, { diagnose: true }, NO_GPU);
  await lab.chooseFile("Open trace", "job.json", trace());
  await isStored(lab, "visit.json");
  const plant = async (entries) => {
    await storedKeys(lab.page, "files", entries.map(([id]) => [`${id}/visit.json`, "{}"]));
    await storedKeys(lab.page, "visits", entries);
    await lab.page.reload();
    await text(lab, "Showing job.json");
  };
  const others = async () => (await storedKeys(lab.page, "files")).filter((key) => /^[a-z]/.test(key));
  await plant([["old", Date.now() - 31 * 24 * 3600e3], ["recent", Date.now() - 3600e3]]);
  await eventually(async () => assert.deepEqual(await others(), ["recent/visit.json"]));
  await plant(Array.from({ length: 30 }, (_, number) => [`tab-${number}`, Date.now() - number - 1000]));
  await eventually(async () => assert.ok((await storedKeys(lab.page, "visits")).length <= 12));
  assert.ok((await others()).includes("tab-0/visit.json") && (await others()).length < 12);
});
