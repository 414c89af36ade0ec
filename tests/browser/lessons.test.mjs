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

test("on a phone and in Chinese, the challenge goes from its question to its explanation, across a reload", async (t) => {
  const lab = await open(t, { lesson: "mystery", seed: 8, lang: "zh-CN", dry_run: true, gpu_step_ms: 5 }, { width: 390, height: 844 });
  const { page } = lab;
  await lab.press("开始");
  await page.getByRole("radio", { name: "循环停下来保存检查点。" }).check();
  assert.doesNotMatch(await page.locator("body").innerText(), /pause_/);
  await lab.press("就选这个");
  await lab.press("在后台保存检查点");
  await page.getByRole("rowheader", { name: "在后台保存检查点" }).waitFor();
  await lab.waitFor("finished");
  assert.deepEqual(await lab.accessibilityViolations(), []);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

  await page.reload();
  await page.getByText("还剩 2 次改动").waitFor();
  await lab.press("结束并查看解释");
  await lab.button("再来一题").waitFor();
  const { seed, answer, prediction } = JSON.parse(await lab.download("下载报告")).record;
  assert.deepEqual([seed, answer, prediction], [8, 6, 6]);
});

test("the first lesson asks its question with none of the chunks, and one that is missing is tried again", async (t) => {
  const lab = await open(t, {}, { expectedErrors: /404/, beforeLoad: (page) => page.context().route(/-(split|chunk)_/, (route) => route.fulfill({ status: 404 })) });
  await lab.press("Start");
  await lab.button("Try num_workers=4").waitFor();
  await lab.showTab("Model");
  assert.match(await lab.alert(), /did not load/);
  await lab.page.context().unrouteAll();
  await lab.showTab("Model");
  await lab.button("Benchmark this GPU").waitFor();
});
