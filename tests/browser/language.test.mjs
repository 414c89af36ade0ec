// The page in Chinese.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "./harness/open.mjs";
import { trace } from "./harness/traces.mjs";

/** English sentences outside code and quoted titles, and labels that leave their chart or their button. */
function faults() {
  const found = [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { data, parentElement } = texts.currentNode;
    const unquoted = data.replaceAll(/“[^”]*”/g, "");
    if (!parentElement.closest("pre, a, script") && /([A-Za-z]{2,} ){3}[a-z]{2,}/.test(unquoted)) found.push(data);
  }
  for (const text of document.querySelectorAll("svg text")) {
    const [{ left, right }, chart] = [text, text.closest("svg")].map((element) => element.getBoundingClientRect());
    if (left < chart.left - 2 || right > chart.right + 2) found.push(`clipped: ${text.textContent}`);
  }
  for (const button of document.querySelectorAll("button")) {
    if (button.scrollWidth > button.clientWidth + 1) found.push(`clipped: ${button.textContent}`);
  }
  if (document.documentElement.scrollWidth > innerWidth) found.push("the page is too wide");
  return found;
}

test("a Chinese browser gets every tab, a lesson and a trace in Chinese, wide and narrow", async (t) => {
  const lab = await open(t, { autostart: true, lesson: "" }, { locale: "zh-CN" });
  const { page } = lab;
  await lab.waitFor("finished");
  const check = async (name) => {
    for (const width of [1366, 390]) {
      await page.setViewportSize({ width, height: 800 });
      await page.waitForFunction(() => [...document.querySelectorAll(".plot svg")].every((svg) => Math.abs(svg.viewBox.baseVal.width - svg.parentElement.clientWidth) < 2));
      assert.deepEqual(await page.evaluate(faults), [], `${name} at ${width}`);
    }
  };
  for (const tab of await page.getByRole("tab").allInnerTexts()) {
    await lab.showTab(tab);
    await check(tab);
  }
  assert.deepEqual(await lab.accessibilityViolations(), []);
  assert.match(JSON.parse(await lab.download("下载报告")).runs[0].summary.headline, /^The /);

  await lab.press("实验台");
  await page.locator("details").evaluateAll((folds) => folds.forEach((fold) => (fold.open = true)));
  await check("the settings");
  await lab.chooseFile("打开 trace", "job.json", trace());
  await page.getByText("Generated GPU").first().waitFor();
  await check("a trace");

  await lab.press("English");
  await page.getByRole("button", { name: "Download report" }).waitFor();
  await page.getByRole("heading", { name: /is starved/ }).waitFor();
  assert.doesNotMatch(await page.locator("main").innerText(), /\p{Script=Han}/u);
  await lab.press("简体中文");
  await page.getByText("Generated GPU").first().waitFor();
  await lab.button("下载报告").waitFor();
  await check("a trace that was opened before the switch");
});

test("a language is fetched only when it is used, and one that cannot be had leaves English and says so", async (t) => {
  const lab = await open(t, { diagnose: true }, { files: { "locales/zh-CN/view.ftl": null }, expectedErrors: /404/ });
  assert.deepEqual(lab.server.requested.filter((name) => name.startsWith("locales")), []);
  await lab.press("简体中文");
  assert.match(await lab.alert(), /view\.ftl: the site answers 404/);
});
