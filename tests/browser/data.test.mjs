// Opening data on the page, and what the page shows of it.
import assert from "node:assert/strict";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, CLASSES, FOLDERS, PARQUET, PYTHON, onDisk, photo, tarGz, zip } from "./harness/datasets.mjs";
import { open } from "./harness/open.mjs";
import { choose, dataTab, digest, drop, openData } from "./harness/opening.mjs";

const QUICK = { device: "cpu", model: "tiny", steps: 3, batch_size: 8, num_workers: 2, shuffle: false };
const HEIC = Buffer.from("\0\0\0\x18ftypheic\0\0\0\0mif1heic", "latin1");

async function run(lab) {
  await lab.press("Start");
  await lab.waitFor("finished");
  return lab.report();
}

const losses = (report) => report.steps.map((step) => step.loss);

test("every form gives the same images, and batch files train alike", async (t) => {
  const lab = await open(t, QUICK, { webgpu: false });
  const [digests, runs] = [new Set(), []];
  const forms = [
    [BINARY, "binary batches"],
    [PYTHON, "Python batches"],
    [{ "batches.tar.gz": tarGz(BINARY) }, "binary batches"],
    [PARQUET, "parquet"],
    [{ "pictures.zip": zip(FOLDERS) }, "folders of images"],
  ];
  for (const [files, format] of forms) {
    await openData(lab, files);
    digests.add(digest(await dataTab(lab, `Stored as ${format}`)));
    const report = await run(lab);
    assert.deepEqual([report.data.train, report.data.test, report.data.classes], [20, 10, CLASSES]);
    runs.push(losses(report));
  }
  await choose(lab, "Open a folder…", await onDisk(t, "picked", FOLDERS));
  digests.add(digest(await dataTab(lab, /^picked/)));
  assert.deepEqual(losses(await run(lab)), runs[4]);
  await drop(lab, await onDisk(t, "dropped", FOLDERS));
  digests.add(digest(await dataTab(lab, /^dropped/)));

  assert.equal(digests.size, 1);
  for (const others of runs.slice(1, 4)) assert.deepEqual(others, runs[0]);
});

test("bad data is refused by name and cause, and the open data stays open", async (t) => {
  const lab = await open(t, QUICK, { webgpu: false });
  await openData(lab, BINARY);
  const batch = BINARY["data_batch_1.bin"];
  const cases = [
    [{ "data_batch_1.bin": batch.subarray(0, 5000) }, /data_batch_1\.bin: it is cut off/],
    [{ "cifar.tar.gz": tarGz(BINARY).subarray(0, 900) }, /cifar\.tar\.gz.*cut off/],
    [{ "cifar.tar.gz": "<!DOCTYPE html><h1>Forbidden</h1>" }, /cifar\.tar\.gz: it is a web page/],
    [{ "test_batch.bin": Buffer.concat([Buffer.of(12), batch.subarray(1)]) }, /test_batch\.bin: image 1 has label 12/],
    [{ "train.parquet": PARQUET["train.parquet"].subarray(0, 900) }, /train\.parquet.*cut off/],
    [{ "<b>.zip": zip({ "a/1.png": photo(1), "b/1.heic": HEIC }) }, /<b>\.zip\/b: the class is empty.*HEIC/],
  ];
  for (const [files, message] of cases) {
    await openData(lab, files);
    assert.match(await lab.alert(), message);
  }
  await drop(lab, await onDisk(t, "pets", { "cat/1.png": photo(1), "dog/1.png": photo(2), fish: null }));
  await lab.page.getByRole("alert").filter({ hasText: "pets/fish: the class is empty" }).waitFor();
  assert.equal((await run(lab)).data.train, 20);
});

test("photos are read from their files for each batch, unless they are cached", async (t) => {
  const lab = await open(t, { ...QUICK, evaluate: false }, { webgpu: false });
  const unusable = { "cat/IMG_1.HEIC": HEIC, "dog/cut.png": photo(3).subarray(0, 50_000), "dog/.DS_Store": "x" };
  const folder = await onDisk(t, "pets", { "cat/1.png": photo(1), "dog/犬.PNG": photo(2), ...unusable });
  await drop(lab, folder);
  const text = await dataTab(lab, "2 files skipped");
  assert.match(text, /read from their files for every batch/);
  assert.match(text, /pets\/cat\/IMG_1\.HEIC: HEIC images are not supported/);
  assert.match(text, /pets\/dog\/cut\.png: the PNG is damaged or cut off/);
  const fromFiles = losses(await run(lab));

  const cache = lab.page.getByLabel("cache", { exact: true });
  await cache.evaluate((control) => control.closest("details")?.setAttribute("open", ""));
  await cache.selectOption("memory");
  await run(lab);
  await rm(join(folder, "dog/犬.PNG"));
  assert.deepEqual(losses(await run(lab)), fromFiles);

  await cache.selectOption("none");
  await lab.press("Start");
  await lab.waitFor("error");
  assert.match(await lab.alert(), /pets\/dog\/犬\.PNG: it cannot be read/);
});

test("after a run the page shows the confusion matrix and classifies a dropped picture", async (t) => {
  const lab = await open(t, { ...QUICK, steps: 20 }, { webgpu: false });
  const folder = await onDisk(t, "mine", { "photo.png": photo(1), "photo.heic": HEIC });
  await drop(lab, join(folder, "photo.png"));
  assert.match(await lab.alert(), /Finish or stop a run first/);
  const { summary } = await run(lab);

  await drop(lab, join(folder, "photo.png"));
  assert.match(await dataTab(lab, "The likeliest class"), new RegExp(`for photo\\.png is (${CLASSES.join("|")})\\.`));
  await lab.page.waitForFunction(() => document.getElementById("picture").getBoundingClientRect().bottom <= window.innerHeight + 1);
  const matrix = lab.page.locator("section", { hasText: "Rows are true classes" });
  await matrix.locator("summary").click();
  await matrix.locator("tbody tr").first().waitFor();
  const cells = (rows) => rows.map((row) => [...row.querySelectorAll("td")].map((cell) => Number(cell.textContent)));
  const counts = await matrix.locator("tbody tr").evaluateAll(cells);
  const sum = (numbers) => numbers.reduce((a, b) => a + b);
  assert.deepEqual(counts.map(sum), Array(10).fill(50));
  assert.equal(sum(counts.map((row, label) => row[label])) / 500, summary.test_accuracy);
  assert.deepEqual(await lab.accessibilityViolations(), []);

  await choose(lab, "Classify a picture", join(folder, "photo.heic"));
  assert.match(await lab.alert(), /photo\.heic: HEIC images are not supported/);
});

test("where the labels are in doubt the page offers each choice, and PPM images train", async (t) => {
  const lab = await open(t, QUICK, { webgpu: false });
  const ppm = (shade) => Buffer.concat([Buffer.from("P6 1 1 255 "), Buffer.alloc(3, shade)]);
  const files = Object.fromEntries([0, 1, 2, 3, 4, 5].map((n) => [`${n}.ppm`, ppm(n)]));
  const rows = [0, 1, 2, 3, 4, 5].map((n) => `${n};${["cat", "dog"][n % 2]};${n < 3 ? "in" : "out"}`);
  await openData(lab, { ...files, "info.csv": ["id;animal;place", ...rows].join("\r\n") });
  assert.match(await lab.alert(), /more than one column could be the labels: animal, place/);
  await lab.press("labels=animal");
  await dataTab(lab, "column animal of info.csv");
  const { data, config } = await run(lab);
  assert.deepEqual([data.classes, config.labels], [["cat", "dog"], "animal"]);
});
