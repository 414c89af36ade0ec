// What outlasts a visit or leaves the page: links, frames, kept runs, reports and scripts.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "./harness/open.mjs";

const QUICK = { model: "flatten,linear", device: "cpu", batch_size: 8, steps: 8, evaluate: false };

test("the address holds the settings, Back undoes a change, and Copy link shares them", async (t) => {
  const lab = await open(t, { seed: 7, utm_source: "mail" });
  await lab.set("num_workers", 2);
  await lab.set("batch_size", 16);
  assert.equal(new URL(lab.page.url()).search, "?batch_size=16&num_workers=2&seed=7");
  await lab.page.goBack();
  await lab.page.waitForFunction(() => [...document.querySelectorAll("input")].every((input) => input.value !== "16"));
  assert.equal(await lab.page.getByLabel("batch_size", { exact: true }).inputValue(), "64");

  await lab.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await lab.press("Copy link");
  await lab.page.getByText("Copied").waitFor();
  assert.equal(await lab.page.evaluate(() => navigator.clipboard.readText()), `${lab.server.url}?num_workers=2&seed=7`);
});

test("in another page's frame it shows only the chosen controls, trains, and leaves Back alone", async (t) => {
  const lab = await open(t, QUICK);
  const query = new URLSearchParams({ ...QUICK, controls: "num_workers", embed: true });
  const body = `<!doctype html><link rel="icon" href="data:,"><iframe src="./?${query}" width="900" height="640"></iframe>`;
  await lab.page.route("**/course.html", (route) => route.fulfill({ contentType: "text/html", body }));
  await lab.page.goto(`${lab.server.url}course.html`);
  const frame = lab.page.frameLocator("iframe");
  await frame.locator("body[data-state=ready]").waitFor();
  assert.deepEqual(await frame.locator("label").allInnerTexts(), ["num_workers"]);
  const entries = await lab.page.evaluate(() => history.length);
  await frame.getByRole("button", { name: "Larger" }).click();
  await frame.getByRole("button", { name: "Start" }).click();
  await frame.getByText("Finished 8 steps.").waitFor();
  assert.equal(await lab.page.evaluate(() => history.length), entries);
});

test("runs are kept across reloads and compared, and a report opens again as text", async (t) => {
  const lab = await open(t, QUICK);
  const report = await lab.train({ ...QUICK, num_workers: 0 });
  await lab.train({ ...QUICK, num_workers: 2 });
  await lab.visit(QUICK);
  await lab.showTab("Compare");
  await lab.page.getByRole("row", { name: "num_workers 0 2" }).waitFor();

  const markup = "<img src=x onerror=alert(1)>";
  report.device.name = report.summary.wording.headline.text = markup;
  report.changes = [{ step: 4, settings: { adapter: markup } }];
  await lab.chooseFile("Open report", `${markup}.json`, Buffer.from(JSON.stringify(report)));
  await lab.page.getByRole("heading", { name: markup }).waitFor();
  await lab.page.getByRole("application", { name: "Time per step" }).getByText(markup).waitFor();
  assert.equal(await lab.page.locator("img[src=x]").count(), 0);
});

test("with storage blocked the page trains, and says that runs will not be kept", async (t) => {
  const block = () => Object.defineProperty(window, "localStorage", { get() { throw new DOMException("no", "SecurityError"); } });
  const lab = await open(t, QUICK, { beforeLoad: (page) => page.addInitScript(block) });
  await lab.train(QUICK);
  await lab.showTab("Compare");
  await lab.page.getByText("Storage is blocked or full, so these runs").waitFor();
  assert.ok(await lab.page.getByLabel("Run 1", { exact: true }).isChecked());
});

test("the PyTorch panel marks the line that a control changes, and the script has the value", async (t) => {
  const lab = await open(t, QUICK);
  await lab.showTab("PyTorch");
  await lab.set("prefetch_factor", 7);
  assert.match(await lab.page.locator("mark").innerText(), /prefetch_factor=7/);
  assert.match((await lab.download("Download script")).toString(), /prefetch_factor=7/);
});

for (const file of ["page-*_bg.wasm", "page-*.js", "worker.js"]) {
  test(`a missing ${file} gives a message, not a blank page`, async (t) => {
    const beforeLoad = (page) => page.route(`**/${file}*`, (route) => route.fulfill({ status: 404 }));
    const lab = await open(t, QUICK, { beforeLoad, expectedErrors: /./ });
    assert.equal(await lab.state(), "error");
    assert.match(await lab.alert(), /Reload the page/);
  });
}
