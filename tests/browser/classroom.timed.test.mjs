// A class from end to end: lessons, a hand-in, and its marking.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { open } from "./harness/open.mjs";
import { drop } from "./harness/opening.mjs";
import { ROOT } from "./harness/server.mjs";

const QUICK = { dry_run: true, gpu_step_ms: 5 };

async function takeLesson(scope, choice) {
  await scope.getByRole("button", { name: "Start", exact: true }).click();
  await scope.locator("#lesson").getByRole("radio").nth(choice).check();
  await scope.locator("#lesson").getByRole("button").click();
  await scope.getByRole("heading", { name: "In PyTorch" }).waitFor();
}

const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight + 1;
  });

test("three lessons outlast a reload, and their hand-in is marked beside 199 others", async (t) => {
  const lab = await open(t, { lesson: "", ...QUICK, module_item_id: 7 });
  const { page } = lab;
  for (const choice of [2, 0, 1]) {
    await takeLesson(page, choice);
    await lab.press("Next lesson");
  }
  await page.reload();
  await page.getByRole("radio", { name: "1. The starved GPU (done)" }).check();
  assert.equal(await page.getByRole("radio", { name: /\(done\)/ }).count(), 3);
  const seen = await page.locator("#lesson").getByRole("cell").allInnerTexts();
  await lab.press("Hand in");
  await page.getByLabel("Your name").fill("学生甲");
  const file = await lab.download("Download hand-in");
  const { lessons } = JSON.parse(file);
  assert.deepEqual(lessons.map(({ prediction }) => prediction), [3, 1, 2]);
  assert.deepEqual(lessons[0].table.slice(1).flatMap((row) => row.slice(1)), seen);

  const folder = join(mkdtempSync(join(tmpdir(), "loaderlab-")), "class");
  t.after(() => rmSync(join(folder, ".."), { recursive: true }));
  mkdirSync(folder);
  const write = (name, content) => writeFileSync(join(folder, name), content);
  ["=1+1", "<b>", ...Array.from({ length: 196 }, (_, number) => `Student ${number}`)].forEach((student, fingerprint) => {
    const own = lessons.map((lesson) => ({ ...lesson, fingerprint, prediction: 1 + (fingerprint % 3) }));
    write(`${fingerprint}.json`, JSON.stringify({ ...JSON.parse(file), student, lessons: own }));
  });
  write("old.json", readFileSync(join(ROOT, "tests/fixtures/v1/lesson-study.json")));
  write("mine.json", file);
  write("mine (1).json", file);
  write("cut.json", file.subarray(0, 300));
  await drop(lab, folder);
  await page.getByText(/^200 students\..* Files left out: 2\.$/).waitFor();
  assert.equal(await page.locator("#marks tbody tr").count(), 199 * 3 + 1);
  assert.equal(await page.getByRole("rowheader", { name: "<b>", exact: true }).count(), 3);
  await page.getByRole("row", { name: "mine (1).json it is a duplicate of mine.json." }).waitFor();
  const csv = (await lab.download("Download marks")).toString();
  assert.match(csv, /^\uFEFFstudent,.*\r\n'=1\+1,starved-gpu,.*\r\n学生甲,starved-gpu,[\w-]+,3,3,right,1,/s);

  await lab.chooseFile("Open hand-ins", "mine.json", file);
  await page.getByText(/^1 student\./).waitFor();
  await page.getByRole("tabpanel").getByRole("cell", { name: seen[0], exact: true }).first().waitFor();
  assert.deepEqual(await lab.accessibilityViolations(), []);
});

test("in a sandboxed frame, a lesson is taken and handed in", async (t) => {
  const [, flags] = /sandbox="([^"]+)"/.exec(readFileSync(join(ROOT, "docs/teaching.md"), "utf8"));
  const query = new URLSearchParams({ lesson: "starved-gpu", embed: true, controls: "none", si: "x", ...QUICK });
  const course = `<!doctype html><link rel="icon" href="data:,"><iframe src="./?${query}" sandbox="${flags}" width="1100" height="700"></iframe>`;
  const lab = await open(t, { diagnose: true }, { files: { "course.html": course } });
  await lab.page.goto(`${lab.server.url}course.html`);
  const frame = lab.page.frameLocator("iframe");
  await takeLesson(frame, 0);
  await frame.getByLabel("Your name").fill("Student A");
  const [download] = await Promise.all([lab.page.waitForEvent("download"), frame.getByText("Download hand-in").click()]);
  assert.equal(JSON.parse(readFileSync(await download.path())).lessons[0].prediction, 1);
});

test("on a phone the question comes into sight, Start waits for it, and the knobs are by the chart", async (t) => {
  const lab = await open(t, { lesson: "", ...QUICK }, { width: 390, height: 844 });
  const { page } = lab;
  await page.getByRole("radio", { name: /^2\. / }).check();
  await page.waitForFunction(() => scrollY < 300);
  assert.ok(await isInSight(page.locator("#lesson")));
  await lab.press("Start");
  await page.mouse.wheel(0, 900);
  await page.getByText("Your turn").waitFor();
  await lab.press("Start");
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  assert.ok((await isInSight(page.locator("#lesson"))) && (await lab.state()) === "finished");

  await lab.press("Playground");
  const [chart, knob] = [page.getByRole("application", { name: "Time per step" }), page.getByLabel("num_workers", { exact: true })];
  await knob.waitFor();
  assert.ok((await knob.boundingBox()).y - (await chart.boundingBox()).y < 420);
  const small = (buttons) => buttons.filter((it) => it.checkVisibility() && it.offsetHeight < 44).map((it) => it.textContent);
  assert.deepEqual(await page.locator("button, .button").evaluateAll(small), []);
});
