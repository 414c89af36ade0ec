// Lessons on the real page. How large an effect is depends on the machine's load, so that is left to
// `cargo xtask bench lessons`.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open } from "./harness/open.mjs";
import { ROOT } from "./harness/server.mjs";

const EXAMPLE = readFileSync(join(ROOT, "docs/lesson-example.toml"), "utf8");

const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);

async function tabTo(page, locator) {
  await locator.waitFor();
  for (let presses = 0; presses < 80 && !(await hasFocus(locator)); presses++) await page.keyboard.press("Tab");
  assert.ok(await hasFocus(locator), `Tab does not reach ${locator}`);
}

test("the first lesson can be taken by keyboard alone, and axe-core finds no fault at any stage", async (t) => {
  const lab = await open(t, "");
  const { page } = lab;
  await page.getByRole("heading", { name: "1. The starved GPU" }).waitFor();
  assert.deepEqual(await lab.accessibilityViolations(), []);

  await tabTo(page, lab.button("Start"));
  await page.keyboard.press("Enter");
  await tabTo(page, page.getByRole("radio", { name: "Nothing: the GPU sets the pace." }));
  await page.keyboard.press("ArrowDown");
  await lab.waitFor("finished");
  assert.deepEqual(await lab.accessibilityViolations(), []);

  await tabTo(page, lab.button("Try num_workers=4"));
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "In PyTorch" }).waitFor();
  assert.match(await page.locator(":focus").innerText(), /^(Next lesson|Run it again)$/, "the focus was lost");
  assert.deepEqual(await lab.accessibilityViolations(), []);

  await tabTo(page, lab.button("Next moment"));
  await page.keyboard.press("Enter");
  await page.getByText(/^1 of \d+\. /).first().waitFor();

  await tabTo(page, lab.button("Download report"));
  const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Enter")]);
  const study = JSON.parse(readFileSync(await download.path()));
  assert.equal(study.format, "loaderlab-study");
  assert.match(study.prediction, /^Each batch loads faster/);
  assert.deepEqual(study.runs.map((run) => run.config.num_workers), [0, 4]);
  const [before, after] = study.runs.map((run) => run.summary.images_per_s);
  assert.equal(study.outcome, after / before >= study.claim.by ? "shown" : "not-shown");
  await page.getByRole("cell", { name: `${after.toFixed(0)} images/s` }).last().waitFor();

  await tabTo(page, lab.button("Playground"));
  await page.keyboard.press("Enter");
  await page.getByLabel("num_workers", { exact: true }).waitFor();
});

test("a lecturer's file beside the site runs through from a link, and its words stay text", async (t) => {
  const title = "<img src=x onerror=alert(1)>";
  const files = { "week-3/mine.toml": EXAMPLE.replace("Read it once", title) };
  const lab = await open(t, { lesson: "week-3/mine.toml", autostart: true }, { files, expectedErrors: /404/ });
  await lab.waitFor("finished");
  await lab.page.getByRole("heading", { name: title }).waitFor();
  const study = await lab.report();
  assert.deepEqual(study.runs.map((run) => run.config.cache), ["none", "memory"]);

  await lab.visit({ lesson: "missing.toml", autostart: true });
  assert.match(await lab.alert(), /missing\.toml: the site answers 404/);
  assert.equal(await lab.state(), "ready");
});

test("Open lesson takes a file, and a mistake in one is named by its line", async (t) => {
  const lab = await open(t, {});
  await lab.chooseFile("Open lesson", "mine.toml", Buffer.from(EXAMPLE));
  await lab.page.getByRole("heading", { name: "Read it once" }).waitFor();
  await lab.chooseFile("Open lesson", "broken.toml", Buffer.from("version = 1\ntitle = ["));
  assert.match(await lab.alert(), /broken\.toml: line 2/);
});
