// The page in Firefox, with as much of `Lab` as it takes to train and get the report. A script in the page does the
// pressing: under WebDriver, Firefox's debugger now and then freezes a worker that starts workers of its own.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchFirefox } from "./browsers.mjs";
import { eventually } from "./lab.mjs";
import { requireSite, serve } from "./server.mjs";

/** Runs in the page. It ends by asking the server for `outcome`, with whatever went wrong as the query. */
async function pressThrough() {
  const problems = [];
  addEventListener("error", ({ message }) => problems.push(message));
  const alerts = () => [...document.querySelectorAll("[role=alert]")].map((alert) => alert.innerText);
  for (const [state, name] of [["ready", "Start"], ["finished", "Download report"]]) {
    const button = () => [...document.querySelectorAll("button")].find((it) => it.textContent === name && !it.disabled);
    while (!(document.body?.dataset.state === state && button()) && alerts().length === 0) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    button()?.click();
  }
  fetch(`outcome?${encodeURIComponent(JSON.stringify([...problems, ...alerts()]))}`);
}

/** Loads the page with these settings in a Firefox of its own, lets the run finish, and returns its report. */
export async function trainInFirefox(settings) {
  requireSite();
  let problems;
  const respond = (response) => {
    problems = JSON.parse(decodeURIComponent(response.req.url.split("?")[1]));
    response.end();
  };
  const server = await serve({ "index.html": (page) => `${page}<script>(${pressThrough})()</script>`, outcome: { respond } });
  const profile = await mkdtemp(join(tmpdir(), "loaderlab-firefox-"));
  let firefox;
  try {
    firefox = await launchFirefox(profile, `${server.url}?${new URLSearchParams(settings)}`);
    await eventually(() => assert.ok(problems, "the run did not finish"));
    assert.deepEqual(problems, []);
    return await eventually(async () => JSON.parse(await readFile(join(profile, "loaderlab-report.json"))));
  } finally {
    if (firefox?.kill()) await once(firefox, "exit");
    server.close();
    await rm(profile, { recursive: true, force: true, maxRetries: 10 });
  }
}
