// The wrong file, a change of mind and a slip of the finger, as students and lecturers make them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CLASSES, FOLDERS, photo, zip } from "./harness/datasets.mjs";
import { open } from "./harness/open.mjs";
import { dropBytes, openData } from "./harness/opening.mjs";
import { ROOT } from "./harness/server.mjs";

const SIMULATED = { dry_run: true, gpu_step_ms: 5 };
const NO_GPU = { webgpu: false };
const HAND_IN = JSON.parse(readFileSync(join(ROOT, "tests/fixtures/v1/hand-in.json")));

const text = (lab, words) => lab.page.getByText(words).first().waitFor();

test("a wrong file is named in place while the run goes on, and a course's zip is marked", async (t) => {
  const lab = await open(t, { ...SIMULATED, epochs: 100_000, autostart: true }, NO_GPU);
  await lab.waitForSteps(3);
  await dropBytes(lab, "other.json", '{"a": 1}');
  await text(lab, "other.json is JSON, but neither a trace");
  await lab.showTab("Files");
  await lab.chooseFile("Open report", "cat.png", photo(1, 8));
  await text(lab, "cat.png is a picture.");
  await lab.waitForSteps((await lab.waitForSteps(3)) + 20);
  assert.equal(await lab.state(), "running");

  await lab.press("Your job");
  await dropBytes(lab, "pets.zip", zip(FOLDERS));
  await text(lab, "pets.zip has pictures");
  assert.equal(await lab.button("Your job").getAttribute("aria-pressed"), "true");

  const handIn = (student, fingerprint) =>
    Buffer.from(JSON.stringify({ ...HAND_IN, student, lessons: [{ ...HAND_IN.lessons[0], fingerprint }] }));
  const files = { "1.json": handIn("Student A", 1), "2.json": handIn("Student A", 2), "3.json": handIn("Student B", 3) };
  await dropBytes(lab, "course.zip", zip({ ...files, "1.png": photo(1, 8), "2.png": photo(2, 8) }));
  await text(lab, /^3 students\./);
  await lab.page.getByRole("rowheader", { name: "Student A (2)" }).waitFor();
});

test("a result is stored once it shows, its first sight settles the prediction, and forgetting asks", async (t) => {
  const lab = await open(t, { lesson: "", ...SIMULATED }, NO_GPU);
  const { page } = lab;
  await lab.press("Start");
  await lab.press("Try num_workers=4");
  await page.getByRole("heading", { name: "In PyTorch" }).waitFor();
  const seen = await page.locator("#lesson").getByRole("cell").allInnerTexts();
  await page.reload();
  await page.getByRole("heading", { name: "In PyTorch" }).waitFor();
  assert.deepEqual(await page.locator("#lesson").getByRole("cell").allInnerTexts(), seen);

  await lab.press("Hand in");
  await page.getByLabel("Your name").fill("Student A");
  await lab.press("Forget my lessons");
  await lab.press("Keep them");
  assert.equal(JSON.parse(await lab.download("Download hand-in")).lessons[0].prediction, null);
  await lab.press("Start");
  await text(lab, "You have seen the answer");
  assert.equal(await page.locator("#lesson input:enabled").count(), 0);
});

test("a mistyped split is named, and the code is for the data and the length that ran", async (t) => {
  const lab = await open(t, { model: "flatten,linear", device: "cpu" }, NO_GPU);
  const pictures = Object.entries(FOLDERS).map(([path, content], number) => [`${number}.png`, content, path.split("/")]);
  const rows = pictures.map(([name, , [split, label]]) => `${name},${label},${split}\n`).join("");
  const files = { ...Object.fromEntries(pictures), "labels.csv": `file,label,split\n${rows.replace(",test", ",tset")}` };
  await dropBytes(lab, "typed.zip", zip(files));
  assert.match(await lab.alert(), /tset.*20\.png/);

  await lab.press("Dismiss");
  await openData(lab, { "pets.zip": zip(FOLDERS) });
  await lab.press("Start");
  await text(lab, /^Finished [\d,]+ steps/);
  const { steps, data } = await lab.report();
  assert.deepEqual(data.classes, CLASSES);
  await lab.showTab("PyTorch");
  await text(lab, `range(${steps.at(-1).epoch + 1})`);
  assert.match(await lab.page.getByRole("tabpanel").innerText(), /pets\.zip/);
});

test("the sample diagnosis leads on to recording, also in a frame", async (t) => {
  const lab = await open(t, { diagnose: true, embed: true }, NO_GPU);
  await lab.press("See a sample diagnosis");
  await text(lab, "This sample is simulated");
  await text(lab, "pip install");
  await lab.visit({ diagnose: true });
  await lab.press("See a sample diagnosis");
  await text(lab, "This sample is simulated");
  await lab.press("How to record");
  await lab.page.waitForFunction(() => document.getElementById("recording").getBoundingClientRect().top < innerHeight);
});

test("a mistake far down the form leaves its field in sight, and its alert goes once it is mended", async (t) => {
  const lab = await open(t, { device: "cpu" }, { ...NO_GPU, height: 500 });
  await lab.page.getByText("Training", { exact: true }).click();
  await lab.set("lr", "fast");
  assert.match(await lab.alert(), /fast/);
  const { y } = await lab.page.getByLabel("lr", { exact: true }).boundingBox();
  assert.ok(y > 0 && y < 500 && (await lab.page.evaluate(() => scrollY)) > 0);
  await lab.set("lr", "0.1");
  await lab.page.getByRole("alert").filter({ hasText: /\S/ }).waitFor({ state: "detached" });
});
